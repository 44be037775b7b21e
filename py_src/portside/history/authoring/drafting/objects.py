"""Plan for the fields of an object."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from ....errors import shorten
from ....pointers import ABSENT
from ...state.diff import keeps_names, shape_diff
from ...state.pairing import Every, Tag, other_pairs, pointer_of
from ...state.shapes import Shape
from ...state.variants import Variant
from .answers import EVERY, Option
from .code import is_of_kind
from .edits import Assign, Drop, DropOthers, Edit, ForField, Gap, Inside, Move
from .moves import has_field, is_emptied, is_move, plan_moves, with_object, without_field
from .site import MOST_SUGGESTIONS, Site, spelled, typed

_ON_ONE_LINE = r're.fullmatch(r"[^\n\r\u2028\u2029]*", {})'.format
_KEY_TESTS = {".*": None, "^.*$": _ON_ONE_LINE, "^(.*)$": _ON_ONE_LINE}


def object_edits(site: Site, old: Variant, new: Variant, tag: Tag | None) -> list[Edit]:
    """`tag` is what tells `old` from the other variants of its union."""
    edits = list[Edit]()
    old, new = _with_keys_as_fields(old, new)
    for name in _leftovers_in_the_way(site, old, new, tag):
        loss = f"What {site.child(name)} held before an earlier version removed it is dropped."
        edits.append(Drop(name, False, loss=loss))
        old = without_field(old, (name,))
    moving = {answer.path for answer in site.given("--rename") if is_move(answer, old, new)}
    for answer in site.given("--drop"):
        if len(answer.path) != 1 or not has_field(old, name := answer.path[0]):
            continue
        is_kept = has_field(new, name)
        if answer.path in moving or site.is_for_other_variants(answer, is_field_kept=is_kept):
            continue
        site.use(answer)
        if is_kept:
            site.notes.resets.add(answer.option)
        edits.append(_drop(site, old, name, tag))
        old = without_field(old, answer.path)
    site, old, moves = plan_moves(site, old, new)
    edits += moves
    for name in old.fields:
        if has_field(old, name) and not has_field(new, name):
            edits += _removed(site, old, new, name, tag)
    for name in new.fields:
        if has_field(new, name):
            edits += _declared(site, old, new, name)
    edits += _undeclared(site, old, new)
    _doubt_conditions(site, new, edits)
    return edits


def _leftovers_in_the_way(site: Site, old: Variant, new: Variant, tag: Tag | None) -> list[str]:
    """A leftover that fits the new field comes back into use, unless the author says otherwise."""
    names = []
    for left in site.leftovers:
        *holder, name = left.path
        is_here = pointer_of(tuple(holder)) == site.pointer and (not tag or holder[-1:] == [tag])
        if not is_here or not isinstance(name, str) or name not in new.fields:
            continue
        drops = [answer for answer in site.given("--drop") if answer.path == (name,)]
        site.notes.used.update(answer.option for answer in drops)
        is_target = any(answer.target[:1] == (name,) for answer in site.given("--rename"))
        misfits = any(change.breaks for change in shape_diff(left.shape, new.fields[name]))
        if old.is_silent_on(name) and (drops or is_target or misfits):
            names.append(name)
    return list(dict.fromkeys(names))


def _with_keys_as_fields(old: Variant, new: Variant) -> tuple[Variant, Variant]:
    """If a map's keys are an enum, a member that it loses is renamed or dropped like a field."""
    before, after = old.names.members or [], new.names.members or []
    lost = [key for key in before if isinstance(key, str) and key not in after]
    if not lost or not after:
        return old, new
    fresh = [key for key in after if isinstance(key, str) and key not in before]

    def declared(holder: Variant, own: list[str], others: list[str]) -> Variant:
        fields = {key: holder.shapes_for(key)[0] for key in own}
        holder = replace(holder, fields=holder.fields | fields, names=new.names)
        return reduce(without_field, [(key,) for key in others], holder)

    return declared(old, lost, fresh), declared(new, fresh, lost)


