"""What the base has shipped stays as it is, apart from new steps and what a record allows."""

import os
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ...errors import spell
from ...project import Project, ProjectError
from ...project.findings import Finding, FindingId
from ...stamps import Stamp
from ..state import fingerprints
from ..state.approvals import Approval
from ..state.comparison import Comparison
from ..state.diff import schema_changes
from ..state.earlier import renewed
from ..state.git import Base, find_base, git
from ..state.snapshot import LIVE, DomainState

_CHANGES_IN_MESSAGE = 5


def shipped_findings(comparison: Comparison, amendments: list[Approval]) -> Iterator[Finding]:
    head = comparison.head
    for id, old in comparison.shipped.items():
        source = comparison.in_head(old.source)
        restore = partial(restore_command, comparison)
        if new := head.domains.get(id):
            own = [approval for approval in amendments if approval.fields["domain"] == id]
            yield from _stamp_findings(old, new)
            yield from _version_findings(old, new)
            yield from _file_findings(old, new, own, restore)
        elif renamed := [state.id for state in head.domains.values() if state.source == source]:
            message = f"the domain id changed from {id} to {renamed[0]}, which apps do not know"
            fix = f'put id="{id}" back, then run `portside lock`'
            yield Finding("domain-id-changed", id, source, message, fix)
        elif source not in head.broken:
            message = f"the domain {id} was removed, but users may still have its documents"
            fix = f"bring it back with {restore(source.parent if old.folder else source)}"
            yield Finding("domain-removed", id, source, message, fix)


def taken_findings(comparison: Comparison, state: DomainState) -> Iterator[Finding]:
    """Whether the base branch has gained another step with the number of this branch's first."""
    old = comparison.shipped.get(state.id)
    if old is None or (name := f"v{old.current}/port.py") not in state.files:
        return
    for tip in comparison.base.tips:
        if _has_another_step(comparison.base, tip, state, old.current):
            message = f"{tip} already has another step from version {old.current}"
            fix = (
                f"merge or rebase on {tip}, and whatever conflicts that leaves, move your steps on "
                f"top of theirs with `portside bump {state.id}`"
            )
            yield Finding("version-taken", state.id, state.path(name), message, fix)
            return


def _has_another_step(base: Base, tip: str, state: DomainState, version: int) -> bool:
    def theirs(name: str) -> bytes:
        blob = f"{tip}:{base.relative(state.path(name))}"
        return os.fsencode(git(base.root, "cat-file", "blob", blob, optional=True))

    porter = f"v{version}/port.py"
    if not (source := theirs(porter)):
        return False
    if fingerprints.of_python(source) != state.files[porter]:
        return True
    # Two `unchanged` steps have the same porter, and differ only in the schema that they lead to.
    if state.current > version + 1:
        return False  # This branch has gone on from the step that both have.
    their_next = theirs(f"v{version + 1}/{state.live_path.name}") or theirs(LIVE)
    return fingerprints.of_json(their_next) != fingerprints.of_json(state.live_path.read_bytes())


def has_shipped(project: Project, domain: str, version: int) -> bool:
    """Whether the base has the step from `version`, for commands that need no git otherwise."""
    folder = project.domains[domain].folder
    if folder is None or not any((above / ".git").exists() for above in folder.parents):
        return False
    try:
        base = find_base(project)
    except ProjectError:
        return True  # A release is often built from a shallow clone of what has been merged.
    blob = f"{base.commit}:{base.relative(folder / f'v{version}' / 'port.py')}"
    return bool(base.commit and git(base.root, "cat-file", "-t", blob, optional=True))


def frozen_files(old: DomainState, version: int) -> dict[str, str]:
    """What the base fixes of a step. Of the first new step, that is only its schema."""
    if version == old.current and LIVE in old.files:
        return {f"v{version}/{LIVE}": old.files[LIVE]}
    return old.step_files(version)


def changed_files(
    frozen: dict[str, str], now: dict[str, str], is_shipped: bool
) -> dict[str, list[str | None]]:
    """The old and new fingerprint of each file that should not have changed."""
    guarded = [name for name in frozen | now if _is_guarded(name, frozen, is_shipped)]
    return {n: [frozen.get(n), now.get(n)] for n in guarded if frozen.get(n) != now.get(n)}


def _is_guarded(name: str, frozen: dict[str, str], is_shipped: bool) -> bool:
    if name in frozen or not is_shipped:
        return name in frozen
    if name.split("/")[1] != "fixtures" or name.endswith(".py"):
        return True
    # Adding fixtures is fine, but not adding issues to one that had none.
    return name.endswith(".issues.json") and f"{name.rsplit('.', 2)[0]}.after.json" in frozen


