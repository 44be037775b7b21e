"""What the worker loads: a lean stage with the modules that porting needs, and a full one."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from ..bridge import EXTRAS
from ..project.cache import cached, digest
from ..project.node import Node, NodeError
from .archives import Wheel, pack, unpack
from .assets import Asset, Assets
from .errors import BundleError
from .toolchain import Toolchain

# In every lean start, so that a porter that comes to use one leaves the runtime's files alone.
_COMMON = ("copy", "collections", "functools", "itertools", "math", "operator", "re", "typing")
_SECONDS_FOR_FIXTURES = 300


class Runtime:
    """`on_demand` names the packages that only the full stage has."""

    def __init__(
        self,
        node: Node,
        toolchain: Toolchain,
        assets: Assets,
        wheels: Sequence[Wheel],
        on_demand: set[str],
        modules: Mapping[str, str],
    ) -> None:
        self._node, self._assets = node, assets
        stdlib = toolchain.stdlib.read_bytes()
        self._stdlib = unpack(stdlib)
        self._deferred_files: list[str] = []
        self._lean_wheels: list[Asset] = []
        archives: list[Asset] = []
        for wheel in wheels:
            name = canonicalize_name(wheel.name.partition("-")[0])
            if name in on_demand:
                files = unpack(wheel.data)
                self._deferred_files += files
                asset = assets.add(wheel.name, pack(files, deflate=True))
            else:
                asset = assets.add(wheel.name, wheel.data)
                self._lean_wheels.append(asset)
            archives.append(asset)
        self.manifest: dict[str, Any] = {
            "glue": assets.add("pyodide.js", (node.pyodide / "pyodide.asm.mjs").read_bytes())[
                "file"
            ],
            "wasm": assets.add("pyodide.wasm", (node.pyodide / "pyodide.asm.wasm").read_bytes()),
            "full": {"stdlib": assets.add("stdlib_full.zip", stdlib), "archives": archives},
            "lockInfo": toolchain.target.info,
            "modules": dict(modules),
        }
        core = next(wheel for wheel in wheels if wheel.name.startswith("portside-"))
        traced = cached(toolchain.cache / "start" / digest(core.data, node.key), self._trace_start)
        self._start_files = set(json.loads((traced / "files.json").read_bytes()))
        self._lean_stdlib = assets.add("stdlib.zip", self._subset(self._start_files))
        self.include_in_lean(())

    def include_in_lean(self, stdlib_files: Iterable[str]) -> None:
        """The lean stage gets these of the standard library too, in a file of their own."""
        extra = set(stdlib_files) - self._start_files
        absent = [*(self._stdlib.keys() - self._start_files - extra), *self._deferred_files]
        deferred = "\n".join(sorted(_module_names(absent))).encode()
        extras = pack(
            {f"{EXTRAS}/stdlib.zip": self._subset(extra), f"{EXTRAS}/deferred.txt": deferred}
        )
        archives = [*self._lean_wheels, self._assets.add("extras.zip", extras)]
        self.manifest["lean"] = {"stdlib": self._lean_stdlib, "archives": archives}

    def files(self, stage: str) -> list[str]:
        assets = [
            self.manifest["wasm"],
            self.manifest[stage]["stdlib"],
            *self.manifest[stage]["archives"],
        ]
        return [self.manifest["glue"], *(asset["file"] for asset in assets)]

    def run(
        self, stage: str, jobs: Sequence[object], imports: Sequence[str] = ()
    ) -> tuple[list[Any], set[str]]:
        """Each job's reply, and the files of the standard library that were imported."""
        request = {
            "assets": self._assets.folder,
            "manifest": self.manifest,
            "stage": stage,
            "jobs": jobs,
            "imports": imports,
        }
        try:
            answer = self._node.run("run", request, "running the bundle", _SECONDS_FOR_FIXTURES)
        except NodeError as error:  # The cause is in the porters, such as an import that fails.
            raise BundleError(str(error)) from None
        loaded = {str(file).partition(".zip/")[2] for file in answer["files"]}
        return answer["replies"], loaded & self._stdlib.keys()

    def _trace_start(self, folder: Path) -> None:
        _, files = self.run("full", [], _COMMON)
        (folder / "files.json").write_text(json.dumps(sorted(files)))

    def _subset(self, names: Iterable[str]) -> bytes:
        # Data files are few and small, and no import would miss them.
        data = [name for name in self._stdlib if not name.endswith(".pyc")]
        return pack({name: self._stdlib[name] for name in (*names, *data)})


def _module_names(files: Iterable[str]) -> set[str]:
    """With their packages, which may be folders that have no file of their own."""
    names = set()
    for file in files:
        if file.endswith((".pyc", ".so")):
            parts = file.partition(".")[0].removesuffix("/__init__").split("/")
            names |= {".".join(parts[: end + 1]) for end in range(len(parts))}
    return names
