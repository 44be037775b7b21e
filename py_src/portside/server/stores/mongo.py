"""A MongoDB collection, keyed by `_id`."""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from typing import Any

from .credentials import describe, split_url
from .errors import ConflictError, RejectedError, StoreError, needs_extra
from .objects import ObjectStore
from .store import Fields, Record, Store, Unreadable

with needs_extra("mongo"):
    import bson
    import pymongo
    from bson.raw_bson import RawBSONDocument
    from pymongo import errors
    from pymongo.collection import Collection

    from . import extended_json

_OPTIONS: bson.CodecOptions[dict[str, Any]] = bson.CodecOptions(
    datetime_conversion=bson.DatetimeConversion.DATETIME_AUTO
)
_RAW = _OPTIONS.with_options(document_class=RawBSONDocument)
_EXACT = {"locale": "simple"}  # A collection's own collation may take an edit for no change.


class MongoStore(ObjectStore):
    """The document is in `field`, or is the whole record without its `_id`."""

    _system_fields = ("_id",)

    def __init__(
        self,
        url: str,
        collection: str,
        field: str | None = None,
        *,
        database: str | None = None,
        create: bool = False,
    ) -> None:
        self._url, self._database = url, database
        self._address, self._secrets = split_url(url)
        location = f"{self._address.rstrip('/')}/{database}" if database else self._address
        super().__init__(location, collection, field, create)

    @cached_property
    def _live_client(self) -> "pymongo.MongoClient[Any]":
        return pymongo.MongoClient(self._url)

    @contextmanager
    def _records(self) -> Iterator["Collection[Any]"]:
        try:
            # From the primary, or a lagging replica would make every write a conflict.
            primary = pymongo.ReadPreference.PRIMARY
            database = self._live_client.get_database(self._database, _RAW, primary)
            yield database[self._collection]
        except (errors.WriteError, bson.errors.BSONError, OverflowError, UnicodeError) as error:
            reason = str(error).partition(", full error")[0]  # The rest quotes the record.
            raise RejectedError(describe(Exception(reason), self._secrets)) from None
        except (errors.PyMongoError, ValueError) as error:
            raise StoreError(f"{self._address}: {describe(error, self._secrets)}") from None

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        with self._records() as records:
            item = _encode(self._item({"_id": key}, text, fields))
            try:
                records.insert_one(item)
            except errors.DuplicateKeyError as error:
                # Or else it broke another unique index.
                if "_id" in (error.details or {}).get("keyPattern", ()) or self.read(key):
                    return None
                raise
        return self._decode(item)

    def replace(self, record: Record, text: str | bytes, fields: Fields | None = None) -> Record:
        with self._records() as records:
            item = _encode(self._item(bson.decode(record.token.raw, _OPTIONS), text, fields))
            if not records.replace_one(_unchanged(record), item, collation=_EXACT).matched_count:
                raise ConflictError(record.key)
        return self._decode(item)

    def delete(self, record: Record) -> None:
        with self._records() as records:
            if not records.delete_one(_unchanged(record), collation=_EXACT).deleted_count:
                raise ConflictError(record.key)

    def count(self) -> int:
        if not self.exists():
            raise StoreError(f"there is no collection {self._collection!r} in {self._address}")
        with self._records() as records:
            return records.estimated_document_count()

    def places(self) -> Iterator[Any]:
        # One cursor, as a condition on `_id` would match keys of only one type.
        with self._records() as records:
            for item in records.find({}, {"_id": 1}, sort=[("_id", 1)], batch_size=1000):
                yield bson.decode(item.raw, _OPTIONS)["_id"]

    def read(self, key: Any) -> Record | None:
        with self._records() as records:
            item = records.find_one({"_id": {"$eq": key}})  # A key is never a query.
        return None if item is None else self._decode(item)

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        with self._records() as records:
            for item in records.find({"_id": {"$in": list(places)}}):
                yield self._decode(item)

    def keys(self, prefix: str) -> list[str]:
        with self._records() as records:
            found = records.find({"_id": {"$regex": f"^{re.escape(prefix)}"}}, {"_id": 1})
            return sorted(item["_id"] for item in found)

    def sibling(self, name: str) -> Store:
        sibling = copy(self)
        with self._records():
            sibling._live_client = self._live_client
        sibling._describe(f"portside_{name}", "doc")
        return sibling

    def exists(self) -> bool:
        with self._records() as records:
            return bool(records.database.list_collection_names(filter={"name": records.name}))

    def ensure(self) -> None:
        try:
            with self._records() as records:
                records.database.create_collection(records.name)
        except StoreError:
            if not self.exists():
                raise

    def pack(self, value: Any) -> str:
        return base64.b64encode(bson.encode(value)).decode()

    def unpack(self, text: str | bytes) -> Any:
        return bson.decode(base64.b64decode(text), _OPTIONS)

    def _to_json(self, value: Any) -> Any:
        return extended_json.to_json(value)

    def _from_json(self, value: Any, previous: Any) -> Any:
        return extended_json.from_json(value, previous)

    def _decode(self, raw: RawBSONDocument) -> Record:
        try:
            item = bson.decode(raw.raw, _OPTIONS)
        except bson.errors.InvalidBSON:
            lenient = _OPTIONS.with_options(unicode_decode_error_handler="replace")
            key = bson.decode(raw.raw, lenient)["_id"]
            return Record(key, Unreadable("has text that is not UTF-8"), {}, key, raw)
        return self._record(item["_id"], item, raw)


def _encode(item: dict[str, Any]) -> RawBSONDocument:
    return RawBSONDocument(bson.encode(item), _RAW)


def _unchanged(record: Record) -> dict[str, Any]:
    """There is no revision to compare, so the server compares the whole record."""
    return {"_id": {"$eq": record.key}, "$expr": {"$eq": ["$$ROOT", {"$literal": record.token}]}}
