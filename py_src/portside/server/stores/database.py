"""What a SQL store needs of a database: connections, transactions, locks and its catalogue."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from .credentials import describe
from .errors import RejectedError, StoreError
from .store import without_live

Connection = Any
"""The driver's own. `sqlite3` and `psycopg` both give it `execute`, `cursor` and `close`."""
Rows = Generator[tuple[Any, ...], None, None]

_IDLE_CONNECTIONS = 5


class NotUtf8(bytes):
    """SQLite keeps whatever it was given as text."""


class Database(ABC):
    name: str
    parameter: str
    """How a statement marks the place of a value."""
    row_lock = ""
    """What a SELECT needs at its end to keep other writers from its rows."""
    secrets: tuple[str, ...] = ()

    def __init__(self) -> None:
        # Their number has no limit, or those that wait for a lock could starve its holder.
        self._live_idle: list[Connection] = []
        self._live_writing = threading.local()

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[Connection]:
        """One transaction. While this thread is in one that writes, it gets that one again."""
        try:
            if outer := getattr(self._live_writing, "connection", None):
                yield outer
                return
            connection = self._begin_on_any(write)
            try:
                if write:
                    self._live_writing.connection = connection
                yield connection
                connection.commit()
            finally:
                if write:
                    self._live_writing.connection = None
                self._release(connection)
        except (self._error, UnicodeError, OverflowError) as error:
            one_record = not isinstance(error, self._error) or self._is_about_a_record(error)
            kind = RejectedError if one_record else StoreError
            raise kind(f"{self.name}: {describe(error, self.secrets)}") from None

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._live_idle.pop().close()

    def ensure(self) -> None:  # noqa: B027
        """Create the database, if it is a file."""

    def numbering(self) -> int | None:
        """A number that changes when rows may have been given other row ids."""
        return None

    def quote(self, *names: str | None) -> str:
        """A name for a statement, such as a schema's and a table's."""
        return ".".join('"' + name.replace('"', '""') + '"' for name in names if name is not None)

    def locate(self, connection: Connection, name: str) -> tuple[str | None, str]:
        """The schema and the table that a user's name for a table means."""
        return None, name

    def key_parameter(self, key: Any, column_type: Any) -> Any:
        """A caller's key, in a form that compares equal to the column's value."""
        return key

    @abstractmethod
    def has_table(self, connection: Connection, schema: str | None, name: str) -> bool: ...

    @abstractmethod
    def table_names(self, connection: Connection, schema: str | None) -> list[str]: ...

    @abstractmethod
    def rowid(self, connection: Connection, table: str, columns: Sequence[str]) -> str | None:
        """The column that finds a row quickly even if its key is NULL, repeated or in no index."""

    @abstractmethod
    def as_text(self, column: str) -> str:
        """An expression for a column that the driver must not turn into a Python value."""

    @abstractmethod
    def stream(self, connection: Connection, select: str, parameters: Sequence[Any]) -> Rows:
        """Rows that may be large, a few at a time."""

    @abstractmethod
    def snapshot(self, select: str) -> Iterator[tuple[Any, ...]]:
        """Small rows from one statement, which sees every row or fails."""

    @abstractmethod
    def lock(self, name: str) -> AbstractContextManager[object]: ...

    @property
    @abstractmethod
    def _error(self) -> type[Exception]: ...

    @abstractmethod
    def _is_about_a_record(self, error: Exception) -> bool: ...

    @abstractmethod
    def _open(self) -> Connection: ...

    @abstractmethod
    def _begin(self, connection: Connection, write: bool) -> None: ...

    def _begin_on_any(self, write: bool) -> Connection:
        while True:
            try:
                connection, was_idle = self._live_idle.pop(), True
            except IndexError:
                connection, was_idle = self._open(), False
            try:
                self._begin(connection, write)
                return connection
            except self._error:
                dropped = was_idle and getattr(connection, "broken", False)
                connection.close()
                if not dropped:  # A server may close a connection while it is idle.
                    raise

    def _release(self, connection: Connection) -> None:
        with suppress(self._error):
            connection.rollback()  # After a commit, neither driver sends anything for this.
            if len(self._live_idle) < _IDLE_CONNECTIONS:
                self._live_idle.append(connection)
                return
        connection.close()

    def __getstate__(self) -> dict[str, Any]:
        return without_live(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Database.__init__(self)
        vars(self).update(state)
