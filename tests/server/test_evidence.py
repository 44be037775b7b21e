"""Evidence says "complete" only if no record was left out."""

import json
from itertools import islice

import pytest
from portside.project.evidence import Evidence
from portside.server import FolderStore, MemoryStore, SqlStore, Store, StoreError, sweep, undo

from tests.server.helpers import everything, fill, notes, run_sql, sqlite_table

OLD = '{"name": "x"}'


def all_current(store):
    return all("heading" in json.loads(text) for text in everything(store).values())


def test_records_that_the_paging_skips_are_found(store, monkeypatch):
    fill(store, {key: {"name": key} for key in "abcde"})
    places = list(store.places())
    with monkeypatch.context() as patch:
        patch.setattr(store, "places", lambda: iter(places[:2] * 2))
        summary = sweep(notes(store), write=True)
    assert (summary.ok, all_current(store)) == (True, True)


def test_a_store_of_ones_own_is_checked_against_its_count():
    class Skipping(MemoryStore):
        census = Store.census

        def count(self):
            return 3

        def places(self):
            return islice(super().places(), 2)

    evidence = sweep(notes(Skipping(dict.fromkeys("abc", OLD)))).evidence
    assert (evidence.records, evidence.complete) == (2, False)


def test_records_that_are_listed_but_never_read_make_it_incomplete(store, monkeypatch):
    fill(store, {key: {"name": key} for key in "abc"})
    fetch = store.fetch

    def hide_one(places, **options):
        return (record for record in fetch(places, **options) if record.key != "b")

    monkeypatch.setattr(store, "fetch", hide_one)
    summary = sweep(notes(store), write=True)
    assert (summary.evidence.complete, "lists 1 records" in summary.stopped) == (False, True)


def test_an_app_that_creates_and_deletes_meanwhile_does_not_spoil_it(store):
    fill(store, {key: {"name": key} for key in "bcd"})

    def busy_app(done, total):
        if store.create("a", OLD):
            store.delete(store.read("c"))

    summary = sweep(notes(store), write=True, on_progress=busy_app)
    assert (summary.ok, summary.outcomes, all_current(store)) == (True, {"ported": 4}, True)


def test_a_vacuum_that_renumbers_the_rows_midway(tmp_path, monkeypatch):
    monkeypatch.setattr("portside.server.stores.sql._PLACES_AT_ONCE", 25)
    monkeypatch.setattr("portside.server.sweeping.run._LARGEST_RANGE", 25)
    db = tmp_path / "app.db"
    sqlite_table(db, [(n, OLD) for n in range(200)], "(id, doc)")
    run_sql(db, "DELETE FROM notes WHERE rowid <= 100")
    with SqlStore(f"sqlite:///{db}", "notes") as store:
        summary = sweep(notes(store), write=True, on_progress=lambda *_: run_sql(db, "VACUUM"))
    assert summary.ok
    assert run_sql(db, "SELECT count(*) FROM notes WHERE doc LIKE '%heading%'") == [(100,)]


@pytest.mark.parametrize("key", [None, "same"])
def test_deleted_rows_do_not_stand_in_for_skipped_ones_of_the_same_key(tmp_path, monkeypatch, key):
    monkeypatch.setattr("portside.server.stores.sql._PLACES_AT_ONCE", 25)
    monkeypatch.setattr("portside.server.sweeping.run._LARGEST_RANGE", 25)
    db = tmp_path / "app.db"
    sqlite_table(db, [(key, OLD)] * 100, "(id, doc)")

    def tidy(done, total):
        if done == 25:
            run_sql(db, "DELETE FROM notes WHERE rowid <= 25")
            run_sql(db, "VACUUM")

    with SqlStore(f"sqlite:///{db}", "notes") as store:
        assert not sweep(notes(store), write=True, on_progress=tidy).evidence.complete
        assert sweep(notes(store), write=True).ok
        assert all_current(store)


@pytest.mark.stores
@pytest.mark.parametrize("name", ["documents", "through_a_view"])
def test_row_level_security(postgres, app_role, name):
    run_sql(
        postgres,
        f"""CREATE TABLE documents AS SELECT id, '{OLD}' doc FROM generate_series(1, 100) id;
        ALTER TABLE documents ENABLE ROW LEVEL SECURITY;
        CREATE POLICY some_rows ON documents USING (id <= 3);
        CREATE VIEW through_a_view WITH (security_invoker) AS SELECT * FROM documents""",
    )
    with SqlStore(app_role, name) as store:
        summary = sweep(notes(store))
    assert (summary.evidence.records, summary.evidence.complete) == (3, False)
    assert "row-level security" in summary.stopped
    with SqlStore(postgres, name) as store:
        assert sweep(notes(store)).ok


