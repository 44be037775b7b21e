"""Seeded schemas and documents that aim at the places where validators disagree."""

import json
import random
from fractions import Fraction

import jsonschema
import jsonschema_rs

from tests.cases.groups import Group, ask_node
from tests.cases.suite import DIALECTS

NAMES = [
    *("a", "b", "a-b", "ab", "", "0", "__proto__", "constructor", "toString", "valueOf", "length"),
    *('q"', "q'", "{", "}", "{x}", "${x}", "\\", "\n", "\u2028", "é", "😀", "~/", "%s"),
    *("$ref", "$id", "id", "type", "default", "$schema"),
]
NUMBERS = [0, -0.0, 1, 1.0, 2, 3, 6.0, -1, 1.5, 2**53 - 1, 2**53, 1e21, 1e22, 1e308, 5e-324]
BEYOND_JAVASCRIPT = [2**53 + 1, 2**63, 2**64 + 1, -(2**63) - 1, 10**30 + 1]
_TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
# Python reads these as JavaScript does, so stock jsonschema can be the judge.
_PLAIN_PATTERNS = ["^a", "b", "^_", "[{}]", "\"|'", "\\\\", "^[^a]", "é|😀", "(?:)", "\\$"]
_UNEVALUATED = ["unevaluatedProperties", "unevaluatedItems"]


