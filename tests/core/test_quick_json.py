"""A server uses orjson and the browser does not, and their texts must not differ."""

import json
import random
import struct

import pytest
from hypothesis import given, settings
from portside import PortingError, codec, quick_json, values
from portside.pointers import ABSENT

from tests.cases.chains import CHAINS
from tests.cases.documents import OPENS, text_of
from tests.core.test_values import JSON


def test_ordinary_documents_take_the_quick_way():
    value = {"id": "3e4f", "name": "é 😀\n", "sizes": [0.30000000000000004, 2**60, -0.0, None]}
    for indent in (None, 2):
        assert quick_json.loads(json.dumps(value, ensure_ascii=False, indent=indent)) == value
    assert quick_json.dumps(value) == codec.dumps(value)


@pytest.mark.parametrize("text", ["[1e-400]", "[0.10000000000000001]", f"[{2**64}]", "[-0]"])
def test_a_number_that_it_would_change_takes_the_slow_way(text):
    assert quick_json.loads(text) is ABSENT


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(JSON)
def test_any_value_is_written_alike(value):
    assert codec.dumps_checked(value) == codec.dumps(value)


@pytest.mark.parametrize("neighbour", ["1.0", "1e-07", "1e+22", str(2**64), '"\\ud800"'])
def test_an_exact_number_is_written_and_rounded_alike(neighbour):
    text = f"[0.10000000000000001,{neighbour}]"
    value = codec.loads(text)
    assert codec.dumps_checked(value) == text
    assert repr(values.rounded(value)) == repr(json.loads(text))


def test_every_size_of_float_and_every_escape_is_written_alike():
    chance = random.Random(0)
    floats = [struct.unpack("d", chance.randbytes(7) + bytes([n % 127]))[0] for n in range(5000)]
    floats += [2.0**n for n in range(-1074, 1024)] + [2.0**49 + n / 8 for n in range(16)]
    floats += [digits * 10.0**n for n in range(-30, 30) for digits in (1, -1.5, 9.999)]
    for value in [*floats, *map(chr, range(256)), "\u2028\ufeff\uffff"]:
        assert codec.dumps_checked([value]) == codec.dumps([value])


def test_the_cases_have_the_same_answers_without_it(monkeypatch):
    def answer(case):
        try:
            return (
                CHAINS[case["domain"]].port_text(text_of(case["text"]), at=case.get("at", "")).text
            )
        except PortingError as error:
            return error.to_json()

    cases = [case for case in OPENS if "MiB" not in case["name"]]
    quick = list(map(answer, cases))
    monkeypatch.setattr(quick_json, "_orjson", lambda: None)
    assert list(map(answer, cases)) == quick
