"""How a stored document says its version. web/src/porting/stamps.ts does the same in the page."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import pointers
from .errors import ChainError, InvalidValueError, quote
from .labels import Labels, Row, as_label
from .pointers import ABSENT


class Claim(NamedTuple):
    """A stamp's version. One outside the labels is -1 or past the last, and has only a `label`."""

    version: int
    label: Any
    document: Any


class Field:
    """The version sits in the document, at one or more JSON Pointers.

    `missing` is the version of a document with no stamp, and is never written. `labels[n]` is how
    version n is spelled: a number or a string such as "1.10", a tuple with one for each pointer,
    or a Range of those.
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
        self._places = [(path[:-1], path[-1]) for path in self._paths]
        self.pointers = pointers_
        self.missing = missing
        self._labels = None if labels is None else Labels(labels, len(self._paths))
        self.labels = None if self._labels is None else self._labels.declared

    def to_json(self) -> dict[str, Any]:
        labels = self._labels
        rows = labels and [list(row) for row in labels.rows]
        described: dict[str, Any] = {
            "pointers": list(self.pointers),
            "missing": self.missing,
            "labels": rows,
        }
        # Locks hold a fingerprint of this, so a stamp without ranges must not gain a key.
        if labels and labels.limits:
            described["below"] = {str(version): list(row) for version, row in labels.limits.items()}
        return described

    def label(self, version: int) -> Any:
        """How `version` is written. For a Range, that is its first label."""
        return as_label(self._row(version))

    def read(self, stored: Any, floor: int) -> Claim:
        found = self._find(stored)
        if found is None:
            if self.missing is None:
                raise InvalidValueError(self.pointers[0], "has no version")
            return Claim(self.missing, self.label(self.missing), stored)
        labels = self._labels
        if labels is None:
            number = _whole_number(found[0], self.pointers[0])
            return Claim(number, number, stored)
        label = as_label([None if value is ABSENT else value for value in found])
        if (version := labels.version_of(found)) is not None:
            return Claim(
                version, label if version in labels.limits else self.label(version), stored
            )
        if labels.is_older(found, floor):
            return Claim(-1, label, stored)
        if labels.is_newer_than_all(found):
            return Claim(len(labels.rows), label, stored)
        spelled = ", ".join("nothing" if value is ABSENT else quote(value) for value in found)
        raise InvalidValueError(self.pointers[0], f"{spelled} is not a known version")

    def absent_from(self, stored: Any) -> str | None:
        """If a stored value has no stamp at all, words for what it lacks."""
        return None if self._find(stored) else f"version at {self.pointers[0]}"

    def write(self, document: Any, version: int, *, newest: int | None = None) -> None:
        """Stamp a document in place. Only a stamp is replaced, and none that is above `newest`."""
        found = self._find(document)
        if found and not self._is_label_of(version - 1, found):
            self._check_replaceable(found, newest)
            if self._labels and self._labels.is_in_range(found, version):
                return  # It says this version already, and more exactly than the label would.
        row = self._row(version)
        for index, (way, name) in enumerate(self._places):
            if version == self.missing:
                parent = pointers.get(document, way)
                if isinstance(parent, dict):
                    parent.pop(name, None)
                continue
            parent = document
            for token in way:
                if isinstance(parent, dict):
                    parent.setdefault(token, {})
                parent = pointers.get(parent, (token,))
            if not isinstance(parent, dict):
                message = "must be an object, to hold the version"
                raise InvalidValueError(pointers.join(way), message)
            parent[name] = row[index]

    def wrap(self, document: Any, version: int, previous: Any = None) -> Any:
        return document

    def _row(self, version: int) -> Row:
        return (version,) if self._labels is None else self._labels.rows[version]

    def _find(self, stored: Any) -> Row | None:
        """The value at each pointer, or None if all are absent."""
        found: Row = ()
        for path in self._paths:
            found += (pointers.get(stored, path),)
        return None if found.count(ABSENT) == len(found) else found

    def _is_label_of(self, version: int, found: Row) -> bool:
        """A quick test for the usual case, since comparing labels by their order is slow."""
        return version >= 0 and found == self._row(version) and bool not in map(type, found)

    def _check_replaceable(self, found: Row, newest: int | None) -> None:
        labels = self._labels
        if labels is None:
            version = found[0] if _is_whole_number(found[0]) else None
            foreign = 0 if version is None else None
        elif labels.is_newer_than_all(found):
            version, foreign = len(labels.rows), None
        else:
            version, foreign = labels.version_of(found), labels.foreign_place(found)
        if foreign is not None:
            message = "holds a value that is not a version, which stamping would destroy"
            raise InvalidValueError(self.pointers[foreign], message)
        if version is not None and newest is not None and version > newest:
            raise InvalidValueError(self.pointers[0], "is a newer release's version")


class Envelope:
    """`{"format", "version", "data"}` around the data. Anything else is bare version 0."""

    labels = None
    missing = 0
    pointers: tuple[str, ...] = ()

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

    def absent_from(self, stored: Any) -> str | None:
        return None if self._is_envelope(stored) else f"envelope of the format {quote(self.format)}"

    def write(self, document: Any, version: int, *, newest: int | None = None) -> None:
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
    if not _is_whole_number(value):
        message = f"{quote(value)} is not a version, which is a whole number from 0"
        raise InvalidValueError(pointer, message)
    return int(value)


def _is_whole_number(value: Any) -> bool:
    if isinstance(value, float):
        return value >= 0 and value.is_integer()
    return type(value) is int and value >= 0
