"""portside.lock: a table of fingerprints for each domain and move, laid out for git's merges."""

import json
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path

from ...project import Project, ProjectError
from . import fingerprints
from .moves import move_files
from .snapshot import DomainState, ProjectSnapshot, take_snapshot

LOCK_NAME = "portside.lock"
UNVERIFIED = "draft "
"""Marks what `new` or `bump` wrote for its author to edit. It is not verified."""

Lock = dict[str, dict[str, str]]

_VERSION = 1
_SLOTS = 64
_HEADER = f"""\
# Written by `portside lock`. The numbered lines keep new domains apart, so that branches merge.
version = {_VERSION}
"""


class DamagedLockError(ProjectError):
    """The lock can be written again from the project's files."""


def lock(project: Project, domain: str | None = None) -> None:
    """Write the fingerprints of one domain, or of all, as its files are now."""
    snapshot = take_snapshot(project)
    states = snapshot.require(domain)
    update_lock(project, snapshot, states, keep_others=domain is not None)


def update_lock(
    project: Project,
    snapshot: ProjectSnapshot,
    states: Iterable[DomainState],
    is_unverified: Callable[[str], bool] = lambda _: False,
    *,
    keep_others: bool = True,
) -> None:
    """Other domains' lines are left alone, since another branch may be changing them."""
    try:
        found = read_lock(project.root) or {}
    except DamagedLockError:
        found = {id: lock_entries(project, state) for id, state in snapshot.domains.items()}
        found |= move_files(project)
    tables = found if keep_others else {}
    for state in states:
        entries = lock_entries(project, state).items()
        tables[state.id] = {
            name: UNVERIFIED * is_unverified(name) + value for name, value in entries
        }
    write_lock(project.root, tables if keep_others else tables | move_files(project))


def lock_moves(project: Project, ids: Iterable[str]) -> None:
    """Write the tables of these moves. One that has been deleted loses its table."""
    tables, files = read_lock(project.root) or {}, move_files(project)
    tables |= {id: files.get(id, {}) for id in ids}
    write_lock(project.root, {id: entries for id, entries in tables.items() if entries})


def lock_entries(project: Project, state: DomainState) -> dict[str, str]:
    return {
        "versions": f"{state.floor}..{state.current}",
        "stamp": fingerprints.of_value(state.chain and state.chain.stamp.to_json()),
        **state.files,
        "source": state.source.relative_to(project.root).as_posix(),
    }


def read_lock(root: Path) -> Lock | None:
    path = root / LOCK_NAME
    if not path.is_file():
        return None
    try:
        text = path.read_text(encoding="utf-8-sig")
        if "\n<<<<<<<" in f"\n{text}":
            raise DamagedLockError(f"{LOCK_NAME} holds a merge conflict")
        content = tomllib.loads(text)
    except ValueError as error:
        raise DamagedLockError(f"{LOCK_NAME} cannot be read as UTF-8 TOML: {error}") from None
    version, tables = content.get("version"), content.get("domains", {})
    if type(version) is int and version > _VERSION:
        raise ProjectError(
            f"{LOCK_NAME} has version {version}, from a newer Portside: upgrade Portside"
        )
    if version != _VERSION or not _is_table(tables, lambda table: _is_table(table, _is_text)):
        raise DamagedLockError(f"{LOCK_NAME} is not laid out as a lock file")
    return dict(tables)


def write_lock(root: Path, tables: Lock) -> None:
    slots = [f"# {number}\n" for number in range(_SLOTS)]
    for id, entries in sorted(tables.items()):
        lines = "".join(f"{_quote(name)} = {_quote(value)}\n" for name, value in entries.items())
        slots[int(fingerprints.of_value(id), 16) % _SLOTS] += f"[domains.{_quote(id)}]\n{lines}"
    (root / LOCK_NAME).write_text(_HEADER + "".join(slots), encoding="utf-8", newline="\n")


def _is_table(value: object, is_item: Callable[[object], bool]) -> bool:
    return isinstance(value, dict) and all(map(is_item, value.values()))


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
