"""How two schemas differ, and which of the differences can make a stored document invalid."""

import json
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ...errors import shorten
from ...schemas import Schema
from ...stamps import Field, Stamp
from . import fingerprints
from .pairing import Every, Path, Tag, other_pairs, pairs, pointer_of, with_stamp
from .shapes import Shape, read_shape
from .variants import KINDS, Variant, kind_of, member_key, tightened

Kind = Literal[
    "field-added",
    "field-removed",
    "now-required",
    "now-optional",
    "retyped",
    "members-added",
    "members-removed",
    "variant-added",
    "variant-removed",
    "rule-changed",
]

_MOST_PATHS = 8
"""The paths to a shared definition can be exponentially many, so only the shortest are listed."""


@dataclass(frozen=True)
class Change:
    kind: Kind
    path: Path
    breaks: bool
    """Whether a document that was valid may be invalid now.

    An optional field that is added to an open object does not count, although an old document
    could hold something else under that name.
    """
    words: str
    old: Shape | None = None
    new: Shape | None = None
    lost: tuple[Any, ...] = ()
    """The listed values that are no longer allowed."""

    @property
    def pointer(self) -> str:
        return pointer_of(self.path)

    def __str__(self) -> str:
        """`a.b` is a field, `[]` an item and `{}` a map's value."""
        path = self.path[:-1] if self.kind == "variant-removed" else self.path
        place = "".join(map(_spell_step, path)).removeprefix(".") or "(top level)"
        return shorten(f"{place}: {self.words}", 300)


def schema_diff(
    old: Schema, new: Schema, stamp: Stamp | None = None, version: int = 0
) -> list[Change]:
    """Given the stamp and the version of `old`, what the runner does to the stamp is left out."""
    before = with_stamp(read_shape(old.draft7), stamp, version + 1)
    stamps = stamp.pointers if isinstance(stamp, Field) else ()
    return [
        change
        for change in shape_diff(before, read_shape(new.draft7))
        if change.breaks
        or not any(f"{p}/".startswith(f"{change.pointer}/") for p in stamps if change.pointer)
    ]


def schema_changes(old: Schema, new: Schema) -> list[str]:
    """Lines such as `view.scale: added, required (number)`, with printable characters only."""
    if fingerprints.of_schema(old.draft7) == fingerprints.of_schema(new.draft7):
        return []
    return list(dict.fromkeys(map(str, schema_diff(old, new)))) or ["(top level): rules changed"]


@dataclass(frozen=True)
class _Inside:
    """Two shapes that are still to be compared."""

    path: Path
    old: Shape
    new: Shape


def shape_diff(old: Shape, new: Shape) -> Iterator[Change]:
    """The shallowest changes come first."""
    waiting = deque([(_Inside((), old, new), frozenset[tuple[Shape, Shape]]())])
    visits = Counter[tuple[Shape, Shape]]()
    while waiting:
        place, above = waiting.popleft()
        pair = place.old, place.new
        if pair in above or visits[pair] == _MOST_PATHS or place.old.is_same(place.new):
            continue
        visits[pair] += 1
        for found in _shapes(place.old, place.new, place.path):
            if isinstance(found, Change):
                yield found
            else:
                waiting.append((found, above | {pair}))


def _shapes(old: Shape, new: Shape, path: Path) -> Iterator[Change | _Inside]:
    yield from _values(old, new, path)
    found = list(pairs(old, new))
    for pair in found:
        where = (*path, pair.tag) if pair.tag else path
        if pair.old.members is not None:
            continue
        if pair.new is not None:
            yield from _rules(pair.old, pair.new, where, (old, new))
            yield from (_array if pair.old.kind == "array" else _object)(pair.old, pair.new, where)
        elif pair.tag and new.of_kind("object"):
            yield Change(
                "variant-removed", where, True, f"variant {_spell_tag(pair.tag)} removed", old, new
            )
    successors = {pair.new for pair in found}
    for variant in new.variants:
        if variant not in successors and variant.members is None and old.of_kind(variant.kind):
            values = variant.tag_values(new.tag)
            name = _spell_tag(Tag(new.tag, tuple(values))) if new.tag and values else variant.type
            yield Change("variant-added", path, False, f"variant {name} added", old, new)


def _values(old: Shape, new: Shape, path: Path) -> Iterator[Change]:
    """The changes of type, and of the values that are listed."""
    lost = [m for variant in old.variants for m in variant.members or () if not new.accepts(m)]
    are_enums = _is_enum(old) and _is_enum(new)
    if _type(old) != _type(new) and not are_enums:
        gone = {variant.kind for variant in old.variants if not new.of_kind(variant.kind)}
        words = f"retyped from {_type(old)} to {_type(new)}"
        of_those = tuple(member for member in lost if kind_of(member) in gone)
        yield Change("retyped", path, bool(gone), words, old, new, of_those)
        lost = [member for member in lost if kind_of(member) not in gone]
    if lost:
        words = f"enum members removed: {_spell_all(lost)}"
        yield Change("members-removed", path, True, words, old, new, tuple(lost))
    if are_enums:
        known = set(map(member_key, old.members or ()))
        if added := [member for member in new.members or () if member_key(member) not in known]:
            words = f"enum members added: {_spell_all(added)}"
            yield Change("members-added", path, False, words, old, new)
    elif _is_enum(old) and not lost:
        yield Change("rule-changed", path, False, "no longer limited to an enum", old, new)


