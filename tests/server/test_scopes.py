import json
import pickle
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from portside.server import MemoryStore, MigrationError, Scope, StoreError, retain_legacy

ROWS = [
    {"id": "shared", "project_id": "p", "owner_id": None, "tags": ["a"]},
    {"id": "mine", "project_id": "p", "owner_id": "me"},
    {"id": "theirs", "project_id": "p", "owner_id": "them"},
    {"id": "elsewhere", "project_id": "q"},
    {"id": "global", "project_id": None},
]
LEGACY = {"old_notes": {"version": "schema-7", "records": ROWS}}


def scope(store, **names):
    return Scope(store, **{"project": "p", "owner": "me", **names})


def importer(mine, fail_after=None):
    def migrate(previous):
        for count, record in enumerate(mine.read_legacy("old_notes")["records"]):
            if count == fail_after:
                raise OSError("cut short")
            mine.collection("notes").create_if_absent(record["id"], record)

    return migrate


def test_first_import_and_repeated_calls(store):
    retain_legacy(store, "old_notes", "schema-7", ROWS)
    mine = scope(store)
    assert mine.migrate(1, importer(mine))
    assert not scope(store).migrate(1, pytest.fail)
    assert mine.collection("notes").items() == [("mine", ROWS[1]), ("shared", ROWS[0])]
    assert mine.read_legacy("old_notes") == {"version": "schema-7", "records": ROWS[:2]}
    assert store.count() == 0


def test_a_retry_after_a_partial_write_preserves_newer_data(store):
    retain_legacy(store, "old_notes", "schema-7", ROWS)
    mine = scope(store)
    with pytest.raises(OSError, match="cut short"):
        mine.migrate(1, importer(mine, fail_after=1))
    assert (mine.version, mine.collection("notes").items()) == (0, [("shared", ROWS[0])])
    mine.collection("notes").put("shared", "edited")
    mine.migrate(1, importer(mine))
    assert mine.collection("notes").items() == [("mine", ROWS[1]), ("shared", "edited")]


def test_the_callback_gets_the_previous_version_and_older_code_is_refused(store):
    seen = []
    scope(store).migrate(2, seen.append)
    scope(store).migrate(2**53 - 1, seen.append)
    with pytest.raises(MigrationError, match="newer than this code's 3"):
        scope(store).migrate(3, seen.append)
    assert (seen, scope(store).version) == ([0, 2], 2**53 - 1)


@pytest.mark.parametrize("version", [0, -1, 1.0, 1.5, True, "1", None, 2**53])
def test_a_version_is_a_positive_safe_integer(version):
    with pytest.raises(ValueError, match="integer from 1"):
        scope(MemoryStore()).migrate(version, pytest.fail)


@pytest.mark.parametrize("other", [{"owner": "them"}, {"scope": "a/b"}, {"project": "q"}])
def test_each_owner_and_scope_has_its_own_checkpoint_and_data(other):
    store = MemoryStore()
    scope(store).migrate(3, lambda _: scope(store).collection("notes").put("a", 1))
    assert (scope(store, **other).version, scope(store, **other).collection("notes").items()) == (
        0,
        [],
    )


def test_a_recursive_call_is_an_error(store):
    with pytest.raises(MigrationError, match="own callback"):
        scope(store).migrate(2, lambda _: scope(store).migrate(1, pytest.fail))
    assert scope(store).migrate(1, lambda _: scope(store, scope="b").migrate(1, lambda _: None))


def test_an_async_callback_does_not_advance_the_checkpoint():
    async def later(previous):
        pass

    mine = scope(MemoryStore())
    with pytest.raises(TypeError, match="async"):
        mine.migrate(1, later)
    assert mine.version == 0


