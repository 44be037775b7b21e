"""The two wheels that are packed from source: Portside's core, and the project's porters."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from ..folders import STEP_FOLDER
from ..project import Project
from ..project.cache import digest
from .archives import Files, Wheel, make_wheel, pack
from .dependencies import project_requirements
from .errors import BundleError
from .validators import precompiled_modules

_PORTSIDE = Path(__file__).parent.parent
_CORE_FOLDERS = (".", "salvage", "schemas")
_BUILD_TIME_ONLY = {"__main__", "jtd", "patterns", "portable", "subschemas", "translate"}
_BUILD_TIME_ONLY |= {"dialects", "files", "keywords", "unevaluated"}


def core_wheel() -> Wheel:
    """It is made from the installed package, since on an index the name `portside` is not ours."""
    return _versioned("portside", "0", _core_files(), ["jsonschema"])


def core_for_worker() -> Files:
    """The core's sources, with the two modules that fit our own Pyodide and no other."""
    here = Path(__file__).parent
    names = ("_portside_worker.py", "_portside_lean.py")
    return _core_files() | _read([here / name for name in names], here)


def _core_files() -> dict[str, bytes]:
    paths = [path for folder in _CORE_FOLDERS for path in (_PORTSIDE / folder).glob("*.py")]
    return _read([path for path in paths if path.stem not in _BUILD_TIME_ONLY], _PORTSIDE.parent)


def porter_wheel(project: Project) -> Wheel:
    """The package and its precompiled validators. Fixtures may hold real data, so they stay out."""
    folder = project.package_folder
    paths = [path for path in _walk(folder) if _is_published(path.relative_to(folder).parts)]
    files = {**_read(paths, project.import_root), **precompiled_modules(project.chains.values())}
    # A URL may hold a password, and the metadata is published. Without its URL, a private name
    # would make pip install a stranger's package from the index, and so would `portside`.
    requires = [
        str(requirement)
        for requirement in project_requirements(project)
        if not requirement.url and canonicalize_name(requirement.name) != "portside"
    ]
    name = project.package.replace(".", "_").strip("_")
    return _versioned(name, _release(project), files, requires)


def _versioned(name: str, release: str, files: Files, requires: list[str]) -> Wheel:
    """The version ends in a digest, because pip keeps what it has if the version is the same."""
    # The letter keeps the digest from being read as a number, which would lose leading zeros.
    return make_wheel(name, files, requires, f"{release}+h{digest(pack(files), *requires)}")


def _release(project: Project) -> str:
    version = str(project.pyproject.get("project", {}).get("version", 0))
    try:
        return Version(version).public
    except InvalidVersion:
        raise BundleError(f"pyproject.toml has a version that pip cannot read: {version}") from None


def _walk(folder: Path) -> Iterable[Path]:
    for path in folder.iterdir():
        yield from _walk(path) if path.is_dir() else [path]


def _is_published(parts: tuple[str, ...]) -> bool:
    in_fixtures = any(
        STEP_FOLDER.fullmatch(parent) and child == "fixtures" for parent, child in pairwise(parts)
    )
    in_fixtures |= parts[:1] + parts[2:3] == ("moves", "fixtures")
    return not in_fixtures and not any(p.startswith(".") or p == "__pycache__" for p in parts)


def _read(paths: Iterable[Path], root: Path) -> dict[str, bytes]:
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
