"""A step may depend on its document, its own folder and libraries that only compute.

This reads source code to catch honest mistakes. It is no sandbox.
"""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ...project import Project
from ...project.findings import Finding, FindingId
from ...project.moves import LoadedMove
from ..state.snapshot import DomainState

_PURE = {
    *("__future__", "abc", "array", "ast", "base64", "binascii", "bisect", "calendar", "cmath"),
    *("collections", "colorsys", "contextlib", "copy", "csv", "dataclasses", "datetime", "decimal"),
    *("difflib", "enum", "fnmatch", "fractions", "functools", "graphlib", "hashlib", "heapq"),
    *("hmac", "html", "ipaddress", "itertools", "json", "keyword", "logging", "math", "numbers"),
    *("operator", "portside", "posixpath", "pprint", "re", "shlex", "statistics", "string"),
    *("struct", "textwrap", "types", "typing", "unicodedata", "uuid", "warnings", "zlib"),
    *("io.BytesIO", "io.StringIO", "pathlib.PurePosixPath", "pathlib.PureWindowsPath"),
    *("urllib.parse", "xml.etree.ElementTree"),
}
_IMPURE = {
    "the clock": {"time"},
    "randomness": {"random", "secrets", "numpy.random", *(f"uuid.uuid{n}" for n in "14678")},
    "files": {"glob", "io", "os", "pathlib", "shutil", "sqlite3", "tempfile", "open", "__file__"},
    "the network": {
        *("aiohttp", "http", "httpx", "js", "pyodide", "requests", "socket", "urllib", "urllib3"),
    },
    "values that differ between runs": {"hash", "id", "input", "uuid.getnode"},
    "code that cannot be checked": {"__builtins__", "__doc__", "__import__", "eval", "exec"},
}
_BUILTINS = {"open", "hash", "id", "input", "eval", "exec"}
_BUILTINS |= {"__file__", "__builtins__", "__doc__", "__import__"}
_CLOCK_METHODS = {"now", "utcnow", "today"}
_ZONE_POSITIONS = {"fromtimestamp": 1, "astimezone": 0}

Fault = tuple[FindingId, int, str]
"""A finding's id, line and message."""


class Purity:
    def __init__(self, project: Project) -> None:
        self._project = project

    def findings(self, state: DomainState) -> Iterator[Finding]:
        for name in state.files:
            if not name.endswith(".py") or not state.chain:
                continue
            path, folders = state.path(name), name.split("/")[:-1]
            package = ".".join([str(state.chain.package), *folders])
            step = f"{state.chain.package}.{folders[0]}"
            for id, line, message in dict.fromkeys(self._faults(path, package, step)):
                first = "take what it needs from the document"
                if id == "step-imports-app":
                    first = (
                        "copy what it needs into its folder, or list the library in dependencies"
                    )
                fix = f"{first}, then run `portside record {state.id}`"
                yield Finding(id, state.id, path, message, fix, line)

    def move_findings(self, found: LoadedMove) -> Iterator[Finding]:
        own = found.module.rpartition(".")[0]
        for path in sorted(found.folder.rglob("*.py")):
            package = ".".join([own, *path.relative_to(found.folder).parts[:-1]])
            for id, line, message in dict.fromkeys(self._faults(path, package, own)):
                fix = "use only its texts and its own folder, then run `portside record`"
                said = message.replace("a frozen step", "a frozen move")
                yield Finding(id, found.id, path, said, fix, line)

    def _faults(self, path: Path, package: str, step: str) -> Iterator[Fault]:
        try:
            nodes = list(_running_nodes(ast.parse(path.read_bytes())))
        except (SyntaxError, ValueError):
            return  # Nothing imports it, or the chain would not have loaded.
        imported: dict[str, str] = {}
        for node, bound, target, meaning in _imports(nodes, package):
            imported[bound] = meaning
            if _is_within(target, {step}):
                continue
            if use := _impure_use(target):
                yield "step-impure", node.lineno, f"a frozen step uses {use}: {target}"
            elif not _is_within(target, _PURE) and not self._is_library(target):
                yield _unknown_import(target, node.lineno)
            elif bound == "*":
                yield "step-impure", node.lineno, f"{target} hides what a frozen step uses"
        own = _bound_names(nodes) | imported.keys()
        for used in nodes:
            if isinstance(used, ast.Name) and used.id in _BUILTINS - own:
                yield (
                    "step-impure",
                    used.lineno,
                    f"a frozen step uses {_impure_use(used.id)}: {used.id}",
                )
            elif isinstance(used, ast.Attribute):
                yield from _attribute_faults(used, imported)
            elif isinstance(used, ast.Call) and _uses_local_zone(used):
                yield "step-impure", used.lineno, "a frozen step uses the clock's local time zone"

    def _is_library(self, target: str) -> bool:
        """Whether it comes from a dependency that the project declares, not from the app."""
        top = target.partition(".")[0]
        root = self._project.import_root
        if (root / top).is_dir() or (root / f"{top}.py").is_file():
            return False
        return _normal(top) in self._dependencies or top in self._provided

    @cached_property
    def _dependencies(self) -> set[str]:
        listed = self._project.pyproject.get("project", {}).get("dependencies", ())
        return {_normal(re.split(r"[^\w.-]", str(line).strip())[0]) for line in listed}

    @cached_property
    def _provided(self) -> set[str]:
        from importlib.metadata import packages_distributions

        owners = packages_distributions().items()
        return {top for top, names in owners if self._dependencies & set(map(_normal, names))}


