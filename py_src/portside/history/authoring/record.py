"""`portside record`: write what the porters give, for people to review."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import PortingError
from ...pointers import ABSENT
from ...project import Fixture, Project, ProjectError, find_fixtures
from ...project.contract import fixture_findings, step_findings
from ...project.errors import EndlessPorterError
from ...project.findings import Finding
from ...project.fixtures import recorded_files
from ...project.moves import move_fixture_findings
from ..state import fingerprints
from ..state.comparison import compare
from ..state.files import write_json
from ..state.lock import lock_moves, update_lock
from ..state.moves import move_files
from ..state.snapshot import DomainState, take_snapshot
from .moves import record_move


@dataclass(frozen=True)
class Recording:
    written: list[Path] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """What could not be recorded, or is still missing."""


def record(project: Project, domain: str | None = None, base: str | None = None) -> Recording:
    """Golden files that the base has are never touched: that takes `portside amend`."""
    recording, changed = Recording(), []
    with compare(project, base) as comparison:
        for state in comparison.head.require(domain):
            assert state.chain is not None
            old = comparison.shipped.get(state.id)
            shipped = old.files if old else {}
            for fixture in find_fixtures(state.chain):
                goldens = (fixture.after.name, fixture.refused.name)
                if not any(f"v{fixture.version}/fixtures/{name}" in shipped for name in goldens):
                    record_fixture(fixture, recording)
            recording.findings.extend(_incomplete(state))
            if domain or state.files != shipped:
                changed.append(state.id)
        for found in [] if domain else project.moves:
            recording.written.extend(record_move(found, comparison.shipped_moves.get(found.id, ())))
            recording.findings.extend(move_fixture_findings(found))
    snapshot = take_snapshot(project)
    update_lock(project, snapshot, [snapshot.domains[id] for id in changed])
    if not domain:
        # A shipped move's table is left alone, since only `amend` may change what it says.
        lock_moves(project, move_files(project).keys() - comparison.shipped_moves.keys())
    return recording


def golden_files(fixture: Fixture) -> dict[Path, Any]:
    """What the porter gives now, for each of the fixture's files that says something else."""
    files = recorded_files(fixture)
    return {path: value for path, value in files.items() if not _holds(path, value)}


def write_goldens(files: dict[Path, Any]) -> list[Path]:
    for path, value in files.items():
        if value is ABSENT:
            path.unlink()
        else:
            write_json(path, value)
    return list(files)


def _holds(path: Path, value: Any) -> bool:
    if value is ABSENT or not path.exists():
        return value is ABSENT and not path.exists()
    return fingerprints.of_json(path.read_bytes()) == fingerprints.of_value(value)


def record_fixture(fixture: Fixture, recording: Recording) -> None:
    try:
        recording.written.extend(write_goldens(golden_files(fixture)))
    except EndlessPorterError:
        raise
    except (PortingError, ProjectError):
        recording.findings.extend(fixture_findings(fixture))


def _incomplete(state: DomainState) -> list[Finding]:
    return [
        finding
        for version in range(state.floor, state.current)
        if state.chain and state.folder
        for finding in step_findings(state.chain, version, state.path(f"v{version}"))
    ]
