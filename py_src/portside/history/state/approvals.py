"""Amendments and retirements: the checked-in records that let a shipped history change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...project import ProjectError
from ...project.fixtures import read_json
from ...schemas import Schema
from .files import write_json

APPROVALS_FOLDER = "portside-records"

_VERSION = 1
_WORDS = {"type": "string", "pattern": r"\S"}
_NAMES = {"type": "array", "items": _WORDS}
_COUNT = {"type": "integer", "minimum": 0}
_DATE = {"type": "string", "pattern": r"^\d{4}-\d\d-\d\d$"}
_CHANGE = {"type": "array", "items": {"type": ["string", "null"]}, "minItems": 2, "maxItems": 2}
_SHARED = {"domain": _WORDS, "date": _DATE, "approvers": {**_NAMES, "minItems": 1}}
_FIELDS: dict[str, dict[str, Any]] = {
    "amendment": {
        "step": _COUNT,
        "reason": _WORDS,
        "impact": _WORDS,
        "recovery": _WORDS,
        "changes": {"type": "object", "additionalProperties": _CHANGE, "minProperties": 1},
    },
    "retirement": {
        "floor": _COUNT,
        "shipped_on": _DATE,
        "grace_ended": _DATE,
        "recovery": _WORDS,
        "no_backend": {"type": "boolean"},
        "given_up": _NAMES,
        "evidence": {"type": "array"},
    },
}
_SCHEMAS = {
    kind: Schema({"type": "object", "properties": _SHARED | own, "required": [*_SHARED, *own]})
    for kind, own in _FIELDS.items()
}


@dataclass(frozen=True)
class Approval:
    kind: str
    path: Path
    fields: dict[str, Any]

    def validate(self) -> None:
        for violation in _SCHEMAS[self.kind].errors(self.fields):
            raise ProjectError(f"the {self.kind} is not complete {violation}")

    def write(self) -> None:
        self.validate()
        header = {"format": f"portside-{self.kind}", "version": _VERSION}
        write_json(self.path, header | self.fields)


def approval_paths(root: Path | None) -> dict[str, Path]:
    """Each record's file, by its path in the project. A step's amendments come oldest first."""
    if root is None:
        return {}
    paths = sorted((root / APPROVALS_FOLDER).rglob("*.json"), key=_natural_order)
    return {path.relative_to(root).as_posix(): path for path in paths}


def new_approval_paths(root: Path, shipped_root: Path | None) -> Iterator[Path]:
    """The records that the base lacks. One that has been merged allows nothing a second time."""
    spent = approval_paths(shipped_root)
    return (path for name, path in approval_paths(root).items() if name not in spent)


def read_approval(path: Path) -> Approval:
    content = read_json(path)
    fields = content if isinstance(content, dict) else {}
    kind = str(fields.pop("format", "")).removeprefix("portside-")
    version = fields.pop("version", None)
    if type(version) is int and version > _VERSION:
        raise ProjectError(f"the record has version {version}, from a newer Portside: upgrade it")
    if kind not in _FIELDS or version != _VERSION:
        raise ProjectError("this is neither an amendment nor a retirement")
    approval = Approval(kind, path, fields)
    approval.validate()
    return approval


def _natural_order(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), path.as_posix())