def _is_enum(shape: Shape) -> bool:
    return any(not isinstance(member, bool | None) for member in shape.members or ())


def _rules(old: Variant, new: Variant, path: Path, shapes: tuple[Shape, Shape]) -> Iterator[Change]:
    broken = tightened(old, new)
    gone = [next(iter(rules)) for key, rules in old.conditions.items() if key not in new.conditions]
    changed = [w for w in old.limits | new.limits if old.limits.get(w) != new.limits.get(w)]
    for word in dict.fromkeys(changed + broken + gone):
        if word == "enum":
            words = f"now limited to {_spell_all(new.members or ())}"
        elif word == "integer":
            words = "must now be whole" if word in broken else "need no longer be whole"
        elif word in changed:
            before, after = (_spell_limit(variant.limits.get(word)) for variant in (old, new))
            words = f"{word} changed from {before} to {after}"
        else:
            words = f"the rule under {word} changed"
        yield Change("rule-changed", path, word in broken, words, *shapes)


def _array(old: Variant, new: Variant, path: Path) -> Iterator[_Inside]:
    for position in range(max(len(old.positions), len(new.positions))):
        yield _Inside((*path, position), old.item(position), new.item(position))
    yield _Inside((*path, Every.ITEM), old.others, new.others)


def _object(old: Variant, new: Variant, path: Path) -> Iterator[Change | _Inside]:
    for name in old.fields | new.fields:
        where, before, after = (*path, name), old.fields.get(name), new.fields.get(name)
        is_missing = name in new.required - old.required
        if after is None:
            breaks = not new.allows(name) or not new.names.accepts(name)
            breaks &= old.allows(name)
            yield Change(
                "field-removed", where, breaks, f"removed (was {_need(old, name)})", before
            )
        elif before is None:
            words = f"added, {_need(new, name)} ({_outline(after)})"
            yield Change("field-added", where, is_missing, words, None, after)
        elif _need(old, name) != _need(new, name):
            kind: Kind = "now-required" if is_missing else "now-optional"
            yield Change(kind, where, is_missing, f"now {_need(new, name)}", before, after)
        is_declared_in_both = before is not None and after is not None
        if is_declared_in_both or (
            old.allows(name) and new.allows(name) and not old.is_silent_on(name)
        ):
            wanted = [s for s in new.shapes_for(name) if is_declared_in_both or not s.is_anything]
            yield from (_Inside(where, old.shapes_for(name)[0], shape) for shape in wanted)
    for before, after in other_pairs(old, new):
        if bool(before.variants) == bool(after.variants):
            yield _Inside((*path, Every.KEY), before, after)
        else:
            words = f"other fields are {'now' if after.variants else 'no longer'} allowed"
            yield Change(
                "rule-changed", (*path, Every.KEY), not after.variants, words, before, after
            )
    if not old.names.is_same(new.names):
        words = "the rule under propertyNames changed"
        yield Change("rule-changed", path, not keeps_names(old, new), words)


def keeps_names(old: Variant, new: Variant) -> bool:
    """Whether the new rule for an object's keys allows every key that the old one did."""
    if not old.others.variants and not old.patterns:
        return all(map(new.names.accepts, old.fields))
    keys = old.names.derive(old.names.of_kind("string"))
    return not any(change.breaks for change in shape_diff(keys, new.names))


def _need(holder: Variant, name: str) -> str:
    return "required" if name in holder.required else "optional"


def _type(shape: Shape) -> str:
    types = {variant.type for variant in shape.variants}
    if types >= set(KINDS):
        return "any"
    return " or ".join(sorted(types, key=lambda name: (name == "null", name))) or "nothing"


def _outline(shape: Shape) -> str:
    return " or ".join(map(_spell, shape.members or ())) if _is_enum(shape) else _type(shape)


def _spell_step(step: str | int | Every | Tag) -> str:
    if isinstance(step, Every):
        return str(step.value)
    if isinstance(step, Tag):
        return f"({_spell_tag(step)})"
    return f".{step}" if isinstance(step, str) else f"[{step}]"


def _spell_tag(tag: Tag) -> str:
    return f"{tag.name}={'|'.join(map(_spell, tag.values))}"


def _spell_limit(limit: Any) -> str:
    if limit is None:
        return "nothing"
    return _spell_all(sorted(limit)) if isinstance(limit, frozenset) else _spell(limit)


def _spell_all(values: Any) -> str:
    return ", ".join(map(_spell, values))


def _spell(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 60)
