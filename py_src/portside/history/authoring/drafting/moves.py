"""Plan the fields of one object that are renamed or moved.

Each move is also made on the old schema's variant. What is then left to plan is the difference
between two objects whose fields have the same names.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...state.pairing import EMPTY_OBJECT, with_field
from ...state.shapes import Shape, read_shape
from ...state.variants import Variant
from .answers import Answer, Tokens, after_move
from .edits import Assign, Edit, ForField, Move, Refuse
from .site import Site

_ABSENT_FIELD = read_shape({"not": {}})


def has_field(holder: Variant, name: str) -> bool:
    return name in holder.fields and holder.allows(name)


def without_field(holder: Variant, path: Tokens) -> Variant:
    name = path[0]
    if not path[1:]:
        fields = holder.fields | {name: _ABSENT_FIELD}
        return replace(holder, fields=fields, required=holder.required - {name})
    parent = holder.fields[name]
    inner = (without_field(v, path[1:]) if has_field(v, path[1]) else v for v in parent.variants)
    return replace(holder, fields=holder.fields | {name: parent.derive(inner)})


def with_object(holder: Variant, name: str) -> tuple[Variant, Edit]:
    """Make sure that a field is there, as an empty object at the least."""
    shape = EMPTY_OBJECT
    if has_field(holder, name):
        shape = holder.fields[name]
        shape = shape.derive(replace(variant, required=frozenset()) for variant in shape.variants)
    edit = ForField(name, Assign({}), False if holder.allows(name) else None)
    return with_field(holder, [name], shape, True), edit


def plan_moves(site: Site, old: Variant, new: Variant) -> tuple[Site, Variant, list[Edit]]:
    """The edits, with the answers and the old variant as they are after them."""
    edits, waiting, rest = list[Edit](), list[Answer](), list[Answer]()
    for answer in site.answers:
        (waiting if answer.flag == "--rename" else rest).append(answer)
    targets = {answer.target for answer in waiting}
    for answer in [answer for answer in waiting if answer.path not in targets]:
        is_kept = bool(_fields_at(new, answer.path))
        if is_move(answer, old, new) and site.is_for_other_variants(answer, is_field_kept=is_kept):
            waiting.remove(answer)
    while found := [answer for answer in waiting if is_move(answer, old, new)]:
        # A value moves after its parent, and after whatever is in its way has left.
        found.sort(key=lambda answer: (len(answer.path), len(answer.target)))
        sources = {answer.path for answer in found}
        free = [answer for answer in found if _is_free(answer, old)]
        if free:
            answer = free[0]
            site.use(answer)
            waiting.remove(answer)
            rest += [answer] * answer.is_anywhere
        elif blocked := [a for a in found if a.target in sources and a.option]:
            # Two fields swap their names, so one has to step aside.
            aside = (f"{blocked[0].path[-1]} (moving)",)
            answer = replace(blocked[0], target=aside)
            site.use(answer)
            waiting[waiting.index(blocked[0])] = replace(blocked[0], path=aside, option=None)
        else:
            break
        old = _move(answer, old, new, edits)
        if not _fields_at(new, answer.path) or answer.target[: len(answer.path)] == answer.path:
            waiting, rest = (
                [a if a.is_anywhere else after_move(a, answer.path, answer.target) for a in some]
                for some in (waiting, rest)
            )
    return replace(site, answers=(*rest, *waiting)), old, edits


def _fields_at(holder: Variant, path: Tokens) -> list[Shape]:
    if not has_field(holder, path[0]):
        return []
    shape = holder.fields[path[0]]
    return [s for v in shape.variants for s in _fields_at(v, path[1:])] if path[1:] else [shape]


def is_move(answer: Answer, old: Variant, new: Variant) -> bool:
    source, target = answer.path, answer.target
    is_further_in = source[0] == target[0] and source[1:] and target[1:]
    if is_further_in or source == target or (answer.is_anywhere and _fields_at(new, source)):
        return False
    return bool(_fields_at(old, source) and _fields_at(new, target))


def _is_free(answer: Answer, old: Variant) -> bool:
    """Whether the value can be put in its new place without overwriting another."""
    left = without_field(old, answer.path)
    if answer.path[: len(answer.target)] == answer.target:  # It takes the place of its parent.
        return all(map(is_emptied, _fields_at(left, answer.target))) and not any(
            any(doubts) for doubts in [*_doubts(old, answer.path)][len(answer.target) :]
        )
    parents = (_fields_at(left, answer.target[:depth]) for depth in range(1, len(answer.target)))
    are_objects = all(s.variants == s.of_kind("object") for found in parents for s in found)
    return are_objects and not _fields_at(left, answer.target)


def is_emptied(shape: Shape, *, or_open: bool = False) -> bool:
    """Whether it is an object, or null, that moves have left without a value."""
    return shape.origin is not shape and all(
        variant.kind == "object"
        and (not variant.others.variants or (or_open and variant.others.is_anything))
        and not variant.patterns
        and all(not inner.variants or is_emptied(inner) for inner in variant.fields.values())
        for variant in shape.variants
        if variant.kind != "null"
    )


def _doubts(holder: Variant, path: Tokens) -> Iterator[tuple[bool, bool]]:
    variants = [holder]
    for name in path:
        objects = [variant for variant in variants if variant.kind == "object"]
        yield objects != variants, any(name not in variant.required for variant in objects)
        variants = [v for one in objects if name in one.fields for v in one.fields[name].variants]


def _any_of(shapes: list[Shape]) -> Shape:
    """A value that leaves a union may come from any of its variants."""
    first, *others = shapes
    more = [v for shape in others if not shape.is_same(first) for v in shape.variants]
    return first.derive([*first.variants, *more]) if more else first


def _move(answer: Answer, old: Variant, new: Variant, edits: list[Edit]) -> Variant:
    source, target = answer.path, answer.target
    shape, doubts = _any_of(_fields_at(old, source)), list(_doubts(old, source))
    is_always = not any(map(any, doubts))
    if target[1:] and old.is_silent_on(target[0]):
        # What an open object holds under the name of the new parent is something else.
        edits.append(ForField(target[0], Refuse(), True))
        old = without_field(old, target[:1])
    # A parent that the new schema requires is made even if there is nothing to move into it.
    needs_parent = target[1:] and target[0] in new.required - old.required
    if needs_parent and not is_always and source[0] != target[0]:
        old, edit = with_object(old, target[0])
        edits.append(edit)
    if source[: len(target)] == target:
        is_always = not any(map(any, doubts[: len(target)]))
    left = without_field(old, target if source[: len(target)] == target else source)
    absences = [any(doubt) for doubt in _doubts(left, target[:-1])]
    existing = absences.index(True) if True in absences else len(absences)
    holders = [left]
    for name in target[:-1]:
        holders = [v for holder in holders for s in _fields_at(holder, (name,)) for v in s.variants]
    may_be_taken = any(holder.allows(target[-1]) for holder in holders)
    edits.append(Move(source, target, doubts, existing, may_be_taken))
    return with_field(left, target, shape, is_always)
