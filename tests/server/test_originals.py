"""No port replaces the only copy of a document."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from portside import Chain, Field, PortingValidationError
from portside.server import (
    ConflictError,
    Documents,
    MemoryStore,
    Policy,
    Reset,
    SqlStore,
    StoreError,
    forget,
    sweep,
    undo,
)

from tests.server.helpers import edit, everything, fill, notes, one_step, run_sql, swatch, value

OLD = {"name": "old"}


def texts(documents, key):
    return [copy.text for copy in documents.copies(key)]


def refuse_originals(store, monkeypatch):
    def refuse(*_):
        raise StoreError("permission denied")

    monkeypatch.setattr(type(store.sibling("originals")), "ensure", refuse)


def test_open_keeps_the_original_once(store):
    fill(store, {"a": OLD, "b": {"name": "other"}})
    before, documents = everything(store), notes(store)
    assert documents.copies("a") == []
    opened = documents.open("a")
    documents.save(opened, {**opened.document, "heading": "edited"})
    documents.open("a")
    (copy,) = notes(store).copies("a")
    assert (opened.persisted, opened.lossy, copy.key) == (True, True, "a")
    assert copy.text.encode() == before["a"] or copy.text == before["a"]
    assert abs(copy.saved_at - datetime.now(UTC)) < timedelta(hours=1)
    assert documents.copies("b") == []
    with pytest.raises(StoreError, match="no sweep of this domain"):
        undo(documents)


def test_copies_of_opens_and_sweeps_are_newest_first(store):
    fill(store, {"a": {"name": "first"}, "b": OLD})
    documents = notes(store)
    run = sweep(documents, write=True).evidence.run_id
    edit(store, "a", version=0, name="second")
    documents.open("a")
    assert [json.loads(text)["name"] for text in texts(documents, "a")] == ["second", "first"]
    forget(documents, run)
    assert [json.loads(text)["name"] for text in texts(documents, "a")] == ["second"]


def test_discard_deletes_a_record_with_its_copies_and_no_others(store):
    fill(store, {key: {"name": key} for key in ("opened", "swept", "gone", "stays")})
    documents = notes(store)
    documents.open("opened")
    sweep(documents, write=True)
    store.delete(store.read("gone"))
    for key in ("opened", "swept", "gone"):
        assert documents.copies(key)
        documents.discard(key)
        assert (store.read(key), documents.copies(key)) == (None, [])
    undone = undo(documents)
    assert (undone.restored, undone.left, value(store, "stays")) == (1, 0, {"name": "stays"})


def test_a_key_finds_its_copies_however_the_app_spells_it(database):
    outside, url = database
    run_sql(outside, "CREATE TABLE documents (id integer PRIMARY KEY, doc text)")
    with SqlStore(url) as store:
        fill(store, {42: OLD})
        notes(store).open("42")
        assert len(notes(store).copies("42")) == 1
        run_sql(outside, "DELETE FROM documents")
        notes(store).discard("42")
    assert run_sql(outside, "SELECT * FROM portside_originals") == []


def test_keys_that_only_look_alike_keep_their_own_copies():
    documents = notes(MemoryStore({1: {"name": "number"}, "1": {"name": "text"}}))
    sweep(documents, write=True)
    documents.discard(1)
    assert (texts(documents, 1), texts(documents, "1")) == ([], ['{"name":"text"}'])


def test_a_search_reads_only_the_batches_that_have_the_key(monkeypatch):
    monkeypatch.setattr("portside.server.sweeping.run._LARGEST_RANGE", 10)
    store, unpacked = MemoryStore(dict.fromkeys(range(100), OLD)), []
    sweep(notes(store), write=True)
    monkeypatch.setattr(store, "unpack", lambda text: unpacked.append(text) or json.loads(text))
    assert (len(notes(store).copies(57)), len(unpacked)) == (1, 1)


def test_without_a_place_for_the_original_it_opens_and_nothing_replaces_it(store, monkeypatch):
    fill(store, {"a": OLD})
    documents = notes(store)
    with monkeypatch.context() as patch:
        refuse_originals(store, patch)
        opened = documents.open("a")
        assert (opened.document["heading"], opened.persisted) == ("old", False)
        with pytest.raises(StoreError, match=r"original could not be kept.*permission denied"):
            documents.save(opened, opened.document)
        with pytest.raises(StoreError, match="original could not be kept"):
            sweep(documents, write=True)
    assert value(store, "a") == OLD
    assert documents.save(opened, opened.document).persisted
    assert len(documents.copies("a")) == 1


@pytest.mark.stores
def test_a_postgres_user_who_cannot_create_our_table(postgres, app_role):
    run_sql(postgres, "CREATE TABLE documents (id text PRIMARY KEY, doc text)")
    with SqlStore(app_role) as store:
        fill(store, {"a": OLD})
        opened = notes(store).open("a")
        with pytest.raises(StoreError, match="permission denied"):
            notes(store).save(opened, opened.document)
        assert (opened.document["heading"], value(store, "a")) == ("old", OLD)
        run_sql(postgres, "CREATE TABLE portside_originals (id text PRIMARY KEY, doc text)")
        assert notes(store).open("a").persisted


def test_an_original_that_is_refused_fails_only_its_record(tmp_path):
    with SqlStore(f"sqlite:///{tmp_path}/app.db", create=True) as store:
        picky = "(id TEXT PRIMARY KEY, doc TEXT CHECK (doc NOT LIKE '%unwanted%'))"
        run_sql(tmp_path / "app.db", f"CREATE TABLE portside_originals {picky}")
        fill(store, {"a": OLD, "b": {"name": "unwanted"}, "c": OLD})
        assert sweep(notes(store), write=True).outcomes == {"ported": 2, "write-failed": 1}
        assert not notes(store).open("b").persisted
        assert value(store, "b") == {"name": "unwanted"}


def test_a_lossless_port_can_be_saved_without_its_original(monkeypatch):
    store = MemoryStore({"a": OLD})
    refuse_originals(store, monkeypatch)
    documents = Documents(store, one_step(lambda doc: doc))
    opened = documents.open("a")
    assert (opened.persisted, opened.lossy, value(store, "a")) == (False, False, OLD)
    documents.save(opened, opened.document)
    assert value(store, "a") == {**OLD, "v": 1}


def test_a_save_keeps_the_original_that_open_did_not_replace(store):
    fill(store, {"a": OLD})
    opened = notes(store).open("a", write_back=False)
    assert (opened.persisted, notes(store).copies("a")) == (False, [])
    notes(store).save(opened, opened.document)
    assert json.loads(notes(store).copies("a")[0].text)["name"] == "old"


def test_a_save_over_a_part_that_failed_keeps_the_original():
    store = MemoryStore({"a": {"version": 2, "heading": "x", "widgets": [swatch({"colour": 5})]}})
    documents = notes(store)
    opened = documents.open("a")
    opened = documents.save(opened, {**opened.document, "heading": "y"})
    before = store.read("a").text
    documents.save(opened, {**opened.document, "widgets": []})
    assert texts(documents, "a") == [before]


def test_a_write_that_loses_a_race_leaves_no_copy(store):
    fill(store, {"a": OLD})
    with pytest.raises(ConflictError):
        notes(store, hook=lambda _: edit(store, "a", name="edited")).open("a")
    assert notes(store).copies("a") == []


def test_overlapping_reads_of_an_old_record_both_succeed(store):
    fill(store, {"a": {"name": ""}})
    others = []
    opened = notes(store, hook=lambda _: others.append(notes(store).open("a"))).open("a")
    assert (opened.document, opened.issues) == (others[0].document, others[0].issues)
    notes(store).save(opened, {**opened.document, "heading": "saved"})
    assert (value(store, "a")["heading"], len(notes(store).copies("a"))) == ("saved", 1)


class StartOver(Policy):
    def before(self, stored, fields):
        return Reset("idle")

    def new_key(self, old_key):
        return "new"

    def fresh(self, key):
        return {"heading": "fresh"}


def test_a_reset_without_write_back_is_stored_only_by_a_save(store):
    fill(store, {"a": OLD})
    documents = notes(store, policy=StartOver())
    opened = documents.open("a", write_back=False)
    assert (opened.status, opened.key, opened.persisted) == ("reset", "new", False)
    assert store.count() == 1
    documents.save(opened, opened.document)
    assert value(store, "new") == {"heading": "fresh", "version": 2}


def test_numbers_that_no_porter_changed_keep_their_value(store):
    """A store may refuse a number that it cannot hold, but none may round it."""
    spellings = ["12345678901234567.89", "1e-400", "9007199254740993", "1" + "0" * 28 + "42", "0.1"]
    held = {}
    for key, number in enumerate(spellings):
        try:
            store.create(str(key), f'{{"name": "x", "n": {number}}}')
            held[str(key)] = number
        except StoreError as error:
            assert "digits" in str(error) or "8-byte ints" in str(error)

    def check():
        for key, number in held.items():
            stored = json.loads(store.read(key).text, parse_float=Decimal)
            assert stored["n"] == Decimal(number)

    assert sweep(notes(store), write=True).ok
    check()
    assert undo(notes(store)).restored == len(held)
    for key in held:
        opened = notes(store).open(key)
        notes(store).save(opened, opened.document)
    check()
    assert len(held) == len(spellings) or hasattr(store, "field")


class Salvage(Policy):
    def should_salvage(self, error):
        return True


@pytest.mark.parametrize("by_sweep", [False, True])
def test_salvage_needs_the_policy_and_keeps_the_original(store, by_sweep):
    schema = {"properties": {"items": {"items": {"type": "integer"}}}}
    chain = Chain(id="list", stamp=Field("/v", missing=0), schema=schema)
    fill(store, {"a": {"items": [1, "two", 3]}})
    with pytest.raises(PortingValidationError):
        Documents(store, chain).open("a")
    documents = Documents(store, chain, policy=Salvage())
    if by_sweep:
        assert sweep(documents, write=True).issues == {"salvage-removed": 1}
    else:
        assert [issue.path for issue in documents.open("a").issues] == ["/items/1"]
    assert value(store, "a")["items"] == [1, 3]
    assert json.loads(documents.copies("a")[0].text)["items"] == [1, "two", 3]
