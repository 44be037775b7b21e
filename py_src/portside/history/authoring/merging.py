"""Join what two branches did to one schema."""

from collections.abc import Collection
from typing import Any

from ... import pointers
from ...pointers import ABSENT

_UNORDERED = ("required", "enum", "type", "anyOf", "oneOf", "allOf")


class ConflictError(Exception):
    """Both branches changed the rule that this points to, in different ways."""


def merged(
    ancestor: Any, mine: Any, theirs: Any, stamps: Collection[str], path: tuple[str, ...] = ()
) -> Any:
    """`stamps` are the names of the stamp's fields, whose rules the next bump renews anyway."""
    if ancestor == mine or mine == theirs:
        return theirs
    if ancestor == theirs:
        return mine
    if isinstance(mine, dict) and isinstance(theirs, dict):
        known = ancestor if isinstance(ancestor, dict) else {}
        results = {}
        for key in theirs | mine:
            was, ours, others = (one.get(key, ABSENT) for one in (known, mine, theirs))
            results[key] = merged(was, ours, others, stamps, (*path, key))
        return {key: value for key, value in results.items() if value is not ABSENT}
    if path[-2:-1] and path[-2] in stamps:
        return theirs
    if isinstance(mine, list) and isinstance(theirs, list) and isinstance(ancestor, list):
        are_schemas = all(isinstance(item, dict) for item in ancestor)
        if ancestor and are_schemas and len(ancestor) == len(mine) == len(theirs):
            rows = enumerate(zip(ancestor, mine, theirs, strict=True))
            return [merged(*row, stamps, (*path, str(index))) for index, row in rows]
        # An item that both took out may have been renamed in two ways.
        if path[-1] in _UNORDERED and all(item in mine or item in theirs for item in ancestor):
            kept = [item for item in theirs if item in mine or item not in ancestor]
            return kept + [item for item in mine if item not in ancestor and item not in kept]
    raise ConflictError(pointers.join(path))
