"""`portside retire`: raise a floor, and delete the steps below it."""

import shutil
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from ...project import Project, ProjectError
from ...project.evidence import Evidence
from ..guard.retirements import objections, today
from ..state.approvals import APPROVALS_FOLDER, Approval
from ..state.comparison import Comparison, compare
from ..state.git import git
from ..state.lock import read_lock, update_lock
from ..state.snapshot import DomainState, take_snapshot
from .declaration import with_floor
from .typed_dicts import stub_path


class RetirementRefusedError(ProjectError):
    exit_status = 1


def retire(
    project: Project,
    domain: str,
    floor: int,
    *,
    grace_ended: date,
    recovery: str,
    approvers: Sequence[str],
    evidence: Sequence[Path] = (),
    no_backend: bool = False,
    give_up: Sequence[str] = (),
    base: str | None = None,
) -> Path:
    """Delete the steps and return the record. Nothing changes unless every condition is met."""
    with compare(project, base) as comparison:
        (state,) = comparison.head.require(domain)
        _require_shipped(comparison, state, floor)
        fields = {
            "domain": domain,
            "floor": floor,
            "date": today().isoformat(),
            "shipped_on": _shipped_on(comparison, state, floor).isoformat(),
            "grace_ended": grace_ended.isoformat(),
            "recovery": recovery,
            "approvers": list(approvers),
            "no_backend": no_backend,
            "given_up": list(give_up),
            "evidence": [Evidence.read(path).to_json() for path in evidence],
        }
        path = project.root / APPROVALS_FOLDER / domain / f"retirement-below-v{floor}.json"
        retirement = Approval("retirement", path, fields)
        if reasons := list(objections(retirement, comparison.head)):
            raise RetirementRefusedError("\n- ".join([f"{domain} cannot be retired:", *reasons]))

    declaration = with_floor(state.source, floor)
    read_lock(project.root)  # Refuse a lock that cannot be updated before anything is deleted.
    retirement.write()
    state.source.write_bytes(declaration)
    for version in range(state.floor, floor):
        shutil.rmtree(state.path(f"v{version}"))
        stub_path(state, version).unlink(missing_ok=True)
    snapshot = take_snapshot(project)
    update_lock(project, snapshot, snapshot.require(domain))
    return path


def _require_shipped(comparison: Comparison, state: DomainState, floor: int) -> None:
    old, name = comparison.shipped.get(state.id), comparison.base.name
    if old is None or state.folder is None:
        raise ProjectError(f"{name} has no step folders of {state.id}, so there is none to retire")
    if not state.floor < floor <= min(old.current, state.current):
        raise ProjectError(
            f"the new floor must be above {state.floor}, and at most {old.current}, "
            f"which is the current version in {name}"
        )
    folders = [str(state.path(f"v{version}")) for version in range(state.floor, floor)]
    status = git(comparison.base.root, "status", "--porcelain", "-uall", "--", *folders)
    if any("__pycache__" not in line for line in status.splitlines()):
        raise ProjectError("the steps to delete hold work that is not committed: see `git status`")


def _shipped_on(comparison: Comparison, state: DomainState, floor: int) -> date:
    """The day on which the base gained version `floor`. Until then, no draft was ported to it."""
    base, old = comparison.base, comparison.shipped[state.id]
    path = base.relative(comparison.in_head(old.path(f"v{floor - 1}/port.py")))
    log = ("log", "--first-parent", "--no-patch", "--format=%ct", str(base.commit))
    times = git(base.root, *log, "--", path).split() or git(base.root, *log, "-1").split()
    return datetime.fromtimestamp(int(times[-1]), UTC).date()
