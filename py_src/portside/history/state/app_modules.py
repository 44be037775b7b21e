"""Schemas that are read from the app's TypeScript. [tool.portside.from] names each domain's."""

import json
import re
import sys
import tomllib
from collections.abc import Mapping
from typing import Any

from ... import pointers
from ...errors import ChainError
from ...project import Project, ProjectError
from ...project.node import Node, NodeError
from ...schemas.dialects import dialect_of
from ...schemas.patterns import portable_pattern

_TABLE = "[tool.portside.from]"
_TIMEOUT_SECONDS = 120
_HAS_WIDE_CHARACTER = {"pattern": r"[\u{10000}-\u{10FFFF}]"}


def followed_modules(project: Project) -> dict[str, str]:
    """By domain id, MODULE#EXPORT with a path from the project's folder."""
    table = project.settings.get("from", {})
    if not isinstance(table, dict) or not all(isinstance(value, str) for value in table.values()):
        raise ProjectError(f'each line of {_TABLE} is like: session = "src/schemas.ts#Session"')
    return table


def pyproject_following(project: Project, domain: str, module: str) -> bytes:
    """The project's pyproject.toml, with a line that names the domain's module."""
    text = (project.root / "pyproject.toml").read_bytes().decode()
    if followed_modules(project).get(domain) == module:
        return text.encode()
    newline = "\r\n" if "\r\n" in text else "\n"
    key = domain if re.fullmatch(r"[\w-]+", domain) else json.dumps(domain)
    line = f"{key} = {json.dumps(module, ensure_ascii=False)}"
    if header := re.search(rf"^{re.escape(_TABLE)}[^\r\n]*", text, re.MULTILINE):
        text = text[: header.end()] + newline + line + text[header.end() :]
    else:
        text = newline.join([text.rstrip(), "", _TABLE, line, ""])
    try:
        settings = tomllib.loads(text.removeprefix("\ufeff"))
    except ValueError:
        settings = {}
    if pointers.get(settings, ("tool", "portside", "from", domain)) != module:
        raise ProjectError(f"write {line} under {_TABLE} in pyproject.toml, then try again")
    return text.encode()


def schemas_in_modules(project: Project, modules: Mapping[str, str]) -> dict[str, Any]:
    if not modules:
        return {}
    request = []
    for module in modules.values():
        file, _, name = module.rpartition("#")
        if not file or not name:
            raise ProjectError(f"{module!r} must be MODULE#EXPORT, such as src/schemas.ts#Session")
        if not (project.root / file).is_file():
            raise ProjectError(f"there is no module {project.root / file}")
        request.append({"file": (project.root / file).resolve(), "name": name})
    try:
        node = Node(lambda doing: print(doing, file=sys.stderr))
        answers = node.run("export", request, "reading the app's schema", _TIMEOUT_SECONDS)
    except NodeError as error:
        raise ProjectError(str(error)) from None
    for answer in answers:
        _accept_what_the_library_does(answer["schema"], answer["countsUtf16"])
    return {domain: answer["schema"] for domain, answer in zip(modules, answers, strict=True)}


def _accept_what_the_library_does(source: Any, counts_utf16: bool) -> None:
    """Edits the rules that Portside would refuse, or would read more strictly than the app."""
    subschemas_of = dialect_of(source).specification.subresources_of
    waiting = [source]
    while waiting:
        schema = waiting.pop()
        if not isinstance(schema, dict):
            continue
        waiting += subschemas_of(schema)
        try:
            portable_pattern(schema.get("pattern", ""))
        except ChainError:
            del schema["pattern"]  # Like a refinement, it stays behind in the app.
        if schema.get("multipleOf", 1) % 1:
            del schema["multipleOf"]  # The libraries work in binary, and may accept 0.1 + 0.2.
        if counts_utf16 and schema.get("minLength", 0) > 1 and "if" not in schema:
            least = schema.pop("minLength")
            schema["if"] = _HAS_WIDE_CHARACTER
            schema["then"], schema["else"] = {"minLength": (least + 1) // 2}, {"minLength": least}
