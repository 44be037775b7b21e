import json
import random
import subprocess
import sys
import types

import pytest
from portside import (
    Envelope,
    Field,
    Issue,
    Part,
    PortingTooNewError,
    PortingValidationError,
    Schema,
    Step,
    bridge,
    pointers,
    unchanged,
)

from tests.cases.generated import schema_groups
from tests.core.helpers import chain_of, step

NUMBER, TEXT = {"type": "number"}, {"type": "string"}


def record(required, **optional):
    properties = {**required, **optional}
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": properties, "required": list(required)}


def array(items, **rules):
    return {"type": "array", "items": items, **rules}


POINT = record({"x": NUMBER, "y": NUMBER})
SHAPE = {"$ref": "#/$defs/shape"}
SHAPES = [
    record({"kind": {"const": "dot"}, "at": POINT}, note=TEXT),
    record({"kind": {"const": "line"}, "points": array(POINT, minItems=2)}, note=TEXT),
    record({"kind": {"const": "group"}, "shapes": array(SHAPE)}),
]
DRAWING = {
    **record({"shapes": array(SHAPE)}, version=NUMBER, names={"additionalProperties": TEXT}),
    "$defs": {"shape": {"oneOf": SHAPES}},
}
DOT = {"kind": "dot", "at": {"x": 1, "y": 2}}


def wrapped(schema):
    """A chain that takes any root, and adds no stamp to it."""
    return chain_of(schema=schema, stamp=Envelope("f"))


def paths(result):
    return [issue.path for issue in result.issues]


def without(document, removed):
    document = json.loads(json.dumps(document))
    for path in map(pointers.split, reversed(removed)):
        parent = pointers.get(document, path[:-1])
        del parent[int(path[-1]) if isinstance(parent, list) else path[-1]]
    return document


def test_a_bad_required_value_costs_its_nearest_removable_ancestor():
    bad = {"kind": "dot", "at": {"x": "left", "y": 2}}
    result = wrapped(DRAWING).port({"shapes": [DOT, bad, DOT]}, salvage=True)
    assert result.document == {"shapes": [DOT, DOT]}
    reason = '"left" must be of type number'
    details = {"value": "an object", "cause": "/shapes/1/at/x", "reason": reason}
    assert result.issues == (Issue("error", "salvage-removed", path="/shapes/1", details=details),)
    assert (result.lossy, result.changed) == (True, True)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ({"kind": "line", "points": [DOT["at"], {"x": None, "y": 1}]}, "/shapes/0/points/1/x"),
        ({"kind": "star"}, "/shapes/0/kind"),
        (None, "/shapes/0"),
    ],
)
def test_the_cause_is_what_was_wrong_in_the_first_place(shape, cause):
    (issue,) = wrapped(DRAWING).port({"shapes": [shape]}, salvage=True).issues
    assert (issue.path, issue.details["cause"]) == ("/shapes/0", cause)


IF_A = {"properties": {"kind": {"const": "a"}}, "required": ["kind"]}


