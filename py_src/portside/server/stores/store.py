"""The interface that port on read, scoped migrations and the sweep are written against."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from . import tagged
from .errors import ConflictError, RejectedError

Fields = Mapping[str, Any]


@dataclass(frozen=True)
class Unreadable:
    """Stands for the text of a record that has none, so that the records after it are read."""

    reason: str


class Record(NamedTuple):
    key: Any
    text: str | bytes | Unreadable
    """The document, as JSON."""
    fields: Fields
    """The record's other columns or fields, as the driver gives them."""
    place: Any
    """What `fetch` finds it by. Most stores use the key."""
    token: Any
    """What the store compares, to tell that the record is as it was read."""


class Write(NamedTuple):
    record: Record
    text: str | bytes
    fields: Fields | None = None


class Store(ABC):
    """Connects on first use. Threads may share one, and a pickled copy connects again."""

    name: str
    """For people, without credentials."""
    target = ""
    """Tells this table or collection from others in its database, wherever that is."""
    keeps_text = True
    """Whether a text is read back exactly as written, rather than as an equal value."""

    def read(self, key: Any) -> Record | None:
        return next(self.fetch([key]), None)

    @abstractmethod
    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        """The new record, or None if the key is taken."""

    @abstractmethod
    def replace(self, record: Record, text: str | bytes, fields: Fields | None = None) -> Record:
        """The record as written, or ConflictError. `fields` takes the place of `record.fields`."""

    @abstractmethod
    def delete(self, record: Record) -> None:
        """Raises ConflictError unless the record is as it was read."""

    @abstractmethod
    def places(self) -> Iterator[Any]:
        """The place of every record, in constant memory and without keeping writers out."""

    @abstractmethod
    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        """The records that are still there. With `fields=False` a store may leave those out."""

    @abstractmethod
    def lock(self, name: str) -> AbstractContextManager[object]:
        """Excludes other threads and processes. A holder that dies lets go."""

    @abstractmethod
    def sibling(self, name: str) -> "Store":
        """A store for Portside's own records, in the same database. It may not exist yet."""

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def ensure(self) -> None:
        """Create the table, collection or folder unless it exists."""

    def count(self) -> int:
        return sum(1 for _ in self.places())

    def keys(self, prefix: str) -> list[str]:
        return sorted(key for key in self.places() if key.startswith(prefix))

    def replace_many(self, writes: Sequence[Write]) -> list[ConflictError | RejectedError | None]:
        """What kept each from being written, if anything did."""
        errors: list[ConflictError | RejectedError | None] = []
        for write in writes:
            try:
                self.replace(*write)
                errors.append(None)
            except (ConflictError, RejectedError) as error:
                errors.append(error)
        return errors

    def pack(self, value: Any) -> str:
        """Text for a value that holds this store's keys and fields, which may not be JSON."""
        return json.dumps(value, default=tagged.tag, check_circular=False, separators=(",", ":"))

    def unpack(self, text: str | bytes) -> Any:
        return json.loads(text, object_hook=tagged.untag)

    def close(self) -> None:  # noqa: B027
        """Let go of connections. The next use opens new ones."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_live")}


def changed_fields(before: Fields, after: Fields) -> dict[str, Any]:
    """The fields of `after` that are new or different. `==` would take true for 1."""
    return {
        name: value
        for name, value in after.items()
        if name not in before or repr(before[name]) != repr(value)
    }
