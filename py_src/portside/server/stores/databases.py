"""What differs between SQLite and PostgreSQL: connecting, transactions and locks."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from .credentials import describe, split_url
from .errors import RejectedError, StoreError, needs_extra

_BUSY_SECONDS = 30
_CONNECT_SECONDS = "10"


class NotUtf8(bytes):
    """SQLite keeps whatever it was given as text."""


class Database:
    name: str
    secrets: tuple[str, ...] = ()

    @cached_property
    def engine(self) -> sa.Engine:
        return self._create_engine()

    def _create_engine(self) -> sa.Engine:
        raise NotImplementedError

    def lock(self, name: str) -> AbstractContextManager[object]:
        raise NotImplementedError

    def ensure(self) -> None:
        """Create the database, if it is a file."""

    @contextmanager
    def connect(self, *, write: bool = False) -> Iterator[sa.Connection]:
        """One transaction."""
        try:
            with self.engine.begin() as connection:
                if write and isinstance(self, Sqlite):
                    # It has no row locks, and a later upgrade to this lock would not wait.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except (sa.exc.SQLAlchemyError, UnicodeError, OverflowError) as error:
            cause = getattr(error, "orig", None) or error
            kind = RejectedError if _is_about_a_record(error) else StoreError
            raise kind(f"{self.name}: {describe(cause, self.secrets)}") from None

    def close(self) -> None:
        if engine := vars(self).pop("engine", None):
            engine.dispose()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "engine"}


class Sqlite(Database):
    def __init__(self, url: str) -> None:
        path = url.partition(":///")[2].partition("?")[0]
        if path in ("", ":memory:"):
            raise StoreError("a SQLite store needs a file, as in sqlite:///app.db")
        self.path = Path(path).resolve()
        self.name = f"sqlite:///{self.path}"

    def _create_engine(self) -> sa.Engine:
        return sa.create_engine(
            "sqlite://", creator=self._open, poolclass=sa.QueuePool, max_overflow=-1
        )

    def _open(self) -> sqlite3.Connection:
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
        return connection

    def lock(self, name: str) -> AbstractContextManager[object]:
        return FileLock(Path(f"{self.path}-locks", f"{name}.lock"))

    def ensure(self) -> None:
        try:
            # Not if it exists: closing any handle on the file drops this process's locks on it.
            if not self.path.exists():
                sqlite3.connect(self.path).close()
        except sqlite3.Error as error:
            raise StoreError(f"{self.name}: {error}") from None


class Postgres(Database):
    def __init__(self, url: str) -> None:
        with needs_extra("postgres"):
            import psycopg  # noqa: F401
        self.name, secrets = split_url(url)
        self.secrets = tuple(secrets)
        try:
            parsed = sa.make_url(url).set(drivername="postgresql+psycopg")
        except (sa.exc.ArgumentError, ValueError):
            raise StoreError("write the address as postgresql://USER@HOST:PORT/DATABASE") from None
        self._url = parsed.set(query={"connect_timeout": _CONNECT_SECONDS, **parsed.query})

    def _create_engine(self) -> sa.Engine:
        # No limit on connections, or those that wait for a lock could starve its holder.
        return sa.create_engine(self._url, max_overflow=-1, pool_pre_ping=True)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        held = self.connect()
        connection = held.__enter__()
        try:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(number)))
            yield
        finally:
            held.__exit__(None, None, None)  # The holder's own errors are not this database's.


def open_database(url: str) -> Database:
    scheme = url.partition("://")[0].partition("+")[0]
    if scheme == "sqlite":
        return Sqlite(url)
    if scheme in ("postgresql", "postgres"):
        return Postgres(url)
    raise StoreError("a SQL store's address starts with sqlite:/// or postgresql://")


def _decode(data: bytes) -> str | NotUtf8:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return NotUtf8(data)


def _is_about_a_record(error: Exception) -> bool:
    if isinstance(error, sa.exc.IntegrityError | sa.exc.DataError | UnicodeError | OverflowError):
        return True
    cause = getattr(error, "orig", None)
    # A trigger that raised, a deadlock or a value too large for an index; in SQLite, an
    # expression in a trigger or index that failed.
    state = getattr(cause, "sqlstate", None) or ""
    return state.startswith(("P0", "40", "54")) or "malformed JSON" in str(cause)
