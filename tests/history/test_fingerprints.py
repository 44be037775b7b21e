"""Lock files hold these fingerprints. If one changes, the lock needs a new version."""

from pathlib import Path

import pytest
from portside import Schema
from portside.history.state.fingerprints import of_json, of_python, of_schema

from tests.history.repo import STRING, closed

SOURCE = Path(__file__).with_name("fingerprinted.py.txt").read_bytes()
DRAFT4 = {
    "$schema": "http://json-schema.org/draft-04/schema#",
    "properties": {"a": {"minimum": 1, "exclusiveMinimum": True}, "b": {"items": [STRING]}},
    "dependencies": {"a": ["b"]},
    "patternProperties": {r"^\d$": {"not": {"enum": [None]}}},
}
DRAFT2020 = {
    "properties": {
        "a": {"prefixItems": [{"const": 1}], "items": False},
        "b": {"$ref": "#/$defs/tree", "minProperties": 1},
        "c": {"if": STRING, "then": {"pattern": "^é"}, "else": True},
    },
    "dependentSchemas": {"a": {"required": ["b"]}},
    "$defs": {"tree": {"additionalProperties": {"$ref": "#/$defs/tree"}}},
}
JTD = {
    "discriminator": "kind",
    "mapping": {
        "a": {
            "properties": {"at": {"type": "timestamp"}, "n": {"type": "int16", "nullable": True}}
        },
        "b": {"optionalProperties": {"list": {"elements": {"ref": "map", "nullable": True}}}},
    },
    "definitions": {"map": {"values": {"enum": ["x", "y"], "nullable": True}}},
}


def fingerprint(source, jtd=False):
    return of_schema(Schema(source, jtd=jtd).draft7)


def test_fingerprints_are_pinned():
    assert of_python(SOURCE) == "2db5dbece1d6af8271e1c7da5138e94d"
    assert (
        of_json('{"é": [1, 1.0, 1e22, true, null]}'.encode()) == "c88216fa51b9c201d127f4a589330e12"
    )
    assert fingerprint(DRAFT4) == "25a34ab3255ea8efafb0b3d4373e06b7"
    assert fingerprint(DRAFT2020) == "72d18fc76e6aec1b24acfd871fe93bfa"
    assert fingerprint(JTD, jtd=True) == "8405f772cad956c1929771317a45816b"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (
            "import b, a\nfrom c import y, x",
            "from c import x\nimport a\nimport b\nfrom c import y",
            True,
        ),
        ("from a import x\nfrom b import x", "from b import x\nfrom a import x", False),
        ("x = 1", "x = 1.0", False),
        ("x = 1", "x = True", False),
        ("x = 'a  b'", "x = 'a b'", False),
        ("x = {**a, 1: b}", "x = {1: a, **b}", False),
        ("x = f'{a}'", "x = f'{a!r}'", False),
        ("if a:\n b\nc", "if a:\n b\n c", False),
    ],
)
def test_python(one, other, same):
    assert (of_python(one.encode()) == of_python(other.encode())) == same


def tree(name, leaf):
    link = {"$ref": f"#/$defs/{name}"}
    return {"items": link, "$defs": {name: closed(next={"items": link}, leaf=leaf)}}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ({"enum": [1, "a"]}, {"enum": ["a", 1.0]}, True),
        ({"enum": [1]}, {"enum": [True]}, False),
        ({"const": [1, 2]}, {"const": [2, 1]}, False),
        ({"const": {"description": "a"}}, {"const": {"description": "b"}}, False),
        ({"prefixItems": [STRING, {}]}, {"prefixItems": [{}, STRING]}, False),
        (closed(a=STRING, b=STRING), closed(b=STRING, a=STRING), True),
        (closed(), closed() | {"additionalProperties": True}, False),
        (tree("a", STRING), tree("b", STRING), True),
        (tree("a", STRING), tree("a", {}), False),
    ],
)
def test_schemas(one, other, same):
    assert (fingerprint(one) == fingerprint(other)) == same


def test_the_fingerprint_of_a_recursive_definition_with_a_second_name():
    node = {"properties": {"next": {"$ref": "#/definitions/alias"}, "text": {"type": "string"}}}
    definitions = {"node": node, "alias": {"$ref": "#/definitions/node"}}
    draft7 = {"items": {"$ref": "#/definitions/alias"}, "definitions": definitions}
    assert of_schema(draft7) == "79c2af5d2a39fc1a8827aabc12d403d6"
