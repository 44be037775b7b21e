"""Fingerprints of meaning, not of spelling.

Users' lock files and amendments hold these, so they are a stored format. A change to any of them
needs a new version of the lock, and tests/history/test_fingerprints.py pins them.
"""

import ast
import hashlib
import json
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from typing import Any

from ... import codec
from ...project.references import inline, reach, targets
from ...schemas.subschemas import map_subschemas

_UNORDERED = ("required", "enum", "type", "allOf", "anyOf", "oneOf")
_SAYS_NOTHING: dict[str, Any] = {
    "required": [],
    "properties": {},
    "patternProperties": {},
    "additionalProperties": True,
    "additionalItems": True,
    "uniqueItems": False,
}
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_SPELLING = ("ctx", "kind", "type_comment", "type_ignores")


def of_value(value: Any) -> str:
    return hashlib.sha256(_text(value).encode()).hexdigest()[:32]


@lru_cache(maxsize=1024)  # Most files are the same in the base.
def of_json(data: bytes) -> str:
    try:
        return of_value(codec.loads(codec.decode(data)))
    except ValueError:
        return of_value(data.hex())


@lru_cache(maxsize=1024)
def of_python(source: bytes) -> str:
    try:
        return of_value(_syntax(ast.parse(source)))
    except (SyntaxError, ValueError):
        return of_value(source.hex())


def of_schema(draft7: dict[str, Any]) -> str:
    """The same wherever a fragment is kept and whatever it is named."""
    return _of_schema_text(json.dumps(draft7))


@lru_cache(maxsize=1024)
def _of_schema_text(text: str) -> str:
    found = targets(inline(json.loads(text)))
    if len(found) == 1:
        return _rules(found["#"], lambda _: "", {})
    # A part that is the same whatever its references stand for need not be worked out again.
    one, other = dict[int, str](), dict[int, str]()
    for target in found.values():
        _rules(target, lambda _: "one", one)
        _rules(target, lambda _: "other", other)
    settled = {part: same for part, same in one.items() if other[part] == same}
    # Each round looks one reference deeper. Recursive schemas that differ do so within these.
    prints = dict.fromkeys(found, "")
    for _ in range(2 * len(found) - 1):
        done, look_up = settled.copy(), prints.__getitem__
        prints = {reference: _rules(target, look_up, done) for reference, target in found.items()}
    return prints["#"]


class PartFingerprints:
    """Quick fingerprints of the parts of one schema, to compare with another's. None is stored.

    Parts with one fingerprint have the same rules. A recursive definition counts with its name.
    """

    def __init__(self, found: dict[str, dict[str, Any]]) -> None:
        self._targets, self._reach = found, reach(found)
        self._own = {name: _rules(target, str, {}) for name, target in found.items()}
        self._references: dict[str, str] = {}

    def of(self, part: dict[str, Any]) -> str:
        return _rules(part, self._of_reference, {})

    def _of_reference(self, reference: str) -> str:
        if reference not in self._references:
            reached = self._reach[reference]
            self._references[reference] = (
                of_value([reference, {name: self._own[name] for name in reached}])
                if reference in reached
                else self.of(self._targets[reference])
            )
        return self._references[reference]


def _rules(schema: dict[str, Any], references: Callable[[str], str], done: dict[int, str]) -> str:
    if "$ref" in schema:
        return references(schema["$ref"])
    if id(schema) not in done:
        rules = map_subschemas(schema, lambda subschema: _rules(subschema, references, done))
        rules.pop("description", None)
        rules.pop("default", None)
        if isinstance(rules.get("type"), str):
            rules["type"] = [rules["type"]]
        rules = _whole_numbers(rules)
        for keyword in rules.keys() & _UNORDERED:
            rules[keyword] = sorted(rules[keyword], key=_text)
        for keyword in rules.keys() & _SAYS_NOTHING:
            if rules[keyword] == _SAYS_NOTHING[keyword]:
                del rules[keyword]
        done[id(schema)] = of_value(rules)
    return done[id(schema)]


def _whole_numbers(value: Any) -> Any:
    """In a schema 1.0 means 1, and JavaScript prints it so."""
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _syntax(node: Any) -> Any:
    """Unlike `ast.dump`, the same in every Python: old code leaves new fields empty."""
    if isinstance(node, list):
        found: list[Any] = []
        for are_imports, run in groupby(node, lambda n: isinstance(n, ast.Import | ast.ImportFrom)):
            nodes = list(run)
            found += _imports(nodes) if are_imports else map(_syntax, nodes)
        return found
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Constant):
        return ["Constant", ascii(node.value)]
    if isinstance(node, ast.JoinedStr):
        return ["JoinedStr", _pieces(node)]
    fields = {name: value for name, value in ast.iter_fields(node) if name not in _SPELLING}
    if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
        fields["body"] = node.body[1:]
    kept = {name: _syntax(value) for name, value in fields.items() if value not in (None, [])}
    return [type(node).__name__, kept]


def _imports(statements: list[Any]) -> list[Any]:
    """As an import sorter would leave them. Two imports of one name keep their order."""
    names = [
        [
            alias.asname or alias.name,
            "." * getattr(statement, "level", 0) + (getattr(statement, "module", "") or ""),
            alias.name,
        ]
        for statement in statements
        for alias in statement.names
    ]
    return sorted(names, key=lambda name: name[0])


def _pieces(node: ast.JoinedStr) -> list[Any]:
    """Pythons split the text of an f-string in different places."""
    pieces: list[Any] = []
    for are_text, run in groupby(node.values, lambda value: isinstance(value, ast.Constant)):
        if not are_text:
            pieces += map(_syntax, run)
        elif text := "".join(vars(constant)["value"] for constant in run):
            pieces.append(text)
    return pieces
