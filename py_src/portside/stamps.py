"""How a stored document says its version. web/src/stamps.ts reads the same stamps in the page."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from . import pointers
from .errors import ChainError, InvalidValueError, quote
from .pointers import ABSENT

_DIGITS = re.compile(r"[0-9]+")


class Claim(NamedTuple):
    """A stamp's version. One outside the labels is -1 or past the last, and has only a `label`."""

    version: int
    label: Any
    document: Any


class Field:
    """The version sits in the document, at one or more JSON Pointers.

    `missing` is the version of a document with no stamp, and is never written. `labels[n]` is how
    version n is spelled: a number or a string such as "1.10", or a tuple with one for each pointer.
    """

    def __init__(
        self, *pointers_: str, missing: int | None = None, labels: Sequence[Any] | None = None
    ) -> None:
        try:
            self._paths = [pointers.split(pointer) for pointer in pointers_]
        except ValueError as error:
            raise ChainError(str(error)) from None
        if not self._paths or not all(self._paths):
            raise ChainError('Field needs a pointer into the document, such as "/version"')
        if missing is not None and (type(missing) is not int or missing < 0):
            raise ChainError(f"missing must be a version (an integer from 0), not {missing!r}")
        if labels is None and len(self._paths) > 1:
            raise ChainError("a Field with several pointers needs labels")
        self.pointers = pointers_
        self.missing = missing
        self._rows = None if labels is None else _label_rows(labels, len(self._paths))
        self.labels = None if self._rows is None else tuple(map(_as_label, self._rows))

    def to_json(self) -> dict[str, Any]:
        labels = None if self._rows is None else [list(row) for row in self._rows]
        return {"pointers": list(self.pointers), "missing": self.missing, "labels": labels}

    def label(self, version: int) -> Any:
        return version if self.labels is None else self.labels[version]

    def read(self, stored: Any, floor: int) -> Claim:
        found = [pointers.get(stored, path) for path in self._paths]
        if all(value is ABSENT for value in found):
            if self.missing is None:
                raise InvalidValueError(self.pointers[0], "has no version")
            return Claim(self.missing, self.label(self.missing), stored)
        if self._rows is None:
            version = _whole_number(found[0], self.pointers[0])
            return Claim(version, version, stored)
        for version, row in enumerate(self._rows):
            if row == tuple(found) and not any(isinstance(value, bool) for value in found):
                return Claim(version, _as_label(row), stored)
        label = _as_label([None if value is ABSENT else value for value in found])
        if _compare(found, self._rows[floor]) < 0:
            return Claim(-1, label, stored)
        if _compare(found, self._rows[-1]) > 0:
            return Claim(len(self._rows), label, stored)
        spelled = ", ".join("nothing" if value is ABSENT else quote(value) for value in found)
        raise InvalidValueError(self.pointers[0], f"{spelled} is not a known version")

    def write(self, document: Any, version: int) -> None:
        row = (version,) if self._rows is None else self._rows[version]
        for path, value in zip(self._paths, row, strict=True):
            if version == self.missing:
                parent = pointers.get(document, path[:-1])
                if isinstance(parent, dict):
                    parent.pop(path[-1], None)
                continue
            parent = document
            for token in path[:-1]:
                if isinstance(parent, dict):
                    parent.setdefault(token, {})
                parent = pointers.get(parent, (token,))
            if not isinstance(parent, dict):
                raise InvalidValueError(pointers.join(path[:-1]), "must be an object")
            parent[path[-1]] = value

    def wrap(self, document: Any, version: int, previous: Any = None) -> Any:
        return document


class Envelope:
    """`{"format", "version", "data"}` around the data. Anything else is bare version 0."""

    labels = None
    missing = 0

    def __init__(self, format: str) -> None:
        if not format or not isinstance(format, str):
            raise ChainError("an Envelope's format must be a non-empty string")
        self.format = format

    def to_json(self) -> dict[str, Any]:
        return {"format": self.format}

    def label(self, version: int) -> Any:
        return version

    def read(self, stored: Any, floor: int) -> Claim:
        if not self._is_envelope(stored):
            return Claim(0, 0, stored)
        version = _whole_number(stored.get("version", ABSENT), "/version")
        # Absent data is reported after the version: a newer release may have moved it.
        return Claim(version, version, stored.get("data", ABSENT))

    def write(self, document: Any, version: int) -> None:
        """The data holds no stamp."""

    def wrap(self, document: Any, version: int, previous: Any = None) -> Any:
        others = previous if self._is_envelope(previous) else {}
        return {**others, "format": self.format, "version": version, "data": document}

    def _is_envelope(self, stored: Any) -> bool:
        return isinstance(stored, dict) and stored.get("format") == self.format


Stamp = Field | Envelope


def _whole_number(value: Any, pointer: str) -> int:
    if value is ABSENT:
        raise InvalidValueError(pointer, "has no version")
    if type(value) not in (int, float) or value < 0 or value != int(value):
        message = f"{quote(value)} is not a version, which is a whole number from 0"
        raise InvalidValueError(pointer, message)
    return int(value)


def _as_label(row: Sequence[Any]) -> Any:
    return row[0] if len(row) == 1 else tuple(row)


def _label_rows(labels: Sequence[Any], width: int) -> list[tuple[Any, ...]]:
    rows = [tuple(label) if isinstance(label, tuple | list) else (label,) for label in labels]
    for row in rows:
        if len(row) != width or any(_rank(value) is None for value in row):
            raise ChainError(f"the label {row!r} must have one number or string for each pointer")
    for earlier, later in pairwise(rows):
        if _compare(earlier, later) >= 0:
            raise ChainError(
                f"labels must ascend, and strings may differ only in their numbers: "
                f"{_as_label(later)!r} follows {_as_label(earlier)!r}"
            )
    return rows


def _rank(value: Any) -> tuple[str | None, list[float]] | None:
    """A shape, and numbers that order values of that shape: "v1.10" is ("v0.0", [1, 10])."""
    if type(value) is str:
        return _DIGITS.sub("0", value), [float(digits) for digits in _DIGITS.findall(value)]
    if type(value) in (int, float) and math.isfinite(value):
        return None, [value]
    return None


def _compare(found: Sequence[Any], row: Sequence[Any]) -> int:
    """The order that the leading values show, or 0 if they show none."""
    for value, known in zip(found, row, strict=True):
        left, right = _rank(value), _rank(known)
        if left is None or right is None or left[0] != right[0]:
            break
        if left[1] != right[1]:
            return -1 if left[1] < right[1] else 1
    return 0
