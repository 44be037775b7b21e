"""Moves under `record`, `check`, `amend` and pytest."""

import re
import shutil
import subprocess
import sys
import textwrap
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from portside import ChainError, mover
from portside.bundle.errors import BundleError
from portside.bundle.verify import cases_on_cpython
from portside.bundle.wheels import porter_wheel
from portside.project import Project, time_limit

FOLDER = "app_porters/moves/rename"
MOVE, BEFORE = f"{FOLDER}/move.py", f"{FOLDER}/fixtures/a.before.json"
AFTER = f"{FOLDER}/fixtures/a.after.json"
RENAME = 'return {"new-*": texts["old-*"]}'
AMEND = "amend moves/rename --reason a --impact b --recovery c --approver @your-org/leads"


def source(body=RENAME, top="", keys='reads=["old-*"], writes=["new-*"]'):
    head = f"from portside import mover\n{top}\n@mover({keys})\ndef move(texts, name):\n"
    return head + textwrap.indent(body, "    ")


@pytest.fixture
def repo(v0):
    v0.write(MOVE, source())
    v0.write(BEFORE, {"old-*": {"name": "Plan"}})
    v0.ok("record")
    return v0


def test_the_example_in_the_manual(v0):
    page = (Path(__file__).parents[2] / "docs/porters.md").read_text(encoding="utf-8")
    section = page.split("## Move drafts to other keys")[1]
    code, before = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    v0.write(MOVE, code)
    v0.write(BEFORE, before)
    assert v0.ids() == {"golden-missing"}
    v0.ok("record")
    assert v0.json(AFTER) == {"carts/*": {"price": 250, "version": 1}}
    assert "moves/rename: a new move" in v0.ok("check")


@pytest.mark.parametrize(
    ("file", "content", "id"),
    [
        (MOVE, source(top="import time"), "step-impure"),
        (MOVE, source(top="import app_porters.session"), "step-imports-app"),
        (MOVE, source("return 1 / 0"), "porter-failed"),
        (MOVE, source("return None"), "porter-failed"),
        (MOVE, source('return {"other": ""}'), "porter-failed"),
        (MOVE, source('return {"new-*": {}}'), "porter-failed"),
        (MOVE, source('return {"new-*": name}'), "golden-differs"),
        (MOVE, source('return {"new-*": N.pop()}', "N = list('abc')"), "porter-nondeterministic"),
        (MOVE, "def move(texts, name): pass", "move-invalid"),
        (MOVE, "import (", "move-invalid"),
        (BEFORE, {"old-1": "{}"}, "fixture-invalid"),
        (f"{FOLDER}/fixtures/b.json", {}, "fixture-orphaned"),
    ],
)
def test_a_faulty_move_is_found(repo, file, content, id):
    repo.write(file, content)
    assert repo.ids() == {id}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('reads=["old-*"], writes=["other-*"]', "moves already"),
        ('reads=["new-*"], writes=["old-*"]', "back to"),
    ],
)
def test_moves_that_clash_are_refused(repo, keys, words):
    repo.write("app_porters/moves/second/move.py", source(keys=keys))
    (found,) = [finding for finding in repo.findings() if finding["id"] == "move-invalid"]
    assert words in found["message"]
    with pytest.raises(ChainError, match=words):
        cases_on_cpython(Project(repo.root))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"reads": ["cart", "version"], "writes": ["cart"]}, "give the result a new key"),
        ({"reads": ["cart-*", "version"], "writes": ["carts/*"]}, "belongs in consults"),
        ({"reads": "a", "writes": "b", "consults": "c*"}, "belongs in reads"),
        ({"reads": "*", "writes": "b*"}, "cannot use the key"),
        ({"reads": "a", "writes": "portside:1:a"}, "cannot use the key"),
        ({"reads": "a", "writes": []}, "at least one key"),
    ],
)
def test_keys_that_cannot_be_moved_safely_are_refused(keys, words):
    with pytest.raises(ChainError, match=words):
        mover(**keys)(lambda texts, name: texts)


def test_the_order_of_a_set_is_found(repo, every_hash_seed):
    repo.write(MOVE, source('return {"new-*": "".join(set("abcdefgh"))}'))
    repo.ok("record")
    assert repo.ids() == {"porter-nondeterministic"}


def test_a_move_that_never_ends_is_stopped(repo, monkeypatch):
    monkeypatch.setattr(time_limit, "SECONDS", 0.2)
    repo.write(MOVE, source("while True: pass"))
    run = repo.run("check")
    assert (run.status, "did not end" in run.err, "move.py:" in run.err) == (1, True, True)


def test_a_shipped_move_is_frozen_until_it_is_amended(repo):
    repo.ship()
    repo.write(MOVE, source(top="# A comment is no change."))
    repo.write(f"{FOLDER}/fixtures/b.before.json", {"old-*": "not JSON"})
    repo.ok("record")
    assert repo.ids() == set()

    repo.write(MOVE, source('return {"new-*": name}'))
    repo.run("record")
    assert repo.ids() == {"move-changed", "golden-differs"}
    repo.ok(AMEND)
    assert repo.json(AFTER) == {"new-*": "a"}
    assert "needs an owner's review: Amendment of a shipped move" in repo.ok("check")
    repo.write(MOVE, source('return {"new-*": name + ""}'))
    assert repo.ids() == {"move-changed"}


def test_deleting_a_shipped_move_needs_an_amendment(repo):
    repo.ship()
    shutil.rmtree(repo.root / FOLDER)
    assert repo.ids() == {"move-changed"}
    repo.ok(AMEND)
    assert repo.ids() == set()


def test_the_lock_exposes_an_edit_that_went_straight_to_the_base(repo):
    repo.write(MOVE, source(f"_ = name\n{RENAME}"))
    repo.ship()
    (finding,) = repo.findings()
    assert (finding["id"], "The base has this change" in finding["message"]) == ("lock-stale", True)


def test_a_bundle_needs_a_fixture_and_does_not_publish_it(repo):
    names = zipfile.ZipFile(BytesIO(porter_wheel(Project(repo.root)).data)).namelist()
    assert [name for name in names if "/moves/" in name] == [MOVE]
    shutil.rmtree(repo.root / FOLDER / "fixtures")
    assert repo.ids() == {"fixture-missing"}
    with pytest.raises(BundleError, match="moves/rename has no fixture"):
        cases_on_cpython(Project(repo.root))


def test_pytest_runs_the_fixtures(repo):
    repo.write(AFTER, {})
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "app_porters"]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True)
    assert ("golden-differs" in done.stdout, "1 failed" in done.stdout) == (True, True)


@pytest.mark.slow
def test_a_bundle_fails_if_a_move_gives_another_result_in_pyodide(repo, tmp_path):
    repo.write(MOVE, source('return {"new-*": sys.platform}', "import sys"))
    run = repo.run("bundle --out", tmp_path / "out")
    assert run.status != 0
    assert "rename/fixtures/a.before.json gives another result in Pyodide" in run.err
