"""What is particular to PostgreSQL."""

import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from portside.server import (
    ConflictError,
    Scope,
    SqlStore,
    sweep,
    undo,
)

from tests.server.helpers import address, notes, run_sql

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


def test_a_timeout_for_idle_transactions_does_not_drop_the_migration_lock(postgres):
    timeouts = "%20-cidle_in_transaction_session_timeout%3D500%20-clock_timeout%3D500"
    inside, calls = threading.Event(), []

    def slow(previous):
        calls.append(previous)
        inside.set()
        time.sleep(1.5)

    with SqlStore(postgres + timeouts) as store, ThreadPoolExecutor() as pool:
        scope = Scope(store, project="p", owner="me")
        first = pool.submit(scope.migrate, 1, slow)
        assert inside.wait(30)
        assert (scope.migrate(1, slow), first.result(), calls) == (False, True, [0])


def test_a_lost_race_is_a_conflict_under_repeatable_read(postgres):
    import psycopg

    strict = postgres + "%20-cdefault_transaction_isolation%3Drepeatable%5C%20read"
    with SqlStore(strict, create=True) as store, ThreadPoolExecutor() as pool:
        record = store.create("a", OLD)
        with psycopg.connect(postgres) as other:
            other.execute("UPDATE documents SET doc = '{}'")
            losing = pool.submit(store.replace, record, NEW)
            while not run_sql(postgres, "SELECT 1 FROM pg_locks WHERE NOT granted"):
                time.sleep(0.01)
        with pytest.raises(ConflictError):
            losing.result()


def test_a_connection_that_the_server_closed_is_replaced(postgres, unique):
    with SqlStore(f"{postgres}&application_name={unique}", create=True) as store:
        ours = f"FROM pg_stat_activity WHERE application_name = '{unique}'"
        assert run_sql(postgres, f"SELECT pg_terminate_backend(pid, 10000) {ours}") == [(True,)]
        assert store.create("a", OLD)


def test_a_password_can_be_an_option(postgres):
    login, _, rest = postgres.partition("@")
    url = f"postgresql://{rest}&password={login.rpartition(':')[2]}&user=portside"
    with SqlStore(url, create=True) as store:
        assert store.count() == 0


def test_a_time_that_python_cannot_hold_is_text_and_stops_nothing(postgres):
    columns = "id date PRIMARY KEY, doc text, until timestamptz, closes time"
    run_sql(postgres, f"CREATE TABLE documents ({columns})")
    rows = [("2020-01-02", OLD, "infinity", "24:00"), ("infinity", OLD, "2020-01-02", "12:00")]
    run_sql(postgres, "INSERT INTO documents VALUES (%s, %s, %s, %s)", rows)
    select = "SELECT documents::text FROM documents ORDER BY id"
    before = run_sql(postgres, select)
    with SqlStore(postgres) as store:
        documents = notes(store, hook=lambda change: change.fields.update(until=None))
        assert sweep(documents, write=True).outcomes == {"ported": 2}
        assert undo(documents).restored == 2
        assert store.read("2020-01-02").fields == {"until": "infinity", "closes": "24:00:00"}
    assert run_sql(postgres, select) == before
