"""What is particular to PostgreSQL, MongoDB and Cosmos DB."""

import json
import uuid
from datetime import UTC, datetime

import pytest
from portside import Chain, Field, Step
from portside.server import (
    ConflictError,
    Documents,
    RejectedError,
    SqlStore,
    open_store,
    sweep,
    undo,
)

from tests.server import porters
from tests.server.helpers import address, notes, run_sql
from tests.server.porters import sha256

pytestmark = pytest.mark.stores
OLD, NEW = '{"name": "x"}', '{"version":2,"heading":"x"}'


def test_postgres_with_a_schema_uuid_keys_and_derived_columns(postgres, unique):
    columns = "at timestamptz, meta jsonb, ratio real"
    run_sql(postgres, f'CREATE TABLE "My %Notes" (id uuid PRIMARY KEY, doc json, {columns})')
    values = f"'{uuid.uuid4()}', '{OLD}', now(), '{{\"revision\": 1}}', 'NaN'"
    run_sql(postgres, f'INSERT INTO "My %Notes" VALUES ({values})')
    select = 'SELECT id, doc::text, meta, at, ratio::text FROM "My %Notes"'
    before = run_sql(postgres, select)

    def hook(change):
        change.fields["at"] = datetime(2030, 1, 1, tzinfo=UTC)
        change.fields["meta"]["revision"] += 1

    with SqlStore(address("POSTGRES"), f"{unique}.My %Notes") as store:
        assert sweep(notes(store, hook=hook), write=True).ok
        (row,) = run_sql(postgres, select)
        assert (row[1], row[2], row[3].year) == (NEW, {"revision": 2}, 2030)
        assert undo(notes(store)).restored == 1
    assert run_sql(postgres, select) == before
    assert run_sql(postgres, "SELECT id FROM portside_originals")


def test_postgres_refusing_one_value_does_not_stop_the_rest(postgres):
    run_sql(postgres, "CREATE TABLE documents (id bigint PRIMARY KEY, doc jsonb)")
    run_sql(postgres, "INSERT INTO documents VALUES (%s, %s)", [(n, OLD) for n in range(3)])
    failures = []

    def add_nul(change):
        change.stored["heading"] += "\0" * (change.key == 1)

    with SqlStore(postgres) as store:
        summary = sweep(notes(store, hook=add_nul), write=True, on_failure=failures.append)
    assert summary.outcomes == {"ported": 2, "write-failed": 1}
    assert failures[0].key == 1
    assert "Unicode escape" in failures[0].message


@pytest.mark.parametrize("keys", ["(1), (1)", "(1), (NULL)"])
def test_postgres_needs_a_real_key(cli, postgres, keys):
    run_sql(postgres, f"CREATE TABLE notes AS SELECT id, '{OLD}' doc FROM (VALUES {keys}) v(id)")
    status, _, err = cli(postgres, "--table", "notes", "--write")
    assert (status, "cannot be the key" in err) == (2, True)


def test_postgres_on_a_pool_shows_its_password_nowhere(cli, postgres, project, monkeypatch):
    monkeypatch.setattr("portside.server.sweeping.workers.POOL_PAYS_AFTER_SECONDS", 0)
    run_sql(postgres, "CREATE TABLE notes (id int PRIMARY KEY, doc text)")
    rows = [(n, OLD if n > 50 else "{") for n in range(300)]
    run_sql(postgres, "INSERT INTO notes VALUES (%s, %s)", rows)
    password = postgres.split(":")[2].partition("@")[0]
    _, out, err = cli(postgres, "--table", "notes", "--write", "--workers", 2)
    assert "249 ported" in out
    assert password not in out + err + next((project / "sweeps").iterdir()).read_text()
    status, out, err = cli(postgres.replace(password, "hunter2"), "--table", "notes")
    assert (status, "authentication failed" in err, "hunter2" in out + err) == (2, True, False)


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


def test_cosmos_with_a_partition_key_and_a_content_hash(cosmos):
    from azure.cosmos import PartitionKey

    container = cosmos.create_container("sessions", PartitionKey("/owner_id"))
    metadata = {"title": "t", "content_hash": sha256(OLD), "version": 1}
    for owner in "ab":
        container.create_item({"id": "s", "owner_id": owner, "content": OLD, "metadata": metadata})

    def hook(change):
        change.fields["metadata"].update(content_hash=sha256(change.text), version=2)

    def stored():
        return [(each["content"], each["metadata"]) for each in container.read_all_items()]

    where = {"database": cosmos.id, "table": "sessions", "column": "content"}
    with open_store(address("COSMOS"), **where) as store:
        assert sweep(notes(store, hook=hook), write=True).outcomes == {"ported": 2}
        assert stored() == [(NEW, {"title": "t", "content_hash": sha256(NEW), "version": 2})] * 2
        assert undo(notes(store)).restored == 2
        assert stored() == [(OLD, metadata)] * 2
        with pytest.raises(RejectedError, match="partition key"):
            notes(store, hook=lambda change: change.fields.update(owner_id="c")).open(("s", "a"))
        with pytest.raises(RejectedError, match=r"\(id, /owner_id\)"):
            store.read("s")


def test_cosmos_hides_its_system_fields_and_its_key(cli, cosmos, project):
    from azure.cosmos import PartitionKey

    container = cosmos.create_container("notes", PartitionKey("/id"))
    created = container.create_item({"id": "a", "name": "x", "ttl": -1})
    where = address("COSMOS"), "--database", cosmos.id, "--container"
    status, out, err = cli(*where, "notes", "--write")
    item = container.read_item("a", "a")
    assert (status, item["heading"], item["ttl"], item["_rid"]) == (0, "x", -1, created["_rid"])
    with open_store(where[0], database=cosmos.id, table="notes") as store:
        assert "_etag" not in store.read("a").text
    missing = cli(*where, "nope")
    assert (missing[0], "no container" in missing[2]) == (2, True)
    secret = where[0].partition("AccountKey=")[2].rstrip(";")
    assert secret not in out + err + missing[2] + next((project / "sweeps").iterdir()).read_text()
