"""Undo restores exactly what was there, only where nobody has edited, and says when it did not."""

import base64
import json
import tracemalloc
from pathlib import Path

import pytest
from portside.server import Documents, RejectedError, SqlStore, open_store, sweep, undo

from tests.server import porters
from tests.server.helpers import address, edit, fill, notes, one_step, run_sql, sqlite_table, value

OLD = '{"name": "x"}'
FIRST_FORMAT = json.loads(Path(__file__).with_name("originals-version-1.json").read_text())


def test_an_edit_of_the_last_digit_of_a_number_is_an_edit(store):
    holds_text = store.keeps_text or isinstance(store, SqlStore) or store.field
    large = 10**30 if holds_text else 2**52
    fill(store, {key: {"name": "x", "n": large + 1} for key in "ab"})
    sweep(notes(store), write=True)
    edit(store, "a", n=large + 42)
    assert undo(notes(store)).restored == 1
    assert (value(store, "a")["n"], value(store, "b")["name"]) == (large + 42, "x")


def test_a_run_whose_writes_all_failed_is_not_the_latest(store, monkeypatch):
    fill(store, {"a": {"name": "a"}})
    sweep(notes(store), write=True)
    fill(store, {"b": {"name": "b"}})

    def refuse(*_):
        raise RejectedError("a constraint")

    with monkeypatch.context() as patch:
        patch.setattr(store, "_update" if isinstance(store, SqlStore) else "replace", refuse)
        summary = sweep(notes(store), write=True)
    assert (summary.outcomes["write-failed"], summary.undoable) == (1, False)
    assert (undo(notes(store)).restored, value(store, "a")) == (1, {"name": "a"})


def test_restoring_nothing_is_a_failure_unless_the_run_was_undone_before(cli, tmp_path):
    db = tmp_path / "app.db"
    table = sqlite_table(db, [(1, OLD)])
    cli(*table, "--write")
    assert [cli(*table, "--undo")[0] for _ in range(2)] == [0, 0]
    cli(*table, "--write")
    run_sql(db, "UPDATE notes SET doc = json_set(doc, '$.heading', 'mine')")
    status, _, err = cli(*table, "--undo")
    assert (status, "nothing was restored" in err) == (1, True)


def test_an_undo_that_stops_halfway_leaves_no_evidence(cli, project, tmp_path, monkeypatch):
    table, replace_many = sqlite_table(tmp_path / "app.db", [(1, OLD)]), SqlStore.replace_many
    cli(*table, "--write")

    def interrupted(*arguments):
        replace_many(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(SqlStore, "replace_many", interrupted)
    assert cli(*table, "--undo")[0] == 130
    assert list((project / "sweeps").iterdir()) == []


def test_evidence_is_withdrawn_under_another_name_for_the_store(cli, project, tmp_path):
    cli(*sqlite_table(tmp_path / "app.db", [(1, OLD)]), "--write")
    moved = (tmp_path / "app.db").rename(tmp_path / "moved.db")
    assert cli(f"sqlite:///{moved}", "--table", "notes", "--undo")[0] == 0
    assert list((project / "sweeps").iterdir()) == []


def with_trigger(outside, sqlite, postgres):
    """Each update of a document sets it to the value of an expression."""
    if isinstance(outside, Path):
        run_sql(outside, "CREATE TABLE documents (id text PRIMARY KEY, doc text)")
        update = f"UPDATE documents SET doc = {sqlite} WHERE id = new.id"
        run_sql(outside, f"CREATE TRIGGER touch AFTER UPDATE ON documents BEGIN {update}; END")
        return
    run_sql(
        outside,
        f"""CREATE TABLE documents (id text PRIMARY KEY, doc jsonb);
        CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN new.doc = {postgres}; RETURN new; END';
        CREATE TRIGGER touch BEFORE UPDATE ON documents FOR EACH ROW EXECUTE FUNCTION touch()""",
    )


def test_a_trigger_that_touches_the_document(database):
    outside, url = database
    touched = "new.doc || jsonb_build_object(''at'', random())"
    with_trigger(outside, "json_set(doc, '$.at', random())", touched)
    with SqlStore(url) as store:
        fill(store, {key: {"name": key} for key in "ab"})
        assert sweep(notes(store), write=True).ok
        edit(store, "b", heading="mine")
        assert undo(notes(store)).restored == 1
        assert (value(store, "a")["name"], value(store, "b")["heading"]) == ("a", "mine")


def test_a_trigger_that_puts_the_old_document_back_is_a_failure(database):
    outside, url = database
    with_trigger(outside, "old.doc", "old.doc")
    with SqlStore(url) as store:
        fill(store, {"a": {"name": "a"}})
        summary = sweep(notes(store), write=True)
    assert (summary.outcomes, summary.evidence.lowest_versions["note"]) == ({"write-failed": 1}, 0)


@pytest.mark.slow
@pytest.mark.parametrize("hook", [None, porters.keep_hash])
def test_memory_does_not_grow_with_a_large_sibling_column(database, hook):
    outside, url = database
    columns = "id integer PRIMARY KEY, doc text, revision integer, hash text, large text"
    run_sql(outside, f"CREATE TABLE documents ({columns})")
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 400)"
    large = "hex(zeroblob(250000))" if isinstance(outside, Path) else "repeat('0', 500000)"
    run_sql(outside, f"{rows} INSERT INTO documents SELECT i, '{OLD}', 1, '', {large} FROM n")
    with SqlStore(url) as store:
        tracemalloc.start()
        try:
            sweep(notes(store, hook=hook), write=True)
            assert undo(notes(store)).restored == 400
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak < 100 * 2**20  # The column alone is twice that.


