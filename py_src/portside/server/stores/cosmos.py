"""An Azure Cosmos DB container. Writes are conditional on the ETag."""

import base64
import json
import random
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any, TypeVar

from ... import pointers
from ...exact import ExactNumber, read_float
from .credentials import describe, split_url
from .errors import ConflictError, RejectedError, StoreError, needs_extra, spell_key
from .objects import ROUNDED, ObjectStore, SharedClient
from .store import Content, Fields, Record

with needs_extra("cosmos"):
    from azure.core import MatchConditions
    from azure.core.credentials import TokenCredential
    from azure.core.exceptions import AzureError
    from azure.cosmos import ContainerProxy, CosmosClient, PartitionKey, exceptions
    from azure.cosmos.partition_key import NonePartitionKeyValue, NullPartitionKeyValue, _Empty

_Missing = exceptions.CosmosResourceNotFoundError
_Changed = exceptions.CosmosAccessConditionFailedError
_Result = TypeVar("_Result")
_ABSENT = ()
"""In a key, this says that the item does not have that property."""
_KEYS_IN_A_QUERY = 50
RETRY_SECONDS = 300.0


class CosmosStore(ObjectStore):
    """A key is the id, or `(id, partition value, ...)` if the partition key is not the id."""

    _system_fields = ("_rid", "_self", "_etag", "_attachments", "_ts")
    largest_text = 1_900_000
    _live_exists = False

    def __init__(
        self,
        connection_string: str | CosmosClient,
        database: str,
        container: str,
        field: str | None = None,
        *,
        credential: TokenCredential | None = None,
        create: bool = False,
    ) -> None:
        """The app's own client may take the place of the string. The store never closes it."""
        self._secret, self._database = "", database
        if isinstance(connection_string, CosmosClient):
            endpoint = connection_string.client_connection.url_connection
            client = SharedClient(None, connection_string)
        elif isinstance(connection_string, str):
            pairs = (item.strip().partition("=")[::2] for item in connection_string.split(";"))
            settings = dict(pairs)
            if not settings.get("AccountEndpoint"):
                raise StoreError("a Cosmos DB address is AccountEndpoint=URL;AccountKey=KEY")
            endpoint, self._secret = settings["AccountEndpoint"], settings.get("AccountKey", "")
            client = SharedClient(partial(_connect, _name(endpoint), credential or self._secret))
        else:
            raise TypeError("give a connection string or azure.cosmos.CosmosClient, not aio's")
        super().__init__(client, f"{_name(endpoint)}/{database}", container, field, create)

    @contextmanager
    def _items(self) -> Iterator[ContainerProxy]:
        try:
            database = _retrying(self._client.get).get_database_client(self._database)
            yield database.get_container_client(self._collection)
        except (AzureError, ValueError) as error:
            if isinstance(error, _Missing):
                self._live_exists = False  # The container may have been deleted.
            one_record = getattr(error, "status_code", None) in (400, 409, 413)
            kind = RejectedError if one_record else StoreError
            raise kind(f"{self.name}: {describe(error, [self._secret])}") from None

    def exists(self) -> bool:
        """It also reads the container's metadata, once."""
        if not self._live_exists:
            with self._items() as items, suppress(_Missing):
                self._live_metadata = _retrying(items.read)
                self._live_exists = True
        return self._live_exists

    @cached_property
    def _live_partition(self) -> list[tuple[str, ...]]:
        """The paths of the partition key, or none if the id alone finds an item."""
        if not self.exists():
            raise StoreError(f"there is no container {self._collection!r} in {self._database!r}")
        paths = self._live_metadata.get("partitionKey", {}).get("paths", [])
        return [] if paths == ["/id"] else [pointers.split(p.replace('"', "")) for p in paths]

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        item = self._checked(key, {"id": self._parts(key)[0], **self._item({}, text, fields)})
        with self._items() as items:
            try:
                return self._decode(_retrying(items.create_item, item, no_response=False))
            except exceptions.CosmosResourceExistsError:
                # The same error says that the item broke one of the container's unique keys.
                unique = self._live_metadata.get("uniqueKeyPolicy", {}).get("uniqueKeys")
                if not unique or self.read(key):
                    return None
                raise

    def replace(self, record: Record, text: Content, fields: Fields | None = None) -> Record:
        item = self._checked(record.key, self._item(record.token, text, fields))
        with self._items() as items:
            try:
                options = {**_unchanged(record), "no_response": False}
                return self._decode(_retrying(items.replace_item, item["id"], item, **options))
            except (_Changed, _Missing):
                raise ConflictError(record.key) from None

    def delete(self, record: Record) -> None:
        name, partition = self._parts(record.key)[0], self._partition_key(record.key)
        with self._items() as items:
            try:
                _retrying(items.delete_item, name, partition, **_unchanged(record))
            except (_Changed, _Missing):
                raise ConflictError(record.key) from None

    def count(self) -> int:
        _ = self._live_partition  # This names a container that is missing.
        return sum(self._query("SELECT VALUE COUNT(1) FROM c", {}))

    def places(self) -> Iterator[Any]:
        return self._list(page=1000)

    def census(self) -> Iterator[Any]:
        return self._list(page=10_000)

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        for start in range(0, len(places), _KEYS_IN_A_QUERY):
            keys = places[start : start + _KEYS_IN_A_QUERY]
            parameters: dict[str, Any] = {}
            where = " OR ".join(f"({self._matches(key, parameters)})" for key in keys)
            # A key with a null or absent part is looked for in every partition, which always works.
            whole = all(part not in (None, _ABSENT) for part in self._parts(keys[0]))
            scoped = len(keys) == 1 and whole and "partitionKey" in self._live_metadata
            partition = self._partition_key(keys[0]) if scoped else None
            items = self._query(f"SELECT * FROM c WHERE {where}", parameters, partition)
            yield from map(self._decode, items)

    def keys(self, prefix: str) -> list[str]:
        query = "SELECT c.id FROM c WHERE STARTSWITH(c.id, @prefix)"
        return sorted(row["id"] for row in self._query(query, {"@prefix": prefix}))

    def ensure(self) -> None:
        if self.exists():
            return
        try:
            with self._items():
                database = self._client.get().get_database_client(self._database)
                _retrying(database.create_container, self._collection, PartitionKey("/id"))
        except StoreError:
            if not self.exists():  # If it exists now, another process was first.
                raise

    def pack(self, value: Any) -> str:
        # The text is compressed, because writing costs request units for each kilobyte.
        return base64.b64encode(zlib.compress(super().pack(value).encode())).decode()

    def unpack(self, text: str | bytes) -> Any:
        return super().unpack(zlib.decompress(base64.b64decode(text)))

    def _from_json(self, value: Any, previous: Any) -> Any:
        # Cosmos DB promises only double precision, but it has shown that it keeps what it holds.
        if (long := set(_long_integers(value))) and long - set(_long_integers(previous)):
            raise RejectedError(ROUNDED)
        return value

    def _list(self, page: int) -> Iterator[Any]:
        names = [f"p{number}" for number in range(len(self._live_partition))]
        columns = map("{} AS {}".format, map(_property, self._live_partition), names)
        for row in self._query(f"SELECT {', '.join(['c.id', *columns])} FROM c", {}, page=page):
            values = [row.get(name, _ABSENT) for name in names]
            yield (row["id"], *values) if values else row["id"]

    def _query(
        self, query: str, parameters: dict[str, Any], partition: Any = None, page: int = 1000
    ) -> Iterator[Any]:
        scope: dict[str, Any] = {"partition_key": partition}
        if partition is None:
            scope = {"enable_cross_partition_query": True}
        named = [{"name": name, "value": value} for name, value in parameters.items()]
        with self._items() as items:
            found = _retrying(items.query_items, query, named, max_item_count=page, **scope)
            pages = found.by_page()
            # A page that failed is asked for again, from the same continuation token.
            while (rows := _retrying(next, pages, None)) is not None:
                yield from rows

    def _matches(self, key: Any, parameters: dict[str, Any]) -> str:
        """The condition for one key. Its values are added to `parameters`."""
        conditions = []
        for path, value in zip([("id",), *self._live_partition], self._parts(key), strict=True):
            if value == _ABSENT:
                conditions.append(f"NOT IS_DEFINED({_property(path)})")
            elif value is None:
                conditions.append(f"IS_NULL({_property(path)})")
            else:
                name = f"@v{len(parameters)}"
                parameters[name] = value
                conditions.append(f"{_property(path)} = {name}")
        return " AND ".join(conditions)

    def _parts(self, key: Any) -> list[Any]:
        parts = list(key) if isinstance(key, tuple | list) else [key]
        if self._live_partition == [("_partitionKey",)] and len(parts) == 1:
            parts.append(_ABSENT)  # Azure shows this path for a container with no partition key.
        if len(parts) != 1 + len(self._live_partition) or not isinstance(parts[0], str):
            shape = ", ".join(["id", *map(pointers.join, self._live_partition)])
            raise RejectedError(f"a key of this container is ({shape}), not {spell_key(key)}")
        return [_ABSENT if part == [] else part for part in parts]

    def _partition_key(self, key: Any) -> Any:
        """As the driver takes it."""
        name, *values = self._parts(key)
        if len(values) > 1:
            # The driver itself writes null for a level that is absent.
            return [None if value == _ABSENT else value for value in values]
        if not values:
            return name if "partitionKey" in self._live_metadata else _Empty()
        if values[0] is None:
            return NullPartitionKeyValue
        return NonePartitionKeyValue if values[0] == _ABSENT else values[0]

    def _key(self, item: dict[str, Any]) -> Any:
        found = [pointers.get(item, path) for path in self._live_partition]
        values = [_ABSENT if value is pointers.ABSENT else value for value in found]
        return (item.get("id"), *values) if values else item.get("id")

    def _checked(self, key: Any, item: dict[str, Any]) -> dict[str, Any]:
        if set(self._parts(key)[0]) & set("/\\?#"):  # It would be read as another item's address.
            raise RejectedError(f"{spell_key(key)} cannot be the id of an item")
        if self._parts(self._key(item)) != self._parts(key):
            raise RejectedError("an item's id and partition key must be those of its key")
        try:
            json.dumps(item, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise RejectedError(f"an item must be JSON: {error}") from None
        return item

    def _decode(self, item: dict[str, Any]) -> Record:
        return self._record(self._key(item), item, dict(item))


def _name(endpoint: str) -> str:
    return split_url(endpoint).name.rstrip("/")


def _connect(endpoint: str, credential: TokenCredential | str) -> CosmosClient:
    if not credential:
        try:
            from azure.identity import DefaultAzureCredential  # type: ignore[import-untyped]
        except ImportError:
            raise StoreError(
                "an address with no AccountKey signs in with Microsoft Entra ID, "
                "which needs: pip install azure-identity"
            ) from None
        credential = DefaultAzureCredential()
    return CosmosClient(
        endpoint,
        credential,
        # An emulator, which has no TLS, has no regions to discover either.
        enable_endpoint_discovery=endpoint.startswith("https:"),
        # Escaped, a Chinese character counts as six bytes instead of three towards the size limit.
        enable_compact_utf8_item_writes=True,
    )


def _retrying(request: Callable[..., _Result], *arguments: Any, **options: Any) -> _Result:
    """The driver gives up on throttling (429) after nine tries, and never retries a race (449)."""
    waited, pause = 0.0, 0.01
    while True:
        try:
            return request(*arguments, **options)
        except exceptions.CosmosHttpResponseError as error:
            if error.status_code not in (429, 449) or waited > RETRY_SECONDS:
                raise
            asked = float(error.headers.get("x-ms-retry-after-ms", 0)) / 1000
        seconds = max(asked, pause) * random.uniform(1, 2)
        time.sleep(seconds)
        waited, pause = waited + seconds, min(2 * pause, 5)


def _long_integers(value: Any) -> Iterator[int]:
    """The integers that double precision would change."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _long_integers(item)
    elif type(value) is int and isinstance(read_float(f"{value}.0"), ExactNumber):
        yield value


def _property(path: tuple[str, ...]) -> str:
    return "c" + "".join(f"[{json.dumps(name)}]" for name in path)


def _unchanged(record: Record) -> dict[str, Any]:
    return {"etag": record.token["_etag"], "match_condition": MatchConditions.IfNotModified}
