"""Plan for a value that is put into a new list, or into a new object."""

from dataclasses import replace

from ...state.pairing import EMPTY_OBJECT, with_field
from ...state.shapes import Shape
from .answers import EVERY, Tokens, inside
from .code import literal
from .edits import Convert, Edit, Inside
from .scalars import within_limits
from .site import Site


def wrapping_edits(site: Site, old: Shape, new: Shape) -> tuple[Site, dict[str, list[Edit]]]:
    """The edits for each type of value that is wrapped, and the site for the other types."""
    kinds = sorted({variant.kind for variant in old.variants})
    moves = [answer for answer in site.given("--rename") if not answer.path]
    site = replace(site, answers=tuple(answer for answer in site.answers if answer not in moves))
    for move in moves:
        if any(move.target[0] in variant.fields for variant in new.variants):
            # A type that the new schema still has can stay, unless there is no other.
            gone = [kind for kind in kinds if not new.of_kind(kind)]
            moving = gone or [kind for kind in kinds if kind == "object"]
            if moving:
                site.use(move)
            return site, {k: _into_an_object(site, _only(old, k), new, move.target) for k in moving}
    listed = [kind for kind in kinds if becomes_a_list(kind, new)]
    return site, {kind: _into_a_list(site, _only(old, kind), new) for kind in listed}


def _only(shape: Shape, kind: str) -> Shape:
    return shape if shape.variants == shape.of_kind(kind) else shape.derive(shape.of_kind(kind))


def _into_an_object(site: Site, old: Shape, new: Shape, path: Tokens) -> list[Edit]:
    template = "{}"
    for name in reversed(path):
        key = literal(name).replace("{", "{{").replace("}", "}}")
        template = "{{" + f"{key}: {template}" + "}}"
    holder = EMPTY_OBJECT.derive([with_field(EMPTY_OBJECT.variants[0], path, old, True)])
    return [Convert(template), Inside(None, site.plan(holder, new))]


def becomes_a_list(kind: str, new: Shape) -> bool:
    lists = new.of_kind("array")
    if kind == "null" or new.of_kind(kind) or len(lists) != 1 or lists[0].positions:
        return False
    items = lists[0].others
    can_be_text = kind in ("number", "boolean") and not new.of_kind("string")
    return bool(items.of_kind(kind) or (can_be_text and items.of_kind("string")))


def _into_a_list(site: Site, item: Shape, new: Shape) -> list[Edit]:
    (wanted,) = new.of_kind("array")
    # A pointer may name the value as it was, or as the item that it becomes.
    direct = (answer for answer in site.answers if answer.path and not answer.is_anywhere)
    as_item = replace(site.child(EVERY), answers=(*inside(site.answers, EVERY), *direct))
    one = replace(wanted, limits={"minItems": 1, "maxItems": 1, "uniqueItems": True}, conditions={})
    edits = [Inside(None, as_item.plan(item, wanted.others)), Convert("[{}]")]
    return edits + within_limits(site, replace(one, members=None), wanted, new)
