import collections
import datetime
import decimal
import enum
import fractions
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from portside import PorterFailedError, PortingValidationError, codec, pointers, values

from tests.core.helpers import chain_of, step

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.text() | st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


class Colour(str, enum.Enum):  # noqa: UP042 (its str() is its name)
    RED = "red"


class Level(enum.IntEnum):
    HIGH = 3


def port_with(value):
    return chain_of(step(lambda doc, report: {"value": value})).port_text("{}")


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(JSON)
def test_any_value_comes_through_a_port_unchanged(value):
    chain = chain_of(step())
    result = chain.port_text(json.dumps({"value": value}, indent=1))
    assert repr(json.loads(result.text)["value"]) == repr(value)
    assert repr(chain.port({"value": value}).document["value"]) == repr(value)


def test_subclasses_become_plain_values():
    result = port_with(collections.OrderedDict({Colour.RED: (Colour.RED, Level.HIGH)}))
    assert repr(result.document["value"]) == "{'red': ['red', 3]}"


@pytest.mark.parametrize(
    "value",
    [b"a", datetime.date.min, decimal.Decimal(1), {None: 1}, {1: "a", "1": "b"}, 10**400, -1e999],
    ids=lambda value: repr(value)[:20],
)
def test_what_json_cannot_hold_is_blamed_on_whoever_made_it(value):
    with pytest.raises(PorterFailedError) as from_porter:
        port_with([value])
    with pytest.raises(PortingValidationError) as from_caller:
        chain_of().port({"value": [value]})
    assert from_porter.value.errors == from_caller.value.errors
    assert from_porter.value.errors[0].path == "/value/0"


def test_a_series_is_checked_number_by_number():
    for odd in (decimal.Decimal(1), fractions.Fraction(1), 1j, float("nan"), 10**400):
        with pytest.raises(PorterFailedError, match="/value/1"):
            port_with([0.5, odd, 2])
    assert port_with([1e308, 1e308]).document["value"] == [1e308, 1e308]


def test_a_series_loses_its_subclasses():
    class Metres(float):
        __slots__ = ()

    for odd, plain in ((Metres(3), 3.0), (Level.HIGH, 3), (True, True)):
        assert type(port_with([0.5, odd, 2]).document["value"][1]) is type(plain)


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999", "1.8e308", "2" + "0" * 308])
def test_a_number_that_json_cannot_hold_is_found_anywhere_in_a_text(number):
    for indent in range(31):
        with pytest.raises(PortingValidationError, match=r"/n.*which JSON cannot hold"):
            chain_of().port_text(" " * indent + f'{{"n":{number}}}')


def test_a_piece_that_two_far_ends_of_a_long_list_share_is_copied():
    rows = [{"cells": []} for _ in range(2000)]
    rows[-1]["cells"] = rows[0]["cells"]
    for private in (values.copy(rows), values.own(rows)):
        assert private == rows
        assert private[-1]["cells"] is not private[0]["cells"]


def test_a_document_that_contains_itself_is_refused():
    document = {}
    document["a"] = document["b"] = document
    with pytest.raises(PortingValidationError, match="128 levels"):
        chain_of().port(document)


def test_a_freshly_read_value_is_not_copied():
    value = json.loads('{"a":[{"b":[1.5,null,true,"c"]},{}]}')
    assert values.own(value) is value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_bytes_in_any_json_encoding_give_the_same_text(encoding):
    data = '{\r\n"title": "é😀"\r\n}\r\n'.encode(encoding)
    assert chain_of(step()).port_text(data).text == '{"title":"é😀","version":1}'


def test_bytes_in_another_encoding_are_refused_with_the_place():
    with pytest.raises(PortingValidationError, match=r"not utf-8 text.* at byte 6"):
        chain_of().port_text('{"a":"é"}'.encode("cp1252"))


def test_port_text_says_that_it_takes_text():
    with pytest.raises(TypeError, match="str or bytes, not dict"):
        chain_of().port_text({})


def test_the_size_limit_is_in_bytes_and_holds_for_a_porters_output(monkeypatch):
    monkeypatch.setattr(codec, "MAX_BYTES", 32)
    assert not chain_of().port_text('{"a":"' + "é" * 12 + '"}').changed
    with pytest.raises(PortingValidationError, match="limit"):
        chain_of().port_text('{"a":"' + "é" * 12 + '" }')
    with pytest.raises(PorterFailedError, match="limit"):
        port_with("a" * 32)


def test_pointers_escape_and_unescape():
    assert pointers.join(["a/b", "~1", "", 0]) == "/a~1b/~01//0"
    assert pointers.split("/a~1b/~01//0") == ("a/b", "~1", "", "0")
    with pytest.raises(ValueError, match="not a JSON Pointer"):
        pointers.split("/a~2")
