"""Write a whole step: its frozen schema, its porter, and its recorded fixtures."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ... import values
from ...chain import Chain
from ...errors import shorten, spell
from ...project import Project, ProjectError
from ...project.contract import find_gaps, step_findings
from ...schemas import Schema
from ...stamps import Field, Stamp
from ..state import fingerprints
from ..state.diff import schema_diff
from ..state.files import Scaffold, read_files, write_json, write_text
from ..state.leftovers import leftovers
from ..state.snapshot import DomainState, take_snapshot
from ..state.stamping import StampAdmitter
from .declaration import with_label
from .drafting.answers import Option, read_option
from .drafting.edits import Branch, Gap, Plan
from .drafting.planner import Planner
from .drafting.questions import Ask, plan_by_asking
from .drafting.site import typed
from .drafting.source import porter_source
from .freezing import freeze
from .labels import next_stamp, range_advice
from .porter_file import PorterFile, checksum_of, read_porter, with_header
from .record import Recording, record_fixture
from .step_fixtures import fixtures_of, write_fixtures


@dataclass(frozen=True)
class Wishes:
    """What the author has said about a step."""

    label: str | None = None
    options: Sequence[Option] = ()
    ask: Ask | None = None
    """Without it, what is not known is left as a gap."""
    overwrite: bool = False
    samples: Mapping[str, Any] = field(default_factory=dict)
    """Documents to keep as fixtures, by name."""


def start_step(
    project: Project,
    domain: str,
    shipped: Schema,
    label: str | None = None,
    samples: Mapping[str, Any] | None = None,
) -> Scaffold:
    """Add a step from `shipped` to the live schema. It needs no git, and leaves the lock alone."""
    (state,) = take_snapshot(project).require(domain)
    assert state.folder is not None
    before = read_files(state.folder)
    step = NewStep(project, state, state.current, shipped, Wishes(label, samples=samples or {}))
    advice = step.write()
    after = read_files(state.folder)
    return Scaffold([path for path in after if after[path] != before.get(path)], advice)


class NewStep:
    """The step from `version`, which has not shipped. It need not be there yet."""

    def __init__(
        self,
        project: Project,
        state: DomainState,
        version: int,
        shipped: Schema,
        wishes: Wishes,
        history: Chain | None = None,
    ) -> None:
        """`history` has the steps that lead to `shipped`."""
        assert state.chain is not None and state.live is not None
        self._project, self._state, self._version = project, state, version
        self._shipped, self._wishes, self._history = shipped, wishes, history
        self._folder = state.path(f"v{version}")
        self._port = self._folder / "port.py"
        self._stamp: Stamp = state.chain.stamp
        self._is_last = version + 1 >= state.current
        self._live = state.live if self._is_last else state.chain.schema_of(version + 1)
        self.is_final = False
        """True once the step is written, if it needs nothing more from its author."""

    def write(self, shipped_file: Path | None = None) -> list[str]:
        """Write the step's files, and return what there is to tell the author."""
        state = self._state
        if state.current == self._version:
            self._stamp = next_stamp(state.id, self._stamp, self._wishes.label)
            if self._stamp.labels:
                label = self._stamp.label(self._version + 1)
                state.source.write_bytes(with_label(state.source, label))
        is_same_schema = self._admit_stamp()
        freeze(self._folder, self._shipped, shipped_file)

        known = read_porter(self._port) if self._port.exists() else None
        is_kept = known is not None and known.is_edited and not self._wishes.overwrite
        code, options = self._draft(known, is_same_schema, None if is_kept else self._wishes.ask)
        if known and is_kept:
            return self._about_kept_porter(known, code) + self._finish(is_kept=True)
        write_text(self._port, with_header(code, options))
        return self._finish(is_kept=False) + range_advice(self._stamp, self._version + 1)

    def _admit_stamp(self) -> bool:
        """Let the live schema hold the new stamp. True if the author has changed nothing in it."""
        prints = (fingerprints.of_schema(s.draft7) for s in (self._shipped, self._live))
        is_same = len(set(prints)) == 1
        if isinstance(self._stamp, Field) and self._is_last:
            source = StampAdmitter(self._live, self._stamp, self._version + 1).source
            if not values.same(source, self._live.source):
                root = self._project.import_root / self._project.package.partition(".")[0]
                self._live = Schema.from_file(write_json(self._state.live_path, source), root)
                is_same = True
        changes = schema_diff(self._shipped, self._live, self._stamp, self._version)
        return not changes and (is_same or bool(self._port.exists() and find_gaps(self._port)))

    def _draft(
        self, known: PorterFile | None, is_same_schema: bool, ask: Ask | None
    ) -> tuple[str, list[Option]]:
        """The porter's code, and the options that went into it."""
        given, takes_objects = list(self._wishes.options), isinstance(self._stamp, Field)
        options = [*given, *_not_overruled(known.options if known else [], given)]
        if gap := self._stamp_gap():
            return _only(gap), options
        left = [*leftovers(self._history, self._version, self._live)] if self._history else []
        planner = Planner(self._shipped, self._live, self._stamp, self._version, left)
        planned = plan_by_asking(planner, options, ask) if ask else planner.plan(options)
        for option in given:
            if option not in planned.used:
                step = f"the step from version {self._version}"
                raise ProjectError(f"{option} does not apply to {step}: {_MISFITS[option.flag]}")
        if is_same_schema and not planned.plan.branches:
            remedy = "Change it and bump again, or write here what stored documents need."
            return _only(Gap("The schema has not changed.", remedy)), []
        return porter_source(planned.plan, takes_objects=takes_objects), planned.used

    def _stamp_gap(self) -> Gap | None:
        """Another file may serve other domains too, so a stamp that it describes is not edited."""
        changes = schema_diff(self._shipped, self._live, self._stamp, self._version)
        if not any(change.pointer in self._stamp.pointers for change in changes):
            return None
        label = spell(self._stamp.label(self._version + 1))
        problem = f"The schema does not allow the stamp {label} at {self._stamp.pointers[0]}."
        return Gap(problem, "Allow it in the file that describes that field, and bump again.")

    def _about_kept_porter(self, known: PorterFile, code: str) -> list[str]:
        advice = [
            f"This branch already has the step from version {self._version}. "
            f"v{self._version}/port.py has been edited by hand, so it was left as it is."
        ]
        if checksum_of(code) != known.drafted_as:
            advice.append(f"A new draft would be:\n\n{textwrap.indent(code, '    ')}")
            advice.append("Copy what you need from it, or take it whole with --overwrite.")
        return advice

    def _finish(self, *, is_kept: bool) -> list[str]:
        """Write and record the fixtures, and say what is still to do."""
        (state,) = take_snapshot(self._project).require(self._state.id)
        chain, version = state.chain, self._version
        assert chain is not None
        write_fixtures(chain, version, self._folder / "fixtures", dict(self._wishes.samples))
        if gaps := find_gaps(self._port):
            # The variants of a union may each have the same gap, which one answer fills.
            lines = {text: line for line, text in sorted(gaps.items(), reverse=True)}
            return [
                *(
                    f"v{version}/port.py:{lines[t]} has a gap{t}"
                    for t in sorted(lines, key=lines.__getitem__)
                ),
                f"If you write the code yourself, then run `portside record {state.id}`.",
            ]
        # The golden files of a porter that was written by hand may have been too.
        recording = Recording()
        for fixture in fixtures_of(chain, version):
            if not is_kept or not (fixture.after.exists() or fixture.refused.exists()):
                record_fixture(fixture, recording)
        findings = [*recording.findings, *step_findings(chain, version, self._folder)]
        if findings or is_kept:
            return [finding.describe(self._project.root) for finding in findings]
        self.is_final = self._is_last
        step = chain.step(version)
        if step.is_unchanged:
            changes = schema_diff(self._shipped, self._live, self._stamp, version)
            kept = dict.fromkeys(c.pointer for c in changes if c.kind == "field-removed")
            return [
                "Stored documents stay valid, so the step only renews their stamp.",
                *(
                    f"They keep {shorten(pointer, 200)}, which the schema no longer names. To "
                    f"delete it, bump again with {typed(Option('--drop', pointer))}."
                    for pointer in kept
                ),
            ]
        return [f"The step is {step.quality}. Review its porter and what its fixtures become."]


_MISFITS = {
    "--rename": "OLD must be a field or an enum value of the shipped schema, "
    "and NEW a place in the live one that is not already in use",
    "--default": "the live schema must allow that value there, and stored documents must need one",
    "--drop": "the shipped schema has no such field",
}


def _not_overruled(remembered: list[Option], given: list[Option]) -> list[Option]:
    """A new answer about a place takes over from an earlier bump's."""

    def place(option: Option) -> tuple[bool, tuple[str, ...]]:
        return option.flag == "--default", read_option(option)[-1].path

    return [option for option in remembered if place(option) not in map(place, given)]


def _only(gap: Gap) -> str:
    return porter_source(Plan("", "", [Branch([gap])]), takes_objects=False)