def _drop(site: Site, old: Variant, name: str, tag: Tag | None) -> Drop:
    is_always, is_tag = name in old.required, tag and tag.name == name
    is_constant = is_always and not is_tag and len(old.fields[name].members or ()) == 1
    return Drop(name, is_always, loss=None if is_constant else f"{site.child(name)} is dropped.")


def _removed(site: Site, old: Variant, new: Variant, name: str, tag: Tag | None) -> Iterator[Edit]:
    shape, is_always, child = old.fields[name], name in old.required, site.child(name, EVERY)
    if is_emptied(shape, or_open=new.allows(name)):
        yield Drop(name, is_always, only_if=None if is_emptied(shape) else "not {}".format)
        return
    # A --default says that a new field has no old value, which rules out only a required field.
    heirs = [
        pointer
        for pointer, is_filled in site.earlier.added.items()
        if not (is_filled and is_always)
    ]
    if heirs:
        yield ForField(name, ask_what_became_of(child, heirs), None if is_always else True)
    elif new.allows(name):
        yield from (Inside(name, child.plan(shape, s), is_always) for s in new.shapes_for(name))
    else:
        yield _drop(site, old, name, tag)


def ask_what_became_of(site: Site, heirs: list[str]) -> Gap:
    rename, drop = Option("--rename", f"{site.pointer}="), Option("--drop", site.pointer)
    parent, _, name = site.pointer.rpartition("/")
    heirs = [heir for heir in heirs if heir.count(f"/{EVERY}") == site.pointer.count(f"/{EVERY}")]
    namesakes = [heir for heir in heirs if heir.endswith(f"/{name}")]
    beside = [heir for heir in heirs if heir.rpartition("/")[0] == parent]
    suggestions = [
        (f"Is it now {shorten(heir, 200)}?", replace(rename, text=rename.text + heir))
        for heir in [*dict.fromkeys(namesakes + beside + heirs)][:MOST_SUGGESTIONS]
    ]
    is_likely = len(namesakes or beside or heirs) == 1
    example = typed(suggestions[0][1]) if is_likely else typed(rename, f"{parent}/NEW")
    likely = [shorten(heir, 200) for heir in namesakes or beside]
    to = f" to {' or '.join(likely)}" if 1 < len(likely) <= MOST_SUGGESTIONS else ""
    return Gap(
        f"{site} is no longer in the schema, and may have been renamed{to}.",
        f"Bump again with {example} or {typed(drop)}, or write the code here.",
        [*suggestions, ("Is it dropped?", drop)],
        ("Where is it now, as a pointer?", rename),
    )


def _declared(site: Site, old: Variant, new: Variant, name: str) -> Iterator[Edit]:
    child, wanted, is_added = site.child(name), new.fields[name], not has_field(old, name)
    is_missing = name in new.required - old.required
    fill = _fill(child, new, name) if is_missing else None
    if is_added and not is_missing and (value := child.default(wanted)) is not ABSENT:
        fill = _default(child, value)
    if is_added and not (is_missing and len(wanted.members or ()) == 1):
        # A field of this object may have moved into the new one.
        inner = [n for variant in wanted.variants for n in variant.fields if has_field(old, n)]
        for heir in [child, *(child.child(n) for n in inner if not has_field(new, n))]:
            site.notes.added[heir.pointer] = child.default(wanted) is not ABSENT
    if isinstance(fill, Gap) and _can_be_built(child, wanted):
        if is_added:  # What a removed field may have become is then one of the fields inside.
            del site.notes.added[child.pointer]
        old, edit = with_object(old, name)
        fill = None
        yield edit
    if _null_becomes_absent(child, old, new, name):
        yield Drop(name, True, only_if=lambda value: is_of_kind(value, "null"))
        rest = old.fields[name].derive(v for v in old.fields[name].variants if v.kind != "null")
        yield Inside(name, child.plan(rest, wanted), False)
    elif old.allows(name) and not old.is_silent_on(name):
        yield Inside(name, child.plan(old.shapes_for(name)[0], wanted), name in old.required)
    if fill:
        yield ForField(name, fill, False if old.allows(name) else None)


