"""Find the commit that a project is compared with, and read its files."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...project import Project, ProjectError

_USUAL_BRANCHES = ("main", "master")


@dataclass(frozen=True)
class Base:
    root: Path
    """The top folder of the repository."""
    name: str
    commit: str | None = None
    """The merge base, or None before the repository's first commit."""
    tips: tuple[str, ...] = ()
    """Where the base branch is by now."""

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def export(self, paths: list[str], folder: Path) -> None:
        """Check the base's files out under `folder`, with an index that is not the user's."""
        index = {"GIT_INDEX_FILE": str(folder / "index")}
        tree = folder / "tree"
        git(self.root, "read-tree", "--no-sparse-checkout", str(self.commit), env=index)
        while paths and (names := git(self.root, "ls-files", "-z", "--", *paths, env=index)):
            checkout = ("checkout-index", "--force", f"--prefix={tree}/", "-z", "--stdin")
            git(self.root, *checkout, env=index, stdin=names)
            links = [path for name in names.split("\0") if (path := tree / name).is_symlink()]
            wanted = [Path(os.path.normpath(link.parent / link.readlink())) for link in links]
            paths = [
                path.relative_to(tree).as_posix()
                for path in wanted
                if path.is_relative_to(tree) and not os.path.lexists(path)
            ]


def find_base(project: Project, reference: str | None = None) -> Base:
    """The merge base with `reference`, or by default with the repository's main branch."""
    try:
        root = Path(git(project.root, "rev-parse", "--show-toplevel").rstrip("\n")).resolve()
    except ProjectError as error:
        raise ProjectError(f"{error}. The history is kept in git: run `git init`") from None
    if git(root, "rev-parse", "--is-shallow-repository").strip() == "true":
        raise ProjectError(
            "this is a shallow clone, so its base cannot be trusted: run `git fetch --unshallow` "
            "(in GitHub Actions, check out with `fetch-depth: 0`)"
        )
    commits = git(root, "rev-list", "--all", "--max-count=2").split()
    if not commits:
        return Base(root, "the empty repository")
    branch = project.settings.get("base")
    if reference is not None:
        names = [reference]
        tips = _existing(root, names) or _existing(root, [f"origin/{reference}"])
    else:
        names = [str(branch)] if branch else _default_branches(root)
        tips = next(filter(None, (_branch_tips(root, name) for name in names)), [])
        if not tips and not branch and len(commits) == 1:
            tips = _existing(root, ["HEAD"])  # A first commit, on a branch of any name.
    if not tips:
        raise ProjectError(
            f"there is no base {' or '.join(names)} to compare with: run `git fetch`, "
            'pass --base REF, or set base = "BRANCH" under [tool.portside]'
        )
    commit = git(root, "merge-base", "HEAD", *tips, optional=True).strip()
    if not commit:
        raise ProjectError(f"HEAD and the base {tips[0]} share no history: pass --base REF")
    return Base(root, tips[0], commit, tuple(tips))


def git(
    folder: Path,
    *arguments: str,
    optional: bool = False,
    env: dict[str, str] | None = None,
    stdin: str = "",
) -> str:
    """Git's output. If it fails: an error, or nothing when the answer is `optional`."""
    try:
        done = subprocess.run(
            ["git", "--literal-pathspecs", *arguments],
            cwd=folder,
            env={**os.environ, **(env or {})},
            input=os.fsencode(stdin),
            capture_output=True,
        )
    except FileNotFoundError:
        raise ProjectError("git is not installed") from None
    if done.returncode and not optional:
        raise ProjectError(f"git: {os.fsdecode(done.stderr).strip().removeprefix('fatal: ')}")
    return "" if done.returncode else os.fsdecode(done.stdout)


def _default_branches(root: Path) -> list[str]:
    remote = _symbolic(root, "refs/remotes/origin/HEAD").removeprefix("origin/")
    names = [remote, *_USUAL_BRANCHES]
    if remote == _symbolic(root, "HEAD") and remote not in _USUAL_BRANCHES:
        # A clone of a working copy takes whatever was checked out there for the default branch.
        names = [*_USUAL_BRANCHES, remote]
    return list(dict.fromkeys(filter(None, names)))


def _branch_tips(root: Path, branch: str) -> list[str]:
    """On the branch itself, commits that are not pushed yet have not shipped."""
    remote = _existing(root, [f"origin/{branch}"])
    if remote and branch == _symbolic(root, "HEAD"):
        return remote
    return remote + _existing(root, [branch])


def _existing(root: Path, names: list[str]) -> list[str]:
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    return [name for name in names if git(root, *verify, f"{name}^{{commit}}", optional=True)]


def _symbolic(root: Path, name: str) -> str:
    return git(root, "symbolic-ref", "--quiet", "--short", name, optional=True).strip()
