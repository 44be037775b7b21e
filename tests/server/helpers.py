import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from portside import Chain, Field, Step, porter
from portside.server import Documents

from tests.server import porters


def address(server):
    return os.environ[f"PORTSIDE_TEST_{server}"]


def everything(store):
    return {record.key: record.text for record in store.fetch(list(store.places()))}


def one_step(port, quality="lossless"):
    """A chain that takes any document."""
    step = Step(True, porter(quality=quality)(lambda doc, _: port(doc)))
    return Chain(id="any", stamp=Field("/v", missing=0), schema=True, steps=[step])


def notes(store, **options):
    return Documents(store, porters.chain, parts={"widget": porters.widget}, **options)


def fill(store, documents):
    for key, document in documents.items():
        assert store.create(key, json.dumps(document))


def value(store, key):
    """Without the id that Cosmos DB keeps in every item."""
    stored = json.loads(store.read(key).text)
    return {name: item for name, item in stored.items() if (name, item) != ("id", key)}


def edit(store, key, **changes):
    record = store.read(key)
    return store.replace(record, json.dumps({**json.loads(record.text), **changes}))


def swatch(state):
    return {"kind": "Swatch", "state": json.dumps(state)}


def write_project(root):
    package = root / "note_porters"
    package.mkdir(parents=True)
    (root / "pyproject.toml").write_text('[tool.portside]\npackage = "note_porters"\n')
    shutil.copy(porters.__file__, package / "__init__.py")
    (package / "widgets.py").write_text("from . import widget as chain\n")
    return root


def run_sql(database, statement, rows=None):
    """On a SQLite file or a PostgreSQL address, without going through Portside."""
    if isinstance(database, Path):
        connection = sqlite3.connect(database, timeout=60)
    else:
        import psycopg

        connection = psycopg.connect(database)
    with closing(connection):
        cursor = connection.cursor()
        if rows is None:
            cursor.execute(statement)
        else:
            cursor.executemany(statement, rows)
        found = cursor.fetchall() if cursor.description else None
        connection.commit()
    return found


def sqlite_table(path, rows, definition="(id INTEGER PRIMARY KEY, doc TEXT)"):
    """Returns the arguments that sweep it."""
    run_sql(path, f"CREATE TABLE notes {definition}")
    run_sql(path, f"INSERT INTO notes VALUES ({', '.join('?' * len(rows[0]))})", rows)
    return f"sqlite:///{path}", "--table", "notes", "--key", "id", "--column", "doc"
