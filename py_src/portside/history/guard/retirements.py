"""When a floor may rise. `portside retire` and `portside check` apply the same conditions."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from ...errors import shorten
from ...project import ProjectError
from ...project.evidence import Evidence
from ...project.findings import Finding
from ..state.approvals import Approval
from ..state.comparison import Comparison
from ..state.snapshot import ProjectSnapshot


def today() -> date:
    return datetime.now(UTC).date()


def floor_findings(comparison: Comparison, retirements: list[Approval]) -> Iterator[Finding]:
    for id, old in comparison.shipped.items():
        new = comparison.head.domains.get(id)
        if new is None or new.floor <= old.floor:
            continue
        fix = f"undo it, and run `portside retire {id} --floor {new.floor}`"
        own = [r for r in retirements if (r.fields["domain"], r.fields["floor"]) == (id, new.floor)]
        if not own:
            message = f"the floor rose from {old.floor} to {new.floor} without a retirement record"
            yield Finding("floor-raised", id, new.source, message, fix)
        for approval in own:
            for reason in objections(approval, comparison.head):
                yield Finding("retirement-invalid", id, approval.path, reason, fix)


def objections(retirement: Approval, head: ProjectSnapshot) -> Iterator[str]:
    fields = retirement.fields
    try:
        shipped, ended = (date.fromisoformat(fields[key]) for key in ("shipped_on", "grace_ended"))
        sweeps = [Evidence.from_json(item, "its evidence") for item in fields["evidence"]]
    except (ValueError, ProjectError) as error:
        yield str(error)
        return
    if ended > today():
        yield f"the grace period for local drafts lasts until {ended}"
    if ended <= shipped:
        yield (
            f"version {fields['floor']} shipped on {shipped}, and the grace period must end on a "
            "later day, or no user has had time to open a draft"
        )
    if bool(sweeps) == fields["no_backend"]:
        yield "it needs either a sweep's evidence (--evidence) or the statement --no-backend"
    for sweep in sweeps:
        for reason in _sweep_objections(
            sweep, fields["domain"], fields["floor"], fields["given_up"]
        ):
            yield f"the sweep of {shorten(sweep.store, 100)} {reason}"
    swept = {id for sweep in sweeps for id in sweep.lowest_versions}
    for parent in head.domains.values():
        parts = parent.chain.parts if parent.chain else ()
        if (
            sweeps
            and parent.id not in swept
            and any(fields["domain"] in p.domain_ids for p in parts)
        ):
            yield f"documents of {parent.id} hold this domain as a part, and no sweep covers them"


def _sweep_objections(sweep: Evidence, id: str, floor: int, given_up: list[str]) -> Iterator[str]:
    if id not in sweep.lowest_versions:
        yield f"is of {shorten(sweep.domain, 100)}, and says nothing about {id}"
    if not sweep.complete:
        yield "did not reach every record"
    if sweep.failed:
        yield f"failed on {sweep.failed} of its records"
    if not sweep.records and not sweep.passed_by:
        yield "found no records, so it may have read the wrong place"
    if (lowest := sweep.lowest_versions.get(id)) is not None and lowest < floor:
        yield f"left documents of version {lowest}: run `portside sweep` with --write"
    for group, versions in sweep.passed_by.items():
        if (lowest := versions.get(id)) is not None and lowest < floor and group not in given_up:
            name = shorten(group, 100)
            yield (
                f"passed by the group {name}, which has documents of version {lowest}: "
                f"to let them become unreadable, pass --give-up {name}"
            )
