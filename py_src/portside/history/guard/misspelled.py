"""Find a field that a porter writes under a wrong name. An open object allows any name."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from ... import pointers
from ...chain import Chain
from ...project.generator.variants import walk
from ..state.diff import Change
from ..state.shapes import read_shape
from ..state.variants import Variant
from .places import objects

_LIKENESS = 0.75


class Misspelled(NamedTuple):
    pointer: str
    """Where the porter wrote a field that the new schema does not name."""
    meant: str
    """The name of the schema's field that stays empty."""
    document: Any


def misspelled_fields(
    chain: Chain, version: int, changes: list[Change], runs: list[tuple[Any, Any]]
) -> Iterator[Misspelled]:
    """`runs` has documents with their outputs.

    A porter may keep a value under a name of its own, so an unknown field counts only if the
    schema has one that it seems to be meant for.
    """
    root = (read_shape(chain.schema_of(version + 1).draft7),)
    stamp = {name for pointer in chain.stamp.pointers for name in pointers.split(pointer)}
    unfilled, unknown = _new_names(changes) - stamp, []
    for document, output in runs:
        # A name that the input has anywhere is the user's data, or a field that was left in place.
        known = stamp | _texts(document)
        for location, value, variants in objects(output, root):
            for name in value:
                if any(name in variant.fields for variant in variants):
                    unfilled.discard(name)
                elif name not in known and _is_unknown(name, variants):
                    unknown.append((document, location, value, variants, name))
    judged = set[Any]()
    for document, location, value, variants, name in unknown:
        if (place := (name, *variants)) not in judged:
            judged.add(place)
            if meant := _meant(name, value, variants, unfilled):
                yield Misspelled(pointers.join([*location, name]), meant, document)


def _new_names(changes: list[Change]) -> set[str]:
    """The names of the fields that were added, and of the fields directly inside those."""
    added = [change for change in changes if change.kind == "field-added"]
    inside = (variant for change in added if change.new for variant in change.new.variants)
    return {str(change.path[-1]) for change in added}.union(*(v.fields for v in inside))


def _texts(document: Any) -> set[Any]:
    found = (text for location, value in walk(document) for text in (*location[-1:], value))
    return {text for text in found if isinstance(text, str)}


def _is_unknown(name: str, variants: list[Variant]) -> bool:
    allowing = [variant for variant in variants if variant.allows(name)]
    return any(v.fields for v in allowing) and all(v.is_silent_on(name) for v in allowing)


def _meant(
    name: str, holder: dict[str, Any], variants: list[Variant], unfilled: set[str]
) -> str | None:
    empty = {n: s for variant in variants for n, s in variant.fields.items() if n not in holder}
    by_spelling = {other.casefold(): other for other in empty}
    if alike := get_close_matches(name.casefold(), by_spelling, 1, _LIKENESS):
        return by_spelling[alike[0]]
    if name in unfilled:
        return name  # The name is right, but the field belongs in another object.
    return next((n for n in empty if n in unfilled and empty[n].accepts(holder[name])), None)
