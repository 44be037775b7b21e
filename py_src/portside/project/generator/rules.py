"""What a list of draft 7 schemas, all of which must hold, says about one value."""

import re
from functools import cached_property
from typing import Any

from ...schemas import Schema
from ...schemas.patterns import portable_pattern
from ...schemas.portable import to_portable
from ..references import targets

Rules = dict[str, Any]

NOTHING: Rules = {"not": {}}
TYPES = ("string", "integer", "number", "boolean", "object", "array", "null")
_KEYWORDS_OF_TYPE = {
    "string": {"minLength", "maxLength", "pattern"},
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
    "object": {"properties", "patternProperties", "additionalProperties", "required"},
    "array": {"items", "minItems", "maxItems", "contains"},
}


class DeadEndError(Exception):
    """No value fits the choices that were made so far."""


class Rulebook:
    """One schema's definitions, and a way to test a value against any part of it."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self.targets = targets(schema.draft7)
        self._validators: dict[int, tuple[Rules, Any]] = {}
        self._verdicts: dict[tuple[int, str], bool] = {}

    def allows(self, rules: Rules, value: Any) -> bool:
        if id(rules) not in self._validators:
            # The rules are kept too, so that no other object can come to have their id.
            self._validators[id(rules)] = rules, self._root.evolve(schema=to_portable(rules))
        # A search that keeps failing asks about the same few values thousands of times.
        if (question := (id(rules), repr(value))) not in self._verdicts:
            self._verdicts[question] = self._validators[id(rules)][1].is_valid(value)
        return self._verdicts[question]

    def possible_branches(self, branches: list[Rules], rules: list[Rules]) -> list[Rules]:
        """The branches of a union, without those whose tag is not the one that `rules` ask for."""
        for rule in rules:
            for name in rule.get("required", ()):
                wanted = rule.get("properties", {}).get(name, {}).get("enum")
                if wanted is not None:
                    branches = [b for b in branches if self._may_have(b, name, wanted)]
        return branches

    def _may_have(self, branch: Rules, name: str, wanted: list[Any]) -> bool:
        branch = self.targets[branch["$ref"]] if "$ref" in branch else branch
        members = branch.get("properties", {}).get(name, {}).get("enum")
        return members is None or any(member in members for member in wanted)

    @cached_property
    def _root(self) -> Any:
        from ...schemas.explain import Validator

        # With `$schema`, a reference to the root would go back to jsonschema's own keywords.
        return Validator({w: r for w, r in self._schema.portable.items() if w != "$schema"})


def type_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    names = {str: "string", int: "integer", bool: "boolean", dict: "object", list: "array"}
    return names.get(type(value), "null")


def allowed_types(rules: list[Rules]) -> list[str]:
    allowed = set(TYPES)
    for named in given(rules, "type"):
        names = {named} if isinstance(named, str) else set(named)
        allowed &= names | ({"integer"} if "number" in names else set())
    return [name for name in TYPES if name in allowed]


def intended_types(rules: list[Rules]) -> list[str]:
    """A schema that has `properties` but no `type` allows any value, but it means an object."""
    allowed = allowed_types(rules)
    if len(allowed) < len(TYPES):
        return allowed
    keywords = {keyword for rule in rules for keyword in rule}
    return [name for name, own in _KEYWORDS_OF_TYPE.items() if own & keywords] or allowed


def given(rules: list[Rules], keyword: str) -> list[Any]:
    return [rule[keyword] for rule in rules if keyword in rule]


def field_rules(rules: list[Rules], name: str) -> list[Rules]:
    found = []
    for rule in rules:
        patterns = rule.get("patternProperties", {}).items()
        own = [sub for pattern, sub in patterns if re.search(portable_pattern(pattern), name)]
        if name in rule.get("properties", ()):
            own.append(rule["properties"][name])
        found += own or [_as_rules(rule.get("additionalProperties", True))]
    return [rule for rule in found if rule]


def item_rules(rules: list[Rules], index: int) -> list[Rules]:
    found = []
    for rule in rules:
        items = rule.get("items", {})
        if isinstance(items, list):
            items = items[index] if index < len(items) else rule.get("additionalItems", True)
        found.append(_as_rules(items))
    return [rule for rule in found if rule]


def _as_rules(schema: Rules | bool) -> Rules:
    return schema if isinstance(schema, dict) else {} if schema else NOTHING
