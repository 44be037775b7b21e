"""The working tree beside its base. The base is read from git, never from the working lock."""

import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...folders import SCHEMA_NAMES
from ...project import Project, ProjectError
from .approvals import APPROVALS_FOLDER
from .earlier import renewed
from .git import Base, find_base, git
from .lock import LOCK_NAME, UNVERIFIED, Lock, read_lock
from .moves import Files, move_files
from .snapshot import LIVE, DomainState, ProjectSnapshot, read_unloaded, take_snapshot


@dataclass(frozen=True)
class Comparison:
    project: Project
    base: Base
    head: ProjectSnapshot
    shipped: dict[str, DomainState] = field(default_factory=dict)
    """The domains that the base has."""
    shipped_root: Path | None = None
    """A copy of the project as the base has it, unless it is not there yet."""
    shipped_moves: dict[str, Files] = field(default_factory=dict)

    def in_head(self, path: Path) -> Path:
        """Where a file of the base's copy belongs in the working tree."""
        return self.project.root / path.relative_to(self.shipped_root or "")

    def shipped_lock(self) -> Lock:
        with suppress(ProjectError):
            return (self.shipped_root and read_lock(self.shipped_root)) or {}
        return {}


@contextmanager
def compare(
    project: Project, reference: str | None = None, *, commit: str | None = None
) -> Iterator[Comparison]:
    """`commit` is one of the base branch to take in the place of the merge base."""
    base = find_base(project, reference)
    base = replace(base, commit=commit or base.commit)
    with tempfile.TemporaryDirectory(prefix="portside-base-") as scratch:
        old = _export_project(project, base, Path(scratch).resolve())
        if old is None:
            yield Comparison(project, base, take_snapshot(project))
            return
        project.activate()  # A chain may import constants from beside the package.
        shipped = take_snapshot(old)
        sys.path.remove(str(old.import_root))
        head = take_snapshot(project)
        comparison = Comparison(project, base, head, shipped.domains, old.root, move_files(old))
        _add_unloaded(comparison, old, shipped)
        _pin_chains_in_code(comparison)
        yield comparison


def _export_project(project: Project, base: Base, scratch: Path) -> Project | None:
    if base.commit is None or (found := _find_in_base(project, base)) is None:
        return None
    root, top = found[0], found[1].partition(".")[0]
    wanted = ("pyproject.toml", top, f"src/{top}", LOCK_NAME, APPROVALS_FOLDER)
    base.export([(root / name).as_posix() for name in wanted], scratch)
    try:
        return Project(scratch / "tree" / root)
    except ProjectError:  # The base names a package that it does not have, so nothing shipped.
        return None


def _find_in_base(project: Project, base: Base) -> tuple[Path, str] | None:
    """The project's folder and package there. Moving it must not make its history look new."""

    def package_at(root: Path) -> str | None:
        blob = f"{base.commit}:{(root / 'pyproject.toml').as_posix()}"
        return _package_of(git(base.root, "cat-file", "blob", blob, optional=True))

    here = project.root.relative_to(base.root)
    if package := package_at(here):
        return here, package
    names = git(base.root, "ls-tree", "-r", "-z", "--name-only", str(base.commit)).split("\0")
    for path in (Path(name) for name in names if name.endswith("pyproject.toml")):
        now = base.root / path
        left = not now.is_file() or not _package_of(now.read_text("utf-8", "replace"))
        if left and package_at(path.parent) == project.package:
            return path.parent, project.package
    return None


def _package_of(pyproject: str) -> str | None:
    with suppress(ValueError, KeyError, TypeError):
        return str(tomllib.loads(pyproject.removeprefix("\ufeff"))["tool"]["portside"]["package"])
    return None


def _add_unloaded(comparison: Comparison, old: Project, shipped: ProjectSnapshot) -> None:
    """A base that does not load is still guarded, and the change that mends it can pass."""
    locked = {entries.get("source"): id for id, entries in comparison.shipped_lock().items()}
    in_head = {state.source: state for state in comparison.head.domains.values()}
    for source in shipped.broken:
        now = in_head.get(comparison.in_head(source))
        id = locked.get(source.relative_to(old.root).as_posix()) or (now and now.id)
        if id and any((source.parent / name).is_file() for name in SCHEMA_NAMES):
            root = old.import_root / old.package.partition(".")[0]
            shipped.domains[id] = read_unloaded(id, source, root, now.floor if now else 0)


def _pin_chains_in_code(comparison: Comparison) -> None:
    """Such a chain may import its schema from the app, which is then the working tree's."""
    tables = comparison.shipped_lock()
    for id, state in comparison.shipped.items():
        locked = tables.get(id, {}).get(LIVE, UNVERIFIED)
        if state.folder is None and not locked.startswith(UNVERIFIED):
            state.files[LIVE] = renewed(state, LIVE, locked) or locked