class _Maker:
    """Each schema draws on a few names and numbers, so that its documents come close to it."""

    def __init__(self, seed, numbers=NUMBERS):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.names = self.random.sample(NAMES, 3)
        self.numbers = [1, *self.random.sample(numbers, 3)]

    def some(self, make, least=0, most=3):
        return [make() for _ in range(self.random.randint(least, most))]

    def some_names(self):
        return self.random.sample(self.names, self.random.randint(0, 3))

    def value(self, depth=2):
        match self.random.randrange(7 if depth else 3):
            case 0:
                return self.pick([None, True, False])
            case 1:
                return self.pick(self.numbers)
            case 2:
                return self.pick(self.names)
            case 3 | 4:
                items = self.some(lambda: self.value(depth - 1), most=2)
                return items * self.pick([1, 1, 2])
        return {name: self.value(depth - 1) for name in self.some_names()}

    def schema(self, dialect, depth=3, moved=False):
        """Until the schema has `moved` into the document, a reference to the root would loop."""

        def here():
            return self.schema(dialect, depth - 1, moved)

        def inside():
            return self.schema(dialect, depth - 1, True)

        if depth < 3 and self.random.random() < 0.15:
            return self.pick([True, False, {}, *[{"$ref": "#"}] * 2 * moved])
        bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
        sizes = [f"{m}{of}" for m in ("min", "max") for of in ("Length", "Items", "Properties")]
        rules = [
            lambda: {"type": self.pick(_TYPES)},
            lambda: {"type": self.random.sample(_TYPES, 3)},
            lambda: {"enum": self.some(lambda: self.value(1), 1)},
            lambda: {"const": self.value(1)},
            lambda: {self.pick(bounds): self.pick(self.numbers)},
            lambda: {self.pick(sizes): self.pick([0, 1, 2, 2.0])},
            lambda: {"multipleOf": self.pick([1, 2, 3])},
            lambda: {"pattern": self.pick(_PLAIN_PATTERNS)},
            lambda: {"required": self.some_names()},
            lambda: {"uniqueItems": True},
            lambda: {"uniqueItems": True, "items": {"type": self.pick(["string", "number"])}},
        ]
        new = dialect == "draft2020-12"
        first, rest = ("prefixItems", "items") if new else ("items", "additionalItems")
        needs, implies = ("dependentRequired", "dependentSchemas") if new else ["dependencies"] * 2
        nested = [
            *[lambda: {"properties": {name: inside() for name in self.some_names()}}] * 4,
            lambda: {"patternProperties": {self.pick(_PLAIN_PATTERNS): inside()}},
            lambda: {"additionalProperties": self.pick([False, inside()])},
            lambda: {self.pick(["items", "contains", "propertyNames"]): inside()},
            lambda: {first: self.some(inside, 1, 2), rest: self.pick([False, inside()])},
            *[lambda: {self.pick(["allOf", "anyOf", "oneOf"]): self.some(here, 1)}] * 2,
            lambda: {"not": here()},
            lambda: {"if": here(), self.pick(["then", "else"]): here()},
            lambda: {needs: {self.pick(self.names): self.some_names()}},
            lambda: {implies: {self.pick(self.names): here()}},
        ]
        parts = self.some(lambda: self.pick(rules + nested if depth else rules)(), 1)
        return {keyword: rule for part in parts for keyword, rule in part.items()}

    def composition(self, depth=2):
        """Schemas that apply to one value, and each evaluate a part of it."""

        def here():
            return self.composition(depth - 1)

        def leaf():
            return self.pick([True, True, {"type": "number"}, {"type": ["string", "null"]}])

        rules = [
            *[lambda: {"properties": {name: leaf() for name in self.some_names()}}] * 3,
            lambda: {"patternProperties": {self.pick(_PLAIN_PATTERNS): leaf()}},
            lambda: {"required": [self.pick(self.names)]},
            *[lambda: {"prefixItems": self.some(leaf, 1)}] * 2,
            lambda: {self.pick(["additionalProperties", "items", "contains"]): leaf()},
            lambda: {self.pick(_UNEVALUATED): self.pick([False, leaf()])},
        ]
        nested = [
            *[lambda: {self.pick(["allOf", "anyOf", "oneOf"]): self.some(here, 1, 2)}] * 6,
            lambda: {"if": here(), "then": here(), "else": here()},
            lambda: {"dependentSchemas": {self.pick(self.names): here()}},
        ]
        parts = self.some(lambda: self.pick(rules + nested if depth else rules)(), 1)
        return {keyword: rule for part in parts for keyword, rule in part.items()}

    def jtd(self, depth=3, form=None):
        def inside():
            return self.jtd(depth - 1)

        form = self.random.randrange(8 if depth else 4) if form is None else form
        match form:
            case 0:
                schema = {"ref": "node"} if depth < 3 else {}
            case 1:
                schema = {"enum": self.names[:2]}
            case 2 | 3:
                schema = {"type": self.pick(list(_JTD_VALUES))}
            case 4:
                schema = {self.pick(["elements", "values"]): inside()}
            case 5 | 6:
                schema = {"properties": {}, "additionalProperties": self.random.random() < 0.3}
                for name in self.some_names():
                    keyword = self.pick(["properties", "optionalProperties"])
                    schema.setdefault(keyword, {})[name] = inside()
            case _:
                variants = {n: {**self.jtd(depth, 5), "nullable": False} for n in self.some_names()}
                schema = {"discriminator": "tag", "mapping": variants}
        return {**schema, "nullable": self.random.random() < 0.3}

    def jtd_value(self, schema, node, depth=5):
        """Mostly of the schema's shape, with a slip here and there."""

        def inside(subschema):
            return self.jtd_value(subschema, node, depth - 1)

        if not depth or self.random.random() < 0.12:
            return self.pick([None, self.value(1)])
        match schema:
            case {"ref": _}:
                return inside(node)
            case {"enum": _}:
                return self.pick(self.names)
            case {"type": name}:
                return self.pick(_JTD_VALUES[name])
            case {"elements": items}:
                return self.some(lambda: inside(items), most=2)
            case {"values": values}:
                return {name: inside(values) for name in self.some_names()}
            case {"mapping": mapping}:
                tag = self.pick([*mapping, *mapping, "other"])
                value = inside(mapping.get(tag, {}))
                return {"tag": tag, **value} if isinstance(value, dict) else value
            case {"properties": required}:
                known = {**required, **schema.get("optionalProperties", {})}
                names = [*required, *self.some_names()[:1]]
                return {name: inside(known.get(name, {})) for name in names}
        return self.value(1)


