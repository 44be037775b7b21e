"""The sweep as a function, on every store."""

import json
import os

import pytest
from portside import ChainError, PortingRefusedError
from portside.server import Documents, MemoryStore, SqlStore, StoreError, forget, sweep, undo
from portside.server.stores.sqlite import Sqlite
from portside.server.sweeping.task import ATTEMPTS

from tests.server import porters
from tests.server.helpers import edit, everything, fill, notes, sqlite_table, swatch, value

MIXED = {
    "v0": {"name": ""},
    "v1": {"version": 1, "title": "b", "ratio": 1.0, "big": 1e22},
    "v2": {"version": 2, "heading": "c"},
    "new": {"version": 9},
    "invalid": {"name": 5},
    "raises": {"name": "raise"},
    "refused": {"name": "refuse"},
}


@pytest.mark.parametrize("write", [False, True])
def test_counts_issues_and_failures(store, write):
    fill(store, MIXED)
    before, failures = everything(store), []
    summary = sweep(notes(store), write=write, on_failure=failures.append)
    assert summary.versions == {
        "0": {"invalid": 1, "ported": 1, "porter-failed": 1, "refused": 1},
        "1": {"ported": 1},
        "2": {"current": 1},
        "9": {"too-new": 1},
    }
    assert summary.issues == {"empty-heading": 1, "empty-title": 1}
    assert sorted(failure[:3] for failure in failures) == [
        ("invalid", "invalid", "/name"),
        ("new", "too-new", ""),
        ("raises", "porter-failed", ""),
        ("refused", "refused", ""),
    ]
    assert (summary.ok, summary.evidence.records, summary.evidence.failed) == (False, 7, 4)
    changed = {key for key, text in everything(store).items() if text != before[key]}
    assert changed == ({"v0", "v1"} if write else set())


def test_a_dry_run_or_nothing_to_port_creates_nothing(store):
    fill(store, {"a": MIXED["v2"]})
    sweep(notes(store), write=True)
    fill(store, {"b": MIXED["v0"]})
    sweep(notes(store))
    originals = store.sibling("originals")
    assert originals.count() == 0 if isinstance(store, MemoryStore) else not originals.exists()


def test_undo_restores_only_what_was_not_edited_since(store):
    fill(store, dict.fromkeys(("kept", "edited", "deleted"), MIXED["v1"]))
    before = everything(store)
    assert sweep(notes(store), write=True).undoable
    edit(store, "edited", heading="mine")
    store.delete(store.read("deleted"))
    assert not sweep(notes(store), write=True).undoable
    undone = undo(notes(store))
    assert (undone.restored, undone.left, undone.failed) == (1, 2, 0)
    assert store.read("kept").text == before["kept"]
    assert (value(store, "edited")["heading"], store.read("deleted")) == ("mine", None)
    assert undo(notes(store)).restored == 0


def test_a_record_edited_or_deleted_meanwhile_is_read_again(store):
    fill(store, {key: {"name": "old"} for key in ("edited", "deleted", "other")})
    interrupted = set()

    def interrupt(change):
        if change.key not in interrupted:
            interrupted.add(change.key)
            if change.key == "edited":
                edit(store, "edited", name="mine")
            elif change.key == "deleted":
                store.delete(store.read("deleted"))

    assert sweep(notes(store, hook=interrupt), write=True).outcomes == {"ported": 2}
    assert value(store, "edited") == {"version": 2, "heading": "mine"}
    assert store.read("deleted") is None
    undo(notes(store))
    assert value(store, "edited") == {"name": "mine"}


def test_a_record_that_never_holds_still_is_a_failure():
    store = MemoryStore({"a": {"name": "x", "edits": 0}})
    busy = notes(store, hook=lambda _: edit(store, "a", edits=value(store, "a")["edits"] + 1))
    assert sweep(busy, write=True).outcomes == {"conflict": 1}
    assert value(store, "a") == {"name": "x", "edits": ATTEMPTS}


def test_parts_are_ported_and_are_in_the_evidence(store):
    unmapped = {"kind": "Other", "state": "not JSON"}
    fill(store, {"a": {**MIXED["v2"], "widgets": [swatch({"colour": "red"}), unmapped]}})
    assert sweep(notes(store)).evidence.lowest_versions == {"note": 2, "widget": 0}
    summary = sweep(notes(store), write=True)
    assert (summary.ok, summary.parts, summary.unmapped_parts) == (True, {"widget": 1}, 1)
    assert summary.evidence.lowest_versions == {"note": 2, "widget": 1}
    assert value(store, "a")["widgets"] == [
        {"kind": "Swatch", "state": '{"color":"red","v":1}'},
        unmapped,
    ]


