"""Today's server code uses the originals, checkpoints and collections that 0.1.0 stored."""

import json
import sqlite3
from contextlib import closing

import pytest
from portside.server import MigrationError, Scope, open_store

from tests.released.sample import SAMPLE, portside

BEFORE_SWEEP = json.loads((SAMPLE / "server/before-sweep.json").read_bytes())


class Sqlite:
    def __init__(self, server):
        self.path = server / "notes.db"
        self.address = f"sqlite:///{self.path}"
        self.names = {"table": "notes"}

    def query(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def texts(self):
        return dict(self.query("select id, doc from notes"))

    def edit(self, key, text):
        self.query("update notes set doc = ? where id = ?", text, key)


class Folder:
    def __init__(self, server):
        self.path = server / "notes"
        self.address = str(self.path)
        self.names = {}

    def texts(self):
        return {path.stem: path.read_bytes().decode() for path in self.path.glob("*.json")}

    def edit(self, key, text):
        (self.path / f"{key}.json").write_bytes(text.encode())


@pytest.fixture(params=[Sqlite, Folder])
def notes(request, server):
    return request.param(server)


@pytest.fixture
def scope_named(notes):
    with open_store(notes.address, **notes.names) as store:
        yield lambda name: Scope(store, project="project-1", owner="notes-extension", scope=name)


def sweep(project, notes, *options):
    names = [f"--{name}={value}" for name, value in notes.names.items()]
    portside(project, "sweep", "note", notes.address, *names, *options)


def test_undo_restores_every_text_exactly(project, notes):
    assert notes.texts() != BEFORE_SWEEP
    sweep(project, notes, "--undo")
    assert notes.texts() == BEFORE_SWEEP


def test_undo_restores_the_column_that_the_hook_changed(project, server):
    notes = Sqlite(server)
    assert notes.query("select max(revision) from notes") == [(2,)]
    sweep(project, notes, "--undo")
    assert notes.query("select distinct revision from notes") == [(1,)]


def test_the_run_is_undone_by_its_id_after_a_later_sweep_and_spares_an_edit(project, server, notes):
    sweeps = [json.loads(path.read_bytes()) for path in (server / "sweeps").iterdir()]
    [run] = [each["run_id"] for each in sweeps if ("sqlite" in each["store"]) == bool(notes.names)]
    notes.edit("lossless", '{"text": "Edited", "version": 2}')
    sweep(project, notes, "--write")
    edited = notes.texts()["lossless"]
    assert json.loads(edited) == {"text": "Edited", "tags": [], "version": 3}
    sweep(project, notes, "--undo", run)
    assert notes.texts() == {**BEFORE_SWEEP, "lossless": edited}


def test_each_scope_goes_on_from_its_own_checkpoint(scope_named):
    workspace, user, ran_from = scope_named("workspace"), scope_named("user"), []
    assert (workspace.version, user.version, scope_named("other").version) == (2, 1, 0)
    assert workspace.migrate(2, ran_from.append) is False
    with pytest.raises(MigrationError):
        workspace.migrate(1, ran_from.append)
    assert user.migrate(2, ran_from.append) is True
    assert (ran_from, user.version) == ([1], 2)


def test_collections_and_the_legacy_source_are_whole(scope_named):
    for name in ("workspace", "user"):
        memos = scope_named(name).collection("memos")
        assert memos.create_if_absent("1", "again") is False
        assert list(memos.items()) == [("1", {"text": "Grüße 🌊", "scope": name})]
    assert scope_named("workspace").read_legacy("memos") == {
        "version": "schema-7",
        "records": [{"id": 1, "project_id": "project-1", "text": "Grüße 🌊"}],
    }
