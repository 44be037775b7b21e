"""A MongoDB collection, keyed by `_id`."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

from .credentials import describe, split_url
from .errors import ConflictError, RejectedError, StoreError, needs_extra
from .objects import ObjectStore, SharedClient
from .store import Content, Fields, Record, Unreadable, Write

with needs_extra("mongo"):
    import bson
    import pymongo
    from bson.raw_bson import RawBSONDocument
    from pymongo import errors
    from pymongo.collection import Collection
    from pymongo.common import validate

    from . import extended_json

_OPTIONS: bson.CodecOptions[dict[str, Any]] = bson.CodecOptions(
    datetime_conversion=bson.DatetimeConversion.DATETIME_AUTO
)
_RAW = _OPTIONS.with_options(document_class=RawBSONDocument)
_LARGEST_RECORD = 16 * 2**20


class MongoStore(ObjectStore):
    """The document is in `field`, or is the whole record without its `_id`."""

    _system_fields = ("_id",)
    largest_text = 15 * 2**20

    def __init__(
        self,
        url: str,
        collection: str,
        field: str | None = None,
        *,
        database: str | None = None,
        create: bool = False,
    ) -> None:
        self._database = database
        self._address, self._secrets, *_ = split_url(url, _is_option)
        location = f"{self._address.rstrip('/')}/{database}" if database else self._address
        client = SharedClient(partial(pymongo.MongoClient, url))
        super().__init__(client, location, collection, field, create)

    @contextmanager
    def _records(self) -> Iterator["Collection[Any]"]:
        try:
            # Reads go to the primary, because a lagging replica would make every write a conflict.
            primary = pymongo.ReadPreference.PRIMARY
            database = self._client.get().get_database(self._database, _RAW, primary)
            yield database[self._collection]
        except errors.BulkWriteError as error:
            refused = error.details["writeErrors"]
            kind = RejectedError if refused else StoreError
            reason = (refused or error.details["writeConcernErrors"])[0]["errmsg"]
            raise kind(describe(Exception(reason), self._secrets)) from None
        except (errors.WriteError, bson.errors.BSONError, OverflowError, UnicodeError) as error:
            reason = str(error).partition(", full error")[0]  # The rest quotes the record.
            raise RejectedError(describe(Exception(reason), self._secrets)) from None
        except (errors.PyMongoError, ValueError) as error:
            raise StoreError(f"{self._address}: {describe(error, self._secrets)}") from None

    @cached_property
    def _live_has_collation(self) -> bool:
        # A user who may not list indexes gets False, with which a write is still exact.
        with self._records() as records, suppress(errors.OperationFailure):
            indexes = records.list_indexes()
            return any(each["name"] == "_id_" and "collation" in each for each in indexes)
        return False

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        with self._records() as records:
            item = _encode(self._item({"_id": key}, text, fields))
            try:
                records.insert_one(item)
            except errors.DuplicateKeyError as error:
                # The same error says that the record broke another unique index.
                if "_id" in (error.details or {}).get("keyPattern", ()) or self.read(key):
                    return None
                raise
        return self._decode(item)

    def add(self, texts: Mapping[str, str]) -> None:
        with self._records() as records:
            records.insert_many(self._item({"_id": key}, texts[key], None) for key in texts)

    def replace(self, record: Record, text: Content, fields: Fields | None = None) -> Record:
        with self._records() as records:
            item = _encode(self._item(_decode(record.token), text, fields))
            condition, collation, variables = self._unchanged(record, len(item.raw))
            write: Any = pymongo.ReplaceOne(condition, item, collation=collation)
            if not records.bulk_write([write], let=variables).matched_count:
                raise ConflictError(record.key)
        return self._decode(item)

    def delete(self, record: Record) -> None:
        with self._records() as records:
            condition, collation, variables = self._unchanged(record, 0)
            write = pymongo.DeleteOne(condition, collation=collation)
            if not records.bulk_write([write], let=variables).deleted_count:
                raise ConflictError(record.key)

    def count(self) -> int:
        if not self.exists():
            raise StoreError(f"there is no collection {self._collection!r} in {self._address}")
        with self._records() as records:
            return records.estimated_document_count()

    def places(self) -> Iterator[Any]:
        # This is one cursor, because a condition on `_id` would match keys of only one type.
        return self._ids(sort=[("_id", 1)], batch_size=1000)

    def census(self) -> Iterator[Any]:
        return self._ids(batch_size=100_000)

    def read(self, key: Any) -> Record | None:
        with self._records() as records:
            item = records.find_one({"_id": {"$eq": key}})  # A key is never a query.
        return None if item is None else self._decode(item)

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        with self._records() as records:
            for item in records.find({"_id": {"$in": list(places)}}):
                yield self._decode(item)

    def keys(self, prefix: str) -> list[str]:
        return sorted(self._ids({"_id": {"$regex": f"^{re.escape(prefix)}"}}))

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

    def text_after(self, write: Write) -> str | bytes | Unreadable:
        # A BSON value that a porter made may be read back in another spelling.
        if isinstance(write.text, str) and '"$' in write.text:
            with suppress(RejectedError), self._records():  # The write itself reports a refusal.
                item = self._item(_decode(write.record.token), write.text, write.fields)
                return self._decode(_encode(item)).text
        return super().text_after(write)

    def pack(self, value: Any) -> str:
        return base64.b64encode(bson.encode(value)).decode()

    def unpack(self, text: str | bytes) -> Any:
        return _decode(RawBSONDocument(base64.b64decode(text), _RAW))

    def _freeze(self, value: Any) -> dict[str, Any]:
        return {"bson": bson.encode({"value": value})}

    def _thaw(self, content: dict[str, Any]) -> Any:
        value = RawBSONDocument(content["bson"], _RAW)["value"]
        return dict(value) if self.field is None else value

    def _to_json(self, value: Any) -> Any:
        return extended_json.to_json(value)

    def _from_json(self, value: Any, previous: Any) -> Any:
        return extended_json.from_json(value, previous)

    def _ids(self, condition: dict[str, Any] | None = None, **options: Any) -> Iterator[Any]:
        with self._records() as records:
            for item in records.find(condition, {"_id": 1}, **options):
                yield _decode(item)["_id"]

    def _unchanged(self, record: Record, beside: int) -> tuple[dict[str, Any], Any, Any]:
        """The condition, collation and variables of a write that sends `beside` more bytes.

        There is no revision to compare, so the server compares the whole record.
        """
        read: Any = {"$literal": record.token}
        variables, collation = None, None
        if self._live_has_collation or len(record.token.raw) + beside > _LARGEST_RECORD // 2:
            # A variable does not count towards the size limit of the statement.
            read, variables = "$$read", {"read": read}
        same = [{"$eq": ["$$ROOT", read]}]
        if self._live_has_collation:
            # Only the collection's collation can use its index. It may take "A" for "a", but a
            # hash tells them apart.
            same.append({"$eq": [{"$toHashedIndexKey": each} for each in ("$$ROOT", read)]})
        else:
            collation = {"locale": "simple"}
        return {"_id": {"$eq": record.key}, "$expr": {"$and": same}}, collation, variables

    def _decode(self, raw: RawBSONDocument) -> Record:
        try:
            item = _decode(raw)
        except bson.errors.InvalidBSON:
            lenient = _OPTIONS.with_options(unicode_decode_error_handler="replace")
            key = bson.decode(raw.raw, lenient)["_id"]
            return Record(key, Unreadable("has text that is not UTF-8"), {}, key, raw)
        return self._record(item["_id"], item, raw)


def _encode(item: dict[str, Any]) -> RawBSONDocument:
    data = bson.encode(item)
    if len(data) > _LARGEST_RECORD:
        raise RejectedError("the record would be larger than MongoDB's limit of 16 MiB")
    return RawBSONDocument(data, _RAW)


def _decode(raw: RawBSONDocument) -> Any:
    # The driver turns any object with `$ref` and `$id` into a DBRef, which reorders its keys.
    return _inflate(raw) if b"$ref\0" in bytes(raw.raw) else bson.decode(raw.raw, _OPTIONS)


def _inflate(value: Any) -> Any:
    if isinstance(value, RawBSONDocument):
        return {name: _inflate(item) for name, item in value.items()}
    return list(map(_inflate, value)) if isinstance(value, list) else value


def _is_option(name: str, value: str) -> bool:
    with suppress(TypeError, ValueError):  # The driver itself reports a wrong value.
        try:
            validate(name, value)
        except errors.ConfigurationError:
            return False
    return True
