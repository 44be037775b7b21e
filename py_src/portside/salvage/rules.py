"""A portable schema, arranged so that salvage can ask about one value at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from ..errors import Violation
from ..schemas.explain import explainer

Subschema = dict[str, Any]
Option = tuple[Subschema, ...]

_FORBIDDEN: Subschema = {"not": {}}
_FOLLOWED = {
    *("$schema", "$ref", "definitions", "allOf", "anyOf", "oneOf", "if", "then", "else", "not"),
    *("properties", "patternProperties", "additionalProperties", "propertyNames", "required"),
    *("items", "additionalItems", "contains", "type"),
}
"""Every other keyword judges a value without another schema, and the usual validator applies it."""
_ONE_OF_EACH_TYPE: tuple[Any, ...] = (None, True, 1, 0.5, "", [], {})


class Rulebook:
    """Makes the `Rules` for one root schema, each only once."""

    def __init__(self, root: Subschema) -> None:
        self._root = root
        self._rules: dict[tuple[int, ...], tuple[Option, Rules]] = {}
        self._keywords: dict[int, Keywords] = {}

    def rules(self, schemas: Iterable[Subschema]) -> "Rules":
        given = tuple(schemas)
        key = tuple(map(id, given))
        if key not in self._rules:
            found: dict[int, Keywords] = {}
            for schema in given:
                self._gather(schema, found)
            self._rules[key] = given, Rules(self, list(found.values()))
        return self._rules[key][1]

    def _gather(self, schema: Subschema, found: "dict[int, Keywords]") -> None:
        if id(schema) in found:
            return
        if id(schema) not in self._keywords:
            self._keywords[id(schema)] = Keywords(schema)
        found[id(schema)] = self._keywords[id(schema)]
        if reference := schema.get("$ref"):
            name = reference.rpartition("/")[2]
            self._gather(self._root if name == "#" else self._root["definitions"][name], found)
        for part in schema.get("allOf", ()):
            self._gather(part, found)


class Keywords:
    """What one subschema says by itself, without its `$ref` and `allOf`."""

    def __init__(self, schema: Subschema) -> None:
        self.schema = schema
        self.choices = list(_choices(schema))
        self._type = explainer({"type": schema["type"]}) if "type" in schema else None
        self._types = {type(x) for x in _ONE_OF_EACH_TYPE if not (self._type and self._type(x))}
        others = {word: rule for word, rule in schema.items() if word not in _FOLLOWED}
        self._others = explainer(others) if others else None
        self._messages: dict[Any, str | None] = {}

    def wrong_type(self, value: Any) -> str | None:
        return None if type(value) in self._types else self._ask(self._type, value)

    def broken_rule(self, value: Any) -> str | None:
        return self._ask(self._others, value)

    def _ask(self, explain: Callable[[Any], list[Violation]] | None, value: Any) -> str | None:
        if explain is None:
            return None
        if isinstance(value, dict | list):
            return _first_message(explain(value))
        # A union asks about the same few tags for every item.
        key = explain, type(value), value
        if key not in self._messages:
            self._messages[key] = _first_message(explain(value))
        return self._messages[key]


class Rules:
    """All the subschemas that apply to one value."""

    def __init__(self, book: Rulebook, keywords: list[Keywords]) -> None:
        self.keywords = keywords
        self.choices = [choice for own in keywords for choice in own.choices]
        """For each union or condition, its options. One option of each must hold."""
        self._book = book
        self._schemas = [own.schema for own in keywords]
        self._children: dict[str | int, Rules] = {}
        self._under: dict[str, list[Rules]] = {}

    def plus(self, option: Option) -> "Rules":
        """These rules and an option's. Its own choices come after the ones that are here."""
        return self._book.rules([*self._schemas, *option])

    def under(self, keyword: str) -> "list[Rules]":
        """The rules in each `not`, `contains` or `propertyNames`."""
        if keyword not in self._under:
            self._under[keyword] = [self._book.rules([rule]) for rule in self.all(keyword)]
        return self._under[keyword]

    def all(self, keyword: str) -> list[Any]:
        return [schema[keyword] for schema in self._schemas if keyword in schema]

    def child(self, key: str | int) -> "Rules":
        if isinstance(key, int):
            key = min(key, self.tuple_length)
        if key not in self._children:
            find: Any = _for_item if isinstance(key, int) else _for_property
            found = (rule for schema in self._schemas for rule in find(schema, key))
            self._children[key] = self._book.rules(
                _FORBIDDEN if rule is False else rule for rule in found if rule is not True
            )
        return self._children[key]

    @cached_property
    def is_forbidden(self) -> bool:
        """True for a property or an item that must not be there, whatever its value."""
        return any(schema is _FORBIDDEN for schema in self._schemas)

    @cached_property
    def tuple_length(self) -> int:
        """How many of an array's first items have a meaning that depends on their place."""
        return max((len(rule) for rule in self.all("items") if isinstance(rule, list)), default=0)

    @cached_property
    def required(self) -> list[str]:
        """Tags come first, so that the wrong branch of a union is given up at once."""
        names = dict.fromkeys(name for names in self.all("required") for name in names)
        return sorted(names, key=lambda name: not self.child(name).all("enum"))

    @cached_property
    def mentioned(self) -> list[str]:
        """The properties whose absence may make an object fail these rules."""
        options = (self._book.rules(option) for choice in self.choices for option in choice)
        return [*self.required, *(name for option in options for name in option.mentioned)]


def _choices(schema: Subschema) -> Iterator[list[Option]]:
    if "anyOf" in schema:
        yield [(branch,) for branch in schema["anyOf"]]
    if branches := schema.get("oneOf"):
        yield [
            (branch, {"not": {"anyOf": branches[:index] + branches[index + 1 :]}})
            for index, branch in enumerate(branches)
        ]
    if "if" in schema:
        # Under two `not`s the condition is only tested: nothing is removed to make it hold.
        fails = {"not": schema["if"]}
        yield [(schema.get("then", {}), {"not": fails}), (schema.get("else", {}), fails)]


def _for_property(schema: Subschema, name: str) -> list[Any]:
    patterns = schema.get("patternProperties", {})
    found = [rule for pattern, rule in patterns.items() if re.search(pattern, name)]
    if name in schema.get("properties", ()):
        found.append(schema["properties"][name])
    return found or [schema.get("additionalProperties", True)]


def _for_item(schema: Subschema, index: int) -> list[Any]:
    items = schema.get("items", True)
    if not isinstance(items, list):
        return [items]
    return [items[index] if index < len(items) else schema.get("additionalItems", True)]


def _first_message(violations: list[Violation]) -> str | None:
    return violations[0].message if violations else None
