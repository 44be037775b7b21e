"""Find a forgotten rename. An open object stays valid after one, but the app loses the value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..state.diff import Change
from ..state.exercise import values_at
from .places import objects


class LeftBehind(NamedTuple):
    removed: Change
    heir: Change
    """The new field that the removed one may have become."""
    document: Any


def left_behind(changes: list[Change], runs: list[tuple[Any, Any]]) -> Iterator[LeftBehind]:
    """`runs` has documents with their outputs."""
    added = [change for change in changes if change.kind == "field-added"]
    gone = [change for change in changes if change.kind == "field-removed" and not change.breaks]
    for removed in gone if added else ():
        heirs = [change for change in added if _could_become(removed, change)]
        path = removed.path
        if not any(len(values_at(new, path)) < len(values_at(old, path)) for old, new in runs):
            # The porter never touches this field, so a new one that it fills has another source.
            heirs = [h for h in heirs if not any(values_at(new, h.path) for _, new in runs)]
        stuck = (old for old, new in runs if heirs and _is_stuck(new, removed, heirs))
        for document in stuck:
            yield LeftBehind(removed, heirs[0], document)
            break


def _could_become(removed: Change, added: Change) -> bool:
    """A field may keep its name in another place, or its type under another name."""
    assert removed.old and added.new
    name, variants = removed.path[-1], added.new.variants
    if added.path[-1] == name or any(name in variant.fields for variant in variants):
        return added.pointer != removed.pointer
    items = [item for variant in added.new.of_kind("array") for item in variant.others.variants]
    kinds = {variant.kind for variant in [*variants, *items]} - {"null"}
    is_beside = added.path[:-1] == removed.path[:-1]
    return is_beside and any(variant.kind in kinds for variant in removed.old.variants)


def _is_stuck(output: Any, removed: Change, heirs: list[Change]) -> bool:
    """Whether some object still has the removed field, and none of the new ones has a value."""
    beside = {str(h.path[-1]): h.new for h in heirs if h.new and h.path[:-1] == removed.path[:-1]}
    if any(values_at(output, h.path) for h in heirs if h.path[:-1] != removed.path[:-1]):
        return False
    if not beside:
        return bool(values_at(output, removed.path))
    # A path names one depth of a recursive definition, but the new field's shape is at them all.
    old_name, (new_name, shape) = removed.path[-1], next(iter(beside.items()))
    return any(
        old_name in value.keys() - variant.fields and not value.keys() & beside
        for _, value, variants in objects(output, (shape.document,))
        for variant in variants
        if variant.fields.get(new_name) is shape
    )
