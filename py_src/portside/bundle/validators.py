"""Each schema as a Python module, so that the browser neither translates nor compiles any."""

import ast
import json
from collections.abc import Iterable
from typing import Any

import fastjsonschema

from ..chain import Chain
from ..schemas.schema import PRECOMPILED_PACKAGE

# In place of the generated imports, which would cost start-up time and serve only for messages.
_PRELUDE = """
import re
Decimal = float
class JsonSchemaValueException(Exception): pass
JsonSchemaValuesException = JsonSchemaValueException
def accepts(document):
    validate(document)
    return True
"""
_NEVER_ACCEPTS = "def accepts(document): return False"


def precompiled_modules(chains: Iterable[Chain]) -> dict[str, bytes]:
    modules = {f"{PRECOMPILED_PACKAGE}/__init__.py": b""}
    for chain in chains:
        for version in range(chain.min_supported_version, chain.current_version + 1):
            schema = chain.schema_of(version)
            source = (
                f"PORTABLE = {json.dumps(schema.portable)!r}\n{validator_source(schema.portable)}"
            )
            modules[f"{PRECOMPILED_PACKAGE}/{schema.precompiled_name}.py"] = source.encode()
    return modules


def validator_source(schema: dict[str, Any]) -> str:
    """Defines `accepts`, which returns True or raises. It leaves explaining to jsonschema."""
    try:
        generated = fastjsonschema.compile_to_code(
            json.loads(json.dumps(schema)),  # It rewrites references in place.
            use_default=False,
            use_formats=False,
            detailed_exceptions=False,
        )
        source = _PRELUDE + ast.unparse(_Rewriter().visit(ast.parse(generated)))
        compile(source, "validator", "exec")
    except Exception:  # Such as a schema nested deeper than Python's blocks may be.
        return _NEVER_ACCEPTS
    return source


class _Rewriter(ast.NodeTransformer):
    """Drops messages and paths, which nobody reads and which take much of the code's time."""

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        return None

    def visit_Raise(self, node: ast.Raise) -> ast.Raise:
        return ast.Raise(ast.Name("JsonSchemaValueException"))

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        # multipleOf asks whether this is whole, but division rounds 1e22 / 3 to a whole number.
        if ast.unparse(node.targets[0]) == "quotient" and isinstance(node.value, ast.BinOp):
            remainder = ast.BinOp(node.value.left, ast.Mod(), node.value.right)
            node.value = ast.IfExp(remainder, ast.Constant(0.5), ast.Constant(0))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id.startswith("validate"):
            node.args = node.args[:1]
        return self.generic_visit(node)
