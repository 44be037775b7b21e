"""What is particular to Cosmos DB."""

import json
import random
import sys
import time
from types import SimpleNamespace
from urllib.request import urlopen

import pytest
from portside.server import (
    RejectedError,
    Scope,
    StoreError,
    open_store,
    retain_legacy,
    sweep,
    undo,
)

from tests.server.helpers import address, edit, fill, notes, value
from tests.server.porters import sha256

pytestmark = pytest.mark.stores
OLD, NEW = '{"name": "x"}', '{"version":2,"heading":"x"}'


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


def opened_on(cosmos, **options):
    from portside.server.stores.cosmos import CosmosStore

    return CosmosStore(address("COSMOS"), cosmos.id, "notes", **options)


def stand_in(cosmos, *statuses):
    """Set the statuses of the next requests, and get the requests since the last call."""
    endpoint = address("COSMOS").partition("=")[2].partition(";")[0]
    with urlopen(f"{endpoint}stand-in/{cosmos.id}", json.dumps(statuses).encode()) as response:
        return json.load(response)


def chinese(characters, seed):
    """Text that does not compress much."""
    return "".join(map(chr, random.Random(seed).choices(range(0x4E00, 0x9FFF), k=characters)))


def test_originals_are_batched_by_their_bytes(cosmos):
    documents = {f"k{n}": {"name": chinese(10_000, n)} for n in range(110)}
    with opened_on(cosmos, create=True) as store:
        fill(store, documents)
        assert sweep(notes(store), write=True).outcomes == {"ported": 110}
        assert undo(notes(store)).restored == 110
        assert value(store, "k109") == documents["k109"]


def test_an_item_near_the_size_limit(cosmos):
    large = {"name": chinese(680_000, 0)}
    with opened_on(cosmos, create=True) as store:
        fill(store, {"a": large})
        assert sweep(notes(store), write=True).outcomes == {"ported": 1}
        assert (undo(notes(store)).restored, value(store, "a") == large) == (1, True)
        with pytest.raises(RejectedError, match="413"):
            edit(store, "a", more=chinese(100_000, 1))


def test_legacy_rows_are_batched_by_their_bytes(cosmos):
    rows = [{"project_id": "p", "text": chinese(10_000, n)} for n in range(110)]
    with opened_on(cosmos) as store:
        retain_legacy(store, "old", 1, rows)
        assert Scope(store, project="p", owner="me").read_legacy("old")["records"] == rows


@pytest.mark.parametrize("errors", [[449], [429] * 12], ids=["449", "429"])
def test_every_request_is_retried(cosmos, errors):
    with opened_on(cosmos, create=True) as store:
        fill(store, {key: {"name": key} for key in "abc"})
        stand_in(cosmos, *[*errors, 0] * 200)
        summary = sweep(notes(store), write=True)
        assert (summary.ok, summary.outcomes) == (True, {"ported": 3})
        assert undo(notes(store)).restored == 3
        notes(store).discard("a")
        assert sorted(store._list(page=1)) == ["b", "c"]


def test_retrying_ends(cosmos, monkeypatch):
    monkeypatch.setattr("portside.server.stores.cosmos.RETRY_SECONDS", 0.05)
    with opened_on(cosmos, create=True) as store:
        stand_in(cosmos, *[449] * 100)
        with pytest.raises(StoreError, match="449"):
            store.create("a", OLD)


def test_a_containers_metadata_is_read_once(cosmos):
    with opened_on(cosmos, create=True) as store:
        notes(store).open(store.create("a", OLD).key)
    stand_in(cosmos)
    with opened_on(cosmos) as store:
        documents = notes(store)
        for key in "abc":
            store.create(key, OLD)
            documents.open(key)
        sweep(documents, write=True)
    reads = [each["url"].strip("/").split("/") for each in stand_in(cosmos)]
    assert [path[3] for path in reads if len(path) == 4] == ["notes", "portside_originals"]


def port_undo_and_delete(store, keys):
    assert sweep(notes(store), write=True).outcomes == {"ported": len(keys)}
    assert undo(notes(store)).restored == len(keys)
    for key in keys:
        assert notes(store).open(key).persisted
        notes(store).discard(key)
        assert notes(store).copies(key) == []
    assert store.count() == 0


def test_a_hierarchical_key_with_a_null_or_absent_level(cosmos):
    from azure.cosmos import PartitionKey

    container = cosmos.create_container("notes", PartitionKey(["/team", "/user"]))
    for name, user in {"a": {"user": "u"}, "b": {"user": None}, "c": {}}.items():
        container.create_item({"id": name, "team": "t", "name": "x", **user})
    stand_in(cosmos)
    with opened_on(cosmos) as store:
        port_undo_and_delete(store, [("a", "t", "u"), ("b", "t", None), ("c", "t", ())])
    sent = {each["headers"].get("x-ms-documentdb-partitionkey") for each in stand_in(cosmos)}
    assert '["t",null]' in sent


@pytest.mark.parametrize(
    "definition",
    [{}, {"partitionKey": {"paths": ["/_partitionKey"], "kind": "Hash", "systemKey": True}}],
    ids=["none", "system"],
)
def test_a_container_with_no_partition_key(cosmos, definition):
    cosmos.client_connection.CreateContainer(cosmos.database_link, {"id": "notes", **definition})
    with opened_on(cosmos) as store:
        fill(store, {"a": {"name": "x"}})
        port_undo_and_delete(store, ["a"])


def test_the_apps_own_client_stays_open(cosmos):
    from azure.cosmos import CosmosClient
    from portside.server.stores.cosmos import CosmosStore

    options = {"enable_endpoint_discovery": False, "no_response_on_write": True}
    with CosmosClient.from_connection_string(address("COSMOS"), **options) as client:
        client.close = pytest.fail
        with CosmosStore(client, cosmos.id, "notes", create=True) as store:
            fill(store, {"a": {"name": "x"}})
            assert sweep(notes(store), write=True, workers=2).outcomes == {"ported": 1}
            assert store.name == opened_on(cosmos).name
        del client.close


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
@pytest.mark.parametrize("given", [True, False])
def test_a_token_credential(unique, monkeypatch, given):
    from azure.core.credentials import AccessToken
    from azure.cosmos import CosmosClient
    from portside.server.stores.cosmos import CosmosStore

    class Credential:
        def get_token(self, *scopes, **_):
            asked.append(scopes)
            return AccessToken("token", int(time.time()) + 3600)

    asked, where = [], address("COSMOS_TLS")
    with CosmosClient(where.partition("=")[2], Credential()) as client:
        client.create_database(unique)
    asked.clear()
    identity = None if given else SimpleNamespace(DefaultAzureCredential=Credential)
    monkeypatch.setitem(sys.modules, "azure.identity", identity)
    options = {"credential": Credential()} if given else {}
    with CosmosStore(where, unique, "notes", create=True, **options) as store:
        fill(store, {"a": {"name": "x"}})
        assert (notes(store).open("a").persisted, len(asked)) == (True, 1)
    if given:
        with pytest.raises(StoreError, match="pip install azure-identity"):
            CosmosStore(where, unique, "notes").read("a")
