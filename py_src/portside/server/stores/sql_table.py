"""What a user's table looks like, and the statements that fit it."""

from collections.abc import Iterable, Sized
from typing import Any

from ...errors import shorten
from .database import Connection, Database
from .errors import StoreError

_JSON, _JSONB, _BYTEA = 114, 3802, 17  # PostgreSQL's type ids.


class Table:
    """`name`, `key`, `column` and `row_id` are quoted, ready for a statement."""

    def __init__(
        self, database: Database, connection: Connection, name: str, key: str, column: str
    ) -> None:
        self._quote, self._parameter = database.quote, database.parameter
        schema, name = database.locate(connection, name)
        if not database.has_table(connection, schema, name):
            raise _missing("table", name, database.table_names(connection, schema))
        self.name = database.quote(schema, name)
        described = connection.execute(f"SELECT * FROM {self.name} LIMIT 0", ()).description
        types = {found[0]: found[1] for found in described}
        key, column = _column_name(key, types), _column_name(column, types)
        if key == column:
            raise StoreError("the key and the document must be different columns")

        self.key, self.column = database.quote(key), database.quote(column)
        self.key_type = types[key]
        self.fields = [each for each in types if each not in (key, column)]
        self.json_fields = {each for each in self.fields if types[each] in (_JSON, _JSONB)}
        self.is_jsonb = types[column] == _JSONB
        self.is_binary = types[column] == _BYTEA
        rowid = database.rowid(connection, name, list(types))
        self.by_rowid = rowid is not None
        self.row_id = rowid or self.key
        # A key travels as PostgreSQL's own text for it, which finds the row whatever its type.
        self._place = f"{database.as_text(self.row_id)} AS portside_row, {self.key} AS portside_key"
        self._text = self.column if self.is_binary else database.as_text(self.column)
        # The driver would round the numbers in a JSON column, so it is read as text too.
        self._fields = [
            database.as_text(self._quote(each)) if each in self.json_fields else self._quote(each)
            for each in self.fields
        ]
        self._in_order = f"ORDER BY {self.name}.{self.row_id}"

    def select_places(self) -> str:
        return f"SELECT {self._place} FROM {self.name}"

    def select_page(self, after: bool, size: int) -> str:
        where = f"WHERE {self.row_id} > {self._parameter}" if after else ""
        return f"{self.select_places()} {where} {self._in_order} LIMIT {size}"

    def select_key(self, fields: bool) -> str:
        return f"{self._select(fields)} WHERE {self.key} = {self._parameter} LIMIT 2"

    def select_rows(self, fields: bool, row_ids: Sized, after: bool = False) -> str:
        where = f"{self.row_id} IN ({self._parameters(row_ids)})"
        if after:
            where += f" AND {self.row_id} > {self._parameter}"
        return f"{self._select(fields)} WHERE {where} {self._in_order}"

    def select_keys_like(self) -> str:
        like = f"{self.key} LIKE {self._parameter} ESCAPE '/'"
        return f"SELECT {self.key} FROM {self.name} WHERE {like}"

    def insert(self, fields: Iterable[str] = ()) -> str:
        """It takes the key, the text and the fields."""
        columns = [self.key, self.column, *map(self._quote, fields)]
        values = self._parameters(columns)
        return f"INSERT INTO {self.name} ({', '.join(columns)}) VALUES ({values})"

    def update(self, fields: Iterable[str] = ()) -> str:
        """It takes the text, the fields and the row's id."""
        columns = [self.column, *map(self._quote, fields)]
        changes = ", ".join(f"{each} = {self._parameter}" for each in columns)
        return f"UPDATE {self.name} SET {changes} WHERE {self.row_id} = {self._parameter}"

    def delete(self) -> str:
        return f"DELETE FROM {self.name} WHERE {self.row_id} = {self._parameter}"

    def _select(self, fields: bool) -> str:
        """Rows of id, key, text and perhaps the fields."""
        columns = [self._place, self._text, *(self._fields if fields else ())]
        return f"SELECT {', '.join(columns)} FROM {self.name}"

    def _parameters(self, values: Sized) -> str:
        return ", ".join([self._parameter] * len(values))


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
