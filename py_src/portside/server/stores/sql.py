"""A table in SQLite or PostgreSQL. A write locks its rows, compares them, and only then updates."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, suppress
from copy import copy
from typing import Any

from ... import codec
from ...exact import read_float
from .database import Connection, Database, NotUtf8
from .errors import ConflictError, NotKeptError, RejectedError, StoreError, spell_key
from .sql_table import Table
from .sqlite import Sqlite
from .store import (
    Content,
    Fields,
    Keep,
    Record,
    Store,
    Unreadable,
    Write,
    WriteResult,
    changed_fields,
    weight,
)

_PLACES_AT_ONCE = 5000
_CHARACTERS_AT_ONCE = 4 * 2**20
_NO_TEXT = {type(None): "is NULL, not JSON text", NotUtf8: "is not UTF-8 text"}
_NOT_ONE_ROW = "the update did not change exactly one row, so it was rolled back"


class SqlStore(Store):
    """`column` holds the document: text, a blob, json or jsonb. `create` makes what is missing."""

    _live_numbering: int | None = None

    def __init__(
        self,
        url: str,
        table: str = "documents",
        key: str = "id",
        column: str = "doc",
        *,
        create: bool = False,
    ) -> None:
        self._database = _open_database(url)
        self._describe(table, key, column)
        if create:
            self._database.ensure()
            self.ensure()

    def _describe(self, table: str, key: str, column: str) -> None:
        self._names = table, key, column
        self.target = f"{table}.{column}"
        self.name = f"{self._database.name}#{self.target}"

    @property
    def _table(self) -> Table:
        # In Python 3.11 a cached_property takes a lock, which could deadlock with the database's.
        if "_live_table" not in vars(self):
            with self._database.connect() as connection:
                self._live_table = Table(self._database, connection, *self._names)
        return self._live_table

    @property
    def keeps_text(self) -> bool:  # type: ignore[override]
        return not self._table.is_jsonb

    def read(self, key: Any) -> Record | None:
        return self._read(key, True)

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        table, values = self._table, self._values(fields or {})
        row = [self._key_parameter(key), text.encode() if table.is_binary else text]
        try:
            with self._database.connect(write=True) as connection:
                if self._read(key, False):
                    return None
                connection.execute(table.insert(values), [*row, *values.values()])
                return self.read(key)
        except RejectedError:
            if self.read(key):  # PostgreSQL cannot lock a row that is not there yet.
                return None
            raise

    def add(self, texts: Mapping[str, str]) -> None:
        insert = self._table.insert()
        with self._database.connect(write=True) as connection:
            connection.cursor().executemany(insert, texts.items())

    def replace(self, record: Record, text: Content, fields: Fields | None = None) -> Record:
        (result,) = self.replace_many([Write(record, text, fields)])
        if not isinstance(result, Record):
            raise result
        return result

    def replace_many(self, writes: Sequence[Write], keep: Keep | None = None) -> list[WriteResult]:
        """One transaction holds the writes and their originals, so neither is stored alone."""
        try:
            with self._database.connect(write=True) as connection:
                unchanged = self._lock_unchanged(connection, [write.record for write in writes])
                going = [write for write, go in zip(writes, unchanged, strict=True) if go]
                written = self._update(connection, going) if going else []
                if keep and going:
                    keep(going, written)
        except RejectedError as error:
            if len(writes) == 1:
                return [error]
            # Halving the batch finds the row that was refused, and writes all the others.
            results: list[WriteResult] = []
            for half in writes[: len(writes) // 2], writes[len(writes) // 2 :]:
                try:
                    results += self.replace_many(half, keep)
                except NotKeptError as refusal:
                    results += [RejectedError(str(refusal))] * len(half)
            return results
        records = iter(written)
        pairs = zip(writes, unchanged, strict=True)
        return [next(records) if go else ConflictError(write.record.key) for write, go in pairs]

    def delete(self, record: Record) -> None:
        with self._database.connect(write=True) as connection:
            if self._lock_unchanged(connection, [record]) != [True]:
                raise ConflictError(record.key)
            connection.execute(self._table.delete(), [record.place[0]])

    def count(self) -> int:
        rows, distinct = self._counts(of_keys=not self._table.by_rowid)
        if rows != distinct:
            raise self._bad_key("it has NULLs or repeats")
        return rows

    def places(self) -> Iterator[tuple[Any, Any]]:
        """Pairs of row id and key."""
        self._live_numbering = self._database.numbering()
        after: list[Any] = []
        while True:
            select = self._table.select_page(bool(after), _PLACES_AT_ONCE)
            with self._database.connect() as connection:
                page = connection.execute(select, after).fetchall()
            if any(type(row_id) is NotUtf8 for row_id, _ in page):
                raise self._bad_key("it is not all UTF-8")
            try:
                self.pack(page[:1])
            except RejectedError as error:
                raise self._bad_key(str(error)) from None
            yield from page
            if len(page) < _PLACES_AT_ONCE:
                return
            after = [page[-1][0]]

    def census(self) -> Iterator[tuple[Any, Any]]:
        yield from self._database.snapshot(self._table.select_places())
        if self._live_numbering not in (None, self._database.numbering()):
            rows, distinct = self._counts(of_keys=True)
            if rows != distinct:  # Then a key cannot tell a skipped row from one that was met.
                raise StoreError("VACUUM may have renumbered rows that share a key: sweep again")

    def identity(self, place: Any) -> Any:
        return place[1] if self._table.by_rowid else place[0]

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        records = self._fetch_rows([row_id for row_id, _ in places], fields)
        if not self._table.by_rowid:
            yield from records
            return
        # INSERT OR REPLACE and VACUUM give a row another rowid, so it is then looked up by key.
        waiting = dict(places)
        for record in records:
            if waiting[record.place[0]] == record.key:
                del waiting[record.place[0]]
                yield record
        for key in waiting.values():
            with suppress(RejectedError):  # Several rows have the key, each with its own place.
                if moved := self._read(key, fields):
                    yield moved

    def keys(self, prefix: str) -> list[str]:
        select, pattern = self._table.select_keys_like(), re.sub("[/%_]", r"/\g<0>", prefix)
        with self._database.connect() as connection:
            found = connection.execute(select, [f"{pattern}%"])
            return sorted(key for (key,) in found if key.startswith(prefix))  # LIKE ignores case.

    def lock(self, name: str) -> AbstractContextManager[object]:
        return self._database.lock(name)

    def sibling(self, name: str) -> Store:
        with self._database.connect() as connection:
            schema, _ = self._database.locate(connection, self._names[0])
        sibling = copy(self)
        sibling._describe(
            f"{schema}.portside_{name}" if schema else f"portside_{name}", "id", "doc"
        )
        return sibling

    def exists(self) -> bool:
        database = self._database
        with database.connect() as connection:
            return database.has_table(connection, *database.locate(connection, self._names[0]))

    def ensure(self) -> None:
        if self.exists():
            return
        database, quote = self._database, self._database.quote
        table, key, column = self._names
        columns = f"{quote(key)} TEXT NOT NULL PRIMARY KEY, {quote(column)} TEXT"
        try:
            with database.connect(write=True) as connection:
                name = quote(*database.locate(connection, table))
                connection.execute(f"CREATE TABLE {name} ({columns})", ())
        except StoreError:
            if not self.exists():  # If it exists now, another process was first.
                raise

    def close(self) -> None:
        self._database.close()

    def _counts(self, of_keys: bool) -> tuple[int, int]:
        """How many rows there are, and how many distinct keys if `of_keys`."""
        table = self._table
        second = f"DISTINCT {table.key}" if of_keys else "*"
        with self._database.connect() as connection:
            [counts] = connection.execute(f"SELECT count(*), count({second}) FROM {table.name}", ())
        return counts  # type: ignore[no-any-return]

    def _fetch_rows(self, row_ids: list[Any], fields: bool) -> Iterator[Record]:
        """Read a bounded amount and let go: in SQLite an open cursor keeps writers out."""
        after: list[Any] = []
        while row_ids:
            select = self._table.select_rows(fields, row_ids, bool(after))
            records, room = [], _CHARACTERS_AT_ONCE
            with (
                self._database.connect() as connection,
                closing(self._database.stream(connection, select, [*row_ids, *after])) as rows,
            ):
                for record in map(self._record, rows):
                    records.append(record)
                    if (room := room - weight(record)) < 0:
                        break
            yield from records
            if room >= 0:
                return
            after = [records[-1].place[0]]

    def _read(self, key: Any, fields: bool) -> Record | None:
        select, parameter = self._table.select_key(fields), self._key_parameter(key)
        with self._database.connect() as connection:
            rows = connection.execute(select, [parameter]).fetchall()
        if len(rows) > 1:
            raise RejectedError(f"more than one row has the key {spell_key(key)}")
        return self._record(rows[0]) if rows else None

    def _record(self, row: tuple[Any, ...]) -> Record:
        row_id, key, text, *others = row
        if type(text) not in (str, bytes):
            text = Unreadable(_NO_TEXT.get(type(text), "is a number, not JSON text"))
        return Record(key, text, self._fields(others) if others else {}, (row_id, key), row)

    def _fields(self, columns: list[Any]) -> Fields:
        table = self._table
        fields = dict(zip(table.fields, columns, strict=True))
        for name in table.json_fields:
            fields[name] = json.loads(fields[name] or "null", parse_float=read_float)
        return fields

    def _rows_now(
        self, connection: Connection, records: Sequence[Record], lock: str = ""
    ) -> list[tuple[Any, ...]]:
        """The row of each record, which is empty if it is gone."""
        row_ids = [record.place[0] for record in records]
        select = self._table.select_rows(any(record.fields for record in records), row_ids)
        rows = {row[0]: row for row in connection.execute(select + lock, row_ids)}
        return [rows.get(row_id, ()) for row_id in row_ids]

    def _lock_unchanged(self, connection: Connection, records: Sequence[Record]) -> list[bool]:
        rows = self._rows_now(connection, records, self._database.row_lock)
        return [_same(row, record.token) for row, record in zip(rows, records, strict=True)]

    def _update(self, connection: Connection, writes: Sequence[Write]) -> list[Record]:
        rows_by_columns: dict[tuple[str, ...], list[tuple[Any, ...]]] = {}
        for record, text, fields in writes:
            if isinstance(record.text, bytes) and isinstance(text, str):
                text = text.encode()  # A blob stays a blob.
            values = self._values(changed_fields(record.fields, fields)) if fields else {}
            row = text, *values.values(), record.place[0]
            rows_by_columns.setdefault(tuple(values), []).append(row)
        for columns, rows in rows_by_columns.items():
            cursor = connection.cursor()
            cursor.executemany(self._table.update(columns), rows)
            if cursor.rowcount != len(rows):
                raise RejectedError(_NOT_ONE_ROW)
        # A trigger may have changed what was written, so the rows are read back.
        written = self._rows_now(connection, [write.record for write in writes])
        if not all(written):
            raise RejectedError(_NOT_ONE_ROW)
        return list(map(self._record, written))

    def _values(self, fields: Fields) -> dict[str, Any]:
        table = self._table
        for name in fields.keys() - table.fields:
            raise RejectedError(f"the table has no other column named {name!r}")
        return {
            name: codec.dumps(value) if name in table.json_fields and value is not None else value
            for name, value in fields.items()
        }

    def _key_parameter(self, key: Any) -> Any:
        return self._database.key_parameter(key, self._table.key_type)

    def _bad_key(self, reason: str) -> StoreError:
        return StoreError(f"{self._names[1]!r} cannot be the key: {reason}")


def _open_database(url: str) -> Database:
    scheme = url.partition("://")[0].partition("+")[0]
    if scheme == "sqlite":
        return Sqlite(url)
    if scheme in ("postgresql", "postgres"):
        from .postgres import Postgres

        return Postgres(url)
    raise StoreError("a SQL store's address starts with sqlite:/// or postgresql://")


def _same(now: tuple[Any, ...], read: tuple[Any, ...]) -> bool:
    now = now[: len(read)]
    return now == read or repr(now) == repr(read)  # NaN is not equal to itself.