def test_concurrent_calls_serialise_while_other_scopes_stay_available(store):
    inside, release = threading.Event(), threading.Event()

    def slow(previous):
        inside.set()
        assert release.wait(60)

    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(scope(store).migrate, 1, slow) for _ in range(4)]
        assert inside.wait(30)
        other = scope(store, scope="other")
        assert other.migrate(1, lambda _: other.collection("notes").put("a", 1))
        assert not any(call.done() for call in calls)
        release.set()
    assert sorted(call.result() for call in calls) == [False, False, False, True]


HOLDER = """
import pickle, sys
from portside.server import Scope
def hold(previous):
    print("inside", flush=True)
    sys.stdin.read()
Scope(pickle.loads(bytes.fromhex(input())), project="p", owner="me").migrate(1, hold)
"""


@pytest.mark.parametrize("killed", [False, True])
def test_calls_serialise_across_processes(store, killed, monkeypatch):
    if isinstance(store, MemoryStore):
        pytest.skip("a memory store has one process")
    if killed:
        monkeypatch.setattr("portside.server.stores.lease.LEASE_SECONDS", 2.0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as holder,
    ):
        print(pickle.dumps(store).hex(), file=holder.stdin, flush=True)
        assert holder.stdout.readline() == "inside\n"
        waiting = pool.submit(scope(store).migrate, 1, lambda _: None)
        time.sleep(0.3)
        assert not waiting.done()
        if killed:
            holder.kill()
    assert waiting.result() is killed
    assert scope(store).version == 1


def test_collections(store):
    notes = scope(store).collection("notes")
    assert notes.create_if_absent("../a?#", None)
    assert not notes.create_if_absent("../a?#", 2)
    assert (notes.get("../a?#", "absent"), notes.get("b", "absent")) == (None, "absent")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: notes.update("n", lambda n: (n or 0) + 1), range(12)))
    notes.delete("../a?#")
    notes.delete("never there")
    assert notes.items() == [("n", 12)]


def test_legacy_records_are_copies_and_are_never_replaced():
    store = MemoryStore(legacy=LEGACY)
    scope(store).read_legacy("old_notes")["records"][0]["tags"].clear()
    assert not retain_legacy(store, "old_notes", "schema-8", [])
    assert scope(store).read_legacy("old_notes") == {"version": "schema-7", "records": ROWS[:2]}
    assert scope(store, project="None").read_legacy("old_notes")["records"] == []


@pytest.mark.parametrize("source", ["documents", "portside_scopes", "notes", "unknown"])
def test_active_tables_cannot_be_read(store, source):
    store.create("a", '{"project_id": "p"}')
    scope(store).collection("notes").put("a", {"project_id": "p"})
    assert scope(store).read_legacy(source) is None


def test_a_large_source_with_other_column_names_keeps_its_order():
    store, rows = MemoryStore(), [{"n": n, "team": 7, "by": n % 2} for n in range(1500)]
    retain_legacy(store, "old", 1, rows, project_field="team", owner_field="by")
    assert scope(store, project="7", owner="0").read_legacy("old")["records"] == rows[::2]


@pytest.mark.parametrize("names", [{}, {"project_field": "team", "owner_field": "user"}])
def test_a_source_is_not_retained_under_the_wrong_column_names(names):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute("SELECT 'p' AS team, 'me' AS author").fetchall()
    store = MemoryStore()
    with pytest.raises(ValueError, match="no record of 'old' has the field"):
        retain_legacy(store, "old", 1, rows, **names)
    assert retain_legacy(store, "old", 1, rows, project_field="team", owner_field="author")
    assert scope(store).read_legacy("old")["records"] == [{"team": "p", "author": "me"}]


def test_a_checkpoint_in_a_newer_format_is_refused():
    store = MemoryStore()
    scope(store).migrate(1, lambda _: None)
    own = store.sibling("scopes")
    record = own.read(*own.keys("checkpoint."))
    own.replace(record, json.dumps({**json.loads(record.text), "version": 2}))
    with pytest.raises(StoreError, match="a newer Portside"):
        scope(store).migrate(2, pytest.fail)
