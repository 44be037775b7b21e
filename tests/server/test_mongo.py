"""What is particular to MongoDB."""

import json
import uuid
from datetime import datetime

import pytest
from portside import Chain, Field, Step
from portside.server import (
    ConflictError,
    Documents,
    RejectedError,
    open_store,
    sweep,
    undo,
)

from tests.server import porters
from tests.server.helpers import address, edit, notes, one_step, value
from tests.server.porters import sha256

pytestmark = pytest.mark.stores
OLD, NEW = '{"name": "x"}', '{"version":2,"heading":"x"}'


def test_mongo_values_that_are_not_json_survive_a_move_and_an_undo(mongo):
    import bson

    values = {
        "oid": bson.ObjectId(),
        "at": [datetime(2020, 1, 2, 3, 4, 5, 6000), datetime(1900, 1, 1)],
        "long": bson.Int64(77),
        "decimal": bson.Decimal128("1.10"),
        "binary": [b"\xff", bson.Binary.from_uuid(uuid.uuid4())],
        "floats": [1.0, float("inf"), float("nan")],
        "regex": bson.Regex("a+", "i"),
        "query": {"$regex": "a saved filter"},
    }
    keys = [bson.ObjectId(), 7, "text", {"compound": 1}]
    mongo.notes.insert_many([{"_id": key, "old": values, "same": values} for key in keys])
    chain = Chain(
        id="moved",
        stamp=Field("/v", missing=0),
        schema={"properties": {"_id": False}},
        steps=[Step(True, porters.rename("old", "new"))],
    )

    def stored():
        return [bson.encode(mongo.notes.find_one({"_id": key})) for key in keys]

    before = stored()
    with open_store(f"{address('MONGO')}/{mongo.name}", table="notes") as store:
        assert sweep(Documents(store, chain), write=True).outcomes == {"ported": 4}
        assert stored() == [
            bson.encode({"_id": key, "same": values, "new": values, "v": 1}) for key in keys
        ]
        assert undo(Documents(store, chain)).restored == 4
    assert stored() == before


def test_mongo_with_a_string_or_object_in_a_field(cli, mongo):
    at = datetime(2020, 1, 1)
    items = [{"_id": 1, "c": OLD}, {"_id": 2, "c": json.loads(OLD)}, {"_id": 3}]
    items = [{**item, "at": at, "revision": 1} for item in items]
    mongo.notes.insert_many(items)
    where = address("MONGO"), "--database", mongo.name, "--collection", "notes", "--field", "c"
    status, out, _ = cli(*where, "--write", "--hook", "note_porters:keep_hash")
    assert (status, "3: invalid" in out) == (1, True)
    derived = {"at": at, "revision": 2, "hash": sha256(NEW)}
    assert list(mongo.notes.find()) == [
        {"_id": 1, "c": NEW, **derived},
        {"_id": 2, "c": json.loads(NEW), **derived},
        items[2],
    ]
    cli(*where, "--undo")
    assert list(mongo.notes.find()) == items


def test_mongo_sees_a_new_field_or_a_change_of_case_as_an_edit(mongo):
    mongo.create_collection("notes", collation={"locale": "en", "strength": 1})
    mongo.notes.insert_one({"_id": "a", "name": "x"})
    with open_store(address("MONGO"), table="notes", database=mongo.name) as store:
        assert store.read({"$ne": None}) is None
        for change in ({"name": "X"}, {"added": 1}):
            record = store.read("a")
            mongo.notes.update_one({"_id": "a"}, {"$set": change})
            with pytest.raises(ConflictError):
                store.replace(record, NEW)


def test_mongo_tells_a_taken_key_from_another_unique_index(mongo, monkeypatch):
    mongo.notes.create_index("name", unique=True)
    with open_store(address("MONGO"), table="notes", database=mongo.name) as store:
        store.create("a", OLD)
        with pytest.raises(RejectedError, match="duplicate key"):
            store.create("b", OLD)
        monkeypatch.setattr(store, "read", lambda key: None)  # As if it was deleted just after.
        assert store.create("a", NEW) is None


def opened_on(mongo, **options):
    return open_store(address("MONGO"), table="notes", database=mongo.name, **options)


def raw_records(mongo):
    return list(mongo.notes.find_raw_batches())


OWN_OBJECTS = [
    {"$regex": "^a", "$options": "", "$nin": ["admin"]},
    {"$regex": "^a", "$options": "i"},
    {"$date": "2020-01-02"},
    {"$date": "2020-01-02T00:00:00Z"},
    {"$numberLong": "5"},
    {"$oid": "0" * 24, "note": "mine"},
    {"$id": "schema", "$ref": "#/definitions/a"},
]


@pytest.mark.parametrize("own", OWN_OBJECTS)
def test_an_apps_own_object_stays_one_when_it_is_moved_and_edited(mongo, own):
    import bson

    key = next(iter(own))
    edited = {**own, key: own[key].replace("2", "3").replace("a", "b").replace("5", "6")}
    mongo.notes.insert_one({"_id": 1, "old": own})
    with opened_on(mongo) as store:
        Documents(store, one_step(lambda doc: {"new": [doc["old"], edited]})).open(1)
    assert raw_records(mongo) == [bson.encode({"_id": 1, "new": [own, edited], "v": 1})]