def _null_becomes_absent(site: Site, old: Variant, new: Variant, name: str) -> bool:
    """A nullable field that is now an optional one says the same thing in another way."""
    wanted = new.fields[name]
    if name not in old.required - new.required or wanted.of_kind("null"):
        return False
    return bool(old.fields[name].of_kind("null")) and site.default(wanted) is ABSENT


def _fill(site: Site, new: Variant, name: str) -> Edit:
    """The value for a required field, where a stored document lacks it."""
    wanted = new.fields[name]
    value = site.default(wanted)
    if wanted.members and not wanted.members[1:]:
        return Assign(wanted.members[0])
    if value is ABSENT and name in new.defaults and wanted.accepts(new.defaults[name]):
        value = new.defaults[name]
    if value is ABSENT:
        return site.ask_default(f"{site} is now required, and stored documents may lack it.")
    return _default(site, value)


def _default(site: Site, value: object) -> Edit:
    loss = f"Where {site} was not stored, it becomes {spelled(value)}."
    return Assign(value, "field-defaulted", loss=loss)


def _can_be_built(site: Site, wanted: Shape) -> bool:
    """Whether a new object is put together from the defaults of its fields."""
    objects = wanted.of_kind("object")
    if len(objects) != 1:
        return False
    has_own = objects[0].required and objects[0].required <= objects[0].defaults.keys()
    return bool(has_own) or any(answer.path for answer in site.given("--default"))


def _undeclared(site: Site, old: Variant, new: Variant) -> Iterator[Edit]:
    child, known = site.child(EVERY), list(old.fields | new.fields)
    found = [(before, after) for before, after in other_pairs(old, new) if before.variants]
    drops = [answer for answer in child.given("--drop") if not answer.path]
    if found and drops:
        site.use(drops[0])
        yield DropOthers(known, loss=f"Fields of {site} that the schema does not list are dropped.")
    elif found and not new.others.variants and not new.patterns:
        drop = Option("--drop", child.pointer)
        yield Gap(
            f"{site} no longer allows fields that the schema does not list.",
            f"Bump again with {typed(drop)}, or write the code here.",
            [("Are such fields dropped?", drop)],
        )
    elif len(found) == 1:
        yield Inside(Every.KEY, child.plan(*found[0]), skipped=known)
    elif _is_record(old, new):
        plan = child.plan(*found[0])
        yield Inside(Every.KEY, plan, skipped=known, when=_KEY_TESTS[next(iter(old.patterns))])
    elif any(change.breaks for pair in found for change in shape_diff(*pair)):
        yield Gap(f"The fields of {site} that match a pattern have stricter rules.")
    if not old.names.is_same(new.names) and not keeps_names(old, new):
        yield Gap(f"The keys of {site} have stricter rules.")


def _is_record(old: Variant, new: Variant) -> bool:
    """Whether both are maps that are spelled with one pattern for every key, as TypeBox does."""
    patterns = old.patterns.keys()
    is_one = (
        len(patterns) == 1 and patterns == new.patterns.keys() and patterns <= _KEY_TESTS.keys()
    )
    return is_one and old.others.is_same(new.others)


def _doubt_conditions(site: Site, new: Variant, edits: list[Edit]) -> None:
    """A rule such as `if` may tie fields together, so that editing one of them can break it."""
    gap = Gap(f"The edits above may break a rule that ties the fields of {site} together.")
    for edit in edits:
        if isinstance(edit, Inside):
            if edit.step in new.conditional_names:
                site.notes.doubts.append((edit.plan, False, edits, gap))
        elif new.conditional_names & _touched(edit):
            edits.append(gap)
            return


def _touched(edit: Edit) -> set[str]:
    if isinstance(edit, Move):
        return {edit.source[0], edit.target[0]}
    return {edit.name} if isinstance(edit, Drop | ForField) else set()
