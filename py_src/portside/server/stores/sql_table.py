"""What a user's table looks like, and the statements that fit it."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from ...errors import shorten
from .errors import StoreError

_JSON, _JSONB, _BYTEA = 114, 3802, 17  # PostgreSQL's type ids.
_ROWID = "_rowid_"


class Table:
    """Columns have no SQLAlchemy types, so that values pass to and from the driver as they are."""

    def __init__(self, connection: sa.Connection, name: str, key: str, column: str) -> None:
        sqlite = connection.dialect.name == "sqlite"
        schema, name = locate(connection, name)
        inspector = sa.inspect(connection)
        if not inspector.has_table(name, schema):
            raise _missing("table", name, inspector.get_table_names(schema))
        bare = sa.table(sa.quoted_name(name, True), schema=schema)
        with connection.execute(sa.select(sa.text("*")).select_from(bare).limit(0)) as result:
            types = {found[0]: found[1] for found in result.cursor.description}
        key, column = _column_name(key, types), _column_name(column, types)
        if key == column:
            raise StoreError("the key and the document must be different columns")

        # The rowid finds a row quickly even if its key is NULL, repeated or in no index.
        self.by_rowid = (
            sqlite and _ROWID not in map(str.lower, types) and _has_rowid(connection, bare)
        )
        names = [*types, _ROWID] if self.by_rowid else types
        columns: dict[str, Any] = {each: sa.column(sa.quoted_name(each, True)) for each in names}
        self.table = sa.table(bare.name, *columns.values(), schema=schema)
        self.key, self.column = columns[key], columns[column]
        self.row_id = columns[_ROWID] if self.by_rowid else self.key
        self.fields = {each: columns[each] for each in types if each not in (key, column)}
        self.json_fields = {each for each in self.fields if types[each] in (_JSON, _JSONB)}
        self.is_jsonb = types[column] == _JSONB
        self.is_binary = types[column] == _BYTEA
        self._text = self.column if sqlite or self.is_binary else sa.cast(self.column, sa.Text)

    def select_places(self) -> sa.Select[Any, Any]:
        return sa.select(self.row_id, self.key.label("portside_key")).order_by(self.row_id)

    def select(self, fields: bool) -> sa.Select[Any]:
        """Rows of id, key, text and perhaps the fields."""
        columns = [self.row_id, self.key, self._text, *(self.fields.values() if fields else ())]
        return sa.select(*(each.label(f"portside_{n}") for n, each in enumerate(columns)))

    def select_rows(self, fields: bool) -> sa.Select[Any]:
        rows: sa.BindParameter[Any] = sa.bindparam("portside_rows", expanding=True)
        return self.select(fields).where(self.row_id.in_(rows))

    def update(self) -> sa.Update:
        where = self.row_id == sa.bindparam("portside_row")
        return (
            sa.update(self.table).where(where).values({self.column: sa.bindparam("portside_text")})
        )


def locate(connection: sa.Connection, name: str) -> tuple[str | None, str]:
    """In PostgreSQL a name is SCHEMA.TABLE, unless a table has that very name."""
    schema, dot, table = name.partition(".")
    if not dot or connection.dialect.name == "sqlite" or sa.inspect(connection).has_table(name):
        return None, name
    return schema, table


def raw(value: Any) -> Any:
    """A parameter that SQLAlchemy neither converts nor casts."""
    return sa.type_coerce(value, _Raw())


class _Raw(sa.types.UserDefinedType[Any]):
    cache_ok = True


def _has_rowid(connection: sa.Connection, table: sa.TableClause) -> bool:
    if table.name.lower() in map(str.lower, sa.inspect(connection).get_view_names()):
        return False
    try:
        connection.execute(sa.select(sa.literal_column(_ROWID)).select_from(table).limit(0))
    except sa.exc.OperationalError:
        return False
    return True


def _column_name(wanted: str, names: dict[str, Any]) -> str:
    if wanted in names:
        return wanted
    alike = [name for name in names if name.lower() == wanted.lower()]
    if len(alike) != 1:
        raise _missing("column", wanted, list(names))
    return alike[0]


def _missing(kind: str, name: str, known: list[str]) -> StoreError:
    others = shorten(", ".join(known), 300) or "none"
    return StoreError(f"there is no {kind} {name!r}. The {kind}s are: {others}")
