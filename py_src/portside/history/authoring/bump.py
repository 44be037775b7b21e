"""`portside bump`: make the step from the schema that has shipped to the one that the app has."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...project import Project, ProjectError
from ...project.contract import find_gaps
from ..state.comparison import Comparison, compare
from ..state.exports import (
    STALE_STAMP_REMEDY,
    drift,
    exported_schemas,
    forbidden_stamp,
    stale_stamp,
)
from ..state.files import Scaffold, read_files, write_bytes, write_json
from ..state.lock import LOCK_NAME, read_lock, update_lock
from ..state.snapshot import LIVE, DomainState, take_snapshot
from .carrying import carry_over, finish_step
from .declaration import with_labels_of
from .freezing import freeze
from .overtaken import Overtaken, make_room
from .steps import NewStep, Wishes


def bump(project: Project, domain: str, wishes: Wishes, base: str | None = None) -> Scaffold:
    """Write the branch's step, or draft it again if it is there. An error changes no file."""
    with ExitStack() as stack:
        comparison = stack.enter_context(compare(project, base))
        folder = _folder_of(comparison, domain)
        changed = stack.enter_context(_all_or_nothing(folder, project.root / LOCK_NAME))
        old = comparison.shipped.get(domain)
        overtaken = make_room(comparison.base, old, folder) if old else None
        if overtaken:
            comparison = stack.enter_context(compare(project, base, commit=overtaken.by))
        else:
            read_lock(project.root)  # A damaged lock would be written again from scratch.
        advice = _bump(comparison, domain, wishes, overtaken)
    return Scaffold(changed, advice)


def _folder_of(comparison: Comparison, domain: str) -> Path:
    """The domain may not load at this point, since a merge may have left conflicts in it."""
    old, new = comparison.shipped.get(domain), comparison.head.domains.get(domain)
    if old is None and (new := comparison.head.require(domain)[0]).current == new.floor:
        raise ProjectError(
            f"{domain} is not in {comparison.base.name} yet, so its schema can be edited without "
            "a step. To freeze the schema as you last committed it, run "
            f"`portside bump {domain} --base HEAD`"
        )
    folder = new.folder if new else None
    if new is None and old and old.folder:
        folder = comparison.in_head(old.folder)
    if folder is None:
        raise ProjectError(f"{domain} is built in code: use Chain.from_package to have steps")
    return folder


def _bump(
    comparison: Comparison, domain: str, wishes: Wishes, overtaken: Overtaken | None
) -> list[str]:
    project, old, advice = comparison.project, comparison.shipped.get(domain), list[str]()
    (new,) = comparison.head.require(domain)
    if old and (old.live is None or new.floor > old.current):
        name = comparison.base.name
        raise ProjectError(f"{domain} does not follow on from {name}: run `portside check`")
    if old and new.current < old.current:
        _bring_back_steps(old, new)
        advice.append(f"Version {old.current} has shipped, so its steps are back before this one.")
        (new,) = take_snapshot(project).require(domain)
    exported = exported_schemas(project).get(domain)
    if exported is not None and overtaken and not overtaken.is_merging:
        name = comparison.base.name
        raise ProjectError(
            f"{name} has another step, and the app's schema on this branch lacks its change: "
            f"merge or rebase on {name}, then run `portside bump {domain}`"
        )
    if exported is not None and _is_to_be_taken_over(exported, old, new):
        write_json(new.live_path, exported)
        (new,) = take_snapshot(project).require(domain)

    if old and old.live and new.current <= old.current + 1:
        if wishes.label is not None and new.current > old.current:
            new = _without_last_label(old, new)
        before, moved = old, overtaken.steps if overtaken else []
        for one in moved:
            advice.append(f"Your step has moved from v{one.version} to v{before.current}.")
            if one.leads_to is None:
                wishes = replace(wishes, samples=carry_over(one, before, new))
            else:
                before, said = finish_step(project, one, before)
                advice += said
                (new,) = take_snapshot(project).require(domain)
        assert before.live is not None
        version, shipped, history = before.current, before.live, before.chain
        file = old.live_path if old.folder and before is old else None
    else:  # The step starts from a version that has not shipped either.
        assert new.chain is not None
        if old and old.live:
            freeze(new.path(f"v{old.current}"), old.live, old.folder and old.live_path)
        version, history = _first_unfinished(new, old.current if old else new.floor), new.chain
        shipped, file = new.chain.schema_of(version), new.path(f"v{version}/{LIVE}")
        advice.append(
            f"This is the step from version {version}. For a further one, use --base HEAD."
            if version == new.current - 1
            else f"This is the step from version {version}. Bump again for v{version + 1}/port.py."
        )
    step = NewStep(project, new, version, shipped, wishes, history)
    advice += step.write(file)
    state = _lock(project, domain, version, is_final=step.is_final)
    return advice + ([] if exported is None else list(_edits_for_the_app(state, exported)))