@pytest.mark.parametrize(
    ("schema", "document", "removed"),
    [
        (DRAWING, {"a/b": 1, "shapes": [{**DOT, "note": 5}]}, ["/a~1b", "/shapes/0/note"]),
        (DRAWING, {"shapes": [], "names": {"a": 1, "b": "c"}}, ["/names/a"]),
        (
            DRAWING,
            {"shapes": [1, {"kind": "group", "shapes": [DOT, 2]}]},
            ["/shapes/0", "/shapes/1/shapes/1"],
        ),
        (array(NUMBER, uniqueItems=True), [1, 2, 1.0], ["/2"]),
        (array(record({}), uniqueItems=True), [{}, {"a": 1}], ["/1"]),
        (array(NUMBER, maxItems=2), ["a", 1, 2, 3], ["/0", "/3"]),
        ({"prefixItems": [NUMBER] * 3}, [1, "a", 3], ["/1", "/2"]),
        ({"prefixItems": [TEXT], "items": NUMBER}, ["a", "b", 3], ["/1"]),
        ({"maxProperties": 2, "required": ["c"]}, {"a": 1, "b": 1, "c": 1}, ["/b"]),
        ({"propertyNames": {"maxLength": 1}}, {"a": 1, "ab": 1}, ["/ab"]),
        ({"patternProperties": {"^n": NUMBER}}, {"n1": "a", "m": "a"}, ["/n1"]),
        (
            {"dependentRequired": {"a": ["b"]}, "properties": {"b": TEXT}},
            {"a": 1, "b": 1, "c": 1},
            ["/a", "/b"],
        ),
        ({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, {"a": [1], "b": 1}, ["/b"]),
        ({"anyOf": [record({}, a={}), record({}, b={})]}, {"a": 1, "b": [1, 2]}, ["/a"]),
        ({"if": IF_A, "then": {"properties": {"n": NUMBER}}}, {"kind": "a", "n": [1, 2]}, ["/n"]),
        (array({"allOf": [{"required": ["a"]}, {"properties": {"a": TEXT}}]}), [{"a": 1}], ["/0"]),
        (Schema({"values": {"type": "uint8"}}, jtd=True), {"a": 256, "b": 2.0}, ["/a"]),
    ],
)
def test_the_least_is_removed(schema, document, removed):
    result = wrapped(schema).port(document, salvage=True)
    assert paths(result) == removed
    assert result.document == without(document, removed)


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [
        ("[]", "", "must be of type object.* cannot be salvaged"),
        ("{}", "", 'lacks the required property "shapes".* cannot be salvaged'),
        ('{"shapes":5}', "/shapes", "must be of type array.* cannot be salvaged"),
        ('{"shapes":[', "", "cut off"),
        ('{"shapes":[],"version":"x"}', "/version", "is not a version"),
    ],
)
def test_it_gives_up_with_the_reason(text, path, cause):
    with pytest.raises(PortingValidationError, match=cause) as caught:
        chain_of(schema=DRAWING).port_text(text, salvage=True)
    assert [violation.path for violation in caught.value.errors] == [path]


def test_it_runs_only_when_asked_and_needed():
    chain = chain_of(schema=DRAWING)
    with pytest.raises(PortingValidationError):
        chain.port({"shapes": [1]})
    with pytest.raises(PortingTooNewError):
        chain.port({"shapes": [1], "version": 1}, salvage=True)
    result = chain.port_text('{ "shapes": [] }', salvage=True)
    assert (result.text, result.issues, result.lossy) == ('{ "shapes": [] }', (), False)


@pytest.mark.parametrize(
    ("options", "document"),
    [
        ({"schema": record({}), "identity": ["/id"]}, {"id": 1}),
        ({"schema": record({}), "stamp": Field("/meta/version")}, {"meta": {"version": 0}}),
        ({"schema": array(record({})), "stamp": Field("/0/version")}, [{"version": 0}, {}]),
    ],
)
def test_the_stamp_and_identity_fields_are_never_removed(options, document):
    with pytest.raises(PortingValidationError, match="cannot be salvaged"):
        chain_of(**options).port(document, salvage=True)


def test_the_rest_is_ported_and_what_surrounds_it_is_kept():
    count = step(lambda doc, report: report.info("counted", details=len(doc)), schema=array(NUMBER))
    chain = chain_of(Step(False, unchanged), count, schema=True, stamp=Envelope("f"))
    inner = '{"format":"f","version":%d,"by":"app","data":[%s1e-400]}'
    for embed in (str, json.dumps):
        outer = '{"n":null,"content":%s}'
        given = outer % embed(inner % (0, "null,"))
        result = chain.port_text(given, at="/content", salvage=True)
        assert result.text == outer % embed(inner % (2, ""))
        assert [(i.code, i.path) for i in result.issues] == [
            ("salvage-removed", "/0"),
            ("counted", None),
        ]


def test_an_invalid_part_keeps_its_text():
    outer = chain_of(schema=record({"part": {}}), parts=[Part("/part", domain="note")])
    result = outer.port(
        {"part": {"a": 1}, "b": 1}, parts={"note": wrapped(record({}))}, salvage=True
    )
    assert result.document == {"part": {"a": 1}}
    assert result.parts[0].error.status == "invalid"


