"""Cases that well-known validators get wrong, and so ours easily might."""

from tests.cases.groups import Group

_DEEP = {"type": "string"}
_NESTED, _WRONGLY_NESTED = "a", 1
for _ in range(25):  # More loops than Python lets generated code nest.
    _DEEP, _NESTED, _WRONGLY_NESTED = {"items": _DEEP}, [_NESTED], [_WRONGLY_NESTED]

# A schema, a valid document and invalid ones.
_QUIRKS = [
    ({"multipleOf": 3}, 3e21, 1e22, 5e-324),
    ({"not": {"multipleOf": 2}}, 5e-324, 1e22),
    ({"required": [""]}, {"": 1}, {}),
    ({"required": ["constructor"]}, {"constructor": 1}, {}),
    ({"properties": {"toString": False}}, {}, {"toString": 1}),
    ({"properties": {"__proto__": {"type": "null"}}}, {"__proto__": None}, {"__proto__": 1}),
    ({"const": {"__proto__": 1}}, {"__proto__": 1.0}, {}),
    ({"const": {"constructor": [], "valueOf": 1}}, {"valueOf": 1, "constructor": []}, {}),
    ({"const": {"$ref": "a b", "id": "c"}}, {"$ref": "a b", "id": "c"}, {}),
    ({"const": 'require("ajv/dist/runtime/equal")'}, 'require("ajv/dist/runtime/equal")', ""),
    ({"uniqueItems": True, "items": {"type": "string"}}, ["__proto__"], ["__proto__"] * 2),
    ({"uniqueItems": True}, [[1], [True]], [[1], [True], [1]], [0, -0.0]),
    ({"patternProperties": {"": {"type": "null"}}, "additionalProperties": False}, {"a": None}),
    ({"prefixItems": [{}, {}, {"type": "null"}], "uniqueItems": True}, [1, 2], [1, 1]),
    ({"prefixItems": [{"type": "null"}], "contains": {"type": "null"}}, [None], []),
    ({"items": {"contains": {"type": "null"}}}, [[None]], [[None], []]),
    ({"pattern": r"(?<!\s)$"}, "😀", "😀 "),
    (_DEEP, _NESTED, _WRONGLY_NESTED),
]


def quirk_groups():
    return [
        Group(f"quirk {source}"[:120], source, [valid, *invalid], [True] + [False] * len(invalid))
        for source, valid, *invalid in _QUIRKS
    ]