def _edits_for_the_app(state: DomainState, exported: Any) -> Iterator[str]:
    if problem := stale_stamp(state, exported):
        yield f"One edit is left: {problem}. To mend that, {STALE_STAMP_REMEDY}."
    elif changes := drift(state, exported):
        yield f"Now make the app's schema match the live one: {'; '.join(changes)}."
    elif pointer := forbidden_stamp(state, exported):
        yield (
            f"The app's schema is strict and allows no {pointer}, which documents have from now "
            "on. If the app parses whole documents with it, add that field as an optional number."
        )


def _first_unfinished(state: DomainState, start: int) -> int:
    """`new --infer` may leave gaps in several steps. Without any, this is the last step."""
    versions = range(start, state.current)
    ports = ((version, state.path(f"v{version}/port.py")) for version in versions)
    return next((v for v, port in ports if port.is_file() and find_gaps(port)), versions[-1])


def _bring_back_steps(old: DomainState, new: DomainState) -> None:
    """Users have documents of every shipped version, also of one that git has since reverted."""
    for version in range(new.current, old.current):
        shutil.copytree(old.path(f"v{version}"), new.path(f"v{version}"), dirs_exist_ok=True)
    new.source.write_bytes(with_labels_of(new.source.read_bytes(), old.source.read_bytes()))


def _is_to_be_taken_over(exported: Any, old: DomainState | None, new: DomainState) -> bool:
    is_edited_here = old and new.current == old.current and new.files[LIVE] != old.files[LIVE]
    if old and is_edited_here and not drift(old, exported):
        return False  # The author has edited the live schema first, and the app is yet to follow.
    return bool(drift(new, exported))


def _without_last_label(old: DomainState, new: DomainState) -> DomainState:
    """The domain as it was before its new step, so that the step can get another label."""
    assert old.chain is not None
    new.source.write_bytes(with_labels_of(new.source.read_bytes(), old.source.read_bytes()))
    return replace(new, current=old.current, chain=old.chain)


def _lock(project: Project, domain: str, version: int, *, is_final: bool) -> DomainState:
    """The files of a step that its author has yet to finish are locked as unverified."""

    def is_unverified(name: str) -> bool:
        step, _, inside = name.partition("/")
        is_new = bool(inside) and int(step[1:]) >= version
        return not is_final and (name == LIVE or (is_new and inside != LIVE))

    snapshot = take_snapshot(project)
    (state,) = snapshot.require(domain)
    update_lock(project, snapshot, [state], is_unverified)
    return state


@contextmanager
def _all_or_nothing(*places: Path) -> Iterator[list[Path]]:
    """Put every file back after an error. Otherwise the list gets the files that changed."""
    before, changed = read_files(*places), list[Path]()
    try:
        yield changed
    except BaseException:
        for path in read_files(*places).keys() - before.keys():
            path.unlink()
            with suppress(OSError):  # Only if that leaves the folder empty.
                path.parent.rmdir()
        for path, data in before.items():
            if not path.is_file() or path.read_bytes() != data:
                write_bytes(path, data)
        raise
    after = read_files(*places)
    changed += sorted(path for path in before | after if before.get(path) != after.get(path))
