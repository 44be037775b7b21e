"""The interface that port on read, scoped migrations and the sweep are written against."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

from ... import quick_json, values
from . import tagged
from .errors import ConflictError, RejectedError, StoreError

Fields = Mapping[str, Any]
Content = str | bytes | dict[str, Any]
"""JSON text, or a store's own exact form of a document, which `Store.content_of` gave."""
_Item = TypeVar("_Item")
_NEED_NO_TAG = frozenset((dict, list, tuple, str, int, bool, type(None)))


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
    text: Content
    fields: Fields | None = None


WriteResult = Record | ConflictError | RejectedError
"""The record as it is now stored, or the reason why it was not written."""
Keep = Callable[[Sequence[Write], Sequence[Record] | None], object]
"""Keeps what some writes replace. A store that can tell also passes the records as written."""


class Store(ABC):
    """Connects on first use. Threads may share one, and a pickled copy connects again."""

    name: str
    """For people, without credentials."""
    target = ""
    """Tells this table or collection from others in its database, wherever that is."""
    keeps_text = True
    """Whether a text is read back exactly as written, rather than as an equal value."""
    largest_text: int | None = None
    """How many bytes of text one record can take, if the database has a low limit."""

    def read(self, key: Any) -> Record | None:
        return next(self.fetch([key]), None)

    @abstractmethod
    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        """The new record, or None if the key is taken."""

    @abstractmethod
    def replace(self, record: Record, text: Content, fields: Fields | None = None) -> Record:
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

    def discard(self, key: Any) -> Record | None:
        """Delete a record whatever it holds. Gives it, if it was there."""
        while record := self.read(key):
            with suppress(ConflictError):
                self.delete(record)
                break
        return record

    def count(self) -> int:
        return sum(1 for _ in self.places())

    def census(self) -> Iterator[Any]:
        """Every place again, found by other means than `places`, to check a sweep against.

        It raises StoreError if records may be hidden. This default can only compare counts.
        """
        before, listed = self.count(), 0
        for place in self.places():
            listed += 1
            yield place
        if listed < before and listed < self.count():
            raise StoreError(f"{self.name} counts {before} records, but lists only {listed}")

    def identity(self, place: Any) -> Any:
        """The part of a place that stays the same when the store moves the record."""
        return place

    def keys(self, prefix: str) -> list[str]:
        return sorted(key for key in self.places() if key.startswith(prefix))

    def add(self, texts: Mapping[str, str]) -> None:
        """Create records in order, under keys that are known to be free."""
        for key, text in texts.items():
            self.create(key, text)

    def replace_many(self, writes: Sequence[Write], keep: Keep | None = None) -> list[WriteResult]:
        """No write is final until `keep` has returned. If it raises, nothing was written."""
        if keep:
            keep(writes, None)
        results: list[WriteResult] = []
        for write in writes:
            try:
                results.append(self.replace(*write))
            except (ConflictError, RejectedError) as error:
                results.append(error)
        return results

    def content_of(self, record: Record) -> Content:
        """What `replace` takes to put this record's document back exactly as it is now."""
        assert not isinstance(record.text, Unreadable)
        return record.text

    def text_of(self, content: Content) -> str | bytes:
        assert not isinstance(content, dict)
        return content

    def text_after(self, write: Write) -> str | bytes | Unreadable:
        """The text that the record will have, for a store that keeps originals before it writes."""
        return self.text_of(write.text)

    def pack(self, value: Any) -> str:
        """Text for a value that holds this store's keys and fields, which may not be JSON."""
        # A limit needs the standard encoder, whose text has one byte for each character.
        is_simple = self.largest_text is None and values.holds_only(value, _NEED_NO_TAG)
        if is_simple and (text := quick_json.dumps(value, has_floats=False)):
            return text
        value = tagged.tag_numbers(value)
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
        return without_live(self)


def without_live(holder: object) -> dict[str, Any]:
    """The state to pickle or copy. Attributes named `_live...` are made again on first use."""
    return {name: value for name, value in vars(holder).items() if not name.startswith("_live")}


def changed_fields(before: Fields, after: Fields) -> dict[str, Any]:
    """The fields of `after` that are new or different. `==` would take true for 1."""
    return {
        name: value
        for name, value in after.items()
        if name not in before or repr(before[name]) != repr(value)
    }


def weight(record: Record) -> int:
    """About how much a record adds to a batch. Its fields are only held, so they count less."""
    text = 0 if isinstance(record.text, Unreadable) else len(record.text)
    return text + _size(record.fields) // 2 if record.fields else text


def batches(items: Iterable[_Item], record_of: Callable[[_Item], Record]) -> Iterator[list[_Item]]:
    """Groups of about 4 MiB: enough to make commits few, and little enough to hold in memory."""
    batch: list[_Item] = []
    total = 0
    for item in items:
        added = weight(record_of(item))
        if batch and total + added > 4 * 2**20:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += added
    if batch:
        yield batch


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    if isinstance(value, list):
        return sum(map(_size, value))
    return len(value) if isinstance(value, str | bytes) else 8
