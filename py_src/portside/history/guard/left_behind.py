"""Find a forgotten rename. An open object stays valid after one, but the app loses the value."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..state.diff import Change
from ..state.exercise import values_at
from ..state.variants import Variant
from .places import objects


class LeftBehind(NamedTuple):
    removed: Change
    heir: Change
    """The new field that the removed one may have become."""
    document: Any


class _Holder(NamedTuple):
    """An object in the output for a document, and a variant that it may be."""

    document: Any
    output: Any
    value: dict[str, Any]
    variant: Variant


def left_behind(changes: list[Change], runs: list[tuple[Any, Any]]) -> Iterator[LeftBehind]:
    """`runs` has documents with their outputs."""
    added = [change for change in changes if change.kind == "field-added"]
    gone = [change for change in changes if change.kind == "field-removed" and not change.breaks]
    unnamed = _unnamed_fields(added[0], runs) if added and gone else {}
    for removed in gone:
        heirs, path = [change for change in added if _could_become(removed, change)], removed.path
        if not heirs or path[-1] not in unnamed:
            continue
        if not any(len(values_at(new, path)) < len(values_at(old, path)) for old, new in runs):
            # The porter never touches this field, so a new one that it fills has another source.
            heirs = [h for h in heirs if not any(values_at(new, h.path) for _, new in runs)]
        for found in unnamed[path[-1]] if heirs else ():
            if _is_stuck(found, removed, heirs):
                yield LeftBehind(removed, heirs[0], found.document)
                break


def _unnamed_fields(added: Change, runs: list[tuple[Any, Any]]) -> dict[Any, list[_Holder]]:
    """By name, the objects in the outputs that have a field which their schema does not name."""
    assert added.new
    found = defaultdict(list)
    for document, output in runs:
        for _, value, variants in objects(output, (added.new.document,)):
            for variant in variants:
                for name in value.keys() - variant.fields:
                    found[name].append(_Holder(document, output, value, variant))
    return found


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


def _is_stuck(holder: _Holder, removed: Change, heirs: list[Change]) -> bool:
    """Whether this object still has the removed field, and none of the new ones has a value."""
    beside = {str(h.path[-1]): h.new for h in heirs if h.new and h.path[:-1] == removed.path[:-1]}
    if any(values_at(holder.output, h.path) for h in heirs if h.path[:-1] != removed.path[:-1]):
        return False
    if not beside:
        return bool(values_at(holder.output, removed.path))
    # A path names one depth of a recursive definition, but the new field's shape is at them all.
    new_name, shape = next(iter(beside.items()))
    return holder.variant.fields.get(new_name) is shape and not holder.value.keys() & beside
