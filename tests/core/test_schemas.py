import copy
import json
import pickle

import pytest
from portside import ChainError, Schema, codec

DRAFT4 = "http://json-schema.org/draft-04/schema#"
LATEST = "https://json-schema.org/draft/2020-12/schema"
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
        (
            {"oneOf": [{"properties": {"a": {"$ref": "#"}}}], "unevaluatedProperties": False},
            "refer back to them: close each branch",
        ),
        (
            {"anyOf": [{"contains": {"const": n}} for n in range(7)], "unevaluatedItems": False},
            "more than 6 branches",
        ),
        ({"allOf": [{"$ref": "#"}], "unevaluatedItems": False}, "leads back to itself"),
        ({"$dynamicRef": "#a"}, r"\$dynamicRef .*use \$ref"),
        ({"contains": {}, "minContains": 2}, "minContains"),
        ({"contains": {}, "maxContains": 2}, "maxContains"),
        ({"$schema": "http://json-schema.org/draft-03/schema#"}, "4, 6, 7, 2019-09, 2020-12"),
        ({"$ref": "https://example.invalid/a.json"}, "nothing is fetched"),
        ({"$ref": "#/$defs/absent"}, "there is nothing there"),
        ({"$ref": "#/title", "title": "a"}, "not a valid schema"),
        ({"anyOf": [{"$ref": "#"}]}, "leads back to itself"),
        ({"properties": {"a": {"required": True}}}, "at /properties/a/required"),
        ({"$schema": LATEST, "items": [{}]}, "at /items"),
        ({"items": [{"type": 1}]}, "not a valid schema"),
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


def test_the_verdict_alone_is_that_of_errors():
    schema = Schema({"maxLength": 1})
    verdicts = [schema.accepts(text) for text in ("a", "ab", "\ud800", "\ud800a")]
    assert verdicts == [True, False, True, False]


def test_a_number_that_keeps_its_spelling_is_judged_quickly():
    assert Schema({"type": "number"})._accepts_quickly(codec.loads("12345678901234567.89"))


def test_defaults_are_kept_only_for_drafting():
    properties = {"a": {"default": 1}, "b": {"$ref": "#", "default": None}}
    schema = Schema({"properties": properties})
    assert schema.draft7["properties"] == {"a": {}, "b": {"$ref": "#"}}
    assert schema.draft7_with_defaults["properties"] == {
        "a": {"default": 1},
        "b": {"default": None, "allOf": [{"$ref": "#"}]},
    }
    assert Schema({"metadata": {"default": 1}}, jtd=True).draft7_with_defaults["default"] == 1


def schema_among(folder, source, files):
    for name, content in {"session/schema.json": source, "__init__.py": {}, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return Schema.from_file(folder / "session/schema.json", folder)


PART = {"$id": "https://example.com/part.json", "type": "string"}
OTHER_PART = {**PART, "type": "number"}


@pytest.mark.parametrize(
    ("reference", "files"),
    [
        ("part.json", {"session/part.json": PART}),
        ("part.json", {"session/part.json": {"type": "string"}}),
        (PART["$id"], {"session/text.json": PART, "other/part.json": OTHER_PART}),
        (PART["$id"], {"shared/a.json": PART, "other/v0/schema.json": OTHER_PART, "b.json": "{"}),
        ("urn:part#/$defs/a", {"a.json": {"$id": "urn:part", "$defs": {"a": {"type": "string"}}}}),
        (
            PART["$id"],
            {"a.json": {"$schema": DRAFT4, "id": PART["$id"], "type": "string", "const": 1}},
        ),
    ],
)
def test_a_reference_finds_a_file_by_its_id(tmp_path, reference, files):
    source = {"$id": "https://example.com/s.json", "properties": {"a": {"$ref": reference}}}
    schema = schema_among(tmp_path, source, files)
    assert [not schema.errors({"a": value}) for value in ("x", 1)] == [True, False]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, r"nothing is fetched, so save it in the package with the \$id https://example.com/p"),
        ({"a.json": PART, "b.json": OTHER_PART}, r"a.json and .*b.json have this same \$id"),
    ],
)
def test_an_id_must_belong_to_one_file(tmp_path, files, message):
    with pytest.raises(ChainError, match=message):
        schema_among(tmp_path, {"$ref": PART["$id"]}, files).check()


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
MARKS = {
    "anyOf": [
        {"anyOf": [{"const": "box"}, {"const": "band"}]},
        {"type": "object"},
        {"enum": ["bar", "line"]},
    ]
}
CLOSED = {"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": False}


@pytest.mark.parametrize(
    ("source", "document", "path", "message"),
    [
        (SHAPES, {"kind": "circle", "r": "1"}, "/r", '"1" must be of type number'),
        (SHAPES, {"kind": "circle", "fill": 1}, "/fill", '1 must be one of "red", "blue"'),
        (SHAPES, {"kind": "line", "cap": 1}, "/cap", '1 must be "round"'),
        (SHAPES, {"kind": "x"}, "/kind", '"x" must be one of "dot", "circle", "line"'),
        (SHAPES, 5, "", "5 must match one of the allowed shapes"),
        (MARKS, "nope", "", '"nope" must be one of "box", "band", "bar", "line"'),
        ({"multipleOf": 0.01}, 19.995, "", "19.995 must be a multiple of 0.01"),
        (CLOSED, {"a": 1, "c": 1}, "", 'has the unexpected property "c"'),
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
