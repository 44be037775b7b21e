"""A schema as the variants that it allows, however references, `allOf` and unions spell them.

A shared definition is one shape wherever it is used, and shapes are read only on demand. So a
recursive schema is a small graph, and nothing grows with the number of paths through it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product
from typing import Any

from ...project.references import targets
from ...schemas import Schema
from ...schemas.subschemas import DRAFT7, map_subschemas
from .fingerprints import PartFingerprints
from .variants import (
    KINDS,
    LOWER_LIMITS,
    UPPER_LIMITS,
    Rules,
    Variant,
    have_common,
    kind_of,
    matches,
    member_key,
)

_NOTHING: Rules = {"not": {}}
_NO_RULES = {"description", "default", "allOf"}
_DESCRIBES_A_VARIANT = {"type", "enum", "properties", "items", "$ref", "allOf", "anyOf", "oneOf"}
_MOST_COMBINATIONS = 500
_LIMITS = {
    "object": ("minProperties", "maxProperties"),
    "array": ("minItems", "maxItems", "uniqueItems"),
    "string": ("minLength", "maxLength", "pattern"),
    "number": ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
}
_ONLY_MEMBERS: dict[str, list[Any]] = {"boolean": [True, False], "null": [None]}

Choices = dict[int, tuple[Rules, int]]
"""For each `oneOf`, by its id: the rule itself, and the number of the branch that was taken."""
_Choice = tuple[Variant, Choices]


def read_shape(draft7: Rules) -> "Shape":
    return _Reader(draft7).shape([{"$ref": "#"}])


class Shape:
    """What one place in a document may hold: the values that fit all of its rules."""

    def __init__(self, reader: "_Reader", parts: list[Rules]) -> None:
        self._reader, self._parts = reader, parts
        self._by_tag: dict[str | None, dict[str | None, list[int]]] = {}
        self.origin = self
        """The shape that this one was derived from."""

    def derive(self, variants: Iterable[Variant]) -> "Shape":
        """A shape with other variants, such as what is there after a porter has moved a field."""
        derived = Shape(self._reader, self._parts)
        derived.origin, derived.variants = self.origin, list(variants)
        return derived

    @cached_property
    def variants(self) -> list[Variant]:
        """A `oneOf` whose branches may overlap stays a condition on those branches."""
        overlaps: dict[Variant, list[Rules]] = {variant: [] for variant, _ in self._choices}
        exclusive = [pair for pair in self._choices if pair[1]]
        for (one, chosen), (other, also_chosen) in _possible_overlaps(exclusive):
            for key, (rule, branch) in chosen.items():
                is_rival = key in also_chosen and also_chosen[key][1] != branch
                if is_rival and not _are_disjoint(one, other):
                    overlaps[one].append(rule)
                    overlaps[other].append(rule)
        return [
            replace(variant, conditions=variant.conditions | self._reader.by_fingerprint(rules))
            for variant, rules in overlaps.items()
        ]

    @cached_property
    def _choices(self) -> list[tuple[Variant, Choices]]:
        return list(self._reader.variants(self._parts))

    @property
    def rules(self) -> Rules:
        """In draft 7, with the references of the schema that it was read from."""
        return self._parts[0] if len(self._parts) == 1 else {"allOf": self._parts or [{}]}

    @property
    def document(self) -> "Shape":
        """The shape of the whole schema that this one was read from."""
        return self._reader.shape([{"$ref": "#"}])

    @property
    def is_anything(self) -> bool:
        return not self._parts and self.origin is self

    @property
    def name(self) -> str | None:
        """The name of the definition that this is, if it is one."""
        return self._reader.names.get(id(self._parts[0])) if self._parts else None

    @cached_property
    def members(self) -> list[Any] | None:
        lists = [variant.members for variant in self.variants]
        return None if None in lists else [member for one in lists for member in one or ()]

    def of_kind(self, kind: str) -> list[Variant]:
        return self._by_kind.get(kind, [])

    @cached_property
    def _by_kind(self) -> dict[str, list[Variant]]:
        return {kind: [v for v in self.variants if v.kind == kind] for kind in KINDS}

    def tagged(self, name: str | None, value: Any) -> list[Variant]:
        """The objects of this shape, without those whose tag `name` cannot have this value."""
        if name not in self._by_tag:
            index = self._by_tag[name] = {}
            for number, variant in enumerate(self.of_kind("object")):
                keys = dict.fromkeys(map(member_key, variant.tag_values(name) or ()))
                for key in keys or [None]:
                    index.setdefault(key, []).append(number)
        index = self._by_tag[name]
        key = member_key(value) if len(index) > (None in index) else ""
        return [self.of_kind("object")[n] for n in sorted(index.get(key, []) + index.get(None, []))]

    @cached_property
    def tag(self) -> str | None:
        """The field whose value best tells this shape's objects apart."""
        objects = self.of_kind("object")
        spread = {
            name: len({member_key(variant.tag_values(name)) for variant in objects})
            for name in (objects[0].fields if objects[1:] else ())
            if all(variant.tag_values(name) for variant in objects)
        }
        return max(
            (name for name in spread if spread[name] > 1), key=spread.__getitem__, default=None
        )

    def is_same(self, other: "Shape") -> bool:
        """True only if both have the same rules, at every depth."""
        return self.origin is self and other.origin is other and self._print == other._print

    @cached_property
    def _print(self) -> set[str]:
        return set(self._reader.by_fingerprint(self._parts))

    def accepts(self, value: Any) -> bool:
        candidates = [
            variant
            for variant in self.of_kind(kind_of(value))
            if variant.members is None or variant.lists(value)
        ]
        is_plain = any(not variant.limits and not variant.conditions for variant in candidates)
        if is_plain and not isinstance(value, dict | list):
            return True
        return bool(candidates) and not self._schema.errors(value)

    @cached_property
    def _schema(self) -> Schema:
        return self._reader.schema_of(self.rules)