def _running_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Walk the code that runs, and leave out what only a type checker reads."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.If) and _dotted(node.test) in (
            "TYPE_CHECKING",
            "typing.TYPE_CHECKING",
        ):
            children = list(node.orelse)
        waiting += reversed(children)


def _imports(nodes: list[ast.AST], package: str) -> Iterator[tuple[ast.stmt, str, str, str]]:
    """For each import: the name that it binds, what it imports, and what that name means."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield node, alias.asname or top, alias.name, alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            if node.level <= package.count(".") + 1:
                module = importlib.util.resolve_name(module, package)
            for alias in node.names:
                target = f"{module}.{alias.name}"
                yield node, alias.asname or alias.name, target, target


def _unknown_import(target: str, line: int) -> Fault:
    if target.partition(".")[0] in sys.stdlib_module_names:
        return "step-impure", line, f"a frozen step uses {target}, which depends on where it runs"
    return "step-imports-app", line, f"a frozen step imports {target}, which can change under it"


def _attribute_faults(node: ast.Attribute, imported: dict[str, str]) -> Iterator[Fault]:
    first, _, rest = _dotted(node).partition(".")
    name = f"{imported[first]}.{rest}" if first in imported else ""
    if node.attr in _CLOCK_METHODS and (name or any("datetime" in n for n in imported.values())):
        yield "step-impure", node.lineno, f"a frozen step uses the clock: {node.attr}"
    elif "." in name and any(name in names for names in _IMPURE.values()):
        yield "step-impure", node.lineno, f"a frozen step uses {_impure_use(name)}: {name}"


def _uses_local_zone(call: ast.Call) -> bool:
    position = _ZONE_POSITIONS.get(call.func.attr) if isinstance(call.func, ast.Attribute) else None
    return position is not None and len(call.args) + len(call.keywords) <= position


def _impure_use(name: str) -> str | None:
    """The longest listed name decides: urllib.parse is pure, and uuid.uuid4 is not."""
    while name and name not in _PURE:
        for use, names in _IMPURE.items():
            if name in names:
                return use
        name = name.rpartition(".")[0]
    return None


def _bound_names(nodes: list[ast.AST]) -> set[str]:
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names | {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)}


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _is_within(name: str, packages: set[str]) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def _normal(distribution: str) -> str:
    return re.sub(r"[-_.]+", "_", distribution).lower()
