"""`portside check`: every reason that a change could break stored documents."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ...project import Project, ProjectError, find_fixtures
from ...project.contract import fixture_findings, step_findings
from ...project.findings import Finding
from ...project.fixtures import read_json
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
from ..state.snapshot import DomainState
from .drift import export_findings
from .hash_seeds import hash_seed_findings
from .layout import layout_findings
from .purity import Purity
from .retirements import floor_findings
from .shipped import restore_command, shipped_findings, taken_findings
from .summary import DomainChange, summarise

_FOLLOWS_FROM_CHANCE = ("golden-differs", "issues-differ", "porter-nondeterministic")


@dataclass(frozen=True)
class Verdict:
    project: Project
    base: Base
    domains: int
    findings: list[Finding]
    changes: list[DomainChange]
    notes: list[str]
    """Worth knowing, but no reason to fail."""


def check(project: Project, base: str | None = None) -> Verdict:
    """Compare the working tree with its merge base with `base`, by default the main branch."""
    with compare(project, base) as comparison:
        approvals, findings = _read_approvals(comparison)
        findings += layout_findings(project, comparison.head)
        findings += shipped_findings(comparison, [r for r in approvals if r.kind == "amendment"])
        findings += floor_findings(comparison, [r for r in approvals if r.kind == "retirement"])
        findings += _step_findings(comparison, findings)
        findings += export_findings(comparison)
        # A stale lock is no news beside a finding that explains it, and its fix would mislead.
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


def _step_findings(comparison: Comparison, earlier: list[Finding]) -> list[Finding]:
    project, findings = comparison.project, list[Finding]()
    states = comparison.head.domains.values()
    fixtures = [f for state in states if state.chain for f in find_fixtures(state.chain)]
    purity = Purity(project)
    with ThreadPoolExecutor(1) as background:
        seeded = background.submit(list, hash_seed_findings(project, fixtures))
        for state in states:
            findings += taken_findings(comparison, state)
            findings += purity.findings(state)
            for version in range(state.floor, state.current):
                if state.chain and state.folder:
                    findings += step_findings(state.chain, version, state.folder / f"v{version}")
        for fixture in fixtures:
            findings += fixture_findings(fixture)
        for state in states:
            findings += _new_work_findings(comparison, state, [*earlier, *findings])
    unsteady: list[Finding] = seeded.result()
    folders = {finding.path.parent for finding in unsteady}
    return unsteady + [
        f for f in findings if f.id not in _FOLLOWS_FROM_CHANCE or f.path.parent not in folders
    ]


def _new_work_findings(
    comparison: Comparison, state: DomainState, known: list[Finding]
) -> list[Finding]:
    """Only what the base lacks is examined, since what has shipped can no longer be edited."""
    shipped = comparison.shipped.get(state.id)
    if state.chain is None or (shipped and shipped.files == state.files):
        return []
    from .new_steps import new_step_findings
    from .patterns import pattern_findings

    first_new = max(shipped.current if shipped else 0, state.floor)
    findings = list(pattern_findings(state, shipped, first_new))
    if findings or state.folder is None:
        return findings  # Running such a pattern on generated texts could take for ever.
    fixtures = find_fixtures(state.chain)
    for version in range(first_new, state.current):
        # A step that is known to be faulty would only give the same news in other words.
        folder = state.folder / f"v{version}"
        if not any(finding.path.is_relative_to(folder) for finding in known):
            documents = [read_json(f.before) for f in fixtures if f.version == version]
            findings += new_step_findings(state.chain, version, folder, documents)
    return findings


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
    shipped = comparison.shipped_lock()
    for id in sorted(tables.keys() | shipped.keys()):
        state, entries = comparison.head.domains.get(id), tables.get(id, {})
        actual = lock_entries(project, state) if state else {}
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
    old, new = comparison.shipped.get(id), comparison.head.domains.get(id)
    return old is not None and new is not None and old.files == new.files


def _notes(comparison: Comparison) -> Iterator[str]:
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
