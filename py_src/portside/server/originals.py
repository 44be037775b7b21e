"""What a port replaced. It stays in the same database, where every process can reach it.

A *batch* is one record with the originals of one write, under the key PREFIX.GROUP.TIME. Its group
is the run of a sweep, or the checksum of the key of a document that was opened. Beside a batch
are BATCH.index, which spares a search from reading it, and BATCH.0, ... if it was cut in pieces.
"""

import secrets
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from .. import codec
from . import own_records
from .digests import digest
from .stores.errors import ConflictError, NotKeptError, RejectedError, StoreError
from .stores.store import Content, Record, Store, Write, WriteResult, changed_fields


class Original(NamedTuple):
    key: Any
    place: Any
    content: Content
    digest: str
    """The digest of the document that replaced it."""
    old_fields: dict[str, Any]
    new_fields: dict[str, Any]
    """Only the fields that the hook changed. One that it added or removed is on one side only."""
    read_back: bool = False
    """Whether `digest` and `new_fields` are of what was stored, rather than of what was sent."""


@dataclass(frozen=True)
class Copy:
    """A document's text from before it was ported."""

    key: Any
    text: str
    saved_at: datetime


class Originals:
    """Those of one domain, at one pointer, in one store."""

    def __init__(self, store: Store, domain: str, at: str) -> None:
        self._documents = store
        self.prefix = own_records.name_of(store.target, domain, at)
        self._ready = False

    @cached_property
    def store(self) -> Store:
        return self._documents.sibling("originals")

    def keys(self, prefix: str) -> list[str]:
        return self.store.keys(prefix) if self.store.exists() else []

    def replace(self, writes: Sequence[Write], run: str | None = None) -> list[WriteResult]:
        """Write records, and keep what they replace. NotKeptError says that none was written."""
        prefix = f"{self.prefix}.{run}." if run else self._opened(writes[0].record.key)
        kept: dict[str, str] = {}

        def keep(writes: Sequence[Write], written: Sequence[Record] | None) -> None:
            try:
                records = self._records(prefix, writes, written, indexed=run is not None)
                self.store.add(records)
            except StoreError as error:
                self._ready = isinstance(error, RejectedError)  # The table may have been dropped.
                raise _not_kept(error) from error
            kept.update(records)

        try:
            if not self._ready:
                self.store.ensure()
                self._ready = True
        except StoreError as error:
            raise _not_kept(error) from error
        results = self._documents.replace_many(writes, keep)
        if not any(isinstance(result, Record) for result in results):
            self.delete(list(kept))  # A run that wrote nothing must not look like one to undo.
        return results

    def read(self, batch: str) -> list[Original]:
        record = self.store.read(batch)
        return self._originals_in(record) if record else []

    def delete(self, keys: Sequence[str]) -> None:
        for key in keys:
            self.store.discard(key)

    def copies(self, key: Any) -> list[Copy]:
        """Newest first."""
        key, is_wanted = self._matcher(key)
        copies: dict[str, Copy] = {}
        for batch in self._batches_with(key):
            saved_at = datetime.fromtimestamp(int(_time_of(batch)) / 1e9, UTC)
            for original in filter(is_wanted, self.read(batch)):
                text = codec.decode(self._documents.text_of(original.content))
                copies.setdefault(text, Copy(original.key, text, saved_at))
        return list(copies.values())

    def discard(self, key: Any) -> None:
        """Delete one record's originals, and leave the others of their batches."""
        key, is_wanted = self._matcher(key)
        for batch in self._batches_with(key):
            while record := self.store.read(batch):
                originals = self._originals_in(record)
                others = [tuple(each) for each in originals if not is_wanted(each)]
                with suppress(ConflictError):
                    if not others:
                        self.delete(self.store.keys(batch))
                    elif len(others) < len(originals):
                        self.store.replace(record, self._pack(originals=others))
                    break

    def _records(
        self, prefix: str, writes: Sequence[Write], written: Sequence[Record] | None, indexed: bool
    ) -> dict[str, str]:
        """The records that hold the originals. A batch comes after the records that it needs."""
        originals = list(map(self._original, writes, written or repeat(None)))
        records, limit = {}, self.store.largest_text
        for some, text in own_records.fitting(originals, self._pack_originals, limit):
            batch = f"{prefix}{time.time_ns():020}-{secrets.token_hex(8)}"
            if indexed:
                checksums = " ".join(_checksum(original[0]) for original in some)
                records[f"{batch}.index"] = own_records.dumps("originals-index", keys=checksums)
            if limit and len(text) > limit:
                pieces = [text[start : start + limit] for start in range(0, len(text), limit)]
                records |= {f"{batch}.{number}": piece for number, piece in enumerate(pieces)}
                text = self._pack(pieces=len(pieces))
            records[batch] = text
        return records

    def _original(self, write: Write, stored: Record | None) -> tuple[Any, ...]:
        """The fields of an `Original`."""
        record, _, fields = write
        old: dict[str, Any] = {}
        new: dict[str, Any] = {}
        if fields is not None:
            old, new = changed_fields(fields, record.fields), changed_fields(record.fields, fields)
        if stored:
            new = {name: stored.fields[name] for name in new}
            written = digest(stored.text, exact=True)
        else:
            written = digest(self._documents.text_after(write), self._documents.keeps_text)
        content = self._documents.content_of(record)
        return record.key, record.place, content, written, old, new, stored is not None

    def _pack_originals(self, originals: Sequence[tuple[Any, ...]]) -> str:
        return self._pack(originals=originals)

    def _pack(self, **content: Any) -> str:
        return self._documents.pack({**own_records.header("originals"), **content})

    def _originals_in(self, record: Record) -> list[Original]:
        batch = own_records.loads("originals", record, self._documents.unpack)
        if "pieces" in batch:
            pieces = (self.store.read(f"{record.key}.{n}") for n in range(batch["pieces"]))
            whole = record._replace(text="".join(str(piece.text) for piece in pieces if piece))
            batch = own_records.loads("originals", whole, self._documents.unpack)
        return [Original(*original) for original in batch["originals"]]

    def _opened(self, key: Any) -> str:
        return f"{self.prefix}-opened.{_checksum(key)}."

    def _batches_with(self, key: Any) -> Iterator[str]:
        """The batches that may have an original of this key, newest first."""
        keys = {*self.keys(self._opened(key)), *self.keys(f"{self.prefix}.")}
        for batch in sorted(filter(is_batch, keys), key=_time_of, reverse=True):
            index = self.store.read(f"{batch}.index") if f"{batch}.index" in keys else None
            if not index or _checksum(key) in own_records.loads("originals-index", index)["keys"]:
                yield batch

    def _matcher(self, key: Any) -> tuple[Any, Callable[[Original], bool]]:
        """The key as the store spells it, and a test for its originals. "42" may find row 42."""
        record = self._documents.read(key)
        key = record.key if record else key

        def is_wanted(original: Original) -> bool:
            if _listed(original.key) == _listed(key):
                return True
            # With the record gone, only the spelling is left to go by.
            alike = not record and str(original.key) == str(key)
            return alike and not self._documents.read(original.key)

        return key, is_wanted


def is_batch(key: str) -> bool:
    return key.count(".") == 2 and _time_of(key).isdigit()


def _time_of(batch: str) -> str:
    return batch.rpartition(".")[2].partition("-")[0]


def _listed(key: Any) -> Any:
    """A key as it comes back from being packed."""
    return list(map(_listed, key)) if isinstance(key, tuple | list) else key


def _checksum(key: Any) -> str:
    return f"{zlib.crc32(str(_listed(key)).encode(errors='surrogatepass')):08x}"


def _not_kept(error: StoreError) -> NotKeptError:
    return NotKeptError(f"the original could not be kept, so nothing was written: {error}")
