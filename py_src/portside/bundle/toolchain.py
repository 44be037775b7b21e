"""Compile to bytecode, inside the pinned Pyodide."""

import json
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..project.cache import cache_root, cached, digest
from ..project.node import Node, Progress
from .archives import Files, Wheel, pack, read_wheel, unpack
from .dependencies import Downloader, Target
from .errors import BundleError

_TOOLS = (
    "pyodide-build==0.39.2",
    "click==8.5.1",
    "markdown-it-py==4.4.0",
    "mdurl==0.1.2",
    "packaging==26.4",
    "platformdirs==4.16.0",
    "pygments==2.21.1",
    "rich==15.0.0",
)
_SCRIPT = Path(__file__).with_name("in_pyodide.py")


class Toolchain:
    def __init__(self, node: Node, progress: Progress) -> None:
        self._node = node
        self._progress = progress
        self.target = Target(json.loads((node.pyodide / "pyodide-lock.json").read_bytes())["info"])
        version = json.loads((node.pyodide / "package.json").read_bytes())["version"]
        self.cache = cache_root() / f"pyodide-{version}-{digest(*_TOOLS)}"
        self._tools = cached(self.cache / "toolchain", self._unpack_tools)
        self._stdlib: Path | None = None
        self.stdlib = self._stdlib = (
            cached(self.cache / "stdlib", self._compile_stdlib) / "stdlib.zip"
        )

    def compile(self, wheels: Sequence[Wheel]) -> list[Wheel]:
        def make(folder: Path) -> None:
            self._progress(f"Compiling {', '.join(w.name.partition('-')[0] for w in wheels)}")
            self._run(folder, wheels)

        key = digest(*(wheel.data for wheel in wheels))
        return _compiled(cached(self.cache / "wheels" / key, make)) if wheels else []

    def compile_small(self, sources: Files, title: str) -> dict[str, bytes]:
        """Without docstrings or column numbers, which are over a third of the bytes."""
        archive = Wheel("small.zip", pack(sources))

        def make(folder: Path) -> None:
            self._progress(f"Compiling {title} (once)")
            self._run(folder, [archive], small=True)

        folder = cached(self.cache / "small" / digest(archive.data, _SCRIPT.read_bytes()), make)
        return unpack((folder / archive.name).read_bytes())

    def small_stdlib(self, compiled_names: Iterable[str]) -> dict[str, bytes]:
        sources = unpack((self._node.pyodide / "python_stdlib.zip").read_bytes())
        names = [name.removesuffix("c") for name in compiled_names]
        return self.compile_small({name: sources[name] for name in names}, "the lean library")

    def _run(self, folder: Path, archives: Sequence[Wheel], *, small: bool = False) -> None:
        for archive in archives:
            (folder / archive.name).write_bytes(archive.data)
        call = "compile_without_docstrings()" if small else "compile_whole()"
        request = {
            "toolchain": self._tools,
            "stdlib": self._stdlib,
            "folder": folder,
            "script": _SCRIPT.read_text(encoding="utf-8") + call,
            "env": {"PYTHONNODEBUGRANGES": "1"} if small else {},
        }
        self._node.run("compile", request, "compiling the wheels in Pyodide")

    def _unpack_tools(self, folder: Path) -> None:
        self._progress("Downloading pyodide-build (once)")
        if complaint := Downloader(self.target, self._progress).download(folder, *_TOOLS):
            raise BundleError(f"downloading pyodide-build failed: {complaint}")
        for wheel in list(folder.glob("*.whl")):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder)
            wheel.unlink()

    def _compile_stdlib(self, folder: Path) -> None:
        self._progress("Compiling the standard library to bytecode (once)")
        self._run(folder, [read_wheel(self._node.pyodide / "python_stdlib.zip")])
        compiled = folder / "python_stdlib.zip"
        (folder / "stdlib.zip").write_bytes(pack(unpack(compiled.read_bytes()), deflate=True))
        compiled.unlink()


def _compiled(folder: Path) -> list[Wheel]:
    """Packed again, because py-compile writes the time into its archives."""
    paths = sorted(folder.glob("*.whl"))
    return [Wheel(path.name, pack(unpack(path.read_bytes()))) for path in paths]
