"""What a sweep found, in the form that `portside retire` accepts."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..schemas import Schema
from .errors import ProjectError
from .fixtures import read_json

_HEADER = {"format": "portside-sweep-evidence", "version": 1}
_LOWEST = {"type": "object", "additionalProperties": {"type": ["integer", "null"]}}
_PROPERTIES = {
    **{name: {"const": value} for name, value in _HEADER.items()},
    **{name: {"type": "string"} for name in ("domain", "store", "run_id", "finished_at")},
    **{name: {"type": "integer", "minimum": 0} for name in ("records", "failed")},
    "complete": {"type": "boolean"},
    "lowest_versions": _LOWEST,
    "passed_by": {"type": "object", "additionalProperties": _LOWEST},
}
_SCHEMA = Schema(
    {
        "type": "object",
        "properties": _PROPERTIES,
        "required": list(_PROPERTIES),
        "additionalProperties": False,
    }
)


@dataclass(frozen=True)
class Evidence:
    domain: str
    store: str
    """The store's address, without its credentials."""
    run_id: str
    finished_at: str
    """ISO 8601, in UTC."""
    complete: bool
    """Whether the pass reached every record."""
    records: int
    failed: int
    lowest_versions: dict[str, int | None]
    """For the domain and each part's: the lowest version still stored, or None if there is none."""
    passed_by: dict[str, dict[str, int | None]] = field(default_factory=dict)
    """The same for each named group of records that the sweep was told to leave as they are."""

    def to_json(self) -> dict[str, Any]:
        return {**_HEADER, **asdict(self)}

    @classmethod
    def from_json(cls, value: Any, name: str) -> "Evidence":
        for violation in _SCHEMA.errors(value):
            raise ProjectError(f"{name} is not a sweep's evidence: {violation}")
        return cls(**{key: item for key, item in value.items() if key not in _HEADER})

    @classmethod
    def read(cls, path: Path) -> "Evidence":
        return cls.from_json(read_json(path), str(path))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(self.to_json(), indent=2) + "\n", encoding="utf-8")
