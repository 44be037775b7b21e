"""Migrations that span records, with a checkpoint for each owner and scope."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any

from . import own_records
from .awaiting import AT_ONCE, asynchronous, finished, in_thread, turn
from .legacy import SCOPES, LegacySource, read_legacy
from .own_records import name_of
from .stores.errors import ConflictError
from .stores.store import Record, Store

_MAX_SAFE_INTEGER = 2**53 - 1
_migrating: ContextVar[tuple[set[tuple[str, str]], ...]] = ContextVar("migrating", default=())
"""A set for each callback that led here, which names its scope until that callback has ended."""


class MigrationError(Exception):
    """`migrate` may not run: the stored data is newer, or the call is recursive."""


class Scope:
    """The data of one owner, such as an extension instance, in one scope of one project."""

    def __init__(self, store: Store, *, project: str, owner: str, scope: str = "default") -> None:
        self._names = {"project": project, "owner": owner, "scope": scope}
        for role, name in self._names.items():
            _check_name(role, name)
        self._id = name_of(project, owner, scope)
        self._beside = store

    @cached_property
    def _store(self) -> Store:
        """It is made on first use, so that making a scope never blocks an event loop."""
        store = self._beside.sibling(SCOPES)
        store.ensure()
        return store

    @property
    def version(self) -> int:
        """The checkpoint: 0 until a migration has succeeded."""
        return self._checkpoint()[1]

    async def version_async(self) -> int:
        return (await asynchronous(self._checkpoint)())[1]

    def migrate(self, version: int, callback: Callable[[int], object]) -> bool:
        """Call `callback(previous_version)` unless the data is at `version`. True if it ran.

        What a failed callback wrote stays, so each of its steps must be safe to repeat.
        """
        return self._is_due(version) and self._migrate(version, callback)

    async def migrate_async(self, version: int, callback: Callable[[int], object]) -> bool:
        """`migrate`, without blocking the event loop. The callback may be async."""
        if not await asynchronous(self._is_due)(version):
            return False
        # Calls that wait for one scope must not use up the turns of the other scopes.
        async with turn((self._beside.name, self._id), 1), turn("migrations", AT_ONCE):
            return await in_thread(partial(self._migrate, version, callback))

    def _is_due(self, version: int) -> bool:
        if type(version) is not int or not 0 < version <= _MAX_SAFE_INTEGER:
            raise ValueError(f"a version is an integer from 1 to 2**53 - 1, not {version!r}")
        if any((self._store.name, self._id) in running for running in _migrating.get()):
            raise MigrationError(f"{self}: migrate was called from its own callback")
        return self._checkpoint(at_most=version)[1] < version

    def _migrate(self, version: int, callback: Callable[[int], object]) -> bool:
        with self._store.lock(self._id):
            record, previous = self._checkpoint(at_most=version)
            if previous == version:
                return False
            running = {(self._store.name, self._id)}
            outer = _migrating.set((*_migrating.get(), running))
            try:
                _check_has_run(finished(callback(previous)))
            finally:
                running.clear()  # A task that the callback started may outlive it.
                _migrating.reset(outer)
            key = f"checkpoint.{self._id}"
            text = own_records.dumps("checkpoint", **self._names, checkpoint=version)
            if not (self._store.replace(record, text) if record else self._store.create(key, text)):
                raise ConflictError(key)
        return True

    def collection(self, name: str) -> "Collection":
        _check_name("collection", name)
        names = {**self._names, "collection": name}
        return Collection(self, f"item.{name_of(self._id, name)}.", names)

    def read_legacy(self, source: str) -> LegacySource | None:
        """Copies of this project's retained records that have no owner, or have this one."""
        return read_legacy(self._store, source, self._names["project"], self._names["owner"])

    read_legacy_async = asynchronous(read_legacy)

    def _checkpoint(self, at_most: int = _MAX_SAFE_INTEGER) -> tuple[Record | None, int]:
        record = self._store.read(f"checkpoint.{self._id}")
        stored = own_records.loads("checkpoint", record)["checkpoint"] if record else 0
        if stored > at_most:
            raise MigrationError(
                f"{self}: the data is at version {stored}, newer than this code's {at_most}"
            )
        return record, stored

    def __repr__(self) -> str:
        return f"Scope({', '.join(f'{role}={name!r}' for role, name in self._names.items())})"


class Collection:
    """JSON values by id. Get one from `Scope.collection`."""

    def __init__(self, scope: Scope, prefix: str, names: dict[str, str]) -> None:
        self._scope, self._prefix, self._names = scope, prefix, names

    @property
    def _store(self) -> Store:
        return self._scope._store

    def get(self, id: str, default: Any = None) -> Any:
        record = self._store.read(self._key(id))
        return own_records.loads("item", record)["value"] if record else default

    def create_if_absent(self, id: str, value: Any) -> bool:
        """False, and nothing changes, if the id is taken."""
        return self._store.create(self._key(id), self._text(id, value)) is not None

    def put(self, id: str, value: Any) -> None:
        """Create or overwrite."""
        if not self.create_if_absent(id, value):
            self.update(id, lambda _: value)

    def update(self, id: str, change: Callable[[Any], Any]) -> None:
        """Store `change(value)`, given None if there is none. It runs again after a conflict."""
        while True:
            record = self._store.read(self._key(id))
            if record is None:
                if self.create_if_absent(id, finished(change(None))):
                    return
                continue
            text = self._text(id, finished(change(own_records.loads("item", record)["value"])))
            with suppress(ConflictError):
                self._store.replace(record, text)
                return

    def delete(self, id: str) -> None:
        self._store.discard(self._key(id))

    def items(self) -> list[tuple[str, Any]]:
        """In order of id."""
        records = filter(None, map(self._store.read, self._store.keys(self._prefix)))
        found = (own_records.loads("item", record) for record in records)
        return sorted((item["id"], item["value"]) for item in found)

    get_async = asynchronous(get)
    create_if_absent_async = asynchronous(create_if_absent)
    put_async = asynchronous(put)
    update_async = asynchronous(update)
    delete_async = asynchronous(delete)
    items_async = asynchronous(items)

    def _key(self, id: str) -> str:
        _check_name("id", id)
        return self._prefix + name_of(id)

    def _text(self, id: str, value: Any) -> str:
        return own_records.dumps("item", **self._names, id=id, value=value)


def _check_name(role: str, name: object) -> None:
    if not name or not isinstance(name, str):
        raise ValueError(f"the {role} must be a non-empty string, not {name!r}")


def _check_has_run(returned: object) -> None:
    """The checkpoint must not advance past work that has not run."""
    if inspect.isgenerator(returned) or inspect.isasyncgen(returned):
        raise TypeError("the callback must do its work before it returns: it cannot yield")
