"""Find the values that a porter ignores: vary each one, and see whether the output changes."""

from collections import Counter
from itertools import islice
from typing import Any

from ...project.generator.variants import walk
from .places import Leaf, Place
from .trials import Sample, Trials

_VISITS_PER_PLACE = 30
_VISITS_PER_DOCUMENT = 2
_ENOUGH_VISITS = 4
_MOST_EFFORT = 30_000_000
_MOST_SEEN = 100


def dropped_values(trials: Trials) -> list[str]:
    """Say where each value is whose variations never change the output."""
    varied, kept, visits = set[Place](), set[Place](), Counter[Place]()
    repeated, limit = _keys_that_entries_repeat(trials), trials.effort + _MOST_EFFORT
    for sample in trials.samples:
        here = Counter[Place]()
        for leaf in sample.leaves:
            place = leaf.place
            is_enough = visits[place] >= _VISITS_PER_PLACE and not sample.is_fixture
            if place in kept or place.name in repeated or is_enough or trials.effort > limit:
                continue
            if here[place] == _VISITS_PER_DOCUMENT:
                continue
            here[place] += 1
            visits[place] += 1
            seen = list(islice(trials.seen[place.name].values(), _MOST_SEEN))
            others = _other_values(leaf.value, seen, visits[place])
            if place.is_key and not all(key.isdigit() for key in seen):
                others = [key for key in others if _keeps_the_order(sample, leaf, key)]
            for _, output in trials.outputs(sample, leaf, others):
                varied.add(place)
                if output != sample.output:  # A porter that refuses a value has read it too.
                    kept.add(place)
                    break
    return _describe(_proven(varied - kept, kept, visits), kept)


def _keys_that_entries_repeat(trials: Trials) -> set[str]:
    """No schema can say that each entry holds its own key as an id, but a fixture can show it."""
    found = set[str]()
    for sample in (sample for sample in trials.samples if sample.is_fixture):
        repeats: dict[str, bool] = {}
        for leaf in (leaf for leaf in sample.leaves if leaf.place.is_key):
            entry = leaf.holder(sample.document)[leaf.value]
            texts = (str(value) for _, value in walk(entry) if isinstance(value, str | int))
            repeats[leaf.place.name] = repeats.get(leaf.place.name, True) and leaf.value in texts
        found.update(name for name, is_repeated in repeats.items() if is_repeated)
    return found


def _keeps_the_order(sample: Sample, leaf: Leaf, key: str) -> bool:
    """To sort entries by their keys does not keep the keys, unless those are only positions."""
    others = leaf.holder(sample.document).keys() - {leaf.value}
    return all((other < key) == (other < leaf.value) for other in others)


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


def _other_values(value: Any, seen: list[Any], turn: int) -> list[Any]:
    """Values from the same place in other documents are likely to be valid, so they come first."""
    start = turn % len(seen)
    near: list[Any] = []
    if isinstance(value, bool):
        near = [not value]
    elif isinstance(value, int | float):
        near = [value + 1, value - 1]
    elif isinstance(value, str):
        near = [f"{value}x", value[:-1]]
    return [other for other in [*(seen[start:] + seen[:start])[:4], *near] if other != value]


def _describe(dropped: set[Place], kept: set[Place]) -> list[str]:
    """Mention a variant or a position only if the same pointer is kept elsewhere."""
    kept_names, kept_variants = {p.name for p in kept}, {p.in_any_item for p in kept}
    lines = []
    for place in sorted(dropped):
        words = place.name
        if place.in_any_item in kept_variants:
            words += " in some items of a list or map"
        elif place.name in kept_names and place.tags:
            words += f" with the {' and the '.join(place.tags)}"
        lines.append(words)
    return list(dict.fromkeys(lines))
