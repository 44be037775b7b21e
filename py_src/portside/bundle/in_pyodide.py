"""Runs inside Pyodide under Node, never on the host.

It compiles the archives in /work/source in place. If there is a /work/compiled, it then installs
the wheels of both folders, and writes their lock file.
"""

import importlib
import sys
from pathlib import Path

_WORK = Path("/work")


async def main() -> None:
    sys.path.append("/toolchain")
    sys.dont_write_bytecode = False
    py_compile = importlib.import_module("pyodide_build.cli.py_compile").main
    for archive in sorted((_WORK / "source").iterdir()):
        py_compile([str(archive), "--silent", "--compression-level=0"], standalone_mode=False)
    if (_WORK / "compiled").is_dir():
        micropip = importlib.import_module("micropip")
        await micropip.install([f"emfs:{wheel}" for wheel in _WORK.glob("*/*.whl")], deps=False)
        (_WORK / "lock.json").write_text(micropip.freeze())
