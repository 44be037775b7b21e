"""Read a domain from its package: the live schema, and a `vN` folder for each step."""

import importlib
import re
import sys
from pathlib import Path

from .errors import ChainError, StepGapError, StrayFolderError
from .schemas import Schema
from .steps import Step

SCHEMA_NAMES = ("schema.json", "schema.jtd.json")
STEP_FOLDER = re.compile(r"v(0|[1-9][0-9]*)")
_MISSPELLED_STEP = re.compile(r"(?:V|v0)[0-9]+")


def read_domain(package: str, floor: int) -> tuple[Schema, list[Step]]:
    folder = package_folder(package)
    root = package_folder(package.partition(".")[0])
    for path in folder.iterdir():
        # Skipping it would leave the live schema under an older version's number.
        if _MISSPELLED_STEP.fullmatch(path.name) and (path / "port.py").is_file():
            raise StrayFolderError(f"the folder {path.name} must be named v{int(path.name[1:])}")
    found = step_folders(folder)
    for expected, version in enumerate(found, floor):
        if version < floor:
            raise StrayFolderError(f"the folder v{version} is below the floor, which is {floor}")
        if version != expected:
            raise StepGapError(f"there is a gap: the folder v{version} needs v{expected} before it")
    steps = [_read_step(f"{package}.{path.name}", path, root) for path in found.values()]
    return Schema.from_file(schema_file(folder), root), steps


def package_folder(package: str) -> Path:
    module = sys.modules.get(package) or importlib.import_module(package)
    if not hasattr(module, "__path__"):
        raise ChainError(f"{package} is not a package: define the chain in an __init__.py")
    return Path(next(iter(module.__path__)))


def step_folders(folder: Path) -> dict[int, Path]:
    """By version, in order. What git leaves of a deleted step is not a step."""
    found = {
        int(path.name[1:]): path
        for path in folder.iterdir()
        if STEP_FOLDER.fullmatch(path.name) and path.is_dir() and _has_content(path)
    }
    return dict(sorted(found.items()))


def _has_content(folder: Path) -> bool:
    """Empty folders, bytecode and hidden files such as .DS_Store outlive a switch of branches."""
    return any(
        not path.is_dir() or _has_content(path)
        for path in folder.iterdir()
        if path.name != "__pycache__" and not path.name.startswith(".")
    )


def schema_file(folder: Path) -> Path:
    found = [folder / name for name in SCHEMA_NAMES if (folder / name).is_file()]
    if len(found) != 1:
        raise ChainError(f"the folder {folder.name} needs one of {' and '.join(SCHEMA_NAMES)}")
    return found[0]


def _read_step(package: str, folder: Path, root: Path) -> Step:
    schema = Schema.from_file(schema_file(folder), root, self_contained=True)
    try:
        module = importlib.import_module(f"{package}.port")
    except ModuleNotFoundError as error:
        if error.name != f"{package}.port":
            raise
        raise ChainError(f"the folder {folder.name} has no port.py") from None
    if not callable(getattr(module, "port", None)):
        raise ChainError(f"{folder.name}/port.py has no function named port")
    return Step(schema, module.port)
