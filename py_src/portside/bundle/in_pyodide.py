"""Runs inside Pyodide under Node, never on the host.

It compiles the archives in /build/source in place. If there is a /build/compiled, it then installs
the wheels of both folders, and writes their lock file.
"""

import importlib
import sys
from pathlib import Path

_BUILD = Path("/build")


async def main() -> None:
    sys.path.append("/toolchain")
    sys.dont_write_bytecode = False
    py_compile = importlib.import_module("pyodide_build.cli.py_compile").main
    for archive in sorted((_BUILD / "source").iterdir()):
        py_compile([str(archive), "--silent", "--compression-level=0"], standalone_mode=False)
    if (_BUILD / "compiled").is_dir():
        micropip = importlib.import_module("micropip")
        await micropip.install([f"emfs:{wheel}" for wheel in _BUILD.glob("*/*.whl")], deps=False)
        (_BUILD / "lock.json").write_text(micropip.freeze())
