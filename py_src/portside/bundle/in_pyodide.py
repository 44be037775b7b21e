"""Compile the archives in /build in place. This runs inside Pyodide, never on the host."""

import ast
import importlib.util
import marshal
import sys
import zipfile
from pathlib import Path

_WITH_DOCSTRING = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
# These flags and this empty hash say that the file is not to be compared with its source.
_PYC_HEADER = importlib.util.MAGIC_NUMBER + b"\1\0\0\0" + bytes(8)


def compile_whole() -> None:
    sys.path.append("/toolchain")
    sys.dont_write_bytecode = False
    py_compile = importlib.import_module("pyodide_build.cli.py_compile").main
    for archive in sorted(Path("/build").iterdir()):
        py_compile([str(archive), "--silent", "--compression-level=0"], standalone_mode=False)


def compile_without_docstrings() -> None:
    """Python's own -OO would remove each `assert` too, and some of those check a caller's input."""
    for archive in sorted(Path("/build").iterdir()):
        with zipfile.ZipFile(archive) as sources:
            files = {name: sources.read(name) for name in sources.namelist()}
        with zipfile.ZipFile(archive, "w") as compiled:
            for name, source in files.items():
                tree = ast.parse(source, name)
                _remove_docstrings(tree)
                code = compile(tree, name, "exec", dont_inherit=True)
                compiled.writestr(f"{name}c", _PYC_HEADER + marshal.dumps(code))


def _remove_docstrings(node: ast.AST) -> None:
    if isinstance(node, _WITH_DOCSTRING) and ast.get_docstring(node, clean=False) is not None:
        docstring = node.body.pop(0)
        node.body = node.body or [ast.copy_location(ast.Pass(), docstring)]
    if isinstance(node, ast.ClassDef) and node.decorator_list:
        # A dataclass that has no docstring would import `inspect` to make one up.
        node.body.insert(0, ast.copy_location(ast.Expr(ast.Constant(node.name)), node))
        ast.fix_missing_locations(node.body[0])
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            _remove_docstrings(child)
