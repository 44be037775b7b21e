"""`portside amend`: the audited way to repair a shipped step or move."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from ...errors import MOVE_PREFIX
from ...project import Project, ProjectError, find_fixtures
from ..guard.retirements import today
from ..guard.shipped import changed_files, frozen_files
from ..state.approvals import APPROVALS_FOLDER, Approval, approval_paths
from ..state.comparison import Comparison, compare
from ..state.lock import lock_moves, update_lock
from ..state.moves import changed_move_files, move_files
from ..state.snapshot import take_snapshot
from .moves import record_move
from .record import golden_files, write_goldens


def amend(
    project: Project,
    domain: str,
    version: int | None,
    *,
    reason: str,
    impact: str,
    recovery: str,
    approvers: Sequence[str],
    base: str | None = None,
) -> list[Path]:
    """Record the edited step's golden files, and write a record that allows exactly this change."""
    signed = {
        "date": today().isoformat(),
        "reason": reason,
        "impact": impact,
        "recovery": recovery,
        "approvers": list(approvers),
    }
    if domain.startswith(MOVE_PREFIX):
        return _amend_move(project, domain, signed, base)
    if version is None:
        raise ProjectError(f"name the step in the folder vN with `portside amend {domain} N`")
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

        path = _next_path(comparison, f"{domain}/amendment-v{version}")
        fields = {
            "domain": domain,
            "step": version,
            **signed,
            "changes": changed_files(frozen, state.step_files(version), is_shipped),
        }
        amendment = Approval("amendment", path, fields)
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


def _amend_move(
    project: Project, id: str, signed: Mapping[str, object], base: str | None
) -> list[Path]:
    """A move has no versions, so its record names step 0. The repair may be to delete the move."""
    with compare(project, base) as comparison:
        if id not in comparison.shipped_moves:
            raise ProjectError(
                f"{comparison.base.name} has no move {id}. "
                "A new move needs no amendment: edit it and run `portside record`"
            )
        path = _next_path(comparison, f"{id}/amendment")

    def amendment() -> Approval:
        changes = changed_move_files(comparison.shipped_moves[id], move_files(project).get(id, {}))
        if not changes:
            raise ProjectError(f"nothing shipped has changed in {id}: make the repair first")
        return Approval("amendment", path, {"domain": id, "step": 0, **signed, "changes": changes})

    amendment().validate()
    written = [file for found in project.moves if found.id == id for file in record_move(found)]
    amendment().write()
    lock_moves(project, [id])
    return [*written, path]


def _next_path(comparison: Comparison, stem: str) -> Path:
    spent = approval_paths(comparison.shipped_root)
    names = (f"{APPROVALS_FOLDER}/{stem}-{number}.json" for number in count(1))
    return comparison.project.root / next(name for name in names if name not in spent)
