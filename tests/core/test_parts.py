import json

import pytest
from portside import ChainError, Envelope, Part, PorterFailedError

from tests.core.helpers import chain_of, step


def widen(doc, report):
    doc["width"] = doc.pop("w")
    doc["area"] = doc["width"] ** 2
    report.warning("area-guessed")


CURVE = chain_of(step(widen, "potentially-lossy"), id="curve", stamp=Envelope("curve"))
PORTED = {"format": "curve", "version": 1, "data": {"width": 2, "area": 4}}
MODULES = Part("/modules/*/state/settings", by="../../name", domains={"Curve": "curve"})


def module(settings, name="Curve"):
    return {"name": name, "state": {"settings": settings}}


def port(modules, **options):
    chain = chain_of(parts=[MODULES], **options)
    return chain.port_text(json.dumps({"modules": modules}), parts={"curve": CURVE})


def test_a_part_stays_a_string_or_an_object():
    result = port([module('{"w": 2}'), module({"w": 2})])
    as_text = json.dumps(PORTED, separators=(",", ":"))
    assert json.loads(result.text)["modules"] == [module(as_text), module(PORTED)]
    assert result.changed
    assert result.issues == ()
    assert [(part.path, part.result.issues[0].code) for part in result.parts] == [
        ("/modules/0/state/settings", "area-guessed"),
        ("/modules/1/state/settings", "area-guessed"),
    ]


def test_parts_are_left_alone_unless_their_chains_are_given():
    result = chain_of(parts=[MODULES]).port({"modules": [module('{"w": 2}')]})
    assert (result.changed, result.parts) == (False, ())


def test_a_current_part_keeps_its_text():
    modules = [module(json.dumps(PORTED, indent=1))]
    result = port(modules)
    assert not result.changed
    assert result.text == json.dumps({"modules": modules})


def test_absent_and_null_parts_are_skipped():
    assert port([module(None), {"name": "Curve"}, {"state": 5}, None]).parts == ()


@pytest.mark.parametrize("name", ["Map", None, ["Curve"]])
def test_a_part_with_an_unmapped_name_is_counted_and_kept(name):
    result = port([module("anything", name)])
    assert [(part.domain, part.result, part.error) for part in result.parts] == [(None, None, None)]
    assert not result.changed


def test_a_part_that_fails_halfway_is_kept_and_the_rest_are_ported():
    result = port([module({"w": "wide"}), module("{"), module({"w": 2})])
    assert [part.error and part.error.status for part in result.parts] == [
        *("porter-failed", "invalid", None)
    ]
    assert result.document["modules"] == [module({"w": "wide"}), module("{"), module(PORTED)]


def test_a_star_stands_for_keys_too():
    assert port({"a/b": module({"w": 2})}).parts[0].path == "/modules/a~1b/state/settings"


def test_parts_are_found_after_the_parent_is_ported_and_inside_other_parts():
    inner = chain_of(id="panel", parts=[Part("/curve", domain="curve")])
    move = step(lambda doc, report: {"panel": doc["old"]})
    outer = chain_of(move, parts=[Part("/panel", domain="panel")])
    result = outer.port({"old": '{"curve":{"w":2}}'}, parts={"panel": inner, "curve": CURVE})
    assert json.loads(result.document["panel"]) == {"curve": PORTED}


def test_the_parent_is_validated_again_with_its_ported_parts():
    schema = {"properties": {"curve": {"required": ["w"]}}}
    chain = chain_of(schema=schema, parts=[Part("/curve", domain="curve")])
    with pytest.raises(PorterFailedError, match="/curve"):
        chain.port({"curve": {"w": 2}}, parts={"curve": CURVE})


def test_a_part_cannot_deepen_its_parent_past_what_can_be_read_again():
    deep = json.loads("[" * 123 + "]" * 123)
    with pytest.raises(PorterFailedError, match="128 levels"):
        port([module({"w": 2, "deep": deep})])


def test_a_part_domain_must_be_among_the_chains():
    with pytest.raises(ChainError, match="curve is not registered"):
        chain_of(parts=[MODULES]).port({"modules": [module("{}")]}, parts={})
