"""What every store promises."""

import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from portside.server import ConflictError, MemoryStore, Record
from portside.server.stores.store import Write

from tests.server.helpers import edit, fill, value


def test_create_only_if_absent(store):
    assert store.read("a") is None
    assert store.create("a", '{"n": 1}').key == "a"
    assert store.create("a", '{"n": 2}') is None
    assert value(store, "a") == {"n": 1}


def test_json_and_odd_keys_survive(store):
    document = {"text": "é😀'; --%s", "none": None, "list": [1, 2.5, True], "deep": {"a": {}}}
    fill(store, {"o'brien; DROP é": document})
    assert value(store, "o'brien; DROP é") == document


def test_a_stale_write_or_delete_is_a_conflict(store):
    stale = store.create("a", '{"n": "x"}')
    edit(store, "a", n="X")
    with pytest.raises(ConflictError):
        store.replace(stale, stale.text)
    with pytest.raises(ConflictError):
        store.delete(stale)
    assert value(store, "a") == {"n": "X"}


def test_a_write_gives_the_record_for_the_next(store):
    fill(store, {"a": {"n": 1}})
    store.delete(edit(store, "a", n=2))
    assert store.read("a") is None


def test_a_write_does_not_bring_back_a_deleted_record(store):
    record = store.create("a", "{}")
    store.delete(record)
    with pytest.raises(ConflictError):
        store.replace(record, record.text)
    assert store.read("a") is None


def test_one_conflict_does_not_stop_a_batch(store):
    fill(store, {key: {"n": 1} for key in "abc"})
    records = [store.read(key) for key in "abc"]
    edit(store, "b", n=5)
    writes = [Write(each, json.dumps({**json.loads(each.text), "n": 2})) for each in records]
    assert list(map(type, store.replace_many(writes))) == [Record, ConflictError, Record]
    assert [value(store, key)["n"] for key in "abc"] == [2, 5, 2]


def test_concurrent_writers_lose_nothing(store):
    fill(store, {"a": {"n": 0}})

    def add_one(_):
        while True:
            record = store.read("a")
            stored = json.loads(record.text)
            with suppress(ConflictError):
                return store.replace(record, json.dumps({**stored, "n": stored["n"] + 1}))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(40)))
    assert value(store, "a") == {"n": 40}


def test_one_of_concurrent_creators_wins(store):
    with ThreadPoolExecutor(4) as pool:
        created = list(pool.map(lambda n: store.create("a", json.dumps({"n": n})), range(8)))
    assert [n for n, record in enumerate(created) if record] == [value(store, "a")["n"]]


def test_a_scan_meets_each_record_once_while_they_are_rewritten(store, monkeypatch):
    monkeypatch.setattr("portside.server.stores.sql._PLACES_AT_ONCE", 7)
    monkeypatch.setattr("portside.server.stores.folder._NAMES_AT_ONCE", 7)
    keys = [f"k{n:03}" for n in range(120)]
    fill(store, dict.fromkeys(keys, {}))  # noqa: RUF024
    seen = []
    for place in store.places():
        (record,) = store.fetch([place])
        seen.append(edit(store, record.key, seen=True).key)
    assert sorted(seen) == keys
    assert store.count() == 120


def test_fetch_gives_every_record_however_large(store, monkeypatch):
    monkeypatch.setattr("portside.server.stores.sql._CHARACTERS_AT_ONCE", 50)
    fill(store, {key: {"text": key * 40} for key in "abcde"})
    assert sorted(record.key for record in store.fetch(list(store.places()))) == list("abcde")


def test_keys_by_prefix(store):
    fill(store, {key: {} for key in ("a.2", "a.1", "A.3", "ab", "b.a.")})
    assert store.keys("a.") == ["a.1", "a.2"]


def test_a_sibling_is_apart(store):
    sibling = store.sibling("things")
    sibling.ensure()
    sibling.ensure()
    sibling.create("a", "{}")
    assert store.sibling("things").read("a") is not None
    assert (store.read("a"), store.count()) == (None, 0)


def test_a_lock_excludes_only_its_own_name(store):
    own = store.sibling("things")
    own.ensure()
    entered = threading.Event()

    def enter():
        with own.lock("a"):
            entered.set()

    with ThreadPoolExecutor() as pool, own.lock("a"), own.lock("b"):
        pool.submit(enter)
        assert not entered.wait(0.2)
    assert entered.is_set()


def test_a_pickled_store_connects_again(store):
    fill(store, {"a": {"n": 1}})
    if isinstance(store, MemoryStore):
        with pytest.raises(TypeError, match="another process"):
            pickle.dumps(store)
        return
    with pickle.loads(pickle.dumps(store)) as copy:
        assert value(copy, "a") == {"n": 1}
