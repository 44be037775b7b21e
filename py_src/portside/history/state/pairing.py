"""Which part of a new schema takes over from each part of an old one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from ... import pointers
from ...stamps import Field, Stamp
from .shapes import Shape, read_shape
from .variants import Variant, have_common, tightened


class Every(Enum):
    """A step of a path into each item of an array, or each undeclared field of an object."""

    ITEM = "[]"
    KEY = "{}"


@dataclass(frozen=True)
class Tag:
    """A step of a path that stays on an object, if its field `name` has one of the values."""

    name: str
    values: tuple[Any, ...]


Path = tuple[str | int | Every | Tag, ...]
Retag = Callable[[Tag], Tag]

EMPTY_OBJECT = read_shape({"type": "object", "additionalProperties": False})


def pointer_of(path: Path) -> str:
    steps = [step for step in path if not isinstance(step, Tag)]
    return pointers.join("*" if isinstance(step, Every) else step for step in steps)


@dataclass(frozen=True)
class Pair:
    old: Variant
    new: Variant | None
    """None if the new schema has no such variant."""
    tag: Tag | None
    """What tells the old variant from the other objects of its union."""


def pairs(old: Shape, new: Shape, retag: Retag = lambda tag: tag) -> Iterator[Pair]:
    """`retag` says what a porter makes of a tag, if it renames the field or its values."""
    for variant in old.variants:
        rivals, name = new.of_kind(variant.kind), old.tag or new.tag
        values = variant.tag_values(name)
        if not name or not values:
            yield Pair(variant, _closest(variant, rivals), None)
            continue
        # One variant with several tag values may have become several variants.
        groups: dict[Variant | None, list[Any]] = {}
        for value in values:
            tag = retag(Tag(name, (value,)))
            fitting = new.tagged(tag.name, tag.values[0])
            groups.setdefault(_closest(_tagged(variant, tag, name), fitting), []).append(value)
        for successor, group in groups.items():
            tag = Tag(name, tuple(group))
            yield Pair(_tagged(variant, tag, name) if group != values else variant, successor, tag)


def _tagged(variant: Variant, tag: Tag, name: str) -> Variant:
    fields = {other: shape for other, shape in variant.fields.items() if other != name}
    return replace(variant, fields={tag.name: _one_of(tag.values), **fields})


def _one_of(values: Sequence[Any]) -> Shape:
    return read_shape({"enum": list(values)})


def _closest(old: Variant, rivals: list[Variant]) -> Variant | None:
    """The rival that is most like `old`. A poor choice hides no change: it only shows more."""

    def likeness(new: Variant) -> tuple[int, ...]:
        shared = [
            (shape, new.fields[name]) for name, shape in old.fields.items() if name in new.fields
        ]
        inside = [
            *shared,
            (old.others, new.others),
            *zip(old.positions, new.positions, strict=False),
        ]
        return (
            sum(
                bool(a.members and b.members and have_common(a.members, b.members))
                for a, b in shared
            ),
            len(shared) - len(new.required - old.required),
            sum(one.is_same(other) for one, other in inside),
            sum(
                bool({v.kind for v in a.variants} & {v.kind for v in b.variants}) for a, b in inside
            ),
            -len(tightened(old, new)),
        )

    return max(rivals, key=likeness) if rivals[1:] else next(iter(rivals), None)


def other_pairs(old: Variant, new: Variant) -> Iterator[tuple[Shape, Shape]]:
    """What an object's undeclared fields may be now, beside each shape that they must then fit."""
    for pattern, shape in old.patterns.items():
        if pattern in new.patterns:
            yield shape, new.patterns[pattern]
        else:
            yield shape, new.others
    yield old.others, new.others
    for pattern, wanted in new.patterns.items():
        if pattern not in old.patterns:
            yield from ((shape, wanted) for shape in (old.others, *old.patterns.values()))


def with_stamp(shape: Shape, stamp: Stamp | None, version: int) -> Shape:
    """The documents of `shape`, once the runner has written the stamp of `version` into them."""
    if not isinstance(stamp, Field):
        return shape
    label = stamp.label(version)
    row = label if isinstance(label, tuple) else (label,)
    for pointer, value in zip(stamp.pointers, row, strict=True):
        path = pointers.split(pointer)
        shape = shape.derive(
            with_field(v, path, _one_of([value]), True) for v in shape.of_kind("object")
        )
    return shape


def with_field(holder: Variant, path: Sequence[str], shape: Shape, is_always: bool) -> Variant:
    """An object after a value is put at `path`, with any parent that is absent made for it."""
    name = path[0]
    if path[1:]:
        is_new = name not in holder.fields or not holder.allows(name)
        parent = EMPTY_OBJECT if is_new else holder.fields[name]
        objects = parent.of_kind("object")
        if name not in holder.required:
            objects = [replace(variant, required=frozenset()) for variant in objects]
        is_always_inside = is_always or is_new
        shape = parent.derive(with_field(v, path[1:], shape, is_always_inside) for v in objects)
    required = holder.required | {name} if is_always else holder.required
    return replace(holder, fields=holder.fields | {name: shape}, required=required)
