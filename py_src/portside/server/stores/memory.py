"""A store for tests."""

import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from typing import Any

from ... import codec
from ..legacy import retain_legacy
from .errors import ConflictError
from .store import Content, Fields, Record, Store


class MemoryStore(Store):
    """`documents` maps keys to values or JSON texts, and `legacy` names to `{version, records}`."""

    def __init__(
        self,
        documents: Mapping[Any, Any] | None = None,
        *,
        legacy: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        self.name = f"memory:{uuid.uuid4().hex}"
        self._records: dict[Any, Record] = {}
        self._guard = threading.Lock()
        self._locks: dict[str, threading.Lock] = {}
        self._siblings: dict[str, MemoryStore] = {}
        for key, value in (documents or {}).items():
            self.create(key, value if isinstance(value, str) else codec.dumps(value))
        for source, fixture in (legacy or {}).items():
            retain_legacy(self, source, **fixture)

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        with self._guard:
            return None if key in self._records else self._put(key, text, fields or {})

    def replace(self, record: Record, text: Content, fields: Fields | None = None) -> Record:
        with self._guard:
            stored = self._unchanged(record)
            fields = stored.fields if fields is None else fields
            return self._put(record.key, self.text_of(text), fields)

    def delete(self, record: Record) -> None:
        with self._guard:
            del self._records[self._unchanged(record).key]

    def places(self) -> Iterator[Any]:
        return iter(list(self._records))

    def census(self) -> Iterator[Any]:
        return iter(list(self._records))

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        for record in filter(None, map(self._records.get, places)):
            yield record._replace(fields=deepcopy(record.fields))

    def lock(self, name: str) -> AbstractContextManager[object]:
        return self._locks.setdefault(name, threading.Lock())

    def sibling(self, name: str) -> Store:
        return self._siblings.setdefault(name, MemoryStore())

    def exists(self) -> bool:
        return True

    def ensure(self) -> None:
        pass

    def _put(self, key: Any, text: str | bytes, fields: Fields) -> Record:
        record = Record(key, text, fields, key, object())
        self._records[key] = record._replace(fields=deepcopy(fields))
        return record

    def _unchanged(self, record: Record) -> Record:
        stored = self._records.get(record.key)
        if stored is None or stored.token is not record.token:
            raise ConflictError(record.key)
        return stored

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("a MemoryStore cannot be shared with another process")
