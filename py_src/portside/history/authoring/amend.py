"""`portside amend`: the audited way to repair a shipped step."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from ...project import Project, ProjectError, find_fixtures
from ..guard.retirements import today
from ..guard.shipped import changed_files, frozen_files
from ..state.approvals import APPROVALS_FOLDER, Approval, approval_paths
from ..state.comparison import compare
from ..state.lock import update_lock
from ..state.snapshot import take_snapshot
from .record import golden_files, write_goldens


def amend(
    project: Project,
    domain: str,
    version: int,
    *,
    reason: str,
    impact: str,
    recovery: str,
    approvers: Sequence[str],
    base: str | None = None,
) -> list[Path]:
    """Record the edited step's golden files, and write a record that allows exactly this change."""
    with compare(project, base) as comparison:
        (state,) = comparison.head.require(domain)
        old = comparison.shipped.get(domain)
        assert state.chain is not None
        if old is None or not max(old.floor, state.floor) <= version < min(
            old.current + 1, state.current
        ):
            raise ProjectError(
                f"{comparison.base.name} has no step of {domain} from version {version}. "
                f"A new step needs no amendment: edit it and run `portside record {domain}`"
            )
        frozen, is_shipped = frozen_files(old, version), version < old.current
        if not changed_files(frozen, state.step_files(version), is_shipped):
            raise ProjectError(f"nothing shipped has changed in v{version}: make the repair first")

        stem, spent = (
            f"{APPROVALS_FOLDER}/{domain}/amendment-v{version}-",
            approval_paths(comparison.shipped_root),
        )
        name = next(name for n in count(1) if (name := f"{stem}{n}.json") not in spent)
        fields = {
            "domain": domain,
            "step": version,
            "date": today().isoformat(),
            "reason": reason,
            "impact": impact,
            "recovery": recovery,
            "approvers": list(approvers),
            "changes": changed_files(frozen, state.step_files(version), is_shipped),
        }
        amendment = Approval("amendment", project.root / name, fields)
        amendment.validate()
        fixtures = [f for f in find_fixtures(state.chain) if f.version == version]
        written = write_goldens({p: v for f in fixtures for p, v in golden_files(f).items()})

    snapshot = take_snapshot(project)
    (state,) = snapshot.require(domain)
    changes = changed_files(frozen, state.step_files(version), is_shipped)
    if changes:
        replace(amendment, fields=fields | {"changes": changes}).write()
        written.append(amendment.path)
    update_lock(project, snapshot, [state])
    return written
