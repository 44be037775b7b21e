"""The evidence of real sweeps, given to the real `retire`."""

import json
import shutil
import subprocess
from datetime import UTC, datetime

import pytest
from portside.cli import main

from tests.server.helpers import sqlite_table
from tests.server.test_conversation import EXAMPLE, session


@pytest.fixture
def portside(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    root = shutil.copytree(EXAMPLE, tmp_path / "app", ignore=shutil.ignore_patterns("__pycache__"))
    git = ["git", "-c", "user.name=Tests", "-c", "user.email=tests@example.com"]
    for command in ("init -q -b main", "add .", "commit -q -m Ship"):
        subprocess.run([*git, *command.split()], cwd=root, check=True)

    def run(*arguments):
        status = main([*map(str, arguments), "--project", str(root)])
        return status, capsys.readouterr().err

    return run


@pytest.fixture
def retire_after(portside, tmp_path):
    def run(table, sweep_options, *options):
        evidence = "--evidence", tmp_path / "evidence.json"
        portside("sweep", "session", *table, *evidence, *sweep_options.split())
        record = "--recovery", "Support restores it.", "--approver", "@your-org/persistence-owners"
        when = "--grace-ended", datetime.now(UTC).date(), "--base", "main"
        return portside("retire", "session", "--floor", 1, *evidence, *record, *when, *options)

    return run


def test_old_or_failed_records_block_retirement_until_they_are_ported(retire_after, tmp_path):
    rows = [(1, json.dumps(session(1.3)))]
    table = sqlite_table(tmp_path / "good.db", rows)
    assert "left documents of version 0" in retire_after(table, "")[1]
    broken = sqlite_table(tmp_path / "bad.db", [*rows, (2, "{")])
    assert "failed on 1" in retire_after(broken, "--write")[1]
    assert retire_after(table, "--write")[0] == 0


def test_finished_sessions_block_retirement_unless_they_are_given_up(retire_after, tmp_path):
    table = sqlite_table(tmp_path / "a.db", [(1, json.dumps(session(1.3, runStatus="completed")))])
    options = "--write --policy booking:SessionPolicy"
    assert "--give-up completed" in retire_after(table, options)[1]
    assert retire_after(table, options, "--give-up", "completed")[0] == 0
