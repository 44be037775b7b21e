"""Compile the archives in /build in place. This runs inside Pyodide, never on the host."""

import importlib
import sys
from pathlib import Path


def main() -> None:
    sys.path.append("/toolchain")
    sys.dont_write_bytecode = False
    py_compile = importlib.import_module("pyodide_build.cli.py_compile").main
    for archive in sorted(Path("/build").iterdir()):
        py_compile([str(archive), "--silent", "--compression-level=0"], standalone_mode=False)
