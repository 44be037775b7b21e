"""From an address, as the command line gives it, to a store."""

import os
from pathlib import Path

from .errors import StoreError
from .folder import PATTERN, FolderStore
from .store import Store

_FORMS = (
    "sqlite:///FILE, postgresql://..., mongodb://..., a Cosmos DB connection string, "
    "a folder of JSON files, or env:NAME"
)


def open_store(
    address: str,
    *,
    table: str | None = None,
    key: str | None = None,
    column: str | None = None,
    database: str | None = None,
    pattern: str | None = None,
) -> Store:
    """`table` also names a collection or container, and `column` a field. Nothing is created."""
    if address.startswith("env:"):
        name = address.removeprefix("env:")
        if not name.isidentifier():  # It is not quoted, as the shell may have put a password here.
            raise StoreError("env: takes the name of a variable, without a $")
        address = os.environ.get(name, "")
        if not address:
            raise StoreError(f"the environment variable {name} is not set")
    scheme = address.partition("://")[0].partition("+")[0] if "://" in address else None
    if scheme in ("sqlite", "postgresql", "postgres"):
        from .sql import SqlStore

        _refuse("a SQL store", database=database, pattern=pattern)
        return SqlStore(address, _needed(table, "--table"), key or "id", column or "doc")
    if scheme == "mongodb":
        from .mongo import MongoStore

        _refuse("MongoDB, whose key is _id", key=None if key == "_id" else key, pattern=pattern)
        return MongoStore(address, _needed(table, "--collection"), column, database=database)
    if "AccountEndpoint=" in address:
        from .cosmos import CosmosStore

        _refuse("Cosmos DB, whose key is id", key=None if key == "id" else key, pattern=pattern)
        names = _needed(database, "--database"), _needed(table, "--container")
        return CosmosStore(address, *names, column)
    if address and os.path.isdir(address):
        _refuse("a folder", table=table, key=key, column=column, database=database)
        return FolderStore(address, pattern=pattern or PATTERN)
    if os.path.isfile(address):
        raise StoreError(f"{address} is a file. For SQLite, write sqlite:///{Path(address)}")
    if scheme or set(address) & set("=@"):  # It is not quoted, as it may hold a password.
        raise StoreError(f"that is not the address of a store, which is {_FORMS}")
    raise StoreError(f"there is no folder {address!r}. A store is {_FORMS}")


def _needed(value: str | None, option: str) -> str:
    if not value:
        raise StoreError(f"this store needs {option}")
    return value


def _refuse(store: str, **options: str | None) -> None:
    for name, value in options.items():
        if value is not None:
            raise StoreError(f"--{name} does not apply to {store}")
