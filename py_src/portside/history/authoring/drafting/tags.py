"""Plan for the tags of a union: which variant an object was, and which one it becomes."""

from collections.abc import Iterator
from dataclasses import replace

from ....pointers import ABSENT
from ...state.pairing import Pair, Tag
from ...state.shapes import Shape
from ...state.variants import Variant, have_common
from .edits import Branch, Edit, Gap, Inside, Plan, Warn
from .objects import ask_what_became_of
from .scalars import renamed
from .site import Site, spelled


def variant_for(site: Site, pair: Pair, new: Shape) -> Variant | Gap | None:
    """The variant of an object that lacks the new schema's tag. None if it has that tag."""
    name, old, objects = new.tag, pair.old, new.of_kind("object")
    is_moved_in = any(answer.target == (name,) for answer in site.given("--rename"))
    if name is None or name in old.required or is_moved_in:
        return None
    fitting = [variant for variant in objects if old.fields.keys() <= variant.fields.keys()]
    for variant in [*fitting, *objects]:
        if site.child(name).default(variant.fields[name]) is not ABSENT:
            return variant
    if len(fitting) == 1:
        return fitting[0]
    if pair.tag and not any(pair.tag.name in variant.fields for variant in objects):
        tag = site.child(pair.tag.name)
        if not (drops := [answer for answer in tag.given("--drop") if not answer.path]):
            return ask_what_became_of(tag, [site.child(name).pointer])
        site.use(drops[0])
    child = site.child(name)
    return child.ask_default(f"{child} is new, and says which variant a stored object is.")


def retag(site: Site, new: Shape, tag: Tag) -> Tag:
    """A tag as the answers rename it, which decides the variant that its object becomes."""
    name, objects = tag.name, new.of_kind("object")
    for answer in site.given("--rename"):
        if answer.path == (tag.name,) and any(v.tag_values(answer.target[0]) for v in objects):
            name = answer.target[0]
    listed = [value for variant in objects for value in variant.tag_values(name) or ()]
    # The pointer to an old value may have the field's old name.
    spelled_anew = (
        replace(a, path=(name, *a.path[1:]), target=(name, *a.target[1:]))
        if a.path[:1] == (tag.name,) and a.path[1:]
        else a
        for a in site.answers
    )
    child = replace(site, answers=tuple(spelled_anew)).child(name)
    results = [(value, renamed(child, value, listed)) for value in tag.values]
    return Tag(name, tuple(value if result is ABSENT else result for value, result in results))


def merged_tags(site: Site, new: Shape, pair: Pair, rivals: list[Pair]) -> Iterator[Edit]:
    if pair.tag and (after := retag(site, new, pair.tag)).values != pair.tag.values:
        others = [v for rival in rivals if rival.tag for v in retag(site, new, rival.tag).values]
        if have_common([*after.values], others):
            before, now = (spelled(tag.values[0]) for tag in (pair.tag, after))
            loss = f"At {site.child(after.name)}, {before} can no longer be told from {now}."
            yield Warn(after.name, loss=loss)


def tell_apart(site: Site, branch: Branch, pair: Pair, rivals: list[Pair]) -> None:
    """Give the branch tests that no other variant of its type passes."""
    if (tag := pair.tag) and all(rival.tag for rival in rivals):
        branch.tag = tag
        rivals = [r for r in rivals if r.tag and have_common([*r.tag.values], [*tag.values])]
    if not rivals:
        return
    for name in sorted(pair.old.required):
        if not any(rival.old.allows(name) for rival in rivals):
            branch.has_field = name
            return
    gap = Gap(f"{site} has variants with no tag to tell them apart, and one of them has changed.")
    own = Plan(site.pointer, "", [Branch(branch.edits)])
    branch.edits = [Inside(None, own)]
    site.notes.doubts.append((own, False, branch.edits, gap))
