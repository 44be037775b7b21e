"""An Azure Cosmos DB container. Writes are conditional on the ETag."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from typing import Any

from ... import pointers
from .credentials import describe, split_url
from .errors import ConflictError, RejectedError, StoreError, needs_extra, spell_key
from .objects import ObjectStore
from .store import Fields, Record, Store

with needs_extra("cosmos"):
    from azure.core import MatchConditions
    from azure.core.exceptions import AzureError
    from azure.cosmos import ContainerProxy, CosmosClient, PartitionKey, exceptions
    from azure.cosmos.partition_key import NonePartitionKeyValue, NullPartitionKeyValue

_Missing = exceptions.CosmosResourceNotFoundError
_Changed = exceptions.CosmosAccessConditionFailedError
_NO_PARTITION = ()  # In a key: the item has no such property.
_KEYS_IN_A_QUERY = 50


class CosmosStore(ObjectStore):
    """A key is the id, or `(id, partition value, ...)` if the partition key is not the id."""

    _system_fields = ("_rid", "_self", "_etag", "_attachments", "_ts")

    def __init__(
        self,
        connection_string: str,
        database: str,
        container: str,
        field: str | None = None,
        *,
        create: bool = False,
    ) -> None:
        settings = dict(item.strip().partition("=")[::2] for item in connection_string.split(";"))
        if not settings.get("AccountEndpoint") or not settings.get("AccountKey"):
            raise StoreError("a Cosmos DB address is AccountEndpoint=URL;AccountKey=KEY")
        self._endpoint = split_url(settings["AccountEndpoint"])[0].rstrip("/")
        self._secret, self._database = settings["AccountKey"], database
        super().__init__(f"{self._endpoint}/{database}", container, field, create)

    @cached_property
    def _live_client(self) -> CosmosClient:
        # An emulator, which has no TLS, has no regions to discover either.
        regions = self._endpoint.startswith("https:")
        return CosmosClient(self._endpoint, self._secret, enable_endpoint_discovery=regions)

    @cached_property
    def _live_partition(self) -> list[tuple[str, ...]]:
        """The paths of the partition key, or none if it is the id."""
        if not self.exists():
            raise StoreError(f"there is no container {self._collection!r} in {self._database!r}")
        with self._items() as items:
            paths = items.read()["partitionKey"]["paths"]
        return [] if paths == ["/id"] else [pointers.split(p.replace('"', "")) for p in paths]

    @contextmanager
    def _items(self) -> Iterator[ContainerProxy]:
        try:
            database = self._live_client.get_database_client(self._database)
            yield database.get_container_client(self._collection)
        except (AzureError, ValueError) as error:
            one_record = getattr(error, "status_code", None) in (400, 409, 413)
            kind = RejectedError if one_record else StoreError
            raise kind(f"{self.name}: {describe(error, [self._secret])}") from None

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        item = self._checked(key, {"id": self._split(key)[0], **self._item({}, text, fields)})
        with self._items() as items:
            try:
                return self._decode(items.create_item(item))
            except exceptions.CosmosResourceExistsError:
                # The same error says that it broke one of the container's unique keys.
                if not items.read().get("uniqueKeyPolicy", {}).get("uniqueKeys") or self.read(key):
                    return None
                raise

    def replace(self, record: Record, text: str | bytes, fields: Fields | None = None) -> Record:
        item = self._checked(record.key, self._item(record.token, text, fields))
        with self._items() as items:
            try:
                return self._decode(items.replace_item(item["id"], item, **_unchanged(record)))
            except (_Changed, _Missing):
                raise ConflictError(record.key) from None

    def delete(self, record: Record) -> None:
        with self._items() as items:
            try:
                items.delete_item(*self._split(record.key), **_unchanged(record))
            except (_Changed, _Missing):
                raise ConflictError(record.key) from None

    def places(self) -> Iterator[Any]:
        names = [f"p{number}" for number in range(len(self._live_partition))]
        columns = map("{} AS {}".format, map(_property, self._live_partition), names)
        for row in self._query(f"SELECT {', '.join(['c.id', *columns])} FROM c", {}):
            values = [row.get(name, _NO_PARTITION) for name in names]
            yield (row["id"], *values) if values else row["id"]

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        for start in range(0, len(places), _KEYS_IN_A_QUERY):
            keys = places[start : start + _KEYS_IN_A_QUERY]
            parameters: dict[str, Any] = {}
            where = " OR ".join(f"({self._matches(key, parameters)})" for key in keys)
            partition = self._split(keys[0])[1] if len(keys) == 1 else None
            items = self._query(f"SELECT * FROM c WHERE {where}", parameters, partition)
            yield from map(self._decode, items)

    def keys(self, prefix: str) -> list[str]:
        query = "SELECT c.id FROM c WHERE STARTSWITH(c.id, @prefix)"
        return sorted(row["id"] for row in self._query(query, {"@prefix": prefix}))

    def sibling(self, name: str) -> Store:
        sibling = copy(self)
        with self._items():
            sibling._live_client = self._live_client
        sibling._describe(f"portside_{name}", "doc")
        return sibling

    def exists(self) -> bool:
        with self._items() as items:
            try:
                items.read()
            except _Missing:
                return False
        return True

    def ensure(self) -> None:
        try:
            with self._items():
                database = self._live_client.get_database_client(self._database)
                database.create_container_if_not_exists(self._collection, PartitionKey("/id"))
        except StoreError:
            if not self.exists():  # Else another process was first.
                raise

    def pack(self, value: Any) -> str:
        # Compressed, so that the original of an item near the size limit fits under it.
        return base64.b64encode(zlib.compress(super().pack(value).encode())).decode()

    def unpack(self, text: str | bytes) -> Any:
        return super().unpack(zlib.decompress(base64.b64decode(text)))

    def _query(
        self, query: str, parameters: dict[str, Any], partition: Any = None
    ) -> Iterator[dict[str, Any]]:
        scope: dict[str, Any] = {"partition_key": partition}
        if partition is None:
            scope = {"enable_cross_partition_query": True}
        named = [{"name": name, "value": value} for name, value in parameters.items()]
        with self._items() as items:
            yield from items.query_items(query, parameters=named, **scope)

    def _matches(self, key: Any, parameters: dict[str, Any]) -> str:
        """The condition for one key. Its values are added to `parameters`."""
        conditions = []
        for path, value in zip([("id",), *self._live_partition], self._parts(key), strict=True):
            if isinstance(value, tuple | list):
                conditions.append(f"NOT IS_DEFINED({_property(path)})")
            else:
                name = f"@v{len(parameters)}"
                parameters[name] = value
                conditions.append(f"{_property(path)} = {name}")
        return " AND ".join(conditions)

    def _parts(self, key: Any) -> list[Any]:
        parts = list(key) if isinstance(key, tuple | list) else [key]
        if len(parts) != 1 + len(self._live_partition) or not isinstance(parts[0], str):
            shape = ", ".join(["id", *map(pointers.join, self._live_partition)])
            raise RejectedError(f"a key of this container is ({shape}), not {spell_key(key)}")
        return parts

    def _split(self, key: Any) -> tuple[str, Any]:
        """The id and partition key, as the driver takes them."""
        name, *values = self._parts(key)
        values = [_partition_value(value) for value in values] or [name]
        return name, values[0] if len(values) == 1 else values

    def _key(self, item: dict[str, Any]) -> Any:
        found = [pointers.get(item, path) for path in self._live_partition]
        values = [_NO_PARTITION if value is pointers.ABSENT else value for value in found]
        return (item.get("id"), *values) if values else item.get("id")

    def _checked(self, key: Any, item: dict[str, Any]) -> dict[str, Any]:
        if set(self._split(key)[0]) & set("/\\?#"):  # It would be read as another item's address.
            raise RejectedError(f"{spell_key(key)} cannot be the id of an item")
        if self._split(self._key(item)) != self._split(key):
            raise RejectedError("an item's id and partition key must be those of its key")
        try:
            json.dumps(item, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise RejectedError(f"an item must be JSON: {error}") from None
        return item

    def _decode(self, item: dict[str, Any]) -> Record:
        return self._record(self._key(item), item, dict(item))


def _property(path: tuple[str, ...]) -> str:
    return "c" + "".join(f"[{json.dumps(name)}]" for name in path)


def _partition_value(value: Any) -> Any:
    if value is None:
        return NullPartitionKeyValue
    return NonePartitionKeyValue if isinstance(value, tuple | list) else value


def _unchanged(record: Record) -> dict[str, Any]:
    return {"etag": record.token["_etag"], "match_condition": MatchConditions.IfNotModified}
