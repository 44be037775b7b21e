"""Pyodide's wasm and its JavaScript glue: as they are published, and cut down together."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..project.cache import cached, digest
from ..project.node import Node, Progress
from . import lean_wasm, wasm


@dataclass(frozen=True)
class Interpreter:
    glue: bytes
    wasm: bytes


def whole_interpreter(node: Node) -> Interpreter:
    return _read(node.pyodide)


def lean_interpreter(
    node: Node, extensions: Iterable[bytes], progress: Progress, *, docstrings: bool
) -> Interpreter:
    """It can load these compiled extensions and no other. Any other Pyodide stays whole."""
    whole = whole_interpreter(node)
    if hashlib.sha256(whole.wasm).hexdigest() != lean_wasm.FITS_SHA256:
        return whole
    linked = sorted({each.name for binary in extensions for each in wasm.Module(binary).imports})

    def make(folder: Path) -> None:
        progress("Cutting Pyodide down (once)")
        stock = wasm.Module(whole.wasm)
        imports = lean_wasm.imports_of(stock, linked)
        request = {"pyodide": node.pyodide, "imported": [*linked, *(i.name for i in imports)]}
        glue = node.run("glue", request, "cutting Pyodide down")
        (folder / "pyodide.asm.mjs").write_bytes(glue["code"].encode())
        binary = lean_wasm.cut(stock, imports, set(glue["words"]), docstrings=docstrings)
        (folder / "pyodide.asm.wasm").write_bytes(binary)

    recipe = [Path(wasm.__file__), Path(lean_wasm.__file__), node.sources / "tools/glue.ts"]
    key = digest(*linked, str(docstrings), *(path.read_bytes() for path in recipe))
    # The folder of the npm tools is named by their versions, which the result depends on too.
    return _read(cached(node.sources.parent / f"lean-{key}", make))


def _read(folder: Path) -> Interpreter:
    glue, binary = (folder / name for name in ("pyodide.asm.mjs", "pyodide.asm.wasm"))
    return Interpreter(glue.read_bytes(), binary.read_bytes())
