"""Find the values that a porter ignores: vary each one, and see whether the output changes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ... import pointers
from ...chain import Chain
from ...errors import PortingError
from ...project import run_step
from ...project.counterexamples import generator_for
from ...project.generator.variants import Location, walk, with_value
from ...schemas.subschemas import map_subschemas
from ...stamps import Field

_VISITS_PER_PLACE = 30
_VISITS_PER_DOCUMENT = 2
_ENOUGH_VISITS = 4
_MOST_CHARACTERS = 30_000_000
"""Of documents that are varied, in all. This bounds the time alike on every machine."""


class Place(NamedTuple):
    """The values of a document that a porter should treat alike."""

    pointer: str
    """With `*` for every item or key."""
    tags: tuple[str, ...]
    """Those of the nearest union variant around it."""
    after_first: bool
    before_last: bool
    """These two expose a porter that keeps only the first item of a list, or only the last."""

    @property
    def in_any_item(self) -> tuple[str, tuple[str, ...]]:
        return self.pointer, self.tags

    @property
    def field(self) -> str:
        """The end of the pointer, which is the same at every depth of a recursive schema."""
        return self.pointer.rstrip("/*").rpartition("/")[2]


_TOP = Place("", (), False, False)


def dropped_values(
    chain: Chain, version: int, fixtures: list[Any], generated: list[Any]
) -> list[str]:
    """Say where each value is whose variations never change the output."""
    names, tags = _names_and_tags(chain.schema_of(version).draft7)
    names |= {key for fixture in fixtures for location, _ in walk(fixture) for key in location[-1:]}
    stamp = set(chain.stamp.pointers) if isinstance(chain.stamp, Field) else set()
    # A fixture may be large, so it comes last, when most places have been settled.
    documents = [*generated, *sorted(fixtures, key=lambda fixture: len(repr(fixture)))]
    leaves = [list(_leaves(document, (), _TOP, names, tags)) for document in documents]
    seen: dict[str, dict[str, Any]] = defaultdict(dict)
    for _, place, value in (leaf for found in leaves for leaf in found):
        seen[place.pointer][repr(value)] = value

    is_valid, budget = generator_for(chain, version).accepts, _MOST_CHARACTERS
    varied, kept, visits = set[Place](), set[Place](), Counter[Place]()
    for number, (document, found) in enumerate(zip(documents, leaves, strict=True)):
        if (output := _output(chain, version, document)) is None:
            continue
        here, size = Counter[Place](), len(repr(document))
        for location, place, value in found:
            is_enough = visits[place] >= _VISITS_PER_PLACE and number < len(generated)
            if place in kept or place.pointer in stamp or is_enough or budget < 0:
                continue
            if here[place] == _VISITS_PER_DOCUMENT:
                continue
            here[place] += 1
            visits[place] += 1
            others = _other_values(value, list(seen[place.pointer].values()), visits[place])
            for variation in filter(is_valid, (with_value(document, location, v) for v in others)):
                varied.add(place)
                budget -= size
                if _output(chain, version, variation) != output:
                    kept.add(place)
                    break
    return _describe(_proven(varied - kept, kept, visits), kept)


def _proven(suspects: set[Place], kept: set[Place], visits: Counter[Place]) -> set[Place]:
    """A place that was seldom drawn proves little if the porter keeps such a field elsewhere."""
    kept_fields, kept_variants = {p.field for p in kept}, {p.in_any_item for p in kept}
    pooled = Counter[tuple[str, tuple[str, ...]]]()
    for place in suspects:
        pooled[place.in_any_item] += visits[place] * (place.in_any_item not in kept_variants)
    return {
        place
        for place in suspects
        if place.field not in kept_fields
        or max(visits[place], pooled[place.in_any_item]) >= _ENOUGH_VISITS
    }


def _output(chain: Chain, version: int, document: Any) -> str | None:
    try:
        return json.dumps(run_step(chain, version, document).document, sort_keys=True)
    except PortingError:
        return None  # A porter that refuses some values does not ignore them.


def _other_values(value: Any, seen: list[Any], turn: int) -> Iterator[Any]:
    """Values from the same place in other documents are likely to be valid, so they come first."""
    start = turn % len(seen)
    near: list[Any] = []
    if isinstance(value, bool):
        near = [not value]
    elif isinstance(value, int | float):
        near = [value + 1, value - 1]
    elif isinstance(value, str):
        near = [f"{value}x", value[:-1]]
    return (other for other in [*(seen[start:] + seen[:start])[:4], *near] if other != value)


def _leaves(
    value: Any, location: Location, place: Place, names: set[Any], tags: set[tuple[str, str]]
) -> Iterator[tuple[Location, Place, Any]]:
    if isinstance(value, dict):
        own = tuple(f"{name} {value[name]!r}" for name in value if _is_tag(name, value[name], tags))
        for name, item in value.items():
            pointer = place.pointer + pointers.join([name if name in names else "*"])
            inner = place._replace(pointer=pointer, tags=own or place.tags)
            yield from _leaves(item, (*location, name), inner, names, tags)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            after_first = place.after_first or index > 0
            before_last = place.before_last or index < len(value) - 1
            inner = Place(f"{place.pointer}/*", place.tags, after_first, before_last)
            yield from _leaves(item, (*location, index), inner, names, tags)
    else:
        yield location, place, value


def _is_tag(name: str, value: Any, tags: set[tuple[str, str]]) -> bool:
    return isinstance(value, str) and (name, value) in tags


def _names_and_tags(draft7: dict[str, Any]) -> tuple[set[Any], set[tuple[str, str]]]:
    """Every field's name, and each field that has one possible text, with that text."""
    names, tags = set[Any](), set[tuple[str, str]]()

    def collect(rules: dict[str, Any]) -> None:
        names.update(rules.get("properties", ()), rules.get("required", ()))
        for name, field in rules.get("properties", {}).items():
            if len(members := field.get("enum", ())) == 1 and isinstance(members[0], str):
                tags.add((name, members[0]))
        map_subschemas(rules, collect)

    collect(draft7)
    return names, tags


def _describe(dropped: set[Place], kept: set[Place]) -> list[str]:
    """Mention a variant or a position only if the same pointer is kept elsewhere."""
    kept_pointers, kept_variants = {p.pointer for p in kept}, {p.in_any_item for p in kept}
    lines = []
    for place in sorted(dropped):
        words = place.pointer or "the top level"
        if place.in_any_item in kept_variants:
            words += " in some items of a list"
        elif place.pointer in kept_pointers and place.tags:
            words += f" with the {' and the '.join(place.tags)}"
        lines.append(words)
    return list(dict.fromkeys(lines))
