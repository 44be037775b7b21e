"""What can go wrong, with the fields that callers act on."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

MOVE_PREFIX = "moves/"
"""A move's id is its folder in the package. No domain's id has a slash."""

_QUOTE_LENGTH = 40
_VIOLATIONS_IN_MESSAGE = 3


class ChainError(ValueError):
    """A chain, stamp or schema is defined wrongly. Raised when it is built, never by a document."""


class StepGapError(ChainError):
    """A step folder is missing between the floor and the last step."""


class StrayFolderError(ChainError):
    """A step folder is misspelled, or lies below the floor."""


class OutsideReferenceError(ChainError):
    """A schema that must be self-contained refers to another file."""


@dataclass(frozen=True)
class Violation:
    """One reason that a document is invalid. `path` is a JSON Pointer."""

    path: str
    message: str

    def __str__(self) -> str:
        return f"at {shorten(self.path, 200) or 'the top level'}: {self.message}"


class InvalidValueError(ValueError):
    """A violation found by code that does not know whether the document or a porter is at fault."""

    def __init__(self, path: str, message: str) -> None:
        super().__init__(path, message)
        self.violation = Violation(path, message)

    def __str__(self) -> str:
        return str(self.violation)


class PortingError(Exception):
    """A document could not be ported. Versions in its fields are spelled as the document's are."""

    status: ClassVar[str]
    domain: str

    def to_json(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        if "errors" in fields:
            fields["errors"] = [asdict(violation) for violation in fields["errors"]]
        return {"status": self.status, "message": str(self), **fields}

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors cross process boundaries in a sweep, and `args` alone cannot rebuild them.
        return type(self).__new__, (type(self),), vars(self)


class PortingTooOldError(PortingError):
    """The steps for this version have been retired. `lacks` names a stamp that was not found."""

    status = "too-old"

    def __init__(
        self,
        domain: str,
        claimed_version: Any,
        min_supported_version: Any,
        *,
        lacks: str | None = None,
    ) -> None:
        self.domain = domain
        self.claimed_version = claimed_version
        self.min_supported_version = min_supported_version
        self._lacks = lacks

    def __str__(self) -> str:
        if self._lacks:
            return (
                f"{self.domain}: no version stamp was found: the document has no {self._lacks}. "
                f"Only documents stamped {spell(self.min_supported_version)} or later can be ported"
            )
        return (
            f"{self.domain}: version {spell(self.claimed_version)} is older than "
            f"{spell(self.min_supported_version)}, the oldest that can still be ported"
        )


class PortingTooNewError(PortingError):
    """A newer release wrote this document."""

    status = "too-new"

    def __init__(self, domain: str, claimed_version: Any, current_version: Any) -> None:
        self.domain = domain
        self.claimed_version = claimed_version
        self.current_version = current_version

    def __str__(self) -> str:
        return (
            f"{self.domain}: version {spell(self.claimed_version)} is newer than "
            f"{spell(self.current_version)}, the newest that this release knows"
        )


class PortingValidationError(PortingError):
    """The stored document is at fault. `claimed_version` is None if it cannot be read."""

    status = "invalid"

    def __init__(self, domain: str, claimed_version: Any, errors: Iterable[Violation]) -> None:
        self.domain = domain
        self.claimed_version = claimed_version
        self.errors = tuple(errors)

    def __str__(self) -> str:
        version = "" if self.claimed_version is None else f"version {spell(self.claimed_version)} "
        return f"{self.domain}: invalid {version}document {_summarise(self.errors)}"


class PorterFailedError(PortingError):
    """A porter is at fault. If it raised, the exception is the `__cause__`."""

    status = "porter-failed"

    def __init__(self, domain: str, from_version: Any, errors: Iterable[Violation]) -> None:
        self.domain = domain
        self.from_version = from_version
        self.errors = tuple(errors)

    def __str__(self) -> str:
        return f"{self.domain}: {_culprit(self)} failed {_summarise(self.errors)}"


class PortingRefusedError(PortingError):
    """Raised by a porter when any result would mislead. The runner adds the domain and version."""

    status = "refused"

    def __init__(self, code: str, details: Any = None) -> None:
        self.domain = ""
        self.from_version: Any = None
        self.code = code
        self.details = details

    def __str__(self) -> str:
        if not self.domain:
            return f"refused: {self.code}"
        return f"{self.domain}: {_culprit(self)} refused: {self.code}"


def shorten(text: str, length: int = _QUOTE_LENGTH) -> str:
    """Messages end up in logs, so they get little of a user's text, all printable."""
    piece = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:length])
    return piece + "…" if len(text) > length else piece


def quote(value: Any) -> str:
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return "an array"
    if isinstance(value, str):
        return f'"{shorten(value)}"'
    return shorten(json.dumps(value))


def spell(label: Any) -> str:
    """A version for people: `(4, 5)` is 4.5."""
    values = label if isinstance(label, tuple) else (label,)
    return shorten(".".join(str(value) for value in values if value is not None))


def _culprit(error: PorterFailedError | PortingRefusedError) -> str:
    if error.domain.startswith(MOVE_PREFIX):
        return "the move"
    return f"the porter from version {spell(error.from_version)}"


def _summarise(errors: tuple[Violation, ...]) -> str:
    shown = "; ".join(map(str, errors[:_VIOLATIONS_IN_MESSAGE]))
    hidden = len(errors) - _VIOLATIONS_IN_MESSAGE
    return f"{shown} (and {hidden} more)" if hidden > 0 else shown
