"""A record that hangs or kills its process fails by name, and the sweep goes on."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import pytest
from portside.project import Project
from portside.server import Documents, MemoryStore, SqlStore, sweep

from tests.server.helpers import fill, notes, sqlite_table, value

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


def test_a_porter_that_catches_its_interruption_still_fails():
    text = '{"name": "x", "trouble": "caught"}'
    store = MemoryStore({"a": text})
    assert sweep(notes(store), write=True, time_limit=0.1).outcomes == {"porter-failed": 1}
    assert store.read("a").text == text


def test_an_endless_porter_or_async_hook_that_no_worker_can_take(tmp_path):
    async def hook(change):
        while change.key == 5:
            await asyncio.sleep(0)

    failures = []
    with SqlStore(table_with(tmp_path, "loop")[0], "notes") as store:
        documents = notes(store, hook=hook)
        summary = sweep(documents, workers=2, time_limit=1, on_failure=failures.append)
    assert [failure[:2] for failure in failures] == [(3, "porter-failed"), (5, "porter-failed")]
    assert (summary.evidence.complete, summary.outcomes["ported"]) == (True, 58)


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


def command_for(project):
    return [sys.executable, "-m", "portside", "--project", project, "sweep", "note"]


@pytest.mark.parametrize(
    ("trouble", "workers", "message"),
    [
        ("loop", "2", "did not end"),
        ("memory", "1", "its worker died twice"),
        ("memory", "2", "its worker died twice"),
        pytest.param("native", "1", "did not end", marks=pytest.mark.slow),
    ],
)
def test_the_command_ports_nothing_in_its_own_process(project, tmp_path, trouble, workers, message):
    options = "--write", "--workers", workers, "--time-limit", "2", "--format", "json"
    command = [*command_for(project), *table_with(tmp_path, trouble), *options]
    ran = subprocess.run(command, capture_output=True, timeout=100)
    assert ran.returncode == 1
    report = json.loads(ran.stdout)
    (failure,) = report["failures"]
    assert (failure["key"], message in failure["message"]) == (3, True)
    assert (report["evidence"]["complete"], report["outcomes"]["ported"]) == (True, 59)


def test_a_slow_pattern_in_a_worker_of_another_thread(project, tmp_path):
    chains = Project(project).chains
    with SqlStore(table_with(tmp_path, "pattern")[0], "notes") as store:
        documents = Documents(store, chains["note"], parts=chains)
        running = ThreadPoolExecutor().submit(sweep, documents, workers=2, time_limit=2)
        assert running.result().outcomes == {"porter-failed": 1, "ported": 59}


def test_a_hook_that_no_worker_can_import_runs_in_this_process(project, tmp_path, monkeypatch):
    chains = Project(project).chains
    module = types.ModuleType("typed_at_the_prompt")
    exec("keys = []\ndef hook(change): keys.append(change.key)", vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    with SqlStore(sqlite_table(tmp_path / "app.db", [(1, OLD)])[0], "notes") as store:
        assert sweep(Documents(store, chains["note"], parts=chains, hook=module.hook), workers=2).ok
    assert module.keys == [1]


def test_one_interrupt_ends_a_sweep_whose_worker_hangs(project, tmp_path):
    bad = json.dumps({"name": "print", "trouble": "loop"})
    table = sqlite_table(tmp_path / "app.db", [(1, bad)])
    with subprocess.Popen(
        [*command_for(project), *table, "--workers", "2", "--time-limit", "1000"],
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONUNBUFFERED": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline() == b"from a porter\n"
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""  # It ends only when the worker is gone too.
    assert process.returncode == 130


def test_a_key_that_the_console_cannot_show(project, tmp_path):
    table = sqlite_table(tmp_path / "app.db", [("笔记", "{"), ("z", "{")], "(id, doc)")
    command = [*command_for(project), *table]
    ran = subprocess.run(
        command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )
    assert (ran.returncode, ran.stderr) == (1, b"")
    assert rb"\u7b14\u8bb0: invalid" in ran.stdout
    assert b"z: invalid" in ran.stdout
