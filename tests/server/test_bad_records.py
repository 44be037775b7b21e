"""A record that hangs or kills its process fails by name, and the sweep goes on."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from portside.server import MemoryStore, sweep

from tests.server.helpers import fill, notes, run_sql, sqlite_table, value

OLD = '{"name": "x"}'


def table_with(tmp_path, trouble):
    bad = json.dumps({"name": "x", "trouble": trouble})
    return sqlite_table(tmp_path / "app.db", [(n, bad if n == 3 else OLD) for n in range(60)])


def test_an_endless_porter(store):
    fill(store, {"a": {"name": "a"}, "b": {"name": "b", "trouble": "loop"}, "c": {"name": "c"}})
    failures = []
    summary = sweep(notes(store), write=True, time_limit=0.5, on_failure=failures.append)
    assert (summary.evidence.complete, summary.evidence.lowest_versions["note"]) == (True, 0)
    assert [failure[:2] for failure in failures] == [("b", "porter-failed")]
    assert "did not end within 0.5 seconds" in failures[0].message
    assert ["heading" in value(store, key) for key in "abc"] == [True, False, True]


@pytest.mark.parametrize("slow", [{"trouble": "pattern"}, {"sleep": 1000}])
def test_a_slow_pattern_or_a_sleep(slow):
    store = MemoryStore({"a": {"name": "a", **slow}, "b": OLD})
    assert sweep(notes(store), time_limit=0.5).outcomes == {"porter-failed": 1, "ported": 1}


def test_each_slow_record_is_reported_before_the_next_is_waited_for():
    store, counts = MemoryStore(dict.fromkeys("abc", '{"name": "x", "trouble": "loop"}')), []
    sweep(notes(store), time_limit=0.1, on_progress=lambda done, _: counts.append(done))
    assert counts == [1, 2, 3]


def test_an_endless_porter_outside_the_main_thread():
    store = MemoryStore({"a": {"name": "a", "trouble": "loop"}, "b": OLD})
    summary = ThreadPoolExecutor().submit(sweep, notes(store), time_limit=0.5).result()
    assert summary.outcomes == {"porter-failed": 1, "ported": 1}


def test_the_apps_own_alarm_is_put_back():
    handler = signal.getsignal(signal.SIGALRM)
    sweep(notes(MemoryStore({"a": OLD})))
    assert signal.getsignal(signal.SIGALRM) is handler
    assert signal.getitimer(signal.ITIMER_REAL)[0] > 0  # That of the test's timeout.


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ("loop", "did not end"),
        ("memory", "its worker died twice"),
        pytest.param("native", "did not end", marks=pytest.mark.slow),
    ],
)
def test_in_a_worker(cli, tmp_path, monkeypatch, trouble, message):
    monkeypatch.setattr("portside.server.sweeping.workers.POOL_PAYS_AFTER_SECONDS", 0)
    first = [(-1, json.dumps({"name": "x", "sleep": 0.1}))]  # It makes the workers start.
    table = table_with(tmp_path, trouble)
    run_sql(tmp_path / "app.db", "INSERT INTO notes VALUES (?, ?)", first)
    status, out, _ = cli(*table, "--write", "--workers", 2, "--time-limit", 2, "--format", "json")
    report = json.loads(out)
    (failure,) = report["failures"]
    assert (status, failure["key"], message in failure["message"]) == (1, 3, True)
    assert (report["evidence"]["complete"], report["outcomes"]["ported"]) == (True, 60)


def test_one_interrupt_ends_a_sweep_whose_worker_hangs(project, tmp_path):
    bad = json.dumps({"name": "print", "trouble": "loop"})
    table = sqlite_table(tmp_path / "app.db", [(1, bad)])
    command = [sys.executable, "-m", "portside", "--project", project, "sweep", "note", *table]
    with subprocess.Popen(
        [*command, "--workers", "2", "--time-limit", "1000"],
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONUNBUFFERED": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # The porter starts in the sweep's own process, and then again in a worker.
        assert [process.stderr.readline() for _ in range(2)] == [b"from a porter\n"] * 2
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""  # It ends only when the worker is gone too.
    assert process.returncode == 130


def test_a_key_that_the_console_cannot_show(project, tmp_path):
    table = sqlite_table(tmp_path / "app.db", [("笔记", "{"), ("z", "{")], "(id, doc)")
    command = [sys.executable, "-m", "portside", "--project", project, "sweep", "note", *table]
    ran = subprocess.run(
        command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )
    assert (ran.returncode, ran.stderr) == (1, b"")
    assert rb"\u7b14\u8bb0: invalid" in ran.stdout
    assert b"z: invalid" in ran.stdout
