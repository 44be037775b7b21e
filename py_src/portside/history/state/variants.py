"""One form that a value may take: a single JSON type, and the rules for that type."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from ...schemas import Schema

if TYPE_CHECKING:
    from .shapes import Shape

Rules = dict[str, Any]

KINDS = ("object", "array", "string", "number", "boolean", "null")
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")


@dataclass(frozen=True, eq=False)
class Variant:
    kind: str
    others: "Shape"
    """What an array's items, or an object's undeclared fields, may be."""
    names: "Shape"
    """What an object's keys may be."""
    members: list[Any] | None = None
    """Every value that is allowed, if they can be listed."""
    limits: Rules = field(default_factory=dict)
    """By keyword. `integer` is one too, and `pattern` and `multipleOf` each hold a set."""
    fields: dict[str, "Shape"] = field(default_factory=dict)
    required: frozenset[str] = frozenset()
    defaults: dict[str, Any] = field(default_factory=dict)
    patterns: dict[str, "Shape"] = field(default_factory=dict)
    positions: tuple["Shape", ...] = ()
    """The leading items of a tuple."""
    conditions: dict[str, Rules] = field(default_factory=dict)
    """Rules such as `not` and `if`, by fingerprint. They are only ever compared as a whole."""

    def shapes_for(self, name: str) -> list["Shape"]:
        """The shapes that a field of this name must all fit."""
        if name in self.fields:
            return [self.fields[name]]
        return [s for p, s in self.patterns.items() if matches(p, name)] or [self.others]

    def allows(self, name: str) -> bool:
        return all(shape.variants for shape in self.shapes_for(name))

    def is_silent_on(self, name: str) -> bool:
        """True if the object is open, and none of its rules is about a field of this name."""
        is_free = all(shape.is_anything for shape in self.shapes_for(name))
        return is_free and name not in self.fields and name not in self.conditional_names

    def item(self, position: int) -> "Shape":
        return self.positions[position] if position < len(self.positions) else self.others

    def tag_values(self, name: str | None) -> list[Any] | None:
        """The values of a field, if it is required and they can be listed."""
        return self.fields[name].members if name and name in self.required else None

    def lists(self, value: Any) -> bool:
        return member_key(value) in self._member_keys

    @cached_property
    def _member_keys(self) -> set[str]:
        return set(map(member_key, self.members or ()))

    @cached_property
    def constant_fields(self) -> list[str]:
        """The fields that can hold one text only."""
        listed = ((name, shape.members or ()) for name, shape in self.fields.items())
        return [name for name, members in listed if [*map(type, members)] == [str]]

    @cached_property
    def conditional_names(self) -> set[str]:
        return {name for rules in self.conditions.values() for name in _field_names(rules)}

    @property
    def type(self) -> str:
        return "integer" if "integer" in self.limits else self.kind


def kind_of(value: Any) -> str:
    kinds = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
    return kinds.get(type(value), "number")


def member_key(value: Any) -> str:
    """A text that is equal for equal JSON values: 1 is 1.0, and neither is true."""
    is_whole = isinstance(value, float) and value.is_integer()
    return json.dumps(int(value) if is_whole else value, sort_keys=True)


def have_common(these: list[Any], those: list[Any]) -> bool:
    return not set(map(member_key, these)).isdisjoint(map(member_key, those))


@lru_cache(maxsize=4096)
def matches(pattern: str, name: str) -> bool:
    return not Schema({"pattern": pattern}).errors(name)


def tightened(old: Variant, new: Variant) -> list[str]:
    """The keywords of `new` that a value of `old` may break, apart from what the value holds."""
    found = [word for word, limit in new.limits.items() if not _keeps(old, word, limit)]
    found += (
        next(iter(rules)) for key, rules in new.conditions.items() if key not in old.conditions
    )
    if new.members is not None:
        found.append("enum")
    return found


def _keeps(old: Variant, word: str, limit: Any) -> bool:
    if word == "multipleOf":
        divisors = {*old.limits.get(word, ()), *([1] if old.type == "integer" else [])}
        return all(any(known % divisor == 0 for known in divisors) for divisor in limit)
    if word == "pattern":
        return bool(limit <= old.limits.get(word, frozenset()))
    if word not in LOWER_LIMITS + UPPER_LIMITS:
        return word in old.limits
    sign = 1 if word in LOWER_LIMITS else -1
    if old.kind != "number":
        most = len(old.fields) if old.kind == "object" else len(old.positions)
        is_closed = old.kind != "string" and not old.others.variants and not old.patterns
        implied = len(old.required) if sign == 1 else most if is_closed else math.inf
        return any(
            sign * bound >= sign * limit for bound in (implied, old.limits.get(word, implied))
        )
    # With the sign, an upper limit reads like a lower one.
    inclusive, exclusive = (
        sign * old.limits.get(name, -sign * math.inf)
        for name in (LOWER_LIMITS if sign == 1 else UPPER_LIMITS)[:2]
    )
    if old.type == "integer" and math.isfinite(exclusive):
        inclusive = max(inclusive, math.floor(exclusive) + 1)
    is_on_the_limit = inclusive == sign * limit and not word.startswith("exclusive")
    return bool(inclusive > sign * limit or exclusive >= sign * limit or is_on_the_limit)


def _field_names(rules: Rules) -> Iterator[str]:
    yield from rules.get("properties", ())
    yield from rules.get("required", ())
    inner = [rules[word] for word in ("not", "if", "then", "else") if word in rules]
    for subschema in inner + [
        s for word in ("allOf", "anyOf", "oneOf") for s in rules.get(word, ())
    ]:
        yield from _field_names(subschema)
