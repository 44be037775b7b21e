"""Spellings that real schemas use, and that the official suite does not cover."""

from tests.cases.groups import Group
from tests.cases.suite import DIALECTS


def _object(**properties):
    return {"type": "object", "properties": properties}


_STRING, _NUMBER = {"type": "string"}, {"type": "number"}
_PAIR = {"type": "array", "items": [_NUMBER, _NUMBER], "additionalItems": False, "minItems": 2}
_BOTH = [{**_object(a=_STRING), "required": ["a"]}, {**_object(b=_NUMBER), "required": ["b"]}]
_NEEDS = {"dependencies": {"a": ["b"]}}

# A schema, its valid documents and its invalid ones.
_SPELLINGS = {
    "draft 6": ({"$schema": DIALECTS["draft6"], **_object(a=_STRING)}, [{"a": "x"}], [{"a": 1}]),
    "draft 6 has no if": ({"$schema": DIALECTS["draft6"], "if": {}, "then": False}, [1], []),
    "draft 2019-09": (
        {"$schema": DIALECTS["draft2019-09"], **_object(a=_STRING)},
        [{"a": "x"}],
        [{"a": 1}],
    ),
    "any draft": ({"$schema": "http://json-schema.org/schema#", **_PAIR}, [[1, 2]], [[1]]),
    "TypeBox's tuple": (_object(p=_PAIR), [{"p": [1, 2]}], [{"p": [1, 2, 3]}]),
    "a reference into a tuple": (
        _object(p=_PAIR, n={"$ref": "#/properties/p/items/0"}),
        [{"n": 1}],
        [{"n": "1"}],
    ),
    "a tuple under OpenAPI's components": (
        {"$ref": "#/components/pair", "components": {"pair": _PAIR}},
        [[1, 2]],
        [[1, 2, 3]],
    ),
    "dependencies beside a tuple": ({**_object(p=_PAIR), **_NEEDS}, [{"b": 1}], [{"a": 1}]),
    "dependencies in 2020-12": ({**_NEEDS, "default": {"items": [1]}}, [{"a": 1}], []),
    "TypeBox's closed intersection": (
        {"type": "object", "allOf": _BOTH, "unevaluatedProperties": False},
        [{"a": "", "b": 1}],
        [{"a": "", "b": 1, "c": 1}],
    ),
    "a closed tree": (
        {"allOf": [_object(child={"$ref": "#"})], "unevaluatedProperties": False},
        [{"child": {"child": {}}}],
        [{"child": {"other": {}}}],
    ),
    "nullable": (_object(s={**_STRING, "nullable": True}), [{"s": None}], [{"s": 1}]),
    "not nullable": ({**_STRING, "nullable": False}, ["a"], [None]),
    "a nullable enum": ({**_STRING, "enum": ["a"], "nullable": True}, [None, "a"], ["b"]),
    "a nullable union": ({"oneOf": [_STRING, _NUMBER], "nullable": True}, [None, 1], [[]]),
    "a nullable branch": (
        {"oneOf": [{**_STRING, "nullable": True}, {"type": "null"}, _NUMBER]},
        [None, "a", 1],
        [[]],
    ),
    "a nullable reference": (
        {"items": {"$ref": "#/$defs/a", "nullable": True}, "$defs": {"a": _STRING}},
        [[None, "a"]],
        [[1]],
    ),
    "a property named nullable": (_object(nullable=True), [{"nullable": 1}], [None]),
    "an exclusive bound": (
        _object(n={**_NUMBER, "minimum": 0, "exclusiveMinimum": True}),
        [{"n": 1}],
        [{"n": 0}],
    ),
    "an inclusive bound": (
        {"maximum": 1, "exclusiveMaximum": False, "not": {"const": 0}},
        [1],
        [0, 2],
    ),
    "a price": (
        _object(p={**_NUMBER, "multipleOf": 0.01}),
        [{"p": 19.99}, {"p": 3.5}],
        [{"p": 19.995}],
    ),
}


def spelling_groups():
    return [
        Group(name, source, [*valid, *invalid], [True] * len(valid) + [False] * len(invalid))
        for name, (source, valid, invalid) in _SPELLINGS.items()
    ]
