"""What is particular to PostgreSQL."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from .credentials import split_url
from .database import Connection, Database, Rows
from .errors import needs_extra

with needs_extra("postgres"):
    import psycopg
    from psycopg.adapt import Loader, PyFormat, Transformer

_CONNECT_SECONDS = "10"
_REAL = 700  # The type's id.
# Under a stricter isolation, a lost race would be an error before we could compare the row.
# With fewer digits, two floats could be read as the same key.
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL extra_float_digits = 3"
_NO_TIMEOUTS = """
    SELECT set_config(name, '0', true) FROM pg_settings WHERE name IN (
        'idle_in_transaction_session_timeout', 'transaction_timeout', 'statement_timeout',
        'lock_timeout')
"""
_TABLES = """
    SELECT tablename FROM pg_tables
    WHERE schemaname = ANY (coalesce(%s::name[], current_schemas(false))) ORDER BY 1
"""


class _TimeOrText(Loader):
    """Python has no value for such times as 'infinity' and 24:00, so those are read as text."""

    def __init__(self, oid: int, context: Any = None) -> None:
        usual: Any = psycopg.adapters.get_loader(oid, self.format)
        self._load = usual(oid, context).load

    def load(self, data: Any) -> Any:
        try:
            return self._load(data)
        except psycopg.DataError:
            return bytes(data).decode()


class Postgres(Database):
    parameter = "%s"
    row_lock = " FOR UPDATE"
    _error = psycopg.Error

    def __init__(self, url: str) -> None:
        super().__init__()
        known = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()}
        parts = split_url(url, lambda name, _: name in known)
        self.name, self.secrets = parts.name, parts.secrets
        self._url = f"postgresql://{parts.name.partition('://')[2]}"
        login = {"user": parts.user, "password": parts.password}
        self._options: dict[str, Any] = {
            "connect_timeout": _CONNECT_SECONDS,
            **{name: unquote(value) for name, value in login.items() if value},
            **dict(parts.options),
        }

    def quote(self, *names: str | None) -> str:
        return super().quote(*names).replace("%", "%%")

    def locate(self, connection: Connection, name: str) -> tuple[str | None, str]:
        """A name is SCHEMA.TABLE, unless a table has that very name."""
        schema, dot, table = name.partition(".")
        return (
            (schema, table) if dot and not self.has_table(connection, None, name) else (None, name)
        )

    def key_parameter(self, key: Any, column_type: Any) -> Any:
        # The driver would send these as double precision or smallint[], which match no real or
        # integer[]. Text takes the type of the column.
        if isinstance(key, list) or (isinstance(key, float) and column_type == _REAL):
            return bytes(Transformer().get_dumper(key, PyFormat.TEXT).dump(key) or b"").decode()
        return key

    def has_table(self, connection: Connection, schema: str | None, name: str) -> bool:
        found = connection.execute("SELECT to_regclass(%s)", [super().quote(schema, name)])
        return found.fetchone()[0] is not None

    def table_names(self, connection: Connection, schema: str | None) -> list[str]:
        return [name for (name,) in connection.execute(_TABLES, [schema and [schema]])]

    def rowid(self, connection: Connection, table: str, columns: Sequence[str]) -> str | None:
        return None

    def as_text(self, column: str) -> str:
        return f"{column}::text"

    def stream(
        self, connection: Connection, select: str, parameters: Sequence[Any], at_once: int = 16
    ) -> Rows:
        with connection.cursor("portside_rows") as rows:
            rows.itersize = at_once
            yield from rows.execute(select, parameters)

    def snapshot(self, select: str) -> Iterator[tuple[Any, ...]]:
        with self.connect() as connection:
            # With this setting, a policy that could hide rows is an error instead of a filter.
            connection.execute("SET LOCAL row_security = off")
            yield from self.stream(connection, select, (), 10_000)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
        held = self.connect()
        connection = held.__enter__()
        try:
            # This transaction idles while its holder works, and a timeout would drop the lock.
            connection.execute(_NO_TIMEOUTS)
            connection.execute("SELECT pg_advisory_xact_lock(%s)", [number])
        except BaseException as error:
            held.__exit__(type(error), error, error.__traceback__)
            raise
        try:
            yield
        finally:
            held.__exit__(None, None, None)  # The holder's own errors are not this database's.

    def _is_about_a_record(self, error: Exception) -> bool:
        # These states are a trigger that raised, a deadlock, and a value too large for an index.
        state = getattr(error, "sqlstate", None) or ""
        return state.startswith(("P0", "40", "54")) or isinstance(
            error, psycopg.IntegrityError | psycopg.DataError
        )

    def _open(self) -> Connection:
        connection = psycopg.connect(self._url, autocommit=True, **self._options)
        for name in "date", "time", "timetz", "timestamp", "timestamptz", "interval":
            connection.adapters.register_loader(name, _TimeOrText)
        return connection

    def _begin(self, connection: Connection, write: bool) -> None:
        connection.execute(_BEGIN, prepare=False)
