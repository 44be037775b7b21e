import json
import os
import signal
import socket

import pytest
from portside.project import Project
from portside.server import Documents, SqlStore, sweep, undo

from tests.server.helpers import run_sql, sqlite_table
from tests.server.test_bad_records import table_with

pytestmark = pytest.mark.stores


@pytest.fixture(scope="module")
def cluster():
    """Started before any project exists, so its workers cannot import the porters."""
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_the_command_runs_on_a_cluster_each_time(cluster, cli, tmp_path):
    table = sqlite_table(tmp_path / "app.db", [(n, '{"name": "x"}') for n in range(100)])
    options = "--scheduler", cluster.scheduler_address
    assert "100 to port" in cli(*table, *options)[1]
    assert "100 ported" in cli(*table, *options, "--write")[1]
    assert "100 current" in cli(*table, *options)[1]


def test_a_worker_killed_midway(cluster, project, tmp_path):
    db, chains = tmp_path / "app.db", Project(project).chains
    rows = [(n, '{"name": "x", "pid": 0, "sleep": 0.002}' if n % 100 else "{") for n in range(1000)]
    sqlite_table(db, rows)
    killed, failures = [], []

    def kill_one(done, total):
        if done > 200 and not killed:
            killed.append(cluster.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)

    with SqlStore(f"sqlite:///{db}", "notes") as store:
        documents = Documents(store, chains["note"], parts=chains)
        summary = sweep(
            documents,
            write=True,
            scheduler=cluster.scheduler_address,
            on_progress=kill_one,
            on_failure=failures.append,
        )
        assert (summary.evidence.complete, summary.evidence.records) == (True, 1000)
        assert sorted(failure.key for failure in failures) == list(range(0, 1000, 100))
        ported = [json.loads(doc) for (doc,) in run_sql(db, "SELECT doc FROM notes WHERE id % 100")]
        assert {doc["version"] for doc in ported} == {2}
        pids = {doc["pid"] for doc in ported}
        assert (len(pids) > 1, os.getpid() in pids) == (True, False)
        assert undo(documents).restored == 990
    assert run_sql(db, "SELECT * FROM notes") == rows


def test_a_scheduler_that_does_not_answer(cli, tmp_path):
    import dask

    table = sqlite_table(tmp_path / "app.db", [(1, '{"name": "x"}')])
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        status, _, err = cli(*table, "--scheduler", "{}:{}".format(*closed.getsockname()))
    assert (status, "the Dask scheduler" in err) == (2, True)


@pytest.mark.parametrize("trouble", ["pattern", "memory"])
def test_a_record_that_hangs_or_kills_fails_by_name(cluster, cli, tmp_path, trouble):
    options = "--scheduler", cluster.scheduler_address, "--time-limit", 1
    status, out, _ = cli(*table_with(tmp_path, trouble), *options, "--write")
    assert (status, "3: porter-failed" in out, "59 ported" in out) == (1, True, True)


def test_processes_that_ended_while_idle_are_not_taken_for_crashes(cli, tmp_path):
    import multiprocessing

    from distributed import LocalCluster

    rows = [(n, '{"name": "x", "sleep": 0.02}') for n in range(100)]
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    options["protocol"] = "tcp://"
    before = set(multiprocessing.active_children())
    with LocalCluster(n_workers=1, threads_per_worker=4, **options) as threads:
        scheduler = "--scheduler", threads.scheduler_address
        assert cli(*sqlite_table(tmp_path / "many.db", rows), *scheduler)[0] == 0
        for process in set(multiprocessing.active_children()) - before:
            process.kill()
            process.join()
        assert cli(*sqlite_table(tmp_path / "one.db", rows[:1]), *scheduler)[0] == 0


def test_a_cluster_with_no_workers(cli, tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr("portside.server.sweeping.workers.NO_WORKERS_SECONDS", 0.5)
    table = sqlite_table(tmp_path / "app.db", [(1, '{"name": "x"}')])
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        status, _, err = cli(*table, "--scheduler", empty.scheduler_address)
    assert (status, "has had no workers" in err) == (2, True)
