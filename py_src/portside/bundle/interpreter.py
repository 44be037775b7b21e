"""Pyodide's wasm and its JavaScript glue: as they are published, and cut down together."""

import hashlib
from collections.abc import Sequence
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
    node: Node, extensions: Sequence[bytes], progress: Progress, *, docstrings: bool
) -> Interpreter:
    """It can load these compiled extensions and no other. Any other Pyodide stays whole."""
    whole = whole_interpreter(node)
    if hashlib.sha256(whole.wasm).hexdigest() != lean_wasm.FITS_SHA256:
        return whole

    def make(folder: Path) -> None:
        progress("Cutting Pyodide down (once)")
        stock = wasm.Module(node, node.pyodide / "pyodide.asm.wasm")
        linked = wasm.imported_names(node, extensions)
        renamed = lean_wasm.unused_imports(stock, linked)
        imported = [*linked, *(renamed.get(name, name) for _, name in stock.imports)]
        request = {"pyodide": node.pyodide, "imported": imported}
        glue = node.run("glue", request, "cutting Pyodide down")
        (folder / "pyodide.asm.mjs").write_bytes(glue["code"].encode())
        stock.write(
            folder / "pyodide.asm.wasm",
            renamed_imports=renamed,
            exports=glue["words"],
            functions=lean_wasm.kept_functions(stock, glue["words"]),
            memory=lean_wasm.kept_memory(stock, docstrings=docstrings),
            instead=lean_wasm.ABORT,
        )

    recipe = [Path(__file__), Path(wasm.__file__), Path(lean_wasm.__file__)]
    recipe += [node.sources / "tools/glue.ts", node.sources / "tools/wasm.ts"]
    key = digest(*extensions, str(docstrings), *(path.read_bytes() for path in recipe))
    # The folder of the npm tools is named by their versions, which the result depends on too.
    return _read(cached(node.sources.parent / f"lean-{key}", make))


def _read(folder: Path) -> Interpreter:
    glue, binary = (folder / name for name in ("pyodide.asm.mjs", "pyodide.asm.wasm"))
    return Interpreter(glue.read_bytes(), binary.read_bytes())
