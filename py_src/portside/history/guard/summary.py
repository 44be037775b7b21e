"""What a change does to each domain, for those who review it."""

from dataclasses import dataclass
from typing import Any

from ...errors import MOVE_PREFIX, spell
from ..state.approvals import Approval
from ..state.comparison import Comparison
from ..state.diff import schema_changes, schema_diff
from ..state.moves import move_files
from ..state.snapshot import DomainState


@dataclass(frozen=True)
class Review:
    """Something that needs an owner's review: a lossy step, an amendment or a retirement."""

    kind: str
    title: str
    details: dict[str, str]


@dataclass(frozen=True)
class DomainChange:
    domain: str
    from_version: str | None
    """As documents spell it. None for a new domain or move. A move's versions are empty."""
    to_version: str
    schema_changes: list[str]
    new_fixtures: list[str]
    reviews: list[Review]


def summarise(comparison: Comparison, approvals: list[Approval]) -> list[DomainChange]:
    changes = []
    for id, new in comparison.head.domains.items():
        old = comparison.shipped.get(id)
        known = old.files if old else {}
        befores = [name for name in new.files if name.endswith(".before.json")]
        change = DomainChange(
            id,
            _label(old, old.current) if old else None,
            _label(new, new.current),
            _schema_changes(old, new),
            [name.removesuffix(".before.json") for name in befores if name not in known],
            _lossy_steps(new, max(old.current if old else 0, new.floor))
            + [_review(approval) for approval in approvals if approval.fields["domain"] == id],
        )
        moved = change.from_version != change.to_version
        if moved or change.schema_changes or change.new_fixtures or change.reviews:
            changes.append(change)
    for id in sorted(move_files(comparison.project) | comparison.shipped_moves):
        reviews = [_review(approval) for approval in approvals if approval.fields["domain"] == id]
        is_new = id not in comparison.shipped_moves
        if is_new or reviews:
            changes.append(DomainChange(id, None if is_new else "", "", [], [], reviews))
    return changes


def _schema_changes(old: DomainState | None, new: DomainState) -> list[str]:
    if old is None or old.live is None or new.live is None or old.files == new.files:
        return []
    if new.current == old.current or new.chain is None:
        return schema_changes(old.live, new.live)
    # The report gives the versions already, so the new stamp is not listed as a change too.
    changes = schema_diff(old.live, new.live, new.chain.stamp, new.current - 1)
    return list(dict.fromkeys(map(str, changes)))


def _label(state: DomainState, version: int) -> str:
    return spell(state.chain.stamp.label(version) if state.chain else version)


def _lossy_steps(state: DomainState, first: int) -> list[Review]:
    assert state.chain is not None
    return [
        Review(
            "lossy-step",
            f"The step from {_label(state, version)} to {_label(state, version + 1)} may lose data",
            {"Fallback": " ".join((step.port.__doc__ or "not documented").split())},
        )
        for version in range(first, state.current)
        if (step := state.chain.step(version)).quality != "lossless"
    ]


def _review(approval: Approval) -> Review:
    fields = approval.fields
    if approval.kind == "amendment":
        title = f"Amendment of the shipped step from version {fields['step']}"
        if fields["domain"].startswith(MOVE_PREFIX):
            title = "Amendment of a shipped move"
        details = {
            "Files": ", ".join(fields["changes"]),
            "Reason": fields["reason"],
            "Impact": fields["impact"],
        }
    else:
        title = f"Retirement of the versions below {fields['floor']}"
        details = {
            "Backend": "; ".join(map(_sweep, fields["evidence"])) or "stated to be none",
            "Given up": ", ".join(fields["given_up"]) or "nothing",
            "Grace period": f"{fields['shipped_on']} to {fields['grace_ended']}",
        }
    details |= {"Recovery": fields["recovery"], "Approvers": ", ".join(fields["approvers"])}
    return Review(approval.kind, title, details)


def _sweep(evidence: Any) -> str:
    found = evidence if isinstance(evidence, dict) else {}
    store, run, when = (found.get(name) for name in ("store", "run_id", "finished_at"))
    return f"{store}, swept by run {run} at {when}"
