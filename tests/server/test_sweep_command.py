"""`portside sweep` on SQLite files and folders as people have them."""

import json
import os
import socket
import sys
from types import SimpleNamespace

import pytest
from portside.cli import main
from portside.project.evidence import Evidence

from tests.server.helpers import run_sql, sqlite_table
from tests.server.porters import sha256

OLD, NEW = '{ "name": "é" }', '{"version":2,"heading":"é"}'


@pytest.fixture
def db(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data" / "app db.sqlite"


def docs(db):
    return [doc for (doc,) in run_sql(db, "SELECT doc FROM notes")]


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_dry_run_reports_and_changes_nothing(cli, db, tmp_path, journal):
    run_sql(db, f"PRAGMA journal_mode={journal}")
    table = sqlite_table(db, [(1, OLD), (2, NEW), (3, '{"name": 5}'), (4, '{"name": ""}')])
    before, in_project = files(db.parent), set((tmp_path / "project").iterdir())
    status, out, _ = cli(*table)
    assert status == 1
    for line in ("3: invalid at /name", "version 0: 1 invalid, 2 to port", "empty-title: 1"):
        assert line in out
    assert (files(db.parent), set((tmp_path / "project").iterdir())) == (before, in_project)


def test_write_leaves_evidence_and_undo_withdraws_it(cli, db, project):
    table = sqlite_table(db, [(1, OLD), (2, NEW)])
    status, out, _ = cli(*table, "--write")
    (path,) = (project / "sweeps").iterdir()
    evidence = Evidence.read(path)
    assert (status, docs(db)) == (0, [NEW, NEW])
    assert (evidence.domain, evidence.store) == ("note", f"sqlite:///{db}#notes.doc")
    assert (evidence.complete, evidence.records, evidence.failed) == (True, 2, 0)
    assert evidence.lowest_versions == {"note": 2, "widget": None}
    assert f"--undo {evidence.run_id}" in out
    path.with_name("note-report.json").write_text("{}")
    assert cli(*table, "--undo")[0] == 0
    assert (docs(db), path.exists()) == ([OLD, NEW], False)
    assert cli(*table, "--forget", evidence.run_id)[0] == 0
    assert run_sql(db, "SELECT * FROM portside_originals") == []


@pytest.mark.parametrize(
    ("definition", "keys"),
    [
        ("(id INTEGER PRIMARY KEY, doc)", [-(2**63), 0, 2**63 - 1]),
        ("(id TEXT PRIMARY KEY, doc TEXT)", ["", "a'b\n", "\0", None, None]),
        ("(id, doc JSON)", [1, "1", 1.5, b"\xff", "same", "same"]),
        ("(id PRIMARY KEY, doc) WITHOUT ROWID", [1, "1", 1.5, b"\xff"]),
        ("(ID TEXT COLLATE NOCASE, Doc TEXT COLLATE NOCASE)", ["a", "A"]),
        ("(id DATETIME, doc VARCHAR(5))", ["not a date", "2020-01-01"]),
    ],
)
def test_keys_of_any_kind(cli, db, definition, keys, monkeypatch):
    monkeypatch.setattr("portside.server.stores.sql._PLACES_AT_ONCE", 2)
    table = sqlite_table(db, [(key, OLD) for key in keys], definition)
    before = run_sql(db, "SELECT * FROM notes")
    assert cli(*table, "--write")[0] == 0
    assert run_sql(db, "SELECT * FROM notes") == [(key, NEW) for key, _ in before]
    assert cli(*table, "--undo")[0] == 0
    assert run_sql(db, "SELECT * FROM notes") == before


def test_odd_names_stay_names(cli, db):
    name = 'my.table"; DROP :x %s ?'
    quoted = '"' + name.replace('"', '""') + '"'
    run_sql(db, f'CREATE TABLE {quoted} ("order" TEXT, "the doc (%)" TEXT, "portside_0")')
    run_sql(db, f"INSERT INTO {quoted} VALUES (?, ?, 7)", [("a", OLD)])
    names = "--table", name, "--key", "order", "--column", "the doc (%)"
    assert cli(f"sqlite:///{db}", *names, "--write")[0] == 0
    assert run_sql(db, f"SELECT * FROM {quoted}") == [("a", NEW, 7)]


def test_bad_cells_are_reported_and_stay_as_they_are(cli, db):
    good = [OLD.encode(), OLD.encode("utf-16"), "\ufeff" + OLD + "\r\n"]
    bad = [None, 5, 1.5, "", "null", '{"name"', b"\xff\x00\xfe", "[" * 100_000, '{"name": NaN}']
    table = sqlite_table(db, list(enumerate(good + bad)), "(id, doc)")
    run_sql(db, "INSERT INTO notes VALUES (99, CAST(? AS TEXT))", [(b'{"name": "\xe9"}',)])
    rest = "SELECT id, typeof(doc), hex(doc) FROM notes WHERE id > 2"
    before = run_sql(db, rest)
    status, out, _ = cli(*table, "--write", "--format", "json")
    failures = {failure["key"]: failure["message"] for failure in json.loads(out)["failures"]}
    assert (status, list(failures)) == (1, [*range(3, 12), 99])
    assert "is NULL" in failures[3]
    assert "not UTF-8" in failures[99]
    assert run_sql(db, rest) == before
    first = "SELECT doc FROM notes WHERE id < 3"
    assert run_sql(db, first) == [(NEW.encode(),), (NEW.encode(),), (NEW,)]
    cli(*table, "--undo")
    assert run_sql(db, first) == [(doc,) for doc in good]


def test_a_key_that_is_not_utf8_or_has_control_characters(cli, db):
    table = sqlite_table(db, [("\x1b[2Ja\nb", "{")], "(id TEXT PRIMARY KEY, doc)")
    run_sql(db, "INSERT INTO notes VALUES (CAST(? AS TEXT), ?)", [(b"\xe9", OLD)])
    assert "\\x1b[2Ja\\nb: invalid" in cli(*table, "--write")[1]
    assert docs(db) == ["{", NEW]


@pytest.mark.parametrize("action", ["ABORT, 'frozen'", "IGNORE"])
def test_a_row_that_the_database_will_not_update_does_not_stop_the_rest(cli, db, action):
    table = sqlite_table(db, [(n, OLD) for n in range(3)])
    when = f"WHEN old.id = 1 BEGIN SELECT RAISE({action}); END"
    run_sql(db, f"CREATE TRIGGER frozen BEFORE UPDATE ON notes {when}")
    status, out, _ = cli(*table, "--write")
    assert (status, docs(db)) == (1, [NEW, OLD, NEW])
    assert "1: write-failed" in out


def test_the_hook_keeps_derived_columns_right_and_undo_puts_them_back(cli, db):
    rows = [(n, OLD, sha256(OLD), 1, "title") for n in range(3)]
    table = sqlite_table(db, rows, "(id, doc, hash, revision, title)")
    assert cli(*table, "--write", "--hook", "note_porters:keep_hash")[0] == 0
    assert run_sql(db, "SELECT doc, hash, revision FROM notes") == [(NEW, sha256(NEW), 2)] * 3
    run_sql(db, "UPDATE notes SET title = 'renamed', revision = revision + id WHERE id < 2")
    cli(*table, "--undo")
    assert run_sql(db, "SELECT * FROM notes") == [
        (0, OLD, sha256(OLD), 1, "renamed"),
        (1, NEW, sha256(NEW), 3, "renamed"),
        rows[2],
    ]


def test_a_hook_is_found_in_the_current_folder(cli, db, monkeypatch):
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    monkeypatch.chdir(db.parent)
    db.with_name("backend_hooks.py").write_text("def mark(change): change.fields['seen'] = 1")
    table = sqlite_table(db, [(1, OLD, 0)], "(id, doc, seen)")
    assert cli(*table, "--write", "--hook", "backend_hooks:mark")[0] == 0
    assert run_sql(db, "SELECT seen FROM notes") == [(1,)]


def test_rows_that_the_app_replaces_meanwhile_are_found_again(cli, db, monkeypatch):
    monkeypatch.setattr("portside.server.sweeping.run._LARGEST_RANGE", 1)
    table = sqlite_table(db, [(key, OLD) for key in "abc"], "(id TEXT PRIMARY KEY, doc)")

    def replace_once(change):
        if (change.key, change.stored["heading"]) == ("a", "é"):
            rows = [(key, OLD.replace("é", "mine")) for key in "ab"]
            run_sql(db, "REPLACE INTO notes VALUES (?, ?)", rows)

    monkeypatch.setitem(sys.modules, "replacing", SimpleNamespace(hook=replace_once))
    assert "3 ported" in cli(*table, "--write", "--hook", "replacing:hook")[1]
    assert docs(db) == [NEW, *[NEW.replace("é", "mine")] * 2]
    run_sql(db, "VACUUM")
    assert "3 restored" in cli(*table, "--undo")[1]
    assert docs(db) == [OLD, *[OLD.replace("é", "mine")] * 2]


def test_policy_at_and_evidence_in_a_dry_run(cli, db, tmp_path):
    rows = [(1, json.dumps({"snapshot": True, "c": OLD})), (2, json.dumps({"c": NEW}))]
    options = "--at", "/c", "--policy", "note_porters:LeaveSnapshots"
    assert cli(*sqlite_table(db, rows), *options, "--evidence", tmp_path / "e.json")[0] == 0
    evidence = Evidence.read(tmp_path / "e.json")
    assert (evidence.lowest_versions["note"], evidence.passed_by["snapshots"]["note"]) == (2, 0)


@pytest.mark.parametrize(("pays_after", "processes"), [(0, 2), (1000, 1)])
def test_more_processes_start_only_for_enough_work(cli, db, monkeypatch, pays_after, processes):
    monkeypatch.setattr("portside.server.sweeping.workers.POOL_PAYS_AFTER_SECONDS", pays_after)
    table = sqlite_table(db, [(n, '{"name": "print", "pid": 0}') for n in range(200)])
    status, out, _ = cli(*table, "--write", "--workers", 2, "--format", "json")
    assert (status, json.loads(out)["outcomes"]) == (0, {"ported": 200})
    assert len({json.loads(doc)["pid"] for doc in docs(db)} - {os.getpid()}) == processes
    assert "200 restored" in cli(*table, "--undo")[1]


def test_a_terminal_gets_a_progress_bar(cli, db, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert " records" in cli(*sqlite_table(db, [(1, OLD)]))[2]


def test_a_folder(cli, tmp_path):
    folder = tmp_path / "notes"
    (folder / "folder.json").mkdir(parents=True)
    (folder / "my note.json").write_text(OLD, encoding="utf-16")
    (folder / "my note.json").chmod(0o600)
    (folder / "readme.txt").write_text("not a document")
    before = files(folder)
    assert (cli(folder)[0], files(folder)) == (0, before)
    assert cli(folder, "--write")[0] == 0
    assert (folder / "my note.json").read_bytes() == NEW.encode()
    assert (folder / "my note.json").stat().st_mode & 0o777 == 0o600
    cli(folder, "--undo")
    assert before.items() <= files(folder).items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sqlite:///missing.db --table notes --write", "there is no file"),
        ("sqlite:///text.db --table notes", "not a database"),
        ("sqlite:// --table notes", "needs a file"),
        ("sqlite:///app.db", "needs --table"),
        ("sqlite:///app.db --table nope", "no table 'nope'. The tables are: notes"),
        ("sqlite:///app.db --table notes --key k", "no column 'k'. The columns are: id, doc"),
        ("sqlite:///app.db --table notes --column id", "different columns"),
        ("sqlite:///app.db --table notes --undo", "no sweep of this domain"),
        ("sqlite:///app.db --table notes --hook nope:f", "cannot be loaded"),
        ("sqlite:///app.db --table notes --policy json:dumps", "a Policy"),
        ("sqlite:///app.db --table notes --write --evidence no/e.json", "a folder that exists"),
        ("app.db --table notes", "write sqlite:///app.db"),
        ("missing", "there is no folder"),
        (". --table notes", "--table does not apply"),
        ("env:PORTSIDE_NOT_SET", "is not set"),
        ("env:sqlite:///app.db", "takes the name of a variable"),
    ],
)
def test_wrong_usage_names_the_cause_and_creates_nothing(cli, db, monkeypatch, arguments, message):
    monkeypatch.chdir(db.parent)
    sqlite_table(db.with_name("app.db"), [(1, OLD)])
    db.with_name("text.db").write_text("not SQLite, " * 100)
    before = files(db.parent)
    status, _, err = cli(*arguments.split())
    assert (status, files(db.parent)) == (2, before)
    assert message in err


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://app:hunter2@{}/db",
        "postgresql://{}/db?password=hunter2",
        "postgresql://{}/db?password=x&hunter2",
        "postgresql://{}/db?password=x&hunter2=y",
        "postgresql://app:x&hunter2%@{}/db",
        "mongodb://{}/db?serverSelectionTimeoutMS=50&tlsCertificateKeyFilePassword=x&hunter2=y",
        "postgresql://app:x@hunter2@{}/db",
        "postgresql://app:x/hunter2@{}/db",
        "mongodb://app:hunter2@{}/db?serverSelectionTimeoutMS=50",
        "mongodb://app:hunter2:%@{}/db?serverSelectionTimeoutMS=50",
        "mysql://app:hunter2@{}/db",
        "host={} password=hunter2",
        "AccountEndpoint=;AccountKey=hunter2",
    ],
)
def test_credentials_appear_in_no_error(cli, address, monkeypatch, recwarn):
    with socket.socket() as closed:  # Ours, and not listening.
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("STORE", address.format("{}:{}".format(*closed.getsockname())))
        status, out, err = cli("env:STORE", "--table", "notes")
    assert status == 2
    assert err.startswith("portside: ")
    assert "hunter2" not in out + err + str([each.message for each in recwarn])