@pytest.mark.stores
def test_postgres_keeps_the_numbers_of_a_json_column_that_the_hook_changes(postgres):
    meta = '{"n": 1, "exact": 12345678901234567.89}'
    run_sql(postgres, "CREATE TABLE documents (id int PRIMARY KEY, doc text, meta jsonb)")
    run_sql(postgres, "INSERT INTO documents VALUES (%s, %s, %s)", [(n, OLD, meta) for n in (1, 2)])
    select = "SELECT meta::text FROM documents ORDER BY id"
    with SqlStore(postgres) as store:
        sweep(notes(store, hook=lambda change: change.fields["meta"].update(n=2)), write=True)
        written = meta.replace('"n": 1', '"n": 2')
        assert run_sql(postgres, select) == [(written,)] * 2
        edited = written.replace(".89", ".88")
        run_sql(postgres, f"UPDATE documents SET meta = '{edited}' WHERE id = 2")
        undo(notes(store))
    assert run_sql(postgres, select) == [(meta,), (edited,)]


# The samples are what release 0.1.0 left after sweeping with a step that drops "dropped".


def fill_originals(store, sample):
    originals = store.sibling("originals")
    originals.ensure()
    for key, text in sample["originals"].items():
        originals.create(key, text)
    return Documents(store, one_step(dict))


@pytest.mark.stores
def test_postgres_originals_of_version_1(postgres):
    sample = FIRST_FORMAT["postgres"]
    run_sql(postgres, "CREATE TABLE documents (id bigint PRIMARY KEY, doc jsonb, revision int)")
    run_sql(postgres, "INSERT INTO documents VALUES (%s, %s, %s)", sample["after"])
    edited = f'{{"n": {10**30 + 42}, "v": 1}}'
    run_sql(postgres, f"UPDATE documents SET doc = '{edited}' WHERE id = 3")
    with SqlStore(postgres) as store:
        documents = fill_originals(store, sample)
        assert [copy.text for copy in documents.copies(1)] == [sample["before"][0][1]]
        assert undo(documents).restored == 2
    rows = run_sql(postgres, "SELECT id, doc::text, revision FROM documents ORDER BY id")
    assert list(map(list, rows)) == [*sample["before"][:2], [3, edited, 2]]


@pytest.mark.stores
def test_mongo_originals_of_version_1(mongo):
    import bson

    sample = FIRST_FORMAT["mongo"]
    before, after = (bson.decode_all(base64.b64decode(sample[n])) for n in ("before", "after"))
    mongo.notes.insert_many(after)
    with open_store(address("MONGO"), table="notes", database=mongo.name) as store:
        assert undo(fill_originals(store, sample)).restored == len(before)
    assert list(mongo.notes.find()) == before


@pytest.mark.stores
def test_cosmos_originals_of_version_1(cosmos):
    from azure.cosmos import PartitionKey

    sample = FIRST_FORMAT["cosmos"]
    container = cosmos.create_container("notes", PartitionKey("/owner"))
    for item in sample["after"]:
        container.create_item(item)
    with open_store(address("COSMOS"), table="notes", database=cosmos.id) as store:
        assert undo(fill_originals(store, sample)).restored == 1
        assert [json.loads(store.read(("a", "me")).text)] == sample["before"]
