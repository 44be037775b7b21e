"""A table in SQLite or PostgreSQL. A write locks its rows, compares them, and only then updates."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from copy import copy
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from .databases import NotUtf8, open_database
from .errors import ConflictError, RejectedError, StoreError, spell_key
from .sql_table import Table, locate, raw
from .store import Fields, Record, Store, Unreadable, Write, changed_fields

_PLACES_AT_ONCE = 5000
_CHARACTERS_AT_ONCE = 4 * 2**20


class SqlStore(Store):
    """`column` holds the document: text, a blob, json or jsonb. `create` makes what is missing."""

    def __init__(
        self,
        url: str,
        table: str = "documents",
        key: str = "id",
        column: str = "doc",
        *,
        create: bool = False,
    ) -> None:
        self._database = open_database(url)
        self._describe(table, key, column)
        if create:
            self._database.ensure()
            self.ensure()

    def _describe(self, table: str, key: str, column: str) -> None:
        self._names = table, key, column
        self.target = f"{table}.{column}"
        self.name = f"{self._database.name}#{self.target}"

    @cached_property
    def _live_table(self) -> Table:
        with self._database.connect() as connection:
            return Table(connection, *self._names)

    @property
    def keeps_text(self) -> bool:  # type: ignore[override]
        return not self._live_table.is_jsonb

    def read(self, key: Any) -> Record | None:
        with self._database.connect() as connection:
            return self._read(connection, key)

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        table = self._live_table
        body = text.encode() if table.is_binary else text
        values = {table.key: raw(key), table.column: raw(body), **self._values(fields or {})}
        try:
            with self._database.connect(write=True) as connection:
                if self._read(connection, key):
                    return None
                connection.execute(sa.insert(table.table).values(values))
                return self._read(connection, key)
        except RejectedError:
            if self.read(key):  # PostgreSQL cannot lock a row that is not there yet.
                return None
            raise

    def replace(self, record: Record, text: str | bytes, fields: Fields | None = None) -> Record:
        statement = self._live_table.select_rows(True)
        with self._database.connect(write=True) as connection:
            if self._write(connection, [Write(record, text, fields)]) != [True]:
                raise ConflictError(record.key)
            rows = connection.execute(statement, {"portside_rows": [record.place[0]]})
            return self._record(rows.one())

    def replace_many(self, writes: Sequence[Write]) -> list[ConflictError | RejectedError | None]:
        try:
            with self._database.connect(write=True) as connection:
                written = self._write(connection, writes)
        except RejectedError:
            return super().replace_many(writes)
        pairs = zip(writes, written, strict=True)
        return [None if done else ConflictError(write.record.key) for write, done in pairs]

    def delete(self, record: Record) -> None:
        table = self._live_table
        with self._database.connect(write=True) as connection:
            if self._lock_unchanged(connection, [record]) != [True]:
                raise ConflictError(record.key)
            connection.execute(sa.delete(table.table).where(table.row_id == raw(record.place[0])))

    def count(self) -> int:
        table = self._live_table
        places = sa.func.count() if table.by_rowid else sa.func.count(table.key.distinct())
        with self._database.connect() as connection:
            counts = sa.select(sa.func.count(), places).select_from(table.table)
            rows, distinct = connection.execute(counts).one()
        if rows != distinct:
            raise StoreError(f"{table.key.name!r} cannot be the key: it has NULLs or repeats")
        return int(rows)

    def places(self) -> Iterator[tuple[Any, Any]]:
        """Pairs of row id and key."""
        table = self._live_table
        statement = first = table.select_places().limit(_PLACES_AT_ONCE)
        while True:
            with self._database.connect() as connection:
                page = connection.execute(statement).all()
            for row_id, key in page:
                if type(row_id) is NotUtf8:
                    raise StoreError(f"{table.key.name!r} cannot be the key: it is not all UTF-8")
                yield row_id, key
            if len(page) < _PLACES_AT_ONCE:
                return
            statement = first.where(table.row_id > raw(page[-1][0]))

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        waiting = dict(places)
        while waiting:
            records, more = self._fetch_some(list(waiting), fields)
            for record in records:
                row_id, key = record.place
                wanted = waiting.pop(row_id, key)
                if wanted == key:
                    yield record
                else:
                    yield from self._moved(wanted)
            if not more:
                break
        for key in waiting.values():
            yield from self._moved(key)

    def keys(self, prefix: str) -> list[str]:
        key = self._live_table.key
        with self._database.connect() as connection:
            found = connection.scalars(
                sa.select(key).where(key.startswith(prefix, autoescape=True))
            )
            return sorted(each for each in found if each.startswith(prefix))  # LIKE ignores case.

    def lock(self, name: str) -> AbstractContextManager[object]:
        return self._database.lock(name)

    def sibling(self, name: str) -> Store:
        with self._database.connect() as connection:
            schema, _ = locate(connection, self._names[0])
        sibling = copy(self)
        sibling._describe(
            f"{schema}.portside_{name}" if schema else f"portside_{name}", "id", "doc"
        )
        return sibling

    def exists(self) -> bool:
        with self._database.connect() as connection:
            schema, name = locate(connection, self._names[0])
            return sa.inspect(connection).has_table(name, schema)

    def ensure(self) -> None:
        if self.exists():
            return
        table, key, column = self._names
        columns = sa.Column(key, sa.Text, primary_key=True), sa.Column(column, sa.Text)
        try:
            with self._database.connect(write=True) as connection:
                schema, name = locate(connection, table)
                sa.Table(name, sa.MetaData(), *columns, schema=schema).create(connection)
        except StoreError:
            if not self.exists():  # Else another process was first.
                raise

    def close(self) -> None:
        self._database.close()

    def _fetch_some(self, row_ids: list[Any], fields: bool) -> tuple[list[Record], bool]:
        """Read a bounded amount and let go: in SQLite an open cursor keeps writers out."""
        statement = self._live_table.select_rows(fields).execution_options(yield_per=16)
        records, room = [], _CHARACTERS_AT_ONCE
        with (
            self._database.connect() as connection,
            connection.execute(statement, {"portside_rows": row_ids}) as rows,
        ):
            for record in map(self._record, rows):
                records.append(record)
                room -= 0 if isinstance(record.text, Unreadable) else len(record.text)
                if room < 0:
                    break
        return records, room < 0

    def _moved(self, key: Any) -> Iterator[Record]:
        """INSERT OR REPLACE and VACUUM give a row another rowid."""
        with suppress(RejectedError):  # Several rows have the key, and each has its own place.
            if self._live_table.by_rowid and (record := self.read(key)):
                yield record

    def _read(self, connection: sa.Connection, key: Any) -> Record | None:
        table = self._live_table
        rows = connection.execute(table.select(True).where(table.key == raw(key)).limit(2)).all()
        if len(rows) > 1:
            raise RejectedError(f"more than one row has the key {spell_key(key)}")
        return self._record(rows[0]) if rows else None

    def _record(self, row: Sequence[Any]) -> Record:
        token = row_id, key, text, *others = tuple(row)
        if type(text) not in (str, bytes):
            text = Unreadable(_NO_TEXT.get(type(text), "is a number, not JSON text"))
        fields = dict(zip(self._live_table.fields, others, strict=True)) if others else {}
        return Record(key, text, fields, (row_id, key), token)

    def _lock_unchanged(self, connection: sa.Connection, records: Sequence[Record]) -> list[bool]:
        statement = self._live_table.select_rows(any(record.fields for record in records))
        row_ids = {"portside_rows": [record.place[0] for record in records]}
        rows = connection.execute(statement.with_for_update(), row_ids).all()
        now = {row[0]: tuple(row) for row in rows}
        return [_same(now.get(record.place[0], ()), record.token) for record in records]

    def _write(self, connection: sa.Connection, writes: Sequence[Write]) -> list[bool]:
        unchanged = self._lock_unchanged(connection, [write.record for write in writes])
        update, plain, updated = self._live_table.update(), [], 0
        for (record, text, fields), go in zip(writes, unchanged, strict=True):
            if not go:
                continue
            if isinstance(record.text, bytes) and isinstance(text, str):
                text = text.encode()  # A blob stays a blob.
            parameters = {"portside_row": record.place[0], "portside_text": text}
            if fields and (values := self._values(changed_fields(record.fields, fields))):
                updated += connection.execute(update.values(values), parameters).rowcount
            else:
                plain.append(parameters)
        if plain:
            updated += connection.execute(update, plain).rowcount
        if updated != sum(unchanged):
            raise RejectedError("the update did not change exactly one row, so it was rolled back")
        return unchanged

    def _values(self, fields: Fields) -> dict[Any, Any]:
        table = self._live_table
        for name in fields.keys() - table.fields.keys():
            raise RejectedError(f"the table has no other column named {name!r}")
        as_json = {name for name in table.json_fields if fields.get(name) is not None}
        return {
            table.fields[name]: raw(json.dumps(value) if name in as_json else value)
            for name, value in fields.items()
        }


_NO_TEXT = {type(None): "is NULL, not JSON text", NotUtf8: "is not UTF-8 text"}


def _same(now: tuple[Any, ...], read: tuple[Any, ...]) -> bool:
    now = now[: len(read)]
    return now == read or repr(now) == repr(read)  # NaN is not equal to itself.
