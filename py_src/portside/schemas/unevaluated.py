"""`unevaluatedProperties` and `unevaluatedItems` in draft 7, which has neither.

Both depend on what the other schemas that apply to the same value have evaluated. Under `allOf`
and `$ref` that is known from the schema alone. Under a union or an `if` it depends on the value, so
the result tests the value against the branch once more.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from ..errors import ChainError
from .patterns import portable_pattern

Draft7 = dict[str, Any]

_MOST_COMBINED = 6
"""Each branch with `patternProperties` or `contains` doubles the size of the result."""


class Applied(NamedTuple):
    """A schema that applies to the same value as the one with the keyword."""

    rules: dict[str, Any]
    conditions: Callable[[], list[Draft7]]
    """What the value must match for it to count. Empty if it always counts."""
    contains: Callable[[], Draft7] | None
    """Its `contains`, in a dialect where that evaluates the items that match."""


def for_properties(applied: Sequence[Applied], rest: Draft7 | bool) -> list[Draft7]:
    """Schemas that together hold every property that nothing has evaluated to `rest`."""
    open_to_all = {"additionalProperties", "unevaluatedProperties"}
    everything = [one for one in applied if one.rules.keys() & open_to_all]
    if any(not one.conditions() for one in everything):
        return []
    names = dict.fromkeys(name for one in applied for name in one.rules.get("properties", ()))
    by_pattern = [one for one in applied if one.rules.get("patternProperties")]

    def closed(chosen: Sequence[Applied]) -> Draft7:
        patterns: Draft7 = {p: {} for one in chosen for p in one.rules["patternProperties"]}
        return {
            "properties": {name: {} for name in names},
            **({"patternProperties": patterns} if patterns else {}),
            "additionalProperties": rest,
        }

    result = [_any([_when(chosen, closed(chosen)) for chosen in _combinations(by_pattern)])]
    # Names that only some branches evaluate, grouped by those branches.
    sometimes: dict[tuple[int, ...], list[str]] = {}
    for name in names:
        numbers = tuple(n for n, one in enumerate(applied) if _evaluates(one.rules, name))
        if all(applied[number].conditions() for number in numbers):
            sometimes.setdefault(numbers, []).append(name)
    for numbers, group in sometimes.items():
        unevaluated = {"properties": dict.fromkeys(group, _as_object(rest))}
        result.append(_any([unevaluated, *(_when([applied[number]]) for number in numbers)]))
    if everything:
        return [_any([*(_when([one]) for one in everything), {"allOf": result}])]
    return result


def for_items(applied: Sequence[Applied], rest: Draft7 | bool) -> list[Draft7]:
    """Schemas that together hold every item that nothing has evaluated to `rest`."""
    everything = [one for one in applied if _evaluates_every_item(one.rules)]
    if any(not one.conditions() for one in everything):
        return []
    tuples = [one for one in applied if isinstance(one.rules.get("items"), list)]
    least = max((len(one.rules["items"]) for one in tuples if not one.conditions()), default=0)
    starts = [(least, list[Applied]())]
    starts += [
        (len(one.rules["items"]), [one]) for one in tuples if len(one.rules["items"]) > least
    ]
    choices = [_when([one]) for one in everything]
    for chosen in _combinations([one for one in applied if one.contains]):
        matched = [one.contains() for one in chosen if one.contains]
        each = _any([*matched, *([rest] if isinstance(rest, dict) else [])]) if matched else rest
        for start, needed in starts:
            closed: Draft7 = {"items": [{} for _ in range(start)], "additionalItems": each}
            choices.append(
                _when([*chosen, *needed], closed if start else {"items": _as_object(each)})
            )
    return [_any(choices)]


def _evaluates(rules: dict[str, Any], name: str) -> bool:
    patterns = map(portable_pattern, rules.get("patternProperties", ()))
    return name in rules.get("properties", ()) or any(re.search(p, name) for p in patterns)


def _evaluates_every_item(rules: dict[str, Any]) -> bool:
    if "unevaluatedItems" in rules:
        return True
    return "additionalItems" in rules if isinstance(rules.get("items"), list) else "items" in rules


def _combinations(applied: Sequence[Applied]) -> Iterator[list[Applied]]:
    """Each set of them that can count at once."""
    always = [one for one in applied if not one.conditions()]
    sometimes = [one for one in applied if one.conditions()]
    if len(sometimes) > _MOST_COMBINED:
        raise ChainError(
            f"unevaluatedProperties and unevaluatedItems are not supported over more than "
            f"{_MOST_COMBINED} branches with patternProperties or contains: close each branch"
        )
    for size in range(len(sometimes) + 1):
        yield from ([*always, *chosen] for chosen in combinations(sometimes, size))


def _when(applied: Sequence[Applied], *then: Draft7) -> Draft7:
    parts = [*(condition for one in applied for condition in one.conditions()), *then]
    return parts[0] if len(parts) == 1 else {"allOf": parts}


def _as_object(schema: Draft7 | bool) -> Draft7:
    return schema if isinstance(schema, dict) else {} if schema else {"not": {}}


def _any(choices: list[Draft7]) -> Draft7:
    return choices[0] if len(choices) == 1 else {"anyOf": choices}
