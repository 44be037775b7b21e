"""What is particular to SQLite."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Any

from .database import Connection, Database, NotUtf8, Rows
from .errors import StoreError
from .ownership import file_lock

_BUSY_SECONDS = 30
_PAGES_HELD = 4000
"""How many changed pages wait in memory for the commit. A batch and its originals need fewer."""
_ROWID = "_rowid_"
_NAMED = "SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE AND type "


class Sqlite(Database):
    parameter = "?"
    _error = sqlite3.Error

    def __init__(self, url: str) -> None:
        super().__init__()
        path = url.partition(":///")[2].partition("?")[0]
        if path in ("", ":memory:"):
            raise StoreError("a SQLite store needs a file, as in sqlite:///app.db")
        self.path = Path(path).resolve()
        self.name = f"sqlite:///{self.path}"

    def ensure(self) -> None:
        try:
            # Leave a file that exists alone: closing any handle on it drops this process's locks.
            if not self.path.exists():
                sqlite3.connect(self.path).close()
        except sqlite3.Error as error:
            raise StoreError(f"{self.name}: {error}") from None

    def numbering(self) -> int:
        # VACUUM raises the schema's version. So does a new table, such as that of the originals.
        tables = "SELECT count(*) FROM sqlite_master WHERE type = 'table'"
        with self.connect() as connection:
            select = f"SELECT schema_version - ({tables}) FROM pragma_schema_version"
            [(number,)] = connection.execute(select)
        return int(number)

    def has_table(self, connection: Connection, schema: str | None, name: str) -> bool:
        return bool(connection.execute(_NAMED + "IN ('table', 'view')", [name]).fetchall())

    def table_names(self, connection: Connection, schema: str | None) -> list[str]:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return sorted(name for (name,) in tables if not name.startswith("sqlite_"))

    def rowid(self, connection: Connection, table: str, columns: Sequence[str]) -> str | None:
        is_view = connection.execute(_NAMED + "= 'view'", [table]).fetchall()
        if is_view or _ROWID in map(str.lower, columns):
            return None
        try:
            connection.execute(f"SELECT {_ROWID} FROM {self.quote(table)} LIMIT 0")
        except sqlite3.OperationalError:
            return None
        return _ROWID

    def as_text(self, column: str) -> str:
        return column

    def stream(self, connection: Connection, select: str, parameters: Sequence[Any]) -> Rows:
        with closing(connection.execute(select, parameters)) as rows:
            yield from rows

    def snapshot(self, select: str) -> Iterator[tuple[Any, ...]]:
        # The rows are copied first, because reading the app's file slowly would keep writers out.
        with self.connect() as connection:
            connection.execute(f"CREATE TEMP TABLE portside_snapshot AS {select}")
            try:
                yield from self.stream(connection, "SELECT * FROM temp.portside_snapshot", ())
            finally:
                connection.execute("DROP TABLE temp.portside_snapshot")

    def lock(self, name: str) -> AbstractContextManager[object]:
        return file_lock(Path(f"{self.path}-locks", f"{name}.lock"), like=self.path)

    def _is_about_a_record(self, error: Exception) -> bool:
        in_an_index_or_trigger = "malformed JSON" in str(error)
        return in_an_index_or_trigger or isinstance(
            error, sqlite3.IntegrityError | sqlite3.DataError
        )

    def _open(self) -> Connection:
        if not self.path.is_file():
            raise StoreError(f"there is no file {self.path}")
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.text_factory = _decode
        # By default, a transaction that outgrows 2 MB waits for the disk and locks readers out.
        connection.execute(f"PRAGMA main.cache_spill = {_PAGES_HELD}")
        return connection

    def _begin(self, connection: Connection, write: bool) -> None:
        if write:
            # SQLite has no row locks, and a later upgrade to this lock would not wait.
            connection.execute("BEGIN IMMEDIATE")


def _decode(data: bytes) -> str | NotUtf8:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return NotUtf8(data)
