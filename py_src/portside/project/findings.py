"""What the guard objects to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..errors import shorten

FindingId = Literal[
    "amendment-stale",
    "chain-invalid",
    "change-unexercised",
    "domain-id-changed",
    "domain-removed",
    "duplicate-id",
    "export-drift",
    "export-failed",
    "export-unregistered",
    "field-left-behind",
    "field-misspelled",
    "fixture-invalid",
    "fixture-missing",
    "fixture-orphaned",
    "fixture-stranded",
    "floor-raised",
    "folder-orphaned",
    "frozen-schema-changed",
    "frozen-schema-reference",
    "generated-document-failed",
    "golden-changed",
    "golden-differs",
    "golden-missing",
    "issues-differ",
    "label-changed",
    "lock-damaged",
    "lock-stale",
    "lossy-undocumented",
    "lossy-untested",
    "move-changed",
    "move-invalid",
    "part-unregistered",
    "pattern-catastrophic",
    "port-unsettled",
    "porter-changed",
    "porter-failed",
    "porter-nondeterministic",
    "porter-unwritten",
    "record-changed",
    "record-invalid",
    "retirement-invalid",
    "schema-changed",
    "stamp-changed",
    "step-gap",
    "step-imports-app",
    "step-impure",
    "step-removed",
    "steps-in-code",
    "unchanged-invalid",
    "value-dropped",
    "values-merged",
    "version-taken",
]
"""Users' scripts match these, so an id never changes. docs/guard.md explains each."""


@dataclass(frozen=True)
class Finding:
    id: FindingId
    domain: str | None
    path: Path
    message: str
    fix: str
    """What to do. It ends in the command to run, between backticks."""
    line: int = 1

    def place(self, root: Path) -> str:
        return (
            self.path.relative_to(root) if self.path.is_relative_to(root) else self.path
        ).as_posix()

    def describe(self, root: Path) -> str:
        what = f"{self.place(root)}:{self.line}: {self.id}: {self.message}"
        return f"{shorten(what, 2000)}\n  fix: {shorten(self.fix, 2000)}"
