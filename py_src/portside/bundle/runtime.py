"""What the worker loads: a lean stage, more that can be added to it, and a full stage."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..project.cache import cached, digest
from ..project.node import Node, NodeError, Progress
from ._portside_lean import DEFERRED, EXTRAS
from .archives import Files, Wheel, pack, unpack
from .assets import Asset, Assets
from .errors import BundleError
from .interpreter import Interpreter, lean_interpreter, whole_interpreter
from .toolchain import Toolchain
from .wheels import core_for_worker

# These are in every lean start, so that a porter that comes to use one changes no runtime file.
_COMMON = ("copy", "collections", "functools", "itertools", "math", "operator", "re", "typing")
# These are in `more`. The last two rows have what the others import only when they are called.
_ORDINARY = (
    *("portside.salvage", "portside.schemas.explain", "base64", "bisect", "calendar", "colorsys"),
    *("csv", "datetime", "decimal", "difflib", "fractions", "graphlib", "hashlib", "hmac", "html"),
    *("ipaddress", "logging", "pprint", "shlex", "statistics", "string", "struct", "uuid"),
    *("ast", "fnmatch", "html.parser", "inspect", "textwrap", "traceback", "warnings"),
    *("urllib.parse", "_pylong", "_strptime", "heapq", "encodings.ascii", "encodings.cp1252"),
    *(f"encodings.{name}" for name in ("latin_1", "unicode_escape", "raw_unicode_escape")),
    *(f"encodings.utf_{n}" for n in ("8_sig", "16", "16_be", "16_le", "32", "32_be", "32_le")),
)
# Only the full stage can connect these to JavaScript.
_NEED_JAVASCRIPT = ("js", "pyodide", "pyodide_js", "_pyodide")
# Python imports these as it starts, which it does while the other modules are still on their way.
_BEFORE_PORTSIDE = re.compile(
    r"(encodings|codecs|io|abc|os|stat|site|_sitebuiltins|_collections_abc|(posix|generic)path)[./]"
)
_SITE_PACKAGES = "site-packages"
_IMPORTED_LATE = ("portside/salvage/", "portside/schemas/explain.")
_NEVER_READ = re.compile(r"/(tests|benchmarks|sboms)/|\.pyi$")
_READS_DOCSTRINGS = re.compile(rb"__doc__|getdoc|pydoc")
_SECONDS_FOR_FIXTURES = 300

StageName = Literal["lean", "full"]


@dataclass(frozen=True)
class Packages:
    """These wheels hold source code."""

    porters: Wheel
    dependencies: Sequence[Wheel]
    explaining: Sequence[Wheel]
    """jsonschema and what it needs, unless the porters need that too."""


@dataclass(frozen=True)
class Run:
    replies: list[Any]
    """From the first job that the stage cannot answer, each reply is None."""
    trapped: bool
    """Whether a job called a function that the lean wasm lacks."""


class Runtime:
    def __init__(
        self,
        node: Node,
        toolchain: Toolchain,
        assets: Assets,
        packages: Packages,
        modules: Mapping[str, str],
        progress: Progress,
    ) -> None:
        self._node, self._assets = node, assets
        core = toolchain.compile_small(core_for_worker(), "Portside's core")
        late = {name: core.pop(name) for name in list(core) if name.startswith(_IMPORTED_LATE)}
        own = [*toolchain.compile(packages.dependencies), *toolchain.compile([packages.porters])]
        explaining = _files_of(toolchain.compile(packages.explaining))
        explaining = {n: data for n, data in explaining.items() if not _NEVER_READ.search(n)}
        portside = self._add("portside.zip", {f"{_SITE_PACKAGES}/{n}": core[n] for n in core})
        self._always = [assets.add(wheel.name, wheel.data) for wheel in own]
        on_demand = [self._add("explain.zip", late), self._add("jsonschema.zip", explaining)]

        stdlib = toolchain.stdlib.read_bytes()
        self._whole = self._add_interpreter(whole_interpreter(node))
        self.manifest: dict[str, Any] = {
            "full": {
                **self._whole,
                "stdlib": assets.add("stdlib_full.zip", stdlib),
                "core": [portside],
                "archives": [*self._always, *on_demand],
                "connectsJavaScript": True,
            },
            "loader": node.key,
            "modules": dict(modules),
        }

        # Its data files are READMEs and the like, whose folders would import as empty packages.
        self._stdlib = {
            name: data
            for name, data in unpack(stdlib).items()
            if name.endswith(".pyc") and name.partition("/")[0] not in _NEED_JAVASCRIPT
        }
        traces = toolchain.cache / "traces" / digest(pack(core | late | explaining), node.key)
        self._start_files = self._trace(traces, _COMMON)
        ordinary = self._trace(traces, _ORDINARY) - self._start_files
        docstrings = _reads_docstrings([packages.porters, *packages.dependencies])
        if not docstrings:
            self._stdlib |= toolchain.small_stdlib(self._start_files | ordinary)
        self._in_more = _module_names([*ordinary, *late, *explaining])
        self.manifest["more"] = [*on_demand, self._add("modules.zip", self._extras(ordinary))]

        lean = self._whole
        if not _extensions(_files_of(own)):  # An extension may call any function of the wasm.
            cut = lean_interpreter(node, _extensions(explaining), progress, docstrings=docstrings)
            lean = self._add_interpreter(cut)
        start = {name: self._stdlib[name] for name in self._start_files}
        first = {name: start.pop(name) for name in list(start) if _BEFORE_PORTSIDE.match(name)}
        self.manifest["lean"] = {
            **lean,
            "stdlib": self._add("stdlib.zip", first),
            "core": [self._add("library.zip", start), portside],
            "lean": True,
        }
        self.include_in_lean(())

    def include_in_lean(self, stdlib_files: Iterable[str]) -> None:
        """The lean stage gets these of the standard library too, in a file of their own."""
        absent = _module_names(self._stdlib.keys() - self._start_files) | self._in_more
        absent |= set(_NEED_JAVASCRIPT)
        deferred = json.dumps({name: name in self._in_more for name in sorted(absent)}).encode()
        extras = {**self._extras(set(stdlib_files) - self._start_files), DEFERRED: deferred}
        self.manifest["lean"]["archives"] = [*self._always, self._add("extras.zip", extras)]

    def use_whole_wasm(self) -> None:
        """Starting with it is quicker than falling back to it for most drafts."""
        self.manifest["lean"] |= self._whole

    def files(self, part: StageName | Literal["more"]) -> list[str]:
        if part == "more":
            return [asset["file"] for asset in self.manifest[part]]
        stage = self.manifest[part]
        assets = [stage["wasm"], stage["stdlib"], *stage["core"], *stage["archives"]]
        return [stage["glue"], *(asset["file"] for asset in assets)]

    def run(self, stage: StageName, jobs: Sequence[object]) -> Run:
        answer = self._run({"stage": self.manifest[stage], "jobs": jobs})
        return Run(answer["replies"], trapped=answer.get("need") == "wasm")

    def imported_by(self, jobs: Sequence[object], imports: Sequence[str] = ()) -> set[str]:
        """The files of the standard library that a start, these jobs and these imports load."""
        # Connecting JavaScript would import much that no job needs.
        stage = {**self.manifest["full"], "connectsJavaScript": False}
        files = self._run({"stage": stage, "jobs": jobs, "imports": imports})
        return {str(file).partition(".zip/")[2] for file in files} & self._stdlib.keys()

    def _run(self, request: dict[str, object]) -> Any:
        request |= {"assets": self._assets.folder, "manifest": self.manifest}
        try:
            return self._node.run("run", request, "running the bundle", _SECONDS_FOR_FIXTURES)
        except NodeError as error:  # The cause is in the porters, such as an import that fails.
            raise BundleError(str(error)) from None

    def _trace(self, cache: Path, imports: Sequence[str]) -> set[str]:
        def make(folder: Path) -> None:
            files = sorted(self.imported_by([], imports))
            (folder / "files.json").write_text(json.dumps(files))

        return set(json.loads((cached(cache / digest(*imports), make) / "files.json").read_bytes()))

    def _extras(self, names: Iterable[str]) -> dict[str, bytes]:
        return {f"{EXTRAS}/{name}": self._stdlib[name] for name in names}

    def _add(self, name: str, files: Files) -> Asset:
        return self._assets.add(name, pack(files))

    def _add_interpreter(self, interpreter: Interpreter) -> dict[str, Any]:
        glue = self._assets.add("pyodide.js", interpreter.glue)
        return {"glue": glue["file"], "wasm": self._assets.add("pyodide.wasm", interpreter.wasm)}


def _files_of(wheels: Iterable[Wheel]) -> dict[str, bytes]:
    return {name: data for wheel in wheels for name, data in unpack(wheel.data).items()}


def _extensions(files: Files) -> list[bytes]:
    return [data for data in files.values() if data.startswith(b"\0asm")]


def _reads_docstrings(wheels: Iterable[Wheel]) -> bool:
    sources = (data for name, data in _files_of(wheels).items() if name.endswith(".py"))
    return any(map(_READS_DOCSTRINGS.search, sources))


def _module_names(files: Iterable[str]) -> set[str]:
    """With their packages, which may be folders that have no file of their own."""
    names = set()
    for file in files:
        if file.endswith((".pyc", ".so")):
            parts = file.partition(".")[0].removesuffix("/__init__").split("/")
            names |= {".".join(parts[: end + 1]) for end in range(len(parts))}
    return names
