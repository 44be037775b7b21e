"""Download wheels for Pyodide, with pip and the user's own index settings."""

import importlib.metadata
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.metadata import parse_email
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from ..project import Project
from ..project.cache import cache_root, cached, digest
from ..project.node import Progress
from .errors import BundleError

WHEELS_FOLDER = "wheels"


@dataclass(frozen=True)
class Target:
    """The Python inside Pyodide. `info` is from its lock file."""

    info: dict[str, str]

    @property
    def short_version(self) -> str:
        return self.info["python"].rpartition(".")[0]

    @property
    def platforms(self) -> list[str]:
        abi = self.info["abi_version"]
        return [
            f"{p}_wasm32" for p in (f"pyemscripten_{abi}", f"pyodide_{abi}", self.info["platform"])
        ]

    def needs(self, requirement: Requirement, extras: Iterable[str] = ()) -> bool:
        """pip would answer for the host."""
        if canonicalize_name(requirement.name) == "portside":
            return False
        environment = {
            "implementation_name": "cpython",
            "implementation_version": self.info["python"],
            "os_name": "posix",
            "platform_machine": "wasm32",
            "platform_python_implementation": "CPython",
            "platform_release": self.info["platform"].partition("_")[2].replace("_", "."),
            "platform_system": "Emscripten",
            "platform_version": "#1",
            "python_full_version": self.info["python"],
            "python_version": self.short_version,
            "sys_platform": "emscripten",
        }
        marker = requirement.marker
        return not marker or any(
            marker.evaluate({**environment, "extra": e}) for e in ("", *extras)
        )


def project_requirements(project: Project) -> list[Requirement]:
    table = project.pyproject.get("project", {})
    if "dependencies" in table.get("dynamic", ()):
        raise BundleError(
            "list the porters' dependencies in pyproject.toml: they cannot be dynamic"
        )
    try:
        return [Requirement(line) for line in table.get("dependencies", ())]
    except InvalidRequirement as error:
        raise BundleError(f"pyproject.toml has a dependency that cannot be read: {error}") from None


class Downloader:
    def __init__(self, target: Target, progress: Progress, supplied: Path | None = None) -> None:
        self._target = target
        self._progress = progress
        wheels = sorted(supplied.glob("*.whl")) if supplied else []
        self._supplied = sorted(wheels, key=_parse, reverse=True)

    def resolve(self, requirements: Iterable[Requirement]) -> dict[str, Path]:
        """The wheels that meet these requirements and their own, by name."""
        requirements = list(requirements)
        limits: dict[str, SpecifierSet] = {}
        while True:
            wheels = self._walk(requirements, limits)
            if all(_version(path) in limits[name] for name, path in wheels.items()):
                return wheels
            # A limit turned up after its wheel was chosen. `limits` has it now, so start again.

    def download(self, folder: Path, *specifications: str) -> str | None:
        """Exactly these, without their dependencies. Gives pip's complaint if it fails."""
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-input"]
        command += ["--only-binary=:all:", f"--python-version={self._target.info['python']}"]
        command += [f"--platform={platform}" for platform in self._target.platforms]
        command += [f"--dest={folder}", "--", *specifications]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return (done.stderr.strip().splitlines() or ["pip failed"])[-1] if done.returncode else None

    def _walk(self, pending: list[Requirement], limits: dict[str, SpecifierSet]) -> dict[str, Path]:
        wheels: dict[str, Path] = {}
        visited: set[tuple[str, frozenset[str]]] = set()
        pending = pending.copy()
        while pending:
            requirement = pending.pop(0)
            name = canonicalize_name(requirement.name)
            limits[name] = limits.get(name, SpecifierSet(prereleases=True)) & requirement.specifier
            if name not in wheels:
                wheels[name] = self._choose(name, limits[name], requirement.url)
            if (name, frozenset(requirement.extras)) not in visited:
                visited.add((name, frozenset(requirement.extras)))
                needed = _requirements(wheels[name])
                pending += [r for r in needed if self._target.needs(r, requirement.extras)]
        return wheels

    def _choose(self, name: str, limit: SpecifierSet, url: str | None) -> Path:
        supplied = [wheel for wheel in self._supplied if _parse(wheel)[0] == name]
        # A supplied wheel's name may be private, so no index is asked about it.
        choices = [str(wheel) for wheel in supplied if _version(wheel) in limit]
        if supplied and not choices:
            raise BundleError(f"{supplied[0]} does not meet the requirement {name}{limit}")
        choices = choices or ([f"{name} @ {url}"] if url else _from_index(name, limit))

        def fetch(folder: Path) -> None:
            self._progress(f"{'Copying' if supplied else 'Downloading'} {name} for Pyodide")
            for choice in choices:
                if not (complaint := self.download(folder, choice)):
                    return
            raise BundleError(
                f"found no wheel of {name}{limit} that runs in Pyodide ({complaint}). It needs a "
                f"pure wheel, or one for {self._target.platforms[0]}: run `pyodide build` in its "
                f"source folder, and put the wheel in this project's {WHEELS_FOLDER}/ folder"
            )

        key = digest(str(self._target.info), *choices, *(w.read_bytes() for w in supplied))
        (wheel,) = cached(cache_root() / "downloads" / key, fetch).glob("*.whl")
        if _version(wheel) not in limit:
            raise BundleError(f"{wheel.name} does not meet the requirement {name}{limit}")
        return wheel


def _from_index(name: str, limit: SpecifierSet) -> list[str]:
    """If it can be, the version that is installed here, which the fixtures are tested with."""
    with suppress(importlib.metadata.PackageNotFoundError):
        if (installed := importlib.metadata.version(name)) in limit:
            return [f"{name}=={installed}", f"{name}{limit}"]
    return [f"{name}{limit}"]


def _parse(wheel: Path) -> tuple[str, Version]:
    try:
        return parse_wheel_filename(wheel.name)[:2]
    except InvalidWheelFilename:
        raise BundleError(f"{wheel} must keep the name that it was built with") from None


def _version(wheel: Path) -> str:
    return str(_parse(wheel)[1])


def _requirements(wheel: Path) -> list[Requirement]:
    with zipfile.ZipFile(wheel) as archive:
        name = min((n for n in archive.namelist() if n.endswith(".dist-info/METADATA")), key=len)
        metadata, _ = parse_email(archive.read(name))
    return [Requirement(line) for line in metadata.get("requires_dist", ())]