@pytest.mark.stores
@pytest.mark.parametrize(
    "key",
    [
        "(n / 10.0)::real",
        "(n / 10.0)::numeric",
        "('10.0.0.' || n)::inet",
        "('10.' || n || '.0.0/16')::cidr",
        "'00:00'::time + n * interval '1.5 s'",
        "n * interval '1 day 1 microsecond'",
        "ARRAY[n, 1]",
        "ARRAY['a\"b', n::text]",
        "sha256(n::text::bytea)",
        "n::char(5)",
    ],
)
def test_postgres_keys_of_any_kind(postgres, monkeypatch, key):
    monkeypatch.setattr("portside.server.stores.sql._PLACES_AT_ONCE", 7)
    rows = f"SELECT {key} id, '{OLD}' doc FROM generate_series(1, 30) n"
    run_sql(postgres, f"CREATE TABLE documents AS {rows}")
    with SqlStore(postgres) as store:
        summary = sweep(notes(store), write=True)
        assert (summary.ok, summary.outcomes) == (True, {"ported": 30})
        assert undo(notes(store)).restored == 30
        [(first,)] = run_sql(postgres, "SELECT id FROM documents ORDER BY id LIMIT 1")
        assert notes(store).open(first).persisted
        assert [copy.text for copy in notes(store).copies(first)] == [OLD]


@pytest.mark.stores
def test_a_server_that_rounds_floats_in_its_output_hides_no_key(postgres):
    keys = "(VALUES (1::real), (1.0000001::real)) keys(id)"
    run_sql(postgres, f"CREATE TABLE documents AS SELECT id, '{OLD}' doc FROM {keys}")
    with SqlStore(postgres + "%20-cextra_float_digits%3D0") as store:
        assert sweep(notes(store), write=True).ok
    assert run_sql(postgres, "SELECT id FROM documents WHERE doc NOT LIKE '%heading%'") == []


@pytest.mark.stores
def test_a_postgres_key_that_cannot_be_kept_is_refused_up_front(postgres):
    run_sql(postgres, f"CREATE TABLE documents AS SELECT int4range(1, 2) id, '{OLD}' doc")
    with SqlStore(postgres) as store, pytest.raises(StoreError, match="'id' cannot be the key"):
        sweep(notes(store), write=True)


def test_finding_nothing_fails_only_in_a_folder(store):
    summary, is_empty = sweep(notes(store), write=True), not isinstance(store, FolderStore)
    assert (summary.ok, summary.evidence.complete) == (is_empty, is_empty)


def test_a_folder_with_a_pattern(cli, tmp_path):
    folder, evidence = tmp_path / "notes", tmp_path / "evidence.json"
    (folder / "inner").mkdir(parents=True)
    files = [folder / "a.note", folder / "inner" / "a.note", folder / "a.txt"]
    for file in files:
        file.write_text(OLD)
    status, _, err = cli(folder, "--write")
    assert (status, "no file" in err, "--pattern" in err) == (1, True, True)
    assert "1 to port" in cli(folder, "--pattern", "*.note")[1]
    assert cli(folder, "--pattern", "**/*.note", "--write", "--evidence", evidence)[0] == 0
    assert [file.read_text() == OLD for file in files] == [False, False, True]
    assert Evidence.read(evidence).store == f"{folder}#**/*.note"
    assert "3 records" in cli(folder, "--pattern", "**/*")[1]  # Our own files are not documents.
    assert cli(folder, "--pattern", "**/*.note", "--undo")[0] == 0
    assert {file.read_text() for file in files} == {OLD}
    assert cli(folder, "--pattern", "../*.note")[0] == 2


@pytest.mark.parametrize("key", ["../outside", "/outside", "a/../../b", ".portside/originals/a"])
def test_a_key_with_subfolders_cannot_lead_out(tmp_path, key):
    with pytest.raises(StoreError, match="name of a file"):
        FolderStore(tmp_path, pattern="**/*.json").read(key)
