"""Run a porter on documents in which one value has been varied."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ... import pointers, values
from ...chain import Chain
from ...errors import PortingError
from ...project import run_step
from ...project.counterexamples import generator_for
from ...project.generator.variants import walk
from ..state.shapes import Shape, read_shape
from .places import Leaf, Place, leaves

_CHARACTERS_PER_RUN = 1000
"""A run takes about as long as porting this much more of a document would."""


class Sample(NamedTuple):
    document: Any
    is_fixture: bool
    size: int
    output: str
    leaves: list[Leaf]
    """Only those in places where the porter does more than leave the value as it is."""


class Trials:
    def __init__(
        self, chain: Chain, version: int, fixtures: list[Any], generated: list[Any]
    ) -> None:
        self._chain, self._version = chain, version
        self._is_valid = generator_for(chain, version).accepts
        self.effort = 0
        """The characters that were ported. A limit on this bounds the time alike on any machine."""
        self.seen: dict[str, dict[str, Any]] = defaultdict(dict)
        """The different values that the documents have in each place, by the place's name."""
        self._shapes: dict[str, dict[Shape, None]] = defaultdict(dict)

        shape, shown = (
            read_shape(chain.schema_of(version).draft7),
            _keys(fixtures) - _keys(generated),
        )
        samples, touched = list[Sample](), set[str]()
        untouched: dict[tuple[str, bool], set[str]] = defaultdict(set)
        # A fixture may be large, so it comes last, when most places have been settled.
        documents = [*generated, *sorted(fixtures, key=lambda fixture: len(repr(fixture)))]
        for number, document in enumerate(documents):
            found = [
                leaf
                for leaf in leaves(document, shape, shown)
                if leaf.place.pointer not in chain.stamp.pointers
            ]
            for leaf in found:
                self.seen[leaf.place.name][repr(leaf.value)] = leaf.value
                self._shapes[leaf.place.name].update(dict.fromkeys(leaf.shapes))
            with suppress(PortingError):
                output = run_step(chain, version, document).document
                is_fixture, size = number >= len(generated), len(repr(document))
                samples.append(Sample(document, is_fixture, size, _text(output), found))
                for leaf in found:
                    if _is_still_there(leaf, output):
                        untouched[leaf.place.field].add(repr(leaf.value))
                    else:
                        touched.add(leaf.place.name)

        def is_in_doubt(leaf: Leaf) -> bool:
            # If just one value was seen to stay, the porter may be writing that value itself.
            return leaf.place.name in touched or len(untouched[leaf.place.field]) < 2

        self.samples = [s._replace(leaves=[*filter(is_in_doubt, s.leaves)]) for s in samples]

    def members(self, place: Place) -> list[Any]:
        """The texts, numbers and booleans that the schema lists for a place, in any variant."""
        variants = (variant for shape in self._shapes[place.name] for variant in shape.variants)
        listed = (member for variant in variants for member in variant.members or ())
        return [member for member in listed if isinstance(member, str | int | float)]

    def outputs(
        self, sample: Sample, leaf: Leaf, others: Iterable[Any]
    ) -> Iterator[tuple[Any, str | None]]:
        """Each value that is valid in the leaf's place, with its output or None for a refusal."""
        taken = leaf.holder(sample.document) if leaf.place.is_key else {}
        for other in others:
            is_free = isinstance(other, str) and (other == leaf.value or other not in taken)
            if leaf.place.is_key and not is_free:
                continue
            if self._is_valid(variation := leaf.replaced(sample.document, other)):
                yield other, self.output(sample, variation)

    def output(self, sample: Sample, document: Any) -> str | None:
        """The output for a variation of the sample, or None if that is invalid or refused."""
        self.effort += sample.size + _CHARACTERS_PER_RUN
        try:
            return _text(run_step(self._chain, self._version, document).document)
        except PortingError:
            return None


def _keys(documents: list[Any]) -> set[Any]:
    return {
        key for document in documents for location, _ in walk(document) for key in location[-1:]
    }


def _is_still_there(leaf: Leaf, output: Any) -> bool:
    found = pointers.get(output, map(str, leaf.location))
    return found is not pointers.ABSENT and (leaf.place.is_key or values.same(found, leaf.value))


def _text(document: Any) -> str:
    return json.dumps(document, sort_keys=True)
