"""Documents that show what a porter does with each change. `bump` writes them as fixtures."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from ... import values
from ...pointers import ABSENT
from ...project.generator import REPEATED, SOME_VALUE, Generator, Style
from ...schemas import Schema
from ...stamps import Stamp
from .diff import Change, schema_diff
from .pairing import Every, Path, Tag
from .variants import Rules

_MOST_CHANGES = 200
_MOST_MEMBERS = 30
_PROBES_PER_DOCUMENT = 12
_FEW_PROBES = 50
_RANDOM_STYLES = (Style(0.0), Style(0.3), Style(0.6))
# For each limit: the keyword that asks for a value beyond it, and how far beyond.
_BEYOND = {
    "minimum": ("exclusiveMaximum", 0),
    "maximum": ("exclusiveMinimum", 0),
    "exclusiveMinimum": ("maximum", 0),
    "exclusiveMaximum": ("minimum", 0),
    **{f"min{what}": (f"max{what}", -1) for what in ("Length", "Items", "Properties")},
    **{f"max{what}": (f"min{what}", 1) for what in ("Length", "Items", "Properties")},
}


@dataclass(frozen=True)
class Probe:
    """Asks for an old document that has, at `path`, a value which meets `rules`."""

    path: Path
    rules: Rules

    @property
    def goal(self) -> Rules:
        """The same wish, as rules for the whole document."""
        rules = self.rules
        for step in reversed(self.path):
            if isinstance(step, Tag):
                rules = {"allOf": [_with_field(step.name, {"enum": list(step.values)}), rules]}
            elif isinstance(step, str):
                rules = _with_field(step, rules)
            elif isinstance(step, int):
                rules = {"type": "array", "minItems": step + 1, "items": [*[{}] * step, rules]}
            elif step is Every.ITEM:
                rules = {"type": "array", "contains": rules}
            else:
                rules = {"type": "object", SOME_VALUE: rules}
        return rules


class Exercise:
    """The changes of one step, and documents of its old version that meet them."""

    def __init__(self, old: Schema, new: Schema, stamp: Stamp | None, version: int) -> None:
        found = schema_diff(old, new, stamp, version)
        self.changes = sorted(found, key=lambda change: not needs_fixture(change))[:_MOST_CHANGES]
        self._generator = Generator(old, stamp, version)

    def example(self, change: Change) -> Any:
        """A small document that exercises the change, or ABSENT if none can be found."""
        examples = (self._generator.example(probe.goal) for probe in _probes(change))
        return next((d for d in examples if d is not ABSENT and exercises(d, change)), ABSENT)

    def fixtures(self) -> list[Any]:
        """Few documents, each of which answers as many probes as can go together."""
        groups: list[tuple[list[Rules], Any]] = []
        for probe in self._all_probes():
            if (alone := self._generator.example(probe.goal)) is ABSENT:
                continue
            for index, (goals, _) in enumerate(groups):
                if len(goals) < _PROBES_PER_DOCUMENT:
                    together = self._generator.example(*goals, probe.goal)
                    if together is not ABSENT:
                        groups[index] = [*goals, probe.goal], together
                        break
            else:
                groups.append(([probe.goal], alone))
        documents = [document for _, document in groups] or [self._generator.example()]
        return [document for document in documents if document is not ABSENT]

    def aimed_documents(self) -> list[Any]:
        """For each probe, a plain document and some with awkward values."""
        random, documents, probes = Random(0), [], self._all_probes()
        # A schema with many changes has large documents too, so fuller ones would take too long.
        styles = _RANDOM_STYLES if len(probes) <= _FEW_PROBES else _RANDOM_STYLES[:1]
        for probe in probes:
            if (plain := self._generator.example(probe.goal)) is not ABSENT:
                drawn = [self._generator.draw(random, s, probe.goal) for s in styles]
                documents += [plain, *(document for document in drawn if document is not ABSENT)]
        return documents

    def _all_probes(self) -> list[Probe]:
        return list({repr(p): p for change in self.changes for p in _probes(change)}.values())


def exercising_documents(old: Schema, new: Schema, stamp: Stamp | None, version: int) -> list[Any]:
    """Fixtures for the step from `version`. There are none only if no document can be generated."""
    return Exercise(old, new, stamp, version).fixtures()


def needs_fixture(change: Change) -> bool:
    """A field that an open object loses breaks nothing, but it may be half of a rename."""
    return change.breaks or change.kind == "field-removed"


def exercises(document: Any, change: Change) -> bool:
    """Whether an old document has a value at the change, or an object that gains the field."""
    if change.kind in ("field-added", "now-required"):
        return any(isinstance(value, dict) for value in values_at(document, change.path[:-1]))
    return bool(values_at(document, change.path))


def values_at(document: Any, path: Path) -> list[Any]:
    found = [document]
    for step in path:
        found = [inner for value in found for inner in _follow(value, step)]
    return found


def _follow(value: Any, step: str | int | Every | Tag) -> list[Any]:
    if isinstance(value, list):
        if isinstance(step, int):
            return value[step : step + 1]
        return value if step is Every.ITEM else []
    if not isinstance(value, dict):
        return []
    if isinstance(step, Tag):
        tags = step.values if step.name in value else ()
        return [value] if any(values.same(value[step.name], tag) for tag in tags) else []
    if step is Every.KEY:
        return list(value.values())
    return [value[step]] if step in value else []


def _probes(change: Change) -> Iterator[Probe]:
    path = change.path
    if change.kind == "field-added":
        yield Probe(path[:-1], {"type": "object"})
        return
    if change.kind == "now-required":
        yield Probe(path[:-1], {"type": "object", "not": {"required": [path[-1]]}})
    yield from (Probe(path, {"enum": [member]}) for member in change.lost[:_MOST_MEMBERS])
    if change.kind == "retyped" and change.old:
        for kind in dict.fromkeys(variant.kind for variant in change.old.variants):
            yield Probe(path, {"type": kind})
    if change.kind == "rule-changed" and change.breaks and change.new:
        for variant in change.new.variants:
            for word, limit in variant.limits.items():
                if word in _BEYOND:
                    opposite, distance = _BEYOND[word]
                    yield Probe(path, {"type": variant.kind, opposite: limit + distance})
                elif word == "uniqueItems":
                    yield Probe(path, {"type": "array", "minItems": 2, REPEATED: True})
    yield Probe(path, {})


def _with_field(name: str, rules: Rules) -> Rules:
    return {"type": "object", "required": [name], "properties": {name: rules}}
