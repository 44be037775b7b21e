"""How an app spells its versions, when they are not 0, 1, 2 and so on."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .errors import ChainError
from .pointers import ABSENT

_DIGITS = re.compile(r"[0-9]+")

Row = tuple[Any, ...]
"""One value for each of a stamp's pointers."""


@dataclass(frozen=True)
class Range:
    """A label for all the releases that stored one shape: `first`, and the rest `below` a limit.

    The limit is what lets this release tell a later shape from its own.
    """

    first: Any
    below: Any = field(kw_only=True)


class Labels:
    """The labels of versions 0, 1, 2 and so on, and where a stored stamp falls among them."""

    def __init__(self, labels: Sequence[Any], width: int) -> None:
        self.rows = [_row(x.first if isinstance(x, Range) else x, width) for x in labels]
        self.limits = {
            version: _row(label.below, width)
            for version, label in enumerate(labels)
            if isinstance(label, Range)
        }
        for version, row in enumerate(self.rows):
            limit = self.limits.get(version)
            if limit:
                _check_order(row, limit, may_equal=False)
            for following in self.rows[version + 1 : version + 2]:
                _check_order(limit or row, following, may_equal=bool(limit))
        self.declared = tuple(
            Range(as_label(row), below=as_label(self.limits[version]))
            if version in self.limits
            else as_label(row)
            for version, row in enumerate(self.rows)
        )

    def version_of(self, found: Row) -> int | None:
        for version, row in enumerate(self.rows):
            if all(map(_equal, found, row)) or self.is_in_range(found, version):
                return version
        return None

    def is_in_range(self, found: Row, version: int) -> bool:
        """False for a version whose label is not a Range."""
        if version not in self.limits:
            return False
        first, limit = self.rows[version], self.limits[version]
        return (
            all(self._compare([a], [b]) is not None for a, b in zip(found, first, strict=True))
            and self._compare(found, first) != -1
            and self._compare(found, limit) == -1
        )

    def is_older(self, found: Row, version: int) -> bool:
        return self._compare(found, self.rows[version]) == -1

    def is_newer_than_all(self, found: Row) -> bool:
        if limit := self.limits.get(len(self.rows) - 1):
            return self._compare(found, limit) in (0, 1)
        return self._compare(found, self.rows[-1]) == 1

    def foreign_place(self, found: Row) -> int | None:
        """The index of the first value that no label accounts for. A value may be absent."""
        if self.version_of(found) is not None:
            return None
        rows = self.rows
        for place, value in enumerate(found):
            rows = [row for row in rows if value is ABSENT or _equal(value, row[place])]
            if not rows:
                return place
        return None

    def _compare(self, found: Sequence[Any], row: Sequence[Any]) -> int | None:
        return _compare(found, row, allow_suffix=bool(self.limits))


def as_label(row: Sequence[Any]) -> Any:
    return row[0] if len(row) == 1 else tuple(row)


def _row(label: Any, width: int) -> Row:
    row = tuple(label) if isinstance(label, tuple | list) else (label,)
    if len(row) != width or not all(isinstance(value, str) or _is_number(value) for value in row):
        raise ChainError(f"the label {row!r} must have one number or string for each pointer")
    return row


def _check_order(earlier: Row, later: Row, *, may_equal: bool) -> None:
    order = _compare(earlier, later, allow_suffix=False)
    if order != -1 and not (may_equal and order == 0):
        raise ChainError(
            f"labels must ascend, and strings may differ only in their numbers: "
            f"{as_label(later)!r} follows {as_label(earlier)!r}"
        )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _equal(value: Any, known: Any) -> bool:
    return bool(value == known) and not isinstance(value, bool)


def _compare(found: Sequence[Any], row: Sequence[Any], *, allow_suffix: bool) -> int | None:
    """-1, 0 or 1, by the first values that differ. None if some before those cannot be compared."""
    for value, known in zip(found, row, strict=True):
        if isinstance(value, str) and isinstance(known, str):
            # Strings compare by their numbers, if the text around the numbers is the same.
            shape, known_shape = _DIGITS.sub("0", value), _DIGITS.sub("0", known)
            # A pre-release such as 4.0.0-beta.1 may already store the shape of 4.0.0, so it counts
            # as that release, although Semantic Versioning sorts it lower.
            has_suffix = shape.startswith((f"{known_shape}-", f"{known_shape}+"))
            if shape != known_shape and not (allow_suffix and has_suffix):
                return None
            right = [float(digits) for digits in _DIGITS.findall(known)]
            left = [float(digits) for digits in _DIGITS.findall(value)[: len(right)]]
        elif _is_number(value) and _is_number(known):
            left, right = [value], [known]
        else:
            return None
        if left != right:
            return -1 if left < right else 1
    return 0
