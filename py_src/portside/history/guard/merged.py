"""Find different values that a porter turns into one, so that the difference is lost.

Two spellings of one value may merge: texts that differ in case or spacing, 1 and "1", or null and
whatever takes its place. A number may also be rounded, if it stays within a tenth.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

from ...errors import quote
from ...project.generator.variants import with_value
from ..state.variants import kind_of
from .places import Leaf
from .trials import Sample, Trials

_MOST_EFFORT = 10_000_000
_MOST_SEEN = 24
_DOCUMENTS_PER_PLACE = 3
_PLACES_PER_DEFINITION = 8
_NUMBERS = (0, 1, 2, -1, -2, 1000, 0.1, 0.3)
_ROUNDING = 0.1
_LEAST_MERGED_TEXTS = 3
"""Two free texts may well say the same, as 60m and 1h do, but three hardly ever."""


def merged_values(trials: Trials) -> list[str]:
    """Name two values, and their place, for each place where different values give one output."""
    lines, limit = dict[Any, str](), trials.effort + _MOST_EFFORT
    tries, settled, uses = Counter[Any](), set[Any](), Counter[Any]()
    for sample in sorted(trials.samples, key=lambda sample: sample.size):
        for leaf in sample.leaves:
            place, definition = leaf.place.in_any_item, (leaf.place.field, leaf.shapes)
            is_done = place in settled or tries[place] == _DOCUMENTS_PER_PLACE
            is_common = uses[definition] == _PLACES_PER_DEFINITION or definition in lines
            if is_done or is_common or trials.effort > limit:
                continue
            tries[place] += 1
            groups: dict[str, list[Any]] = defaultdict(list)
            for value, output in trials.outputs(sample, leaf, _candidates(trials, sample, leaf)):
                if output is not None:
                    groups[output].append(value)
            if len(groups) < 2:
                continue  # In this document, the porter has no use for the value.
            settled.add(place)
            uses[definition] += 1
            if pair := _merged_pair(groups, trials.members(leaf.place)):
                lines[definition] = f"{' and '.join(sorted(map(quote, pair)))} at {leaf.place.name}"
    return list(dict.fromkeys([*lines.values(), *_overwritten_entries(trials)]))


def _overwritten_entries(trials: Trials) -> Iterator[str]:
    """Even the case of a key matters, because two keys that merge leave only one of two entries."""
    tried, limit = set[Any](), trials.effort + _MOST_EFFORT
    for sample in sorted(trials.samples, key=lambda sample: sample.size):
        for leaf in sample.leaves:
            if not leaf.place.is_key or leaf.place.name in tried or trials.effort > limit:
                continue
            entries, key, twin = leaf.holder(sample.document), leaf.value, leaf.value.swapcase()
            others = (item for item in entries.values() if item and item != entries[key])
            if twin == key or not entries[key] or (other := next(others, None)) is None:
                continue
            tried.add(leaf.place.name)
            first, second = {key: entries[key]}, {twin: other}
            twins, strangers, *alone = (
                trials.output(sample, with_value(sample.document, leaf.location[:-1], some))
                for some in (first | second, first | {f"{key}x": other}, first, second)
            )
            if twins is not None and twins in alone and strangers not in alone:
                pair = f"{quote(key)} and {quote(twin)}"
                yield f"{pair} at {leaf.place.name}, so that one entry overwrites the other"


def _candidates(trials: Trials, sample: Sample, leaf: Leaf) -> Iterable[Any]:
    """The values that were seen in the place, and some beyond them that a limit would cut off."""
    seen = [value for value in trials.seen[leaf.place.name].values() if value is not None]
    found = [*trials.members(leaf.place), *islice(seen, _MOST_SEEN)]
    if numbers := [value for value in seen if kind_of(value) == "number"]:
        found += [*_NUMBERS, *(end * n for end in (min(numbers), max(numbers)) for n in (1, 2))]
    if longest := max((value for value in seen if isinstance(value, str)), key=len, default=""):
        found += [text + end for text in (longest, longest[:-1]) for end in "abc"]
    # A porter may take repeats out of a list, so a value that is in it already is not tried.
    beside = (other for other in sample.leaves if other.place.name == leaf.place.name)
    taken = {repr(other.value) for other in beside if other is not leaf}
    return {repr(value): value for value in found if repr(value) not in taken}.values()


def _merged_pair(groups: dict[str, list[Any]], members: list[Any]) -> tuple[Any, Any] | None:
    """`groups` has the values that gave each output."""
    # Zod calls a timestamp or an id a number, so a fraction counts only if it stays a number.
    stays_a_number = len({_without_numbers(output) for output in groups}) == 1
    known = set(map(repr, members))
    for group in (group for group in groups.values() if group[1:]):
        listed = {str(value).casefold(): value for value in group if repr(value) in known}
        texts = {_gist(value): value for value in group if isinstance(value, str)}
        for different, least in ((listed, 2), (texts, _LEAST_MERGED_TEXTS)):
            if len(different) >= least:
                first, second, *_ = sorted(different.values(), key=lambda value: len(str(value)))
                return first, second
        numbers = [n for n in group if kind_of(n) == "number" and (stays_a_number or n % 1 == 0)]
        for first, second in combinations(numbers, 2):
            if not math.isclose(first, second, abs_tol=_ROUNDING):
                return first, second
    return None


def _without_numbers(output: str) -> str:
    return repr(json.loads(output, parse_int=lambda _: 0, parse_float=lambda _: 0))


def _gist(text: str) -> str:
    with suppress(ValueError):
        return str(float(text))
    return "".join(filter(str.isalnum, text.casefold())).lstrip("0")