def test_the_bridge_salvages_a_current_document(monkeypatch):
    monkeypatch.setitem(sys.modules, "drawing", types.SimpleNamespace(chain=wrapped(DRAWING)))
    request, modules = {"domain": "note", "at": ""}, {"note": "drawing"}
    assert bridge.answer(request, '{"shapes":[1]}', modules)[0]["status"] == "invalid"
    outcome, text = bridge.answer({**request, "salvage": True}, '{"shapes":[1]}', modules)
    assert (outcome["status"], outcome["lossy"], text) == ("ready", True, '{"shapes":[]}')
    assert [issue["path"] for issue in outcome["issues"]] == ["/shapes/0"]


def test_it_is_not_imported_with_the_core():
    script = "import sys, portside.bridge; print('portside.salvage' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def check_salvage(schema, document):
    """Returns the removed paths, or None if it gave up."""
    chain = wrapped(schema)
    try:
        result = chain.port(document, salvage=True)
    except PortingValidationError as error:
        assert "cannot be salvaged" in str(error)
        return None
    assert chain.schema.errors(result.document) == []
    assert json.dumps(result.document) == json.dumps(without(document, paths(result)))
    return paths(result)


def test_with_any_schema_the_result_is_valid_and_lacks_only_what_is_reported():
    salvaged = 0
    for group in schema_groups(150):
        schema = Schema(group.source)
        for document, is_valid in zip(group.documents, group.verdicts, strict=True):
            removed = check_salvage(schema, document)
            assert (removed == []) == is_valid, (group.name, document)
            salvaged += bool(removed)
    assert salvaged > 100


def random_shape(chance, depth=3):
    points = [{"x": 1, "y": n} for n in range(chance.randint(2, 3))]
    kind = chance.choice(["dot", "line", "group"] if depth else ["dot"])
    if kind == "group":
        return {"kind": kind, "shapes": [random_shape(chance, depth - 1) for _ in points]}
    return {
        "kind": kind,
        "note": "n",
        **({"at": points[0]} if kind == "dot" else {"points": points}),
    }


def damage(chance, value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        if chance.random() < 0.06:
            value[key] = chance.choice([None, "a", 1, [], {}, {"x": 1, "y": 1, "z": 1}])
        elif isinstance(value[key], dict | list):
            damage(chance, value[key])


def test_in_a_damaged_document_every_removal_is_needed():
    schema, removals = Schema(DRAWING), 0
    for chance in map(random.Random, range(40)):
        document = {"shapes": [random_shape(chance) for _ in range(4)]}
        damage(chance, document["shapes"])
        removed = check_salvage(schema, document)
        for path in removed:
            assert schema.errors(without(document, [other for other in removed if other != path]))
        removals += len(removed)
    assert removals > 100


def calls_to_salvage(document):
    chain, calls = wrapped(DRAWING), 0
    chain.port({"shapes": [1]}, salvage=True)

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        return len(chain.port(document, salvage=True).issues), calls
    finally:
        sys.setprofile(None)


def test_the_work_grows_with_the_number_of_bad_items():
    def drawing(count):
        lines = [
            {"kind": "line", "points": [DOT["at"], {"x": str(n), "y": 0}]} for n in range(count)
        ]
        return {"shapes": [DOT, *lines]}

    (few, little), (many, much) = calls_to_salvage(drawing(100)), calls_to_salvage(drawing(1000))
    assert (few, many) == (100, 1000)
    assert much < 12 * little


def test_the_work_grows_with_the_depth_of_a_tree_of_unions():
    def tree(depth):
        return {"kind": "group", "shapes": [tree(depth - 1), DOT]} if depth else None

    (_, shallow), (removed, deep) = (calls_to_salvage({"shapes": [tree(n)]}) for n in (6, 60))
    assert removed == 1
    assert deep < 12 * shallow


def test_an_unknown_property_is_blamed_on_its_name():
    chain = chain_of(schema={"additionalProperties": False})
    (issue,) = chain.port({"junk": 1}, salvage=True).issues
    assert issue.details["reason"] == 'the property "junk" is unexpected'
