"""The two wheels that are packed from source: Portside's core, and the project's porters."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from ..folders import STEP_FOLDER
from ..project import Project
from .archives import Wheel, make_wheel
from .validators import precompiled_modules

_PORTSIDE = Path(__file__).parent.parent
_BUILD_TIME_ONLY = {"__main__", "jtd", "patterns", "portable", "subschemas", "translate"}


def core_wheel() -> Wheel:
    """From the installed package: on a package index, the name `portside` is not ours."""
    paths = [*_PORTSIDE.glob("*.py"), *_PORTSIDE.glob("schemas/*.py")]
    wanted = [path for path in paths if path.stem not in _BUILD_TIME_ONLY]
    start_up = _read([_PORTSIDE / "bundle/sitecustomize.py"], _PORTSIDE / "bundle")
    return make_wheel("portside", {**_read(wanted, _PORTSIDE.parent), **start_up})


def porter_wheel(project: Project, requires: Iterable[str]) -> Wheel:
    """The package and its precompiled validators. Fixtures may hold real data, so they stay out."""
    folder = project.package_folder
    paths = [path for path in _walk(folder) if _is_published(path.relative_to(folder).parts)]
    files = {**_read(paths, project.import_root), **precompiled_modules(project.chains.values())}
    return make_wheel(project.package.replace(".", "_").strip("_"), files, requires)


def _walk(folder: Path) -> Iterable[Path]:
    for path in folder.iterdir():
        yield from _walk(path) if path.is_dir() else [path]


def _is_published(parts: tuple[str, ...]) -> bool:
    in_fixtures = any(
        STEP_FOLDER.fullmatch(parent) and child == "fixtures" for parent, child in pairwise(parts)
    )
    return not in_fixtures and not any(p.startswith(".") or p == "__pycache__" for p in parts)


def _read(paths: Iterable[Path], root: Path) -> dict[str, bytes]:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
