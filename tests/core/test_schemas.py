import copy
import pickle

import pytest
from portside import ChainError, Schema

DRAFT4 = "http://json-schema.org/draft-04/schema#"
UNTRANSLATABLE = [
    *(r"(a)\1", "(?i)a", "(?<=a+)b", r"a\Z", "a++", "a{,3}", "[[:alpha:]]"),
    *(r"\p{Nope}", "[b-a]", "(a", "[a", r"\u{110000}"),
]


def problems(source, document):
    return [(violation.path, violation.message) for violation in Schema(source).errors(document)]


def tagged(kind, **properties):
    return {"type": "object", "properties": {**properties, "kind": {"const": kind}}}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"unevaluatedProperties": False}, "unevaluatedProperties .*additionalProperties"),
        ({"items": {"unevaluatedItems": False}}, "unevaluatedItems .*prefixItems"),
        ({"$dynamicRef": "#a"}, r"\$dynamicRef .*use \$ref"),
        ({"multipleOf": 0.01}, "multipleOf .*whole units"),
        ({"contains": {}, "minContains": 2}, "minContains"),
        ({"contains": {}, "maxContains": 2}, "maxContains"),
        ({"$schema": "https://json-schema.org/draft/2019-09/schema"}, "4, 7 or 2020-12"),
        ({"$ref": "https://example.invalid/a.json"}, "nothing is fetched"),
        ({"$ref": "#/$defs/absent"}, "there is nothing there"),
        ({"$ref": "#/title", "title": "a"}, "not a valid schema"),
        ({"anyOf": [{"$ref": "#"}]}, "leads back to itself"),
        ({"properties": {"a": {"required": True}}}, "at /properties/a/required"),
        ({"items": [{}]}, "at /items"),
        ({"const": {1}}, "is a set"),
        ({"$id": "http://[x"}, "not a URI"),
        ([], "not a valid schema"),
        *(({"pattern": pattern}, "the pattern .* is not supported") for pattern in UNTRANSLATABLE),
    ],
)
def test_refused_schemas(source, message):
    with pytest.raises(ChainError, match=message):
        Schema(source).check()


@pytest.mark.parametrize(
    "source",
    [
        {"type": "number"},
        {"enum": ["a", "a"]},
        {"ref": "absent"},
        {"type": "string", "elements": {}},
        {"elements": {"definitions": {}}},
        {"properties": {"a": {}}, "optionalProperties": {"a": {}}},
        {"discriminator": "a", "mapping": {"x": {"properties": {"a": {}}}}},
        {"discriminator": "a", "mapping": {"x": {"properties": {}, "nullable": True}}},
        {"definitions": {"a": {"ref": "a", "nullable": True}}},
        {"nullable": 1},
        True,
    ],
)
def test_refused_jtd_schemas(source):
    with pytest.raises(ChainError, match=r"not a valid JTD schema|leads back to itself"):
        Schema(source, jtd=True).check()


def test_format_is_an_annotation_and_defaults_are_not_written():
    source = {"properties": {"a": {"format": "email"}, "b": {"default": 1}}}
    before, document = copy.deepcopy(source), {"a": "no address"}
    assert problems(source, document) == []
    assert (source, document) == (before, {"a": "no address"})


def test_a_whole_float_is_an_integer_even_in_draft_4():
    assert problems({"$schema": DRAFT4, "type": "integer"}, 1.0) == []


def test_a_whole_multiple_is_exact_even_if_written_as_a_float():
    assert problems({"multipleOf": 2.0}, 2**53 + 1) != []


def test_a_lone_surrogate_goes_to_the_authority():
    assert problems({"maxLength": 1}, "\ud800") == []
    assert problems({"maxLength": 1}, "\ud800a") != []


def test_an_empty_pattern_matches_every_name():
    source = {"patternProperties": {"": {}}, "additionalProperties": False}
    assert problems(source, {"\ud800": 1}) == []


def test_repeated_items_are_found_wherever_they_are():
    assert problems({"uniqueItems": True}, [[1], [True], [1]]) != []
    assert problems({"uniqueItems": True}, [{"n": n % 30_000} for n in range(30_001)]) != []


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_dependencies_of_both_kinds_together(names):
    rules = {"a": {"id": "#rule", "required": ["c"]}, "b": ["c"]}
    dependencies = {name: rules[name] for name in names}
    source = {"$schema": DRAFT4, "dependencies": dependencies, "items": {"$ref": "#rule"}}
    documents = [{"a": 1, "b": 1, "c": 1}, {"a": 1}, {"b": 1}, [{}]]
    assert [not problems(source, d) for d in documents] == [True, False, False, False]


def test_a_long_line_of_references():
    links = {f"n{n}": {"items": {"$ref": f"#/$defs/n{n + 1}"}} for n in range(400)}
    source = {"$ref": "#/$defs/n0", "type": "array", "$defs": {**links, "n400": {}}}
    assert problems(source, [[]]) == []


def test_a_fault_deep_in_a_tree_of_unions_is_found_without_trying_every_path():
    source = {"oneOf": [tagged(kind, child={"$ref": "#"}) for kind in "abcde"]}
    document = 5
    for _ in range(60):
        document = {"child": document, "kind": "e"}
    assert [path for path, _ in problems(source, document)] == ["/child" * 60]


SHAPES = {
    "anyOf": [
        {"type": "null"},
        tagged("dot"),
        tagged("circle", r={"type": "number"}, fill={"enum": ["red", "blue"]}),
        tagged("line", cap={"const": "round"}),
    ]
}


@pytest.mark.parametrize(
    ("source", "document", "path", "message"),
    [
        (SHAPES, {"kind": "circle", "r": "1"}, "/r", '"1" must be of type number'),
        (SHAPES, {"kind": "circle", "fill": 1}, "/fill", '1 must be one of "red", "blue"'),
        (SHAPES, {"kind": "line", "cap": 1}, "/cap", '1 must be "round"'),
        (SHAPES, {"kind": "x"}, "/kind", '"x" must be one of "dot", "circle", "line"'),
        (SHAPES, 5, "", "5 must match one of the allowed shapes"),
        ({"oneOf": [{}, {}]}, 5, "", "5 must match exactly one of the allowed shapes"),
        ({"items": {"pattern": r"^\d$"}}, ["a"], "/0", r'"a" must match the pattern ^\d$'),
        ({"required": ["a", "b"]}, {}, "", 'lacks the required properties "a", "b"'),
        ({"additionalProperties": False}, {"a": 1}, "", 'has the unexpected property "a"'),
        ({"properties": {"a/b": False}}, {"a/b": 1}, "/a~1b", "1 is not allowed here"),
    ],
)
def test_a_violation_points_at_the_cause(source, document, path, message):
    assert problems(source, document) == [(path, message)]


def test_violations_are_bounded():
    assert len(problems({"items": {"type": "string"}}, list(range(10_000)))) == 20


def test_a_schema_that_has_been_used_can_be_pickled():
    schema = Schema({"type": "string"})
    assert schema.errors(1) == pickle.loads(pickle.dumps(schema)).errors(1) != []