def _stamp_findings(old: DomainState, new: DomainState) -> Iterator[Finding]:
    if old.chain is None or new.chain is None:
        return
    before, after = old.chain.stamp, new.chain.stamp
    fix = "stored documents cannot follow, so put it back, then run `portside lock`"
    if _shape(before) != _shape(after):
        message = f"the stamp changed from {_shape(before)} to {_shape(after)}"
        yield Finding("stamp-changed", new.id, new.source, message, fix)
        return
    for version in range(min(old.current, new.current) + 1):
        was, now = (s.labels[version] if s.labels else version for s in (before, after))
        if was != now:
            message = f"the label of version {version} changed from {was!r} to {now!r}"
            yield Finding("label-changed", new.id, new.source, message, fix)


def restore_command(comparison: Comparison, path: Path) -> str:
    """With `:/`, git reads the path from the top of the repository, wherever it is run."""
    place = shlex.quote(f":/{comparison.base.relative(path)}")
    return f"`git restore --source={comparison.base.commit} -- {place}`"


def _shape(stamp: Stamp) -> dict[str, object]:
    return {
        name: value for name, value in stamp.to_json().items() if name not in ("labels", "below")
    }


def _version_findings(old: DomainState, new: DomainState) -> Iterator[Finding]:
    if new.current < old.current:
        message = f"the current version fell from {old.current} to {new.current}"
        fix = (
            "users have documents of the shipped version, so backing out is a forward step: keep "
            "the old schema as the live one, and bring the steps back with a new one after them "
            f"by running `portside bump {new.id}`"
        )
        yield Finding("step-removed", new.id, new.source, message, fix)
    elif (
        new.current == old.current and old.live and new.live and old.files[LIVE] != new.files[LIVE]
    ):
        changes = schema_changes(old.live, new.live) or ["it is not the one in the base's lock"]
        more = "; …" * (len(changes) > _CHANGES_IN_MESSAGE)
        label = spell(new.chain.stamp.label(new.current)) if new.chain else new.current
        message = (
            f"the live schema of version {label} changed without a new step: "
            f"{'; '.join(changes[:_CHANGES_IN_MESSAGE])}{more}"
        )
        option = " --label LABEL" if new.chain and new.chain.stamp.labels else ""
        fix = f"run `portside bump {new.id}{option}`"
        yield Finding("schema-changed", new.id, new.live_path, message, fix)


def _file_findings(
    old: DomainState, new: DomainState, amendments: list[Approval], restore: Callable[[Path], str]
) -> Iterator[Finding]:
    for version in range(max(old.floor, new.floor), min(old.current + 1, new.current)):
        frozen, is_shipped = frozen_files(old, version), version < old.current
        amend = f"portside amend {new.id} {version}"
        for approval in amendments:
            if approval.fields["step"] == version and not _apply(
                approval, old, new, frozen, is_shipped
            ):
                message = "this amendment was made for other files than the base has"
                yield Finding("amendment-stale", new.id, approval.path, message, f"run `{amend}`")
        for name, (was, now) in changed_files(frozen, new.step_files(version), is_shipped).items():
            id, what = _kind_of(name)
            verb = "was deleted" if now is None else "was added" if was is None else "changed"
            message = f"{what} of the shipped step from version {version} {verb}"
            if not is_shipped:
                message = f"this is not the schema that the base has for version {version}"
            undo = "delete it" if was is None else f"undo it with {restore(new.path(name))}"
            fix = (
                f"{undo} and make the correction in a new step with "
                f"`portside bump {new.id}`, or have this exact change approved with `{amend}`"
            )
            if not is_shipped:
                fix = f"freeze it again with `portside bump {new.id}`"
            yield Finding(id, new.id, new.path(name), message, fix)


def _apply(
    amendment: Approval,
    old: DomainState,
    new: DomainState,
    frozen: dict[str, str],
    is_shipped: bool,
) -> bool:
    """Make `frozen` what the amendment approves, if it starts from these very files."""
    changes = {
        name: (renewed(old, name, was), renewed(new, name, now))
        for name, (was, now) in amendment.fields["changes"].items()
        if "/" in name and _is_guarded(name, frozen, is_shipped)
    }
    if any(frozen.get(name) != was for name, (was, _) in changes.items()):
        return False
    for name, (_, now) in changes.items():
        frozen.pop(name, None)
        frozen.update({name: now} if now else {})
    return True


def _kind_of(name: str) -> tuple[FindingId, str]:
    inside = name.partition("/")[2]
    if inside == LIVE:
        return "frozen-schema-changed", "the frozen schema"
    if inside.startswith("fixtures/"):
        return "golden-changed", "a golden fixture"
    return "porter-changed", "the porter" if inside == "port.py" else "a helper"
