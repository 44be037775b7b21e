"""What a port gives back."""

from dataclasses import dataclass
from typing import Any

from .errors import PortingError
from .issues import Issue


@dataclass(frozen=True)
class Result:
    document: Any
    """The current document, without its envelope."""
    stored: Any
    """The whole value to store: with the envelope, and with whatever surrounds `at`."""
    from_version: int
    to_version: int
    issues: tuple[Issue, ...]
    """This document's issues. Each part has its own."""
    lossy: bool
    """Whether a potentially-lossy step ran, or salvage removed something."""
    parts: tuple["PartResult", ...]
    changed: bool
    """Whether `stored` needs writing, because the document or a part was ported or salvaged."""


@dataclass(frozen=True)
class TextResult(Result):
    text: str
    """`stored` as text. If nothing changed, the very text that was given."""


@dataclass(frozen=True)
class PartResult:
    """A part that failed, or whose name has no `domain`, keeps its text and has no `result`."""

    path: str
    domain: str | None
    result: Result | None = None
    error: PortingError | None = None
