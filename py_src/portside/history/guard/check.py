"""`portside check`: every reason that a change could break stored documents."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...project import Project, ProjectError
from ...project.findings import Finding
from ..state import fingerprints
from ..state.approvals import (
    Approval,
    approval_paths,
    new_approval_paths,
    read_approval,
)
from ..state.comparison import Comparison, compare
from ..state.earlier import renewed
from ..state.git import Base
from ..state.lock import LOCK_NAME, UNVERIFIED, DamagedLockError, lock_entries, read_lock
from ..state.moves import move_files
from .drift import export_findings
from .layout import layout_findings
from .moves import move_findings
from .retirements import floor_findings
from .shipped import restore_command, shipped_findings
from .steps import all_step_findings, step_notes
from .summary import DomainChange, summarise


@dataclass(frozen=True)
class Verdict:
    project: Project
    base: Base
    domains: int
    findings: list[Finding]
    changes: list[DomainChange]
    notes: list[str]
    """What is worth knowing, but is no reason to fail."""


def check(project: Project, base: str | None = None) -> Verdict:
    """Compare the working tree with its merge base with `base`, by default the main branch."""
    with compare(project, base) as comparison:
        approvals, findings = _read_approvals(comparison)
        findings += layout_findings(project, comparison.head)
        findings += shipped_findings(comparison, [r for r in approvals if r.kind == "amendment"])
        findings += floor_findings(comparison, [r for r in approvals if r.kind == "retirement"])
        findings += all_step_findings(comparison, findings)
        findings += move_findings(comparison, [r for r in approvals if r.kind == "amendment"])
        findings += export_findings(comparison)
        # Another finding in the domain explains a stale lock, and `portside lock` would not help.
        explained = {finding.domain for finding in findings}
        findings += (
            finding
            for finding in _lock_findings(comparison)
            if finding.domain is None or not {finding.domain, None} & explained
        )
        changes, notes = (
            summarise(comparison, approvals),
            [] if findings else list(_notes(comparison)),
        )
        return Verdict(
            project, comparison.base, len(comparison.head.domains), findings, changes, notes
        )


def _read_approvals(comparison: Comparison) -> tuple[list[Approval], list[Finding]]:
    """The records that this change adds, and what is wrong with any record."""
    root, approvals, findings = comparison.project.root, [], []
    for name, old in approval_paths(comparison.shipped_root).items():
        path = root / name
        now = fingerprints.of_json(path.read_bytes()) if path.is_file() else None
        if now != fingerprints.of_json(old.read_bytes()):
            message = "a record that the base has was changed or deleted"
            fix = f"run {restore_command(comparison, path)}"
            findings.append(Finding("record-changed", None, path, message, fix))
    for path in new_approval_paths(root, comparison.shipped_root):
        try:
            approvals.append(read_approval(path))
        except ProjectError as error:
            fix = "delete it, and write it again with `portside amend` or `portside retire`"
            findings.append(Finding("record-invalid", None, path, str(error), fix))
    return approvals, findings


def _lock_findings(comparison: Comparison) -> Iterator[Finding]:
    """The lock may leave out what is new. What it says must be true, and it must not forget."""
    project, path = comparison.project, comparison.project.root / LOCK_NAME
    try:
        tables = read_lock(project.root) or {}
    except DamagedLockError as error:
        yield Finding("lock-damaged", None, path, str(error), "run `portside lock`")
        return
    shipped, moves = comparison.shipped_lock(), move_files(project)
    for id in sorted(tables.keys() | shipped.keys()):
        state, entries = comparison.head.domains.get(id), tables.get(id, {})
        actual = lock_entries(project, state) if state else moves.get(id, {})
        wrong = [
            n
            for n, v in entries.items()
            if not v.startswith(UNVERIFIED) and renewed(state, n, v) != actual.get(n)
        ]
        wrong += [name for name in shipped.get(id, ()) if name in actual and name not in entries]
        if wrong:
            message = (
                f"the lock does not match {id}: {', '.join(wrong[:5])}{', …' * (len(wrong) > 5)}"
            )
            fix = f"run `portside lock{f' {id}' if state else ''}`"
            if entries == shipped.get(id) and _is_unchanged(comparison, id):
                message += ". The base has this change too, so it was not compared"
                fix = f"run `portside check --base REF` with a commit before it, and then {fix}"
            yield Finding("lock-stale", id, path, message, fix)


def _is_unchanged(comparison: Comparison, id: str) -> bool:
    if id in comparison.shipped_moves:
        return comparison.shipped_moves[id] == move_files(comparison.project).get(id)
    old, new = comparison.shipped.get(id), comparison.head.domains.get(id)
    return old is not None and new is not None and old.files == new.files


def _notes(comparison: Comparison) -> Iterator[str]:
    yield from step_notes(comparison)
    for old in comparison.shipped.values():
        if old.chain is None:
            unknown = "stamp" if old.live else "stamp and live schema"
            yield f"{old.id} does not load in the base, so its {unknown} could not be compared"
    try:
        tables = read_lock(comparison.project.root) or {}
    except DamagedLockError:
        return
    behind = [
        id
        for id, state in comparison.head.domains.items()
        if not state.files.items()
        <= {
            (name, renewed(state, name, value.removeprefix(UNVERIFIED)))
            for name, value in tables.get(id, {}).items()
        }
    ]
    if behind:
        yield f"the lock lacks the latest fingerprints of {', '.join(behind)}: run `portside lock`"