def _possible_overlaps(choices: list[_Choice]) -> Iterator[tuple[_Choice, _Choice]]:
    """Every pair, unless a tag or a constant sets each apart, as in most large unions."""

    def are_distinct(lists: list[list[Any] | None]) -> bool:
        keys = [member_key(member) for members in lists for member in members or ()]
        return None not in lists and len(keys) == len(set(keys))

    for kind in KINDS:
        group = [choice for choice in choices if choice[0].kind == kind]
        if not group[1:] or are_distinct([variant.members for variant, _ in group]):
            continue
        shared = frozenset.intersection(*(variant.required for variant, _ in group))
        tags = ([_listed(variant.fields[name]) for variant, _ in group] for name in shared)
        if not any(map(are_distinct, tags)):
            yield from combinations(group, 2)


def _listed(shape: Shape) -> list[Any] | None:
    """Like `members`, for a shape whose `variants` may be what is being worked out."""
    lists = [variant.members for variant, _ in shape._choices]
    return None if None in lists else [member for one in lists for member in one or ()]


def _are_disjoint(one: Variant, other: Variant, *, look_inside: bool = True) -> bool:
    if one.kind != other.kind:
        return True
    if one.members is not None and other.members is not None:
        return not have_common(one.members, other.members)
    # The fields' own `variants` may be what is being worked out, so this reads their choices.
    return look_inside and any(
        all(
            _are_disjoint(mine, theirs, look_inside=False)
            for mine, _ in one.shapes_for(name)[0]._choices
            for theirs, _ in other.shapes_for(name)[0]._choices
        )
        for name in one.required | other.required
    )


