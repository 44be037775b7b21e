"""Draw one value that is likely to meet its rules."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from ... import values
from .rules import (
    NOTHING,
    DeadEndError,
    Rulebook,
    Rules,
    allowed_types,
    field_rules,
    given,
    intended_types,
    item_rules,
    type_of,
)
from .scalars import draw_number, draw_string

SOME_VALUE = "someValue"
"""A keyword for goals: a map has an entry whose value meets these rules."""
REPEATED = "repeated"
"""A keyword for goals: a list ends in the item that it begins with."""

_ENOUGH_VALUES = 300
"""After this many values, a document gets only what its schema requires."""
_MOST_VALUES = 20_000
_ENOUGH_RECURSION = 3
_MOST_DEPTH = 40
_MOST_ITEMS = 3
_TRIES = 8
_BRANCHES = "branches"
"""A keyword of our own, for a union whose branch is not chosen yet."""
_HARD_KEYWORDS = {"oneOf", "not", "if"}
# No schema is likely to gain a field with one of these names, which would make them invalid.
_KEYS = ("key-1", "key-2", "Other key", "ключ", "a/b~c", "17")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Style:
    fullness: float
    """The chance that an optional field is there, and that a list or a map has entries."""
    readable: bool = False
    """Values are plain and distinct, as a fixture wants them, where others are awkward."""
    unknown_keys: bool = False


class Drawing:
    """The making of one document. A `careful` one is slower, and tests the rules that are hard."""

    def __init__(self, rulebook: Rulebook, random: Random, style: Style, careful: bool) -> None:
        self._rulebook, self._random, self._style, self._careful = rulebook, random, style, careful
        self._count = self._depth = self._serial = 0
        self._open_references = Counter[str]()

    def value(self, rules: list[Rules], name: str = "text") -> Any:
        """A value that meets all of `rules`. A readable string is made from the field's `name`."""
        self._count += 1
        if self._depth > _MOST_DEPTH or self._count > _MOST_VALUES:
            raise DeadEndError
        for flat, references in self._alternatives(rules, [], ()):
            self._depth += 1
            self._open_references.update(references)
            try:
                return self._tested_value(flat, name)
            except DeadEndError:
                self._count += 1
                if self._count > _MOST_VALUES:
                    raise
            finally:
                self._depth -= 1
                self._open_references.subtract(references)
        raise DeadEndError

    def _alternatives(
        self, waiting: list[Rules], flat: list[Rules], references: tuple[str, ...]
    ) -> Iterator[tuple[list[Rules], tuple[str, ...]]]:
        """Each way to follow the references and to choose a branch of every union."""
        waiting, flat = list(waiting), list(flat)
        while waiting:
            rule = waiting.pop(0)
            if "$ref" in rule:
                if rule["$ref"] not in references:
                    references += (rule["$ref"],)
                    waiting.append(self._rulebook.targets[rule["$ref"]])
            elif rule.get("not") == {}:
                return
            elif _BRANCHES in rule:
                for branch in self._branch_order(rule[_BRANCHES], flat):
                    yield from self._alternatives([branch, *waiting], flat, references)
                return
            else:
                flat.append(rule)
                waiting[:0] = rule.get("allOf", ())
                waiting += ({_BRANCHES: branches} for branches in _unions(rule))
        yield flat, references

    def _branch_order(self, branches: list[Rules], flat: list[Rules]) -> list[Rules]:
        if not allowed_types(flat):
            return []
        branches = self._rulebook.possible_branches(branches, flat)
        if self._style.readable and not self._careful:
            order = list(branches)
        else:
            order = self._shuffled(branches)
        if self._style.readable or self._wants_more():
            order.sort(key=lambda branch: branch.get("type") == "null")
        elif self._has_enough():  # Prefer a branch that ends the recursion.
            order.sort(key=lambda branch: self._open_references[branch.get("$ref", "")])
        return order

    def _tested_value(self, flat: list[Rules], name: str) -> Any:
        hard = [rule for rule in flat if self._careful and rule.keys() & _HARD_KEYWORDS]
        for _ in range(_TRIES if hard else 1):
            value = self._plain_value(flat, name)
            if all(self._rulebook.allows(rule, value) for rule in hard):
                return value
            self._count += _TRIES
        raise DeadEndError

    def _plain_value(self, flat: list[Rules], name: str) -> Any:
        if enums := given(flat, "enum"):
            return self._member(enums, allowed_types(flat))
        types = intended_types(flat)
        if not self._style.readable:
            types = self._shuffled(types)
            if self._wants_more():
                types.sort(key=lambda kind: kind == "null")
        for kind in types:
            with suppress(DeadEndError):
                return self._value_of_type(kind, flat, name)
        raise DeadEndError

    def _value_of_type(self, kind: str, flat: list[Rules], name: str) -> Any:
        if kind == "object":
            return self._object(flat)
        if kind == "array":
            return self._array(flat, name)
        self._serial += 1
        serial = self._serial if self._style.readable else None
        if kind == "string":
            return draw_string(flat, self._random, f"{name} {serial}" if serial else None)
        if kind == "boolean":
            return self._random.choice((False, True))
        return None if kind == "null" else draw_number(flat, self._random, kind, serial)

    def _member(self, enums: list[list[Any]], types: list[str]) -> Any:
        members = [
            member
            for member in min(enums, key=len)
            if type_of(member) in types
            if len(enums) == 1 or all(any(values.same(member, m) for m in enum) for enum in enums)
        ]
        if not members:
            raise DeadEndError
        if self._style.readable:
            members = [member for member in members if member is not None] or members
        return self._random.choice(members)

    def _object(self, flat: list[Rules]) -> dict[str, Any]:
        declared = list(dict.fromkeys(name for own in given(flat, "properties") for name in own))
        required = list(dict.fromkeys(name for own in given(flat, "required") for name in own))
        banned = [own["required"] for own in given(flat, "not") if _only_requires(own)]
        fewest = int(max(given(flat, "minProperties"), default=0))
        most = min(given(flat, "maxProperties"), default=_MOST_VALUES)
        found: dict[str, Any] = {}

        def add(name: str, *goals: Rules) -> None:
            if name in found or len(found) >= most or [name] in banned:
                raise DeadEndError
            found[name] = self.value([*field_rules(flat, name), *goals], name)

        # A tag comes first, so that the wrong branch of a union is given up at once.
        for name in sorted(required, key=lambda name: not given(field_rules(flat, name), "enum")):
            add(name)
        for goal in given(flat, SOME_VALUE):
            for key in self._keys(flat):
                with suppress(DeadEndError):
                    add(key, goal)
                    break
            else:
                raise DeadEndError
        # The order is shuffled so that no field is always left out of a document that is full.
        for name in self._shuffled([name for name in declared if name not in found]):
            if len(found) < fewest or self._wants_more():
                with suppress(DeadEndError):
                    add(name)
        size = max(fewest, len(found) + self._entry_count(flat, bool(declared)))
        keys = self._keys(flat, size)
        while len(found) < size and (extra := next(keys, None)) is not None:
            with suppress(DeadEndError):
                add(extra)
        if len(found) < fewest:
            raise DeadEndError
        return {name: found[name] for name in (*declared, *found) if name in found}

    def _entry_count(self, flat: list[Rules], has_fields: bool) -> int:
        """How many keys to add that the schema does not name."""
        others = given(flat, "additionalProperties")
        if given(flat, "patternProperties") or any(isinstance(o, dict) and o for o in others):
            return self._item_count()
        if False in others:
            return 0
        if not has_fields and not given(flat, "required"):
            return self._item_count()
        return int(self._style.unknown_keys and self._wants_more() and self._random.random() < 0.2)

    def _keys(self, flat: list[Rules], count: int = 0) -> Iterator[str]:
        naming = [{"type": "string"}, *given(flat, "propertyNames")]
        patterns = [pattern for own in given(flat, "patternProperties") for pattern in own]
        keys = list(_KEYS) if self._style.readable else self._shuffled(list(_KEYS))
        keys += [f"key-{number + 3}" for number in range(count)]
        for key in keys:
            # A key that follows a pattern is offered first, then one that need not.
            pattern = [[{"pattern": self._random.choice(patterns)}]] if patterns else []
            for rules in (*pattern, []):
                with suppress(DeadEndError):
                    yield self._key([*naming, *rules], key)

    def _key(self, rules: list[Rules], wish: str) -> str:
        if all(self._rulebook.allows(rule, wish) for rule in rules[1:]):
            return wish
        return str(self.value(rules, "key"))

    def _array(self, flat: list[Rules], name: str) -> list[Any]:
        wanted = given(flat, "contains")
        fewest = max([len(wanted), *given(flat, "minItems")])
        tuples = [own for own in given(flat, "items") if isinstance(own, list)]
        positions = max(map(len, tuples), default=0)
        size = self._item_count()
        if positions and (size or self._style.readable):
            size += positions - bool(size)
        size = int(min([max(fewest, size), *given(flat, "maxItems")]))
        unique, items, seen = any(given(flat, "uniqueItems")), list[Any](), set[str]()
        for index in range(size):
            rules = item_rules(flat, index)
            if NOTHING in rules:
                break
            for _ in range(_TRIES if unique else 1):
                with suppress(DeadEndError):
                    item = self.value([*rules, *wanted[index : index + 1]], name)
                    if not unique or repr(item) not in seen:
                        items.append(item)
                        seen.add(repr(item))
                        break
            else:
                break
        if len(items) < fewest:
            raise DeadEndError
        return [*items[:-1], items[0]] if given(flat, REPEATED) else items

    def _item_count(self) -> int:
        return self._random.randint(1, _MOST_ITEMS) if self._wants_more() else 0

    def _wants_more(self) -> bool:
        return not self._has_enough() and self._random.random() > 1 - self._style.fullness

    def _has_enough(self) -> bool:
        deepest = max(self._open_references.values(), default=0)
        return self._count > _ENOUGH_VALUES or deepest > _ENOUGH_RECURSION

    def _shuffled(self, items: list[_T]) -> list[_T]:
        return self._random.sample(items, len(items)) if len(items) > 1 else list(items)


def _unions(rule: Rules) -> Iterator[list[Rules]]:
    yield from (rule[keyword] for keyword in ("anyOf", "oneOf") if keyword in rule)
    if "if" in rule:
        yield [{"allOf": [rule["if"], rule.get("then", {})]}, rule.get("else", {})]


def _only_requires(rule: Rules) -> bool:
    return rule.keys() - {"type"} == {"required"}
