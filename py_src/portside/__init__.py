"""Upgrade stored JSON documents with porters that run in the browser, on the server and in CI."""

from .chain import Chain
from .errors import (
    ChainError,
    PorterFailedError,
    PortingError,
    PortingRefusedError,
    PortingTooNewError,
    PortingTooOldError,
    PortingValidationError,
    Violation,
)
from .issues import Issue, Report
from .labels import Range
from .moves import mover
from .parts import Part
from .results import PartResult, Result, TextResult
from .schemas import Schema
from .stamps import Envelope, Field
from .steps import Step, porter, unchanged
from .values import Document

__all__ = [
    "Chain",
    "ChainError",
    "Document",
    "Envelope",
    "Field",
    "Issue",
    "Part",
    "PartResult",
    "PorterFailedError",
    "PortingError",
    "PortingRefusedError",
    "PortingTooNewError",
    "PortingTooOldError",
    "PortingValidationError",
    "Range",
    "Report",
    "Result",
    "Schema",
    "Step",
    "TextResult",
    "Violation",
    "mover",
    "porter",
    "unchanged",
]
