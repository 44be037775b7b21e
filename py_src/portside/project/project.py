"""Find a project's porter package, and the domains in it."""

import importlib
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import pointers
from ..chain import Chain
from ..errors import MOVE_PREFIX, ChainError
from ..folders import STEP_FOLDER, package_folder
from .errors import ProjectError
from .loading import describe_import_error
from .moves import MOVE_FILE, LoadedMove, clashes, load_move, move_folders
from .runner import captured_output


@dataclass(frozen=True)
class Domain:
    chain: Chain
    module: str
    """The module whose `chain` this is."""

    @property
    def folder(self) -> Path | None:
        """Where the schemas and steps are, unless the chain was built in code."""
        return package_folder(self.chain.package) if self.chain.package else None


class Project:
    """The project in `start`, or in the nearest folder above it that has one."""

    def __init__(self, start: Path | str = ".") -> None:
        start = Path(start).resolve()
        if not start.is_dir():
            raise ProjectError(f"there is no folder {start}")
        for root in (start, *start.parents):
            pyproject = _read_pyproject(root / "pyproject.toml")
            if isinstance(pointers.get(pyproject, ("tool", "portside")), dict):
                break
        else:
            raise ProjectError(
                f"no pyproject.toml with [tool.portside] in or above {start}: "
                "pass --project DIR, or run `portside init`"
            )
        self.root = root
        self.pyproject = pyproject
        self.settings: dict[str, Any] = pyproject["tool"]["portside"]
        package = self.settings.get("package")
        if not isinstance(package, str) or not all(map(str.isidentifier, package.split("."))):
            raise ProjectError(
                '[tool.portside] needs the name of a package: package = "app_porters"'
            )
        self.package = package
        relative = Path(*package.split("."))
        for import_root in (root, root / "src"):
            if (import_root / relative / "__init__.py").is_file():
                break
        else:
            raise ProjectError(f"{root} has neither {relative}/__init__.py nor src/{relative}/")
        self.import_root = import_root
        self.package_folder = import_root / relative

    def activate(self) -> None:
        """Make imports of the package read this project's files as they are now."""
        top = self.package.partition(".")[0]
        for name in [name for name in sys.modules if name.partition(".")[0] == top]:
            del sys.modules[name]
        if str(self.import_root) in sys.path:
            sys.path.remove(str(self.import_root))
        sys.path.insert(0, str(self.import_root))
        importlib.invalidate_caches()

    @cached_property
    def domains(self) -> dict[str, Domain]:
        self.activate()
        with captured_output():
            return find_domains(self.package)

    @cached_property
    def chains(self) -> dict[str, Chain]:
        return {name: domain.chain for name, domain in self.domains.items()}

    @cached_property
    def moves(self) -> list[LoadedMove]:
        _ = self.domains  # This imports the package afresh.
        folders = move_folders(self.package_folder).items()
        moves = [load_move(self.package, id, folder) for id, folder in folders]
        for _found, message in clashes(moves):
            raise ChainError(message)
        return moves

    @property
    def modules(self) -> dict[str, str]:
        """The module that defines each domain and each move, by its id."""
        modules = {id: domain.module for id, domain in self.domains.items()}
        return modules | {found.id: found.module for found in self.moves}

    def chain(self, domain: str) -> Chain:
        if domain not in self.chains:
            known = ", ".join(self.chains) or "none yet"
            raise ProjectError(f"there is no domain {domain!r}. This project has: {known}")
        return self.chains[domain]


def find_domains(package: str) -> dict[str, Domain]:
    """Import every module of a package that could define a `chain`, and list them by id."""
    _import(package)
    domains: dict[str, Domain] = {}
    for name in module_names(package, package_folder(package)):
        chain = getattr(_import(name), "chain", None)
        if not isinstance(chain, Chain):
            continue
        known = domains.setdefault(chain.id, Domain(chain, name))
        if known.chain is not chain:
            raise ChainError(f"duplicate domain id {chain.id}: in {known.module} and in {name}")
        if name == chain.package:  # Prefer the definition to a module that only imports it.
            domains[chain.id] = Domain(chain, name)
    for domain in domains.values():
        wanted = {name for part in domain.chain.parts for name in part.domain_ids}
        for name in sorted(wanted - domains.keys()):
            raise ChainError(f"{domain.chain.id}: the part domain {name} is not registered")
    return dict(sorted(domains.items()))


def module_names(package: str, folder: Path) -> Iterator[str]:
    """The package's modules, without those of steps and moves. Folders need no __init__.py."""
    if f"{folder.parent.name}/" == MOVE_PREFIX and (folder / MOVE_FILE).is_file():
        return
    if (folder / "__init__.py").is_file():
        yield package
    for path in sorted(folder.iterdir()):
        if not path.stem.isidentifier() or path.stem.startswith("__"):
            continue
        if path.suffix == ".py":
            yield f"{package}.{path.stem}"
        elif path.is_dir() and not path.suffix and not STEP_FOLDER.fullmatch(path.name):
            yield from module_names(f"{package}.{path.name}", path)


def _import(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ChainError:
        raise
    except (Exception, SystemExit) as error:
        raise ChainError(describe_import_error(name, error)) from error


def _read_pyproject(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise ProjectError(f"{path} cannot be read as UTF-8 TOML: {error}") from None