class _Reader:
    def __init__(self, draft7: Rules) -> None:
        self._targets = targets(draft7)
        self._fingerprints = PartFingerprints(self._targets)
        self._shapes: dict[frozenset[int], Shape] = {}
        self.names = {id(t): r.rpartition("/")[2] for r, t in self._targets.items() if r != "#"}

    def shape(self, rules: Iterable[Rules | bool]) -> Shape:
        given = [_NOTHING if part is False else part for part in rules if part is not True]
        parts = {id(p): p for p in self._flattened(given) if p.keys() - _NO_RULES}
        return self._shapes.setdefault(frozenset(parts), Shape(self, list(parts.values())))

    def by_fingerprint(self, rules: Iterable[Rules]) -> dict[str, Rules]:
        return {self._fingerprints.of(part): part for part in rules}

    def schema_of(self, rules: Rules) -> Schema:
        """A schema of its own for a part, with the definitions that the part uses."""
        references = list[str]()

        def relinked(part: Rules) -> Rules:
            if "$ref" not in part:
                return map_subschemas(part, relinked)
            if part["$ref"] not in references:
                references.append(part["$ref"])
            return {"$ref": f"#/definitions/{references.index(part['$ref'])}"}

        root = relinked(rules)
        # The list grows as the definitions are copied.
        definitions = {str(n): relinked(self._targets[r]) for n, r in enumerate(references)}
        return Schema({"$schema": DRAFT7, "allOf": [root], "definitions": definitions})

    def variants(self, parts: list[Rules]) -> Iterator[tuple[Variant, Choices]]:
        for plain, choices in self._alternatives(parts):
            for kind in KINDS:
                if variant := self._variant(kind, plain):
                    yield variant, choices

    def _flattened(self, rules: Iterable[Rules]) -> Iterator[Rules]:
        for part in rules:
            if "$ref" in part:
                yield from self._flattened([self._targets[part["$ref"]]])
            else:
                yield part
                yield from self._flattened(part.get("allOf", ()))

    def _alternatives(self, parts: list[Rules]) -> list[tuple[list[Rules], Choices]]:
        """Each way to take one branch of every union. A union that remains is a condition."""
        plain = [{w: r for w, r in p.items() if w not in ("anyOf", "oneOf")} for p in parts]
        found: list[tuple[list[Rules], Choices]] = [(plain, {})]
        for part, word in product(parts, ("anyOf", "oneOf")):
            if word not in part:
                continue
            rule = {word: part[word]}
            branches = [
                (more, chosen | ({id(part[word]): (rule, number)} if word == "oneOf" else {}))
                for number, branch in enumerate(part[word])
                for more, chosen in self._alternatives(list(self._flattened([branch])))
            ]
            is_union = all(
                branch.keys() & _DESCRIBES_A_VARIANT or branch in ({}, _NOTHING)
                for branch in part[word]
            )
            if not is_union or (found[1:] and len(found) * len(branches) > _MOST_COMBINATIONS):
                branches = [([rule], {})]
            found = [(a + b, chosen | also) for a, chosen in found for b, also in branches]
        return found

    def _variant(self, kind: str, parts: list[Rules]) -> Variant | None:
        members, limits, conditions = _ONLY_MEMBERS.get(kind), Rules(), list[Rules]()
        for part in parts:
            types = part.get("type", kind)
            types = [types] if isinstance(types, str) else types
            if kind == "number" and "integer" in types and kind not in types:
                limits["integer"] = True
            elif kind not in types or part.get("not") == {}:
                return None
            if "enum" in part:
                known = None if members is None else set(map(member_key, members))
                members = [m for m in part["enum"] if kind_of(m) == kind]
                members = [m for m in members if known is None or member_key(m) in known]
            for word in _LIMITS.get(kind, ()):
                if part.get(word, False) is not False:
                    limits[word] = _stricter(word, limits.get(word), part[word])
            words = ("not", "anyOf", "oneOf", *["contains"] * (kind == "array"))
            conditions += ({word: part[word]} for word in words if word in part)
            if "if" in part:
                conditions.append({w: part[w] for w in ("if", "then", "else") if w in part})
        if members == []:
            return None
        anything = self.shape([])
        variant = Variant(kind, anything, anything, members, limits)
        if kind == "object":
            variant = self._object(variant, parts, conditions)
        elif kind == "array":
            variant = self._array(variant, parts)
        return replace(variant, conditions=self.by_fingerprint(conditions))

    def _object(self, variant: Variant, parts: list[Rules], conditions: list[Rules]) -> Variant:
        required = [name for part in parts for name in part.get("required", ())]
        declared = [name for part in parts for name in part.get("properties", ())]
        rules = {
            name: [rule for part in parts for rule in _rules_for(part, name)]
            for name in dict.fromkeys(declared + required)
        }
        words = {"patternProperties", "additionalProperties"}
        strict = [part for part in parts if any(part.get(w, {}) not in ({}, True) for w in words)]
        patterns = {p: r for part in strict for p, r in part.get("patternProperties", {}).items()}
        if patterns and strict[1:]:  # Each part has its own idea of which fields are additional.
            conditions += (
                {w: r for w, r in part.items() if w in words or w == "properties"}
                for part in strict
            )
        return replace(
            variant,
            fields={name: self.shape(found) for name, found in rules.items()},
            required=frozenset(required),
            defaults={
                name: part["default"]
                for name, found in rules.items()
                # A default beside a reference wins over the one in the definition.
                for part in [*self._flattened(r for r in found if isinstance(r, dict))][::-1]
                if "default" in part
            },
            patterns={pattern: self.shape([rule]) for pattern, rule in patterns.items()},
            others=self.shape(part.get("additionalProperties", True) for part in strict),
            names=self.shape(part.get("propertyNames", True) for part in parts),
        )

    def _array(self, variant: Variant, parts: list[Rules]) -> Variant:
        tuples = [part["items"] for part in parts if isinstance(part.get("items"), list)]
        *positions, others = (
            self.shape(_rule_at(part, position) for part in parts)
            for position in range(max(map(len, tuples), default=0) + 1)
        )
        return replace(variant, positions=tuple(positions), others=others)


def _rules_for(part: Rules, name: str) -> list[Rules | bool]:
    found = [part["properties"][name]] if name in part.get("properties", ()) else []
    found += (
        r for pattern, r in part.get("patternProperties", {}).items() if matches(pattern, name)
    )
    return found or [part.get("additionalProperties", True)]


def _rule_at(part: Rules, position: int) -> Any:
    items = part.get("items", True)
    if not isinstance(items, list):
        return items
    return items[position] if position < len(items) else part.get("additionalItems", True)


def _stricter(word: str, known: Any, limit: Any) -> Any:
    if word in ("pattern", "multipleOf"):
        return (known or frozenset()) | {limit}
    if known is None or word not in LOWER_LIMITS + UPPER_LIMITS:
        return limit
    return max(known, limit) if word in LOWER_LIMITS else min(known, limit)