def test_a_value_that_could_be_either_is_not_guessed(mongo):
    mongo.notes.insert_one({"_id": 1, "a": datetime(2020, 1, 2), "b": OWN_OBJECTS[3]})
    with opened_on(mongo) as store:
        moved = Documents(store, one_step(lambda doc: {"c": doc["a"], "d": doc["b"]}))
        assert sweep(moved, write=True).outcomes == {"write-failed": 1}
        assert Documents(store, one_step(dict)).open(1).persisted


def test_a_porter_can_make_a_date(mongo):
    mongo.notes.insert_one({"_id": 1, "at": "2020-01-02T00:00:00Z"})
    with opened_on(mongo) as store:
        Documents(store, one_step(lambda doc: {"at": {"$date": doc["at"]}})).open(1)
    assert mongo.notes.find_one()["at"] == datetime(2020, 1, 2)


@pytest.mark.parametrize("field", [None, "content"])
def test_originals_are_exact_even_if_the_porter_dropped_everything(mongo, field):
    import bson

    price = bson.Decimal128("12345678901234567.890")
    values = {"long": bson.Int64(5), "short": 5, "zero": -0.0, "price": price, "own": OWN_OBJECTS}
    mongo.notes.insert_one({"_id": 1, **({field: values} if field else values)})
    before = raw_records(mongo)
    with opened_on(mongo, column=field) as store:
        documents, text = Documents(store, one_step(lambda doc: {})), store.read(1).text
        assert sweep(documents, write=True).ok
        assert [copy.text for copy in documents.copies(1)] == [text]
        assert undo(documents).restored == 1
    assert raw_records(mongo) == before


def test_a_record_near_the_size_limit(mongo):
    large = {"name": "x", "text": "t" * (16 * 2**20 - 1000)}
    with opened_on(mongo) as store:
        stale, documents = store.create("a", json.dumps(large)), notes(store)
        assert sweep(documents, write=True).outcomes == {"ported": 1}
        with pytest.raises(ConflictError):
            store.replace(stale, stale.text)
        assert (undo(documents).restored, value(store, "a") == large) == (1, True)
        opened = documents.open("a")
        opened = documents.save(opened, {**opened.document, "heading": "y"})
        with pytest.raises(RejectedError, match="16 MiB"):
            documents.save(opened, {**opened.document, "heading": "y" * 2000})
        documents.discard("a")
    assert max(len(each["doc"]) for each in mongo.portside_originals.find()) < 100


def test_a_write_uses_the_index_under_a_collation(mongo):
    mongo.create_collection("notes", collation={"locale": "en", "strength": 1})
    mongo.notes.insert_many({"_id": f"k{n}", "name": "x"} for n in range(50))
    with opened_on(mongo) as store:
        mongo.command("profile", 2)
        store.delete(edit(store, "k49", name="y"))
    writes = mongo.system.profile.find({"op": {"$in": ["update", "remove"]}})
    assert [write["docsExamined"] for write in writes] == [1, 1]


@pytest.mark.parametrize("made", [{"$date": "2020-01-02T00:00:00.000Z"}, {"$numberLong": "5"}])
def test_a_value_that_reads_back_in_another_spelling_is_not_an_edit(mongo, made):
    mongo.notes.insert_one({"_id": 1})
    with open_store(address("MONGO"), table="notes", database=mongo.name) as store:
        documents = Documents(store, one_step(lambda doc: {"made": made}))
        assert sweep(documents, write=True).ok
        assert undo(documents).restored == 1
    assert mongo.notes.find_one() == {"_id": 1}


def test_a_double_with_no_fraction_stays_a_double(mongo):
    doubles = [1.0, -0.0, 2.0**53, 2.0**60, 1e20, 1e22]
    mongo.notes.insert_one({"_id": 1, "kept": doubles, "old": doubles})
    with open_store(address("MONGO"), table="notes", database=mongo.name) as store:
        Documents(store, one_step(lambda doc: {"kept": doc["kept"], "new": doc["old"]})).open(1)
    stored = mongo.notes.find_one()
    assert repr(stored["kept"]) == repr(stored["new"]) == repr(doubles)


def test_undo_leaves_a_later_edit_of_a_field_that_is_not_json(mongo):
    link = {"$ref": "users", "$id": 1}
    old = {"content": OLD, "at": datetime(2020, 1, 1), "meta": {"link": link, "n": 1}}
    mongo.notes.insert_many([{"_id": key, **old} for key in "ab"])
    before, later = mongo.notes.find_one("a"), datetime(2031, 1, 1)

    def hook(change):
        change.fields["at"] = datetime(2030, 1, 1, microsecond=123456)
        change.fields["meta"]["n"] += 1

    names = {"table": "notes", "column": "content", "database": mongo.name}
    with open_store(address("MONGO"), **names) as store:
        sweep(notes(store, hook=hook), write=True)
        mongo.notes.update_one({"_id": "b"}, {"$set": {"at": later}})
        undo(notes(store))
    assert (mongo.notes.find_one("a"), mongo.notes.find_one("b")["at"]) == (before, later)
