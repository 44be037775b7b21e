"""Tests marked `stores` need the servers that `make test-stores` starts, or are slow."""

import os
import uuid

import pytest
from portside.server import FolderStore, MemoryStore, SqlStore

from tests.server.helpers import address, run_sql, write_project


def pytest_collection_modifyitems(config, items):
    if not os.environ.get("PORTSIDE_TEST_STORES"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("stores")])
        items[:] = [item for item in items if not item.get_closest_marker("stores")]


@pytest.fixture
def unique():
    return f"t{uuid.uuid4().hex[:12]}"


@pytest.fixture
def postgres(unique):
    """An address whose tables are in a schema of their own."""
    run_sql(address("POSTGRES"), f"CREATE SCHEMA {unique}")
    return f"{address('POSTGRES')}?options=-csearch_path%3D{unique}"


@pytest.fixture
def mongo(unique):
    import pymongo

    with pymongo.MongoClient(address("MONGO")) as client:
        yield client[unique]
        client.drop_database(unique)


@pytest.fixture
def cosmos(unique):
    from azure.cosmos import CosmosClient

    text = address("COSMOS")
    with CosmosClient.from_connection_string(text, enable_endpoint_discovery=False) as client:
        yield client.create_database(unique)


SERVERS = ["postgres-text", "postgres-json", "postgres-jsonb", "postgres-bytea"]
SERVERS += ["mongo", "mongo-field", "cosmos", "cosmos-field"]


@pytest.fixture(
    params=["memory", "folder", "sqlite"]
    + [pytest.param(name, marks=pytest.mark.stores) for name in SERVERS]
)
def store(request, tmp_path):
    """An empty store of each kind."""
    kind, _, variant = request.param.partition("-")
    field = "content" if variant else None
    if kind == "memory":
        store = MemoryStore()
    elif kind == "folder":
        store = FolderStore(tmp_path / "documents", create=True)
    elif kind == "sqlite":
        store = SqlStore(f"sqlite:///{tmp_path}/app.db", create=True)
    elif kind == "postgres":
        url = request.getfixturevalue("postgres")
        run_sql(url, f"CREATE TABLE documents (id text PRIMARY KEY, doc {variant})")
        store = SqlStore(url)
    elif kind == "mongo":
        from portside.server.stores.mongo import MongoStore

        name = request.getfixturevalue("mongo").name
        store = MongoStore(address("MONGO"), "notes", field, database=name, create=True)
    else:
        from portside.server.stores.cosmos import CosmosStore

        name = request.getfixturevalue("cosmos").id
        store = CosmosStore(address("COSMOS"), name, "notes", field, create=True)
    with store:
        yield store


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.stores)])
def database(request, tmp_path):
    """What `run_sql` takes, and the address of the same database."""
    if request.param == "sqlite":
        return tmp_path / "app.db", f"sqlite:///{tmp_path}/app.db"
    return (request.getfixturevalue("postgres"),) * 2


@pytest.fixture
def app_role(postgres, unique):
    """The address for a user who may change rows, but owns no table and can create none."""
    run_sql(
        postgres,
        f"""CREATE ROLE {unique}; GRANT USAGE ON SCHEMA {unique} TO {unique};
        ALTER DEFAULT PRIVILEGES IN SCHEMA {unique} GRANT ALL ON TABLES TO {unique}""",
    )
    return f"{postgres}%20-crole%3D{unique}"


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project")


@pytest.fixture
def cli(project, capfd):
    """Runs `portside sweep note ...` in this process, and gives its status, stdout and stderr."""
    from portside.cli import main

    def run(*arguments):
        status = main(["sweep", "note", *map(str, arguments), "--project", str(project)])
        return status, *capfd.readouterr()

    return run
