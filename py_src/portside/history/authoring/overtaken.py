"""Make room for a branch's steps after the base has gained others with the same numbers."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ... import codec, pointers
from ...errors import InvalidValueError
from ...folders import SCHEMA_NAMES, STEP_FOLDER
from ...project import ProjectError
from ..state.files import read_files, write_bytes, write_json
from ..state.git import Base, git
from ..state.snapshot import DomainState
from .declaration import with_labels_of
from .merging import ConflictError, merged

Tree = dict[str, bytes]
"""The files of a domain's folder, by their paths in it."""


@dataclass(frozen=True)
class MovedStep:
    version: int
    """The version that the step started from."""
    files: Tree
    starts_in_base: bool
    """False if it follows another step of the branch, so that the base never had its schema."""
    leads_to: Any
    """Its next schema, joined with the base's, or None if the step leads to the live one."""


@dataclass(frozen=True)
class Overtaken:
    by: str
    """The commit that the branch's steps must follow."""
    is_merging: bool
    """False if the branch does not have that commit's other files yet."""
    steps: list[MovedStep] = field(default_factory=list)
    """The branch's steps, if they have just been taken out of the working tree."""


class _Sides(NamedTuple):
    ancestor: str
    mine: str | None
    """None for the working tree."""
    theirs: str


def make_room(base: Base, shipped: DomainState, folder: Path) -> Overtaken | None:
    """Put the base's steps and the joined schema in the domain's folder, if both have bumped."""
    for sides in _sides(base, folder):
        ancestor, mine, theirs = (_tree(base, commit, folder) for commit in sides)
        my_steps, their_steps = (_steps(tree) - _steps(ancestor) for tree in (mine, theirs))
        if not my_steps or not their_steps:
            continue
        working, found = _tree(base, None, folder), Overtaken(sides.theirs, sides.mine is not None)
        if _has_moved(ancestor, theirs, working):
            # If that was before the merge, the earlier bump has joined these files too.
            for name in {"__init__.py", *SCHEMA_NAMES} & working.keys():
                if _has_conflict(working[name]) and _steps(mine) == _steps(working):
                    write_bytes(folder / name, mine[name])
            return found
        steps = list(_moved_steps(base, shipped, ancestor, mine, theirs))
        _join_declarations(folder / "__init__.py", ancestor, mine, theirs)
        _join_schemas(base, shipped, folder, (ancestor, mine, theirs, working))
        for name in (name for name in mine if _step_of(name) in my_steps):
            (folder / name).unlink(missing_ok=True)
        for name in (name for name in theirs if _step_of(name) in their_steps):
            write_bytes(folder / name, theirs[name])
        return replace(found, steps=steps)
    return None


def _has_moved(ancestor: Tree, theirs: Tree, working: Tree) -> bool:
    """Whether an earlier bump has already put the branch's steps after the base's."""
    their_steps = _steps(theirs) - _steps(ancestor)
    first, following = min(their_steps), max(their_steps) + 1
    port = f"v{first}/port.py"
    if following not in _steps(working) or working.get(port) != theirs[port]:
        return False
    # All `unchanged` steps have one porter, so the schemas have to tell. They cannot if they refer
    # to other files, because then a frozen schema is no plain copy.
    is_plain_copy = _schema(theirs, first) == _schema(ancestor)
    return not is_plain_copy or _schema(working, following) == _schema(theirs)


def _moved_steps(
    base: Base, shipped: DomainState, ancestor: Tree, mine: Tree, theirs: Tree
) -> Iterator[MovedStep]:
    versions = sorted(_steps(mine) - _steps(ancestor))
    by_hand = f"take the folder of {shipped.id} from {base.name}, and bump once for each step"
    if versions[1:] and shipped.chain and shipped.chain.stamp.labels:
        raise ProjectError(f"each of this branch's steps needs a new label: {by_hand}")
    for version in versions:
        leads_to = None
        if version != versions[-1]:
            schemas = _schema(ancestor), _schema(mine, version + 1), _schema(theirs)
            try:
                leads_to = merged(*schemas, _stamp_names(shipped))
            except ConflictError as error:
                raise ProjectError(
                    f"the step from version {version} and {base.name} both changed "
                    f"{str(error) or 'all'} of the schema: {by_hand}"
                ) from None
        port = f"v{version}/port.py"
        starts_in_base = _schema(mine, version) == _schema(theirs, version)
        files = _own_files(mine, version, with_inherited=starts_in_base)
        if starts_in_base and mine[port] == theirs.get(port):
            files = {}  # This is the base's own step, or `unchanged`, and must not run twice.
        if files or leads_to != _schema(theirs):
            yield MovedStep(version, files, starts_in_base, leads_to)


