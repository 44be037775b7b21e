"""What a WebAssembly module holds, and writing it again with less. Binaryen does both, in Node.

Every function pointer keeps its value and every byte of data its address, so nothing is relinked.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..project.node import Node

# Memory starts as zeros, and a few of those compress better than the address after them.
_SEGMENT = re.compile(rb"[^\0]++(?:\0{1,1024}+[^\0]++)*+")
_DOING = "cutting Pyodide down"


@dataclass(frozen=True)
class Function:
    instructions: int
    calls: set[int]
    numbers: set[int]
    """Its constants and memory offsets, some of which are addresses."""


class Module:
    """Functions are known by their numbers, which count the imported ones first."""

    def __init__(self, node: Node, path: Path) -> None:
        self._node, self._path = node, path
        found = node.run("read-wasm", {"source": path}, _DOING)
        self.imports: list[tuple[str, str]] = [tuple(each) for each in found["imports"]]
        """The module and the name of each function, and then of each global."""
        self.exports: dict[str, int] = dict(found["exports"])
        self.pointers: list[int] = found["pointers"]
        """The function that each function pointer stands for."""
        self.functions = {
            number: Function(instructions, set(calls), set(numbers))
            for number, instructions, calls, numbers in found["functions"]
        }
        memory = bytearray()
        for address, data in found["memory"]:
            memory += bytes(address - len(memory)) + b64decode(data)
        self.memory = bytes(memory)
        """What memory starts with."""

    def write(
        self,
        target: Path,
        *,
        renamed_imports: Mapping[str, str],
        exports: Collection[str],
        functions: Collection[int],
        memory: bytes,
        instead: str,
    ) -> None:
        """A function that is not kept calls the import named `instead`, and then traps."""
        runs = _SEGMENT.finditer(memory)
        changes = {
            "source": self._path,
            "target": target,
            "imports": renamed_imports,
            "exports": sorted(exports),
            "functions": sorted(functions),
            "instead": instead,
            "memory": [(run.start(), b64encode(run[0]).decode()) for run in runs],
        }
        self._node.run("write-wasm", changes, _DOING)


def imported_names(node: Node, binaries: Iterable[bytes]) -> list[str]:
    encoded = [b64encode(binary).decode() for binary in binaries]
    return sorted(set(node.run("wasm-imports", encoded, _DOING)))
