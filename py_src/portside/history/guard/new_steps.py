"""Look for a wrong porter in a step that has not shipped, and so can still be mended."""

import json
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ...chain import Chain
from ...errors import PortingError, quote, shorten
from ...pointers import ABSENT
from ...project import run_step
from ...project.counterexamples import first_counterexample, generator_for
from ...project.findings import Finding, FindingId
from ...project.generator.variants import simpler
from ..state.exercise import Exercise, exercises, needs_fixture
from ..state.leftovers import leftovers
from .dropped import dropped_values
from .left_behind import left_behind
from .merged import merged_values
from .misspelled import misspelled_fields
from .places import KEYS_OF
from .trials import Trials

_DOCUMENTS = 120
_MOST_VARIANTS = 300
_MOST_VARIANT_CHARACTERS = 3_000_000
_MOST_LISTED = 8


def new_step_findings(
    chain: Chain, version: int, folder: Path, fixtures: list[Any]
) -> list[Finding]:
    """`fixtures` are the step's `before` documents, which are known to be valid."""
    return list(_NewStep(chain, version, folder, fixtures).findings())


class _NewStep:
    def __init__(self, chain: Chain, version: int, folder: Path, fixtures: list[Any]) -> None:
        self._chain, self._version, self._folder, self._fixtures = chain, version, folder, fixtures
        self._step, self._generator = chain.step(version), generator_for(chain, version)
        self._exercise = Exercise(
            chain.schema_of(version), chain.schema_of(version + 1), chain.stamp, version
        )
        self._record = f"run `portside record {chain.id}`"
        self._bump = f"draft a porter with `portside bump {chain.id}`"

    def findings(self) -> Iterator[Finding]:
        breaking = [str(change) for change in self._exercise.changes if change.breaks]
        if self._step.is_unchanged and breaking:
            message = f"it is `unchanged`, but stored data may be invalid now: {_list(breaking)}"
            yield self._finding("unchanged-invalid", message, self._bump)
            return
        if not self._step.is_unchanged:
            yield from islice(self._unexercised(), _MOST_LISTED)
        aimed = self._exercise.aimed_documents()
        if failure := self._failure(aimed):
            yield failure
            return
        # A key that the schema does not name counts only if a fixture shows that users have it.
        documents = [*aimed, *self._generator.sample(_DOCUMENTS, unknown_keys=False)]
        runs = self._runs([*documents, *self._fixtures])
        # A misspelled target also leaves the new field empty, and one finding is enough for that.
        misspelled = list(islice(self._misspelled(runs), _MOST_LISTED))
        yield from misspelled or islice(self._left_behind(runs), _MOST_LISTED)
        if self._step.quality == "lossless" and not self._step.is_unchanged:
            yield from self._lost(Trials(self._chain, self._version, self._fixtures, documents))

    def _unexercised(self) -> Iterator[Finding]:
        documents = list(self._fixtures)
        for change in filter(needs_fixture, self._exercise.changes):
            if any(exercises(document, change) for document in documents):
                continue
            # If no example can be found, the path may be one that no document can have.
            if (example := self._exercise.example(change)) is not ABSENT:
                documents.append(example)  # The same example may exercise further changes too.
                message = f"no fixture shows what the porter does with this change: {change}"
                fix = f"save one like {_spell(example)} as {self._new_fixture}, then {self._record}"
                yield self._finding("change-unexercised", message, fix)

    def _failure(self, aimed: list[Any]) -> Finding | None:
        documents = [*aimed, *self._generator.sample(_DOCUMENTS), *self._fixture_variants()]
        new = self._chain.schema_of(self._version + 1)
        documents += (left.document for left in leftovers(self._chain, self._version, new))
        if (found := first_counterexample(self._chain, self._version, documents)) is None:
            return None
        message = f"{found.error}. It was given the valid document {_spell(found.document)}"
        if self._step.is_unchanged:
            return self._finding("unchanged-invalid", message, self._bump)
        fix = (
            "make the porter handle that document or raise PortingRefusedError for it, "
            f"save it as {self._new_fixture}, then {self._record}"
        )
        frames = traceback.extract_tb(getattr(found.error.__cause__, "__traceback__", None))
        lines = [f.lineno for f in frames if Path(f.filename) == self._folder / "port.py"]
        finding = self._finding("generated-document-failed", message, fix)
        return replace(finding, line=lines[-1] or 1) if lines else finding

    def _fixture_variants(self) -> Iterator[Any]:
        """These reach code that generated documents cannot, such as what follows a parsed text."""
        for fixture in self._fixtures:
            affordable = _MOST_VARIANT_CHARACTERS // len(repr(fixture)) // len(self._fixtures)
            yield from islice(simpler(fixture), min(affordable, _MOST_VARIANTS))

    def _runs(self, documents: list[Any]) -> list[tuple[Any, Any]]:
        """Each document that ports, with its output. The smallest makes the best example."""
        runs = []
        for document in sorted(documents, key=lambda one: len(repr(one))):
            with suppress(PortingError):
                runs.append((document, run_step(self._chain, self._version, document).document))
        return runs

    def _misspelled(self, runs: list[tuple[Any, Any]]) -> Iterator[Finding]:
        if self._step.is_unchanged:
            return
        found = misspelled_fields(self._chain, self._version, self._exercise.changes, runs)
        for pointer, meant, document in found:
            message = (
                f"the porter writes {shorten(pointer, 200)}, which the schema does not name, and "
                f"leaves the schema's field {quote(meant)} empty. It was given {_spell(document)}"
            )
            fix = (
                f"write the field that the schema names, or add this one to it, then {self._record}"
            )
            yield self._finding("field-misspelled", message, fix)

    def _left_behind(self, runs: list[tuple[Any, Any]]) -> Iterator[Finding]:
        for removed, heir, document in left_behind(self._exercise.changes, runs):
            message = (
                f"{removed.pointer} is no longer in the schema but stays in the document, and the "
                f"new {heir.pointer} is not filled from it. It was given {_spell(document)}"
            )
            fix = f"move the value, or delete it and report that, then {self._record}"
            yield self._finding("field-left-behind", message, fix)

    def _lost(self, trials: Trials) -> Iterator[Finding]:
        otherwise = (
            'or declare quality="potentially-lossy" and report the loss with '
            f"report.error(code, path=...), then {self._record}"
        )
        if dropped := dropped_values(trials):
            message = (
                "the step is lossless, but its output is the same whatever the input has at "
                + _list(dropped)
            )
            if any(line.startswith(KEYS_OF) for line in dropped):
                message += f". If each entry holds its own key, show that in {self._new_fixture}"
            yield self._finding("value-dropped", message, f"keep the data, {otherwise}")
        if merged := merged_values(trials):
            message = f"the step is lossless, but it gives the same output for {_list(merged)}"
            yield self._finding("values-merged", message, f"keep the values apart, {otherwise}")

    @property
    def _new_fixture(self) -> str:
        return f"v{self._version}/fixtures/NAME.before.json"

    def _finding(self, id: FindingId, message: str, fix: str) -> Finding:
        return Finding(id, self._chain.id, self._folder / "port.py", message, fix)


def _list(lines: list[str]) -> str:
    return "; ".join(lines[:_MOST_LISTED]) + "; …" * (len(lines) > _MOST_LISTED)


def _spell(document: Any) -> str:
    """Spell a document with no backtick, which a reader would take for the start of a command."""
    return shorten(json.dumps(document).replace("`", r"\u0060"), 1200)
