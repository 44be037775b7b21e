"""Generated documents are valid, varied and the same for one seed."""

import json
import os
import subprocess
import sys

import pytest
from portside import Field, Schema
from portside.pointers import ABSENT
from portside.project.generator import Generator
from portside.schemas.explain import Validator

STRING, INTEGER = {"type": "string"}, {"type": "integer"}
OPEN = {"type": "object", "properties": {"a": STRING, "b": INTEGER, "kind": {"enum": [1, 2]}}}
SCHEMAS = [
    {"type": "string", "pattern": r"^\p{Lu}\d{2,}(-[^\w\s])?$", "minLength": 12},
    {"type": "string", "pattern": r"^(?!\.)(?!.*\.\.)[\w.]+@([a-z]+\.)+[a-z]{2,}$"},
    {"type": "number", "exclusiveMinimum": 0.5, "exclusiveMaximum": 0.9},
    {"type": "number", "multipleOf": 0.05, "minimum": 3.01, "maximum": 4},
    {"allOf": [{"type": "integer", "multipleOf": 6}, {"multipleOf": 4, "minimum": 1000}]},
    {"type": "array", "items": {"enum": [1, 2, 3]}, "uniqueItems": True, "minItems": 3},
    {"type": "array", "prefixItems": [STRING, INTEGER], "items": False, "minItems": 2},
    {"type": "array", "items": INTEGER, "contains": {"minimum": 5000}},
    {"patternProperties": {r"^x-\d+$": INTEGER}, "additionalProperties": False, "minProperties": 2},
    {"type": "object", "propertyNames": {"pattern": "^[A-Z]{3}$"}, "minProperties": 1},
    OPEN | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
    OPEN | {"if": {"properties": {"kind": {"const": 1}}}, "then": {"required": ["a"]}},
    OPEN | {"required": ["a"], "dependentRequired": {"a": ["b"]}, "not": {"required": ["kind"]}},
    {"anyOf": [{"type": "array", "items": {"$ref": "#"}, "minItems": 2}, INTEGER]},
]


@pytest.mark.parametrize("source", SCHEMAS)
def test_documents_are_valid_and_varied(source):
    schema = Schema(source)
    generator = Generator(schema)
    documents = [*generator.sample(30), generator.example()]
    assert len(documents) > 3
    assert [schema.errors(document) for document in documents] == [[]] * len(documents)


def test_a_seed_gives_the_same_documents_under_every_hash_seed():
    script = (
        "import json, sys\nfrom portside import Schema\n"
        "from portside.project.generator import Generator\n"
        "print([Generator(Schema(source)).sample(10, 7) for source in json.load(sys.stdin)])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            input=json.dumps(SCHEMAS).encode(),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_a_search_that_keeps_failing_judges_no_value_twice(monkeypatch):
    asked, is_valid = [], Validator.is_valid

    def recording(validator, value):
        if sys._getframe(1).f_code.co_name == "allows":
            asked.append((id(validator), repr(value)))
        return is_valid(validator, value)

    monkeypatch.setattr(Validator, "is_valid", recording)
    schema = Schema({"type": "boolean", "not": {"enum": [True, False]}})
    assert Generator(schema).sample(10) == []
    assert len(asked) == len(set(asked)) == 2


def test_the_stamp_replaces_whatever_was_drawn_in_its_place():
    schema = Schema({"properties": {"meta": {"properties": {"v": {}}}}})
    documents = Generator(schema, Field("/meta/v"), 3).sample(20)
    assert {document["meta"]["v"] for document in documents} == {3}


def test_a_schema_that_requires_endless_depth_has_no_documents():
    fields = {name: {"$ref": "#"} for name in "ab"}
    generator = Generator(Schema({"type": "object", "properties": fields, "required": [*fields]}))
    assert (generator.sample(100), generator.example()) == ([], ABSENT)