_JTD_VALUES = {
    "boolean": [True, False, 0],
    "string": ["", "a", 1],
    "float32": [1, 1.5, 1e308, True],
    "float64": [1, 1.5, "1"],
    "timestamp": [
        *("2024-02-29T12:30:00Z", "2023-02-29T12:30:00Z", "1900-02-29T00:00:00Z", "2024-04-31"),
        *("2000-02-29t23:59:60.5z", "1990-12-31T15:59:60-08:00", "2024-01-31 12:30:00+0100"),
        *("2024-01-01T24:00:00Z", "2024-01-01T12:30:00", "2024-01-01T12:30:00Z\n"),
    ],
    **{
        f"{sign}int{bits}": [1.0, 1.5, low, low - 1, low + 2**bits - 1, low + 2**bits]
        for bits in (8, 16, 32)
        for sign, low in (("", -(2 ** (bits - 1))), ("u", 0))
    },
}


def schema_groups(count, numbers=NUMBERS):
    """Judged by stock jsonschema, on the schema as it was written."""
    groups = []
    for seed in range(count):
        maker = _Maker(seed, numbers)
        dialect = maker.pick(["draft7", "draft2020-12"])
        source = {"$schema": DIALECTS[dialect], **maker.schema(dialect)}
        documents = [maker.value() for _ in range(25)]
        judge = jsonschema.validators.validator_for(source)(source)
        verdicts = [judge.is_valid(document) for document in documents]
        groups.append(Group(f"schema {seed}", source, documents, verdicts))
    return groups


def unevaluated_groups(count):
    """Judged by jsonschema-rs, on the schema as it was written."""
    groups = []
    for seed in range(count):
        maker = _Maker(seed)
        closed = dict.fromkeys(_UNEVALUATED, maker.pick([False, False, {"type": "number"}]))
        source = {**maker.composition(), **closed}
        documents = [maker.value(1) for _ in range(40)]
        judge = jsonschema_rs.Draft202012Validator(source)
        verdicts = [judge.is_valid(document) for document in documents]
        groups.append(Group(f"unevaluated {seed}", source, documents, verdicts))
    return groups


def multiple_groups():
    """Judged by exact fractions of the numbers as they are written."""
    texts = ["19.99", "19.995", "0.3", "0.30000000000000004", "-4.35", "1.1", "0", "7", "1e21"]
    texts += ["1e308", "5e-324", "3e-7", "1.5e-7", "9007199254740991", "0.07", "1234567.89"]
    return [
        Group(
            f"multiple of {divisor}",
            {"multipleOf": float(divisor)},
            [*map(json.loads, texts), "text", True],
            [Fraction(text) % Fraction(divisor) == 0 for text in texts] + [True, True],
        )
        for divisor in ("0.01", "0.1", "0.05", "1.5", "1e-7", "0.123456789", "5e-324")
    ]


def jtd_groups(count):
    """Judged by Ajv's JTD mode."""
    questions = []
    for seed in range(count):
        maker = _Maker(seed)
        # Ajv's JTD mode mistakes these for the members that every JavaScript object has.
        maker.names = maker.random.sample([name for name in NAMES if name not in _INHERITED], 3)
        node = maker.jtd(2, form=5)
        source = {**maker.jtd(), "definitions": {"node": node}}
        questions.append((source, [maker.jtd_value(source, node) for _ in range(15)]))
    answers = zip(questions, ask_node("jtd", questions), strict=True)
    return [
        Group(f"jtd {seed}", source, documents, verdicts, jtd=True)
        for seed, ((source, documents), verdicts) in enumerate(answers)
    ]


_INHERITED = ("__proto__", "constructor", "toString", "valueOf")