def test_a_part_that_fails_keeps_its_text_and_is_a_failure():
    broken, failures = swatch({"colour": 5}), []
    store = MemoryStore({"a": {"name": "x", "widgets": [swatch({"colour": "red"}), broken]}})
    summary = sweep(notes(store), write=True, on_failure=failures.append)
    assert (summary.ok, summary.outcomes) == (False, {"part-failed": 1})
    assert [failure.path for failure in failures] == ["/widgets/1/state/colour"]
    assert (value(store, "a")["version"], value(store, "a")["widgets"][1]) == (2, broken)


def test_a_sweep_cannot_leave_parts_out():
    with pytest.raises(ChainError, match="needs widget"):
        sweep(Documents(MemoryStore(), porters.chain))


def test_records_that_are_passed_by_stay_and_have_versions_of_their_own():
    snapshot = {**MIXED["v1"], "snapshot": True, "widgets": [swatch({"colour": "red"})]}
    store = MemoryStore({"a": MIXED["v0"], "b": snapshot})
    evidence = sweep(notes(store, policy=porters.LeaveSnapshots()), write=True).evidence
    assert evidence.lowest_versions == {"note": 2, "widget": None}
    assert evidence.passed_by == {"snapshots": {"note": 1, "widget": 0}}
    assert value(store, "b") == snapshot


def test_a_hook_that_refuses_or_raises_fails_only_its_record():
    def hook(change):
        if change.issues:
            raise PortingRefusedError("lossy")
        assert change.key != "b"

    store = MemoryStore({"a": {"name": ""}, "b": {"name": "b"}, "c": {"name": "c"}})
    summary = sweep(notes(store, hook=hook), write=True)
    assert summary.outcomes == {"refused": 1, "hook-failed": 1, "ported": 1}
    assert ["version" in value(store, key) for key in "abc"] == [False, False, True]


def test_a_rerun_continues_a_run_that_stopped_and_one_undo_covers_both(monkeypatch):
    monkeypatch.setattr("portside.server.sweeping.run._LARGEST_RANGE", 10)
    store = MemoryStore({n: {"name": str(n)} for n in range(30)})
    before, replace = everything(store), store.replace

    def go_away(record, *arguments):
        if record.key == 15:
            raise StoreError("the connection was lost")
        return replace(record, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(store, "replace", go_away)
        first = sweep(notes(store), write=True)
    assert (first.evidence.complete, first.stopped) == (False, "the connection was lost")
    second = sweep(notes(store), write=True)
    assert (second.ok, second.outcomes) == (True, {"current": 15, "ported": 15})
    assert second.evidence.run_id == first.evidence.run_id
    assert undo(notes(store)).restored == 30
    assert everything(store) == before


def test_runs_are_undone_and_forgotten_one_at_a_time(store):
    runs = []
    for key in "ab":
        fill(store, {key: {"name": key}})
        runs.append(sweep(notes(store), write=True).evidence.run_id)
    assert undo(notes(store), runs[0]).restored == 1
    assert ["version" in value(store, key) for key in "ab"] == [False, True]
    forget(notes(store), runs[1])
    with pytest.raises(StoreError, match=f"Originals are kept of: {runs[0]}$"):
        undo(notes(store), runs[1])


def test_originals_in_a_newer_format_are_refused():
    store = MemoryStore({"a": {"name": "x"}})
    sweep(notes(store), write=True)
    originals = store.sibling("originals")
    edit(originals, originals.keys("")[0], version=3)
    with pytest.raises(StoreError, match="a newer Portside"):
        undo(notes(store))


def test_progress_counts_up_and_a_memory_store_stays_in_this_process():
    store, seen = MemoryStore({n: {"name": "x", "pid": 0} for n in range(100)}), []
    sweep(notes(store), write=True, workers=2, on_progress=lambda *at: seen.append(at))
    assert seen == [(25, 100), (50, 100), (75, 100), (100, 100)]
    assert {json.loads(text)["pid"] for text in everything(store).values()} == {os.getpid()}


def test_a_batch_is_one_transaction_and_no_row_needs_a_query_of_its_own(tmp_path, monkeypatch):
    sqlite_table(tmp_path / "app.db", [(n, '{"name": "x"}') for n in range(5000)])
    statements, connect = [], Sqlite._open

    def traced(database):
        connection = connect(database)
        connection.set_trace_callback(lambda statement: statements.append(statement.split()[0]))
        return connection

    monkeypatch.setattr(Sqlite, "_open", traced)
    with SqlStore(f"sqlite:///{tmp_path}/app.db", "notes") as store:
        assert sweep(notes(store), write=True).ok
    # The two further commits make the table of originals, and mark the run as finished.
    assert (statements.count("UPDATE"), statements.count("COMMIT")) == (5000, 5 + 2)
    assert statements.count("SELECT") < 40
