import copy
import json
import pickle
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from portside import Envelope, Part, PorterFailedError, PortingValidationError, codec, values
from portside.exact import ExactNumber

from tests.core.helpers import chain_of, step

PRICE = "12345678901234567.89"
NUMBERS = st.from_regex(
    r"-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,22})?([eE](\+?[0-9]{1,2}|-[0-4]?[0-9]{1,2}))?",
    fullmatch=True,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(NUMBERS)
@example("1.2345678e-320")
@example("9.000000000000001")
@example("9007199254740993e0")
def test_any_number_keeps_its_value(number):
    text = chain_of(step(), step()).port_text(f'{{"n":{number}}}').text
    assert json.loads(text, parse_float=Decimal)["n"] == Decimal(number)


def test_numbers_that_a_float_holds_stay_ordinary():
    text = "[0.30000000000000004,0.0,-0.0,0e5,1.50000000000000000000,5e-324,30.000000000000004E-2]"
    assert {type(number) for number in codec.loads(text)} == {float}


def test_a_number_is_rounded_only_where_a_porter_computes_with_it():
    def change(doc, report):
        return {"copied": copy.deepcopy(doc), "twice": (doc["n"], doc["n"]), "sum": doc["n"] + 0}

    assert chain_of(step(change)).port_text(f'{{"n":{PRICE}}}').text == (
        f'{{"copied":{{"n":{PRICE}}},"twice":[{PRICE},{PRICE}],'
        '"sum":1.2345678901234568e+16,"version":1}'
    )


def test_a_new_number_never_takes_the_digits_of_one_that_rounds_to_it():
    def add(doc, report):
        return {**doc, "zero": 0.0, "near": float(PRICE)}

    assert chain_of(step(add)).port_text(f'{{"tiny":1e-400,"n":{PRICE}}}').text == (
        f'{{"tiny":1e-400,"n":{PRICE},"zero":0.0,"near":1.2345678901234568e+16,"version":1}}'
    )


@pytest.mark.parametrize("change", [lambda doc: float(doc["id"]), lambda doc: doc["other"]])
def test_an_identity_field_may_not_lose_or_swap_its_last_digits(change):
    chain = chain_of(step(lambda doc, report: {"id": change(doc)}), identity="/id")
    with pytest.raises(PorterFailedError, match="identity field"):
        chain.port_text(f'{{"id":{PRICE},"other":12345678901234567.88}}')
    assert PRICE in chain_of(step(), identity="/id").port_text(f'{{"id":{PRICE}}}').text


def test_a_document_with_such_a_number_slows_others_only_while_it_is_held():
    before = set(ExactNumber.alive)
    result = chain_of(step()).port_text(f'{{"n":{PRICE}}}')
    assert len(ExactNumber.alive - before) == 1
    del result
    assert ExactNumber.alive <= before


def test_parts_keep_their_numbers_whether_they_port_or_fail():
    inner = chain_of(step(), id="inner", stamp=Envelope("f"))
    outer = chain_of(step(), parts=[Part("/parts/*", domain="inner")])
    text = f'{{"parts":[{{"n":{PRICE}}},[1e-400]]}}'
    assert outer.port_text(text, parts={"inner": inner}).text == (
        f'{{"parts":[{{"format":"f","version":1,"data":{{"n":{PRICE}}}}},[1e-400]],"version":1}}'
    )


def test_an_opened_document_keeps_its_numbers_through_a_pickle_and_a_save():
    chain = chain_of()
    document = pickle.loads(pickle.dumps(chain.port_text(f'{{"n":{PRICE}}}').document))
    assert codec.dumps(chain.stamped(document)) == f'{{"n":{PRICE}}}'
    assert type(values.rounded(document)["n"]) is float


def test_a_schema_judges_the_nearest_float_as_the_page_does():
    chain = chain_of(schema={"additionalProperties": {"type": "integer", "exclusiveMinimum": 0}})
    assert not chain.port_text(f'{{"n":{PRICE}}}').changed
    with pytest.raises(PortingValidationError, match="must be more than 0"):
        chain.port_text('{"n":1e-400}')


def test_such_a_number_at_the_deepest_level_is_not_a_further_level():
    text = "[" * 127 + "1e-400" + "]" * 127
    chain = chain_of(step(schema=True), schema=True, stamp=Envelope("f"))
    assert chain.port_text(text).text == f'{{"format":"f","version":1,"data":{text}}}'