@pytest.mark.parametrize("arguments", ["note env:{}", "note notes {}", "{} .", "note . --at {}"])
@pytest.mark.parametrize(
    "address",
    ["postgresql://app:x@hunter2@/db", "postgresql:///db?password=hunter2", "AccountKey=hunter2"],
)
def test_an_address_in_the_wrong_place_keeps_its_secret(project, capsys, arguments, address):
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(["sweep", *arguments.format(address).split(), "--project", str(project)]))
    error = capsys.readouterr().err
    assert ("name of a variable" if "env:" in arguments else "***") in error
    assert "hunter2" not in error


@pytest.mark.parametrize(
    ("module", "extra", "arguments"),
    [
        ("psycopg", "postgres", ["postgresql:///db"]),
        ("pymongo", "mongo", ["mongodb:///db"]),
        ("azure.cosmos", "cosmos", ["AccountEndpoint=;"]),
        ("distributed", "dask", ["sqlite:///app.db", "--scheduler", "tcp://"]),
    ],
)
def test_a_missing_driver_names_its_extra(cli, db, monkeypatch, module, extra, arguments):
    monkeypatch.chdir(db.parent)
    sqlite_table(db.with_name("app.db"), [(1, OLD)])
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"portside.server.stores.{extra}", raising=False)
    status, _, err = cli(*arguments, "--table", "notes")
    assert status == 2
    assert f"portside[{extra}]" in err