def _own_files(tree: Tree, version: int, *, with_inherited: bool) -> Tree:
    """A step's files. A fixture that is the output of the step before is inherited again."""
    files = {n.partition("/")[2]: data for n, data in tree.items() if _step_of(n) == version}
    for name in [] if with_inherited else [n for n in files if n.endswith(".before.json")]:
        output = tree.get(f"v{version - 1}/{name.removesuffix('.before.json')}.after.json")
        if output and _json(output) == _json(files[name]):
            del files[name]
    return files


def _schema(tree: Tree, version: int | None = None) -> Any:
    """The frozen schema of a version, or else the live one."""
    names = [name if version is None else f"v{version}/{name}" for name in SCHEMA_NAMES]
    return _json(next((tree[name] for name in names if name in tree), b""))


def _stamp_names(shipped: DomainState) -> list[str]:
    return [pointers.split(p)[-1] for p in (shipped.chain.stamp.pointers if shipped.chain else ())]


def _sides(base: Base, folder: Path) -> list[_Sides]:
    def commit(*command: str) -> str:
        return git(base.root, *command, optional=True).strip()

    def named(name: str) -> str:
        return commit("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")

    if base.commit is None:
        return []
    head, found = named("HEAD"), []
    if incoming := named("MERGE_HEAD"):
        mine, other = (incoming, head) if head == base.commit else (head, incoming)
        theirs = commit("merge-base", other, *base.tips)
        found.append(_Sides(commit("merge-base", mine, other), mine, theirs))
    elif commit("ls-files", "--unmerged") and (
        picked := named("CHERRY_PICK_HEAD") or named("REBASE_HEAD")
    ):
        # A rebase may have moved an earlier step of the branch, which this one has to follow.
        has_more = _steps(_tree(base, head, folder)) > _steps(_tree(base, base.commit, folder))
        found.append(_Sides(named(f"{picked}^"), picked, head if has_more else base.commit))
    else:
        found += (_Sides(base.commit, None, named(tip)) for tip in base.tips)
    return [sides for sides in found if sides.ancestor and sides.theirs not in ("", sides.ancestor)]


def _tree(base: Base, commit: str | None, folder: Path) -> Tree:
    with tempfile.TemporaryDirectory(prefix="portside-side-") as scratch:
        if commit is not None:
            replace(base, commit=commit).export([base.relative(folder)], Path(scratch))
            folder = Path(scratch, "tree", base.relative(folder))
        files = read_files(folder).items()
        return {path.relative_to(folder).as_posix(): data for path, data in files}


def _step_of(name: str) -> int | None:
    step = STEP_FOLDER.fullmatch(name.partition("/")[0])
    return int(step[1]) if step else None


def _steps(tree: Tree) -> set[int]:
    return {v for name in tree if name.endswith("/port.py") and (v := _step_of(name)) is not None}


def _join_declarations(path: Path, *trees: Tree) -> None:
    """The labels are the base's. If both branches changed more than those, git has joined it."""
    ancestor, mine, theirs = (with_labels_of(t[path.name], trees[2][path.name]) for t in trees)
    if ancestor in (mine, theirs) or mine == theirs:
        path.write_bytes(theirs if mine == ancestor else mine)
    elif not _has_conflict(path.read_bytes()):
        path.write_bytes(with_labels_of(path.read_bytes(), theirs))


def _join_schemas(base: Base, shipped: DomainState, folder: Path, trees: tuple[Tree, ...]) -> None:
    name = next(name for name in SCHEMA_NAMES if name in trees[1])
    ancestor, mine, theirs, working = (_json(tree.get(name, b"")) for tree in trees)
    if working not in (pointers.ABSENT, mine, theirs):
        return  # Git or the author has joined them.
    try:
        write_json(folder / name, merged(ancestor, mine, theirs, _stamp_names(shipped)))
    except ConflictError as error:
        raise ProjectError(
            f"this branch and {base.name} both changed {str(error) or 'all'} of the schema: "
            f"merge {base.name}, settle that in {name}, and run `portside bump {shipped.id}`"
        ) from None


def _has_conflict(data: bytes) -> bool:
    return b"\n<<<<<<<" in b"\n" + data


def _json(data: bytes) -> Any:
    with suppress(InvalidValueError):
        return codec.loads(codec.decode(data))
    return pointers.ABSENT
