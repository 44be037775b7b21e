"""Edit the arguments of a chain in its __init__.py, and leave the rest of the file as it is."""

import ast
import codecs
import json
from pathlib import Path
from typing import Any

from ...project import ProjectError


def with_label(path: Path, label: Any) -> bytes:
    source = path.read_bytes()
    labels = _arguments(source, "labels")
    if len(labels) != 1 or not isinstance(labels[0], ast.List | ast.Tuple) or not labels[0].elts:
        raise ProjectError(f"to have a label added, write labels=[...] as one list in {path}")
    last = labels[0].elts[-1]
    return _splice(source, last, f", {_literal(label)}", keep=True)


def with_labels_of(source: bytes, other: bytes) -> bytes:
    """The declaration `source` with the list of labels that `other` has, if they have one."""
    mine, theirs = _arguments(source, "labels"), _arguments(other, "labels")
    if len(mine) != 1 or len(theirs) != 1:
        return source
    text = ast.get_source_segment(other.decode("utf-8-sig"), theirs[0])
    return _splice(source, mine[0], text or "", keep=False)


def with_floor(path: Path, floor: int) -> bytes:
    source = path.read_bytes()
    floors, ids = _arguments(source, "floor"), _arguments(source, "id", follow=False)
    if len(floors) == 1 and isinstance(floors[0], ast.Constant):
        return _splice(source, floors[0], str(floor), keep=False)
    if not floors and len(ids) == 1:
        return _splice(source, ids[0], f", floor={floor}", keep=True)
    raise ProjectError(f"to have the floor raised, write floor= as a plain number in {path}")


def _arguments(source: bytes, keyword: str, *, follow: bool = True) -> list[ast.expr]:
    """Every value given for `keyword`. A name is followed to its value at the top of the file."""
    tree = ast.parse(source)
    constants = {
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target): node.value
        for node in tree.body
        if follow and isinstance(node, ast.Assign | ast.AnnAssign)
    }
    given = [n.value for n in ast.walk(tree) if isinstance(n, ast.keyword) and n.arg == keyword]
    return [constants.get(ast.unparse(value)) or value for value in given]


def _splice(source: bytes, node: ast.expr, text: str, *, keep: bool) -> bytes:
    """Put `text` in the place of `node`, or after it to `keep` it."""
    body = source.removeprefix(codecs.BOM_UTF8)
    lines = body.splitlines(keepends=True)

    def offset(line: int | None, column: int | None) -> int:
        return len(source) - len(body) + sum(map(len, lines[: (line or 1) - 1])) + (column or 0)

    end = offset(node.end_lineno, node.end_col_offset)
    start = end if keep else offset(node.lineno, node.col_offset)
    return source[:start] + text.encode() + source[end:]


def _literal(label: Any) -> str:
    if isinstance(label, tuple):
        return f"({', '.join(map(_literal, label))})"
    return json.dumps(label, ensure_ascii=False)
