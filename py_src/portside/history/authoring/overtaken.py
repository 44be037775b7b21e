"""Make room for a branch's step after the base has gained another with the same number."""

import tempfile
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
class Overtaken:
    by: str
    """The commit of the base branch that the step must follow."""
    is_merging: bool
    """False if the branch does not have that commit's other files yet."""
    version: int
    """The version that the step started from."""
    files: Tree = field(default_factory=dict)
    """The step's files, if they have just been taken out of the working tree."""


class _Sides(NamedTuple):
    ancestor: str
    mine: str | None
    """None for the working tree."""
    theirs: str


def make_room(base: Base, shipped: DomainState, folder: Path) -> Overtaken | None:
    """Put the base's steps and the joined schema in the domain's folder, if both have bumped."""
    for sides in _sides(base):
        ancestor, mine, theirs = (_tree(base, commit, folder) for commit in sides)
        my_steps, their_steps = (_steps(tree) - _steps(ancestor) for tree in (mine, theirs))
        if not my_steps or not their_steps:
            continue
        first, working = min(my_steps), _tree(base, None, folder)
        found = Overtaken(sides.theirs, sides.mine is not None, first)
        port = f"v{first}/port.py"
        if max(their_steps) + 1 in _steps(working) and working.get(port) == theirs.get(port):
            # An earlier bump has moved it. If that was before the merge, it has joined these too.
            for name in {"__init__.py", *SCHEMA_NAMES} & working.keys():
                if _has_conflict(working[name]) and _steps(mine) == _steps(working):
                    write_bytes(folder / name, mine[name])
            return found
        if len(my_steps) > 1:
            raise ProjectError(
                f"{base.name} has other steps from version {first}, and this branch has several. "
                f"Only one can be moved: take the folder of {shipped.id} from {base.name}, and "
                "bump once for each change of the schema"
            )
        _join_declarations(folder / "__init__.py", ancestor, mine, theirs)
        _join_schemas(base, shipped, folder, (ancestor, mine, theirs, working))
        files = {n.partition("/")[2]: data for n, data in mine.items() if _step_of(n) == first}
        for name in files:
            (folder / f"v{first}" / name).unlink(missing_ok=True)
        for name in (name for name in theirs if _step_of(name) in their_steps):
            write_bytes(folder / name, theirs[name])
        # The same porter is the same step, or `unchanged`, and must not run a second time.
        return found if mine.get(port) == theirs.get(port) else replace(found, files=files)
    return None


def _sides(base: Base) -> list[_Sides]:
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
        found.append(_Sides(named(f"{picked}^"), picked, base.commit))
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
    stamps = [
        pointers.split(p)[-1] for p in (shipped.chain.stamp.pointers if shipped.chain else ())
    ]
    try:
        write_json(folder / name, merged(ancestor, mine, theirs, stamps))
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
