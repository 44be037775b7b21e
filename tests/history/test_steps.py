"""A step is complete, pure and true to its fixtures."""

import json

import pytest
from portside.project import Project

from tests.history.repo import DOMAIN, LIVE, RENAME, STEP, declaration, porter_source

BEFORE, AFTER = (f"{STEP}/fixtures/basic.{name}.json" for name in ("before", "after"))
LOSSY = f'report.warning("renamed", path="/title")\n{RENAME}'


@pytest.fixture
def drafted(v0):
    """The step from version 0 is written by hand on the branch, and not recorded."""
    v0.replace(LIVE, '"name"', '"title"')
    v0.bump_for_a_porter_by_hand()
    v0.write(f"{STEP}/port.py", porter_source(RENAME))
    v0.write(BEFORE, {"name": "Plan"})
    v0.write(AFTER, {"title": "Plan", "version": 1})
    return v0


def test_a_new_step_is_freely_editable(drafted):
    assert drafted.ids() == set()
    drafted.write(f"{STEP}/port.py", porter_source('return {"title": doc["name"] + "!"}'))
    drafted.replace(LIVE, '"string"', '"string", "minLength": 1')
    drafted.ok("record")
    assert drafted.json(AFTER)["title"] == "Plan!"
    assert drafted.ids() == set()


def test_a_new_step_must_freeze_the_schema_of_the_base(drafted):
    drafted.write(f"{STEP}/schema.json", {"type": "object"})
    assert drafted.ids() == {"frozen-schema-changed"}
    drafted.ok("bump session")
    assert drafted.ids() == set()


@pytest.mark.parametrize(
    ("name", "content", "id", "words"),
    [
        (BEFORE, {"name": 1}, "fixture-invalid", "/name"),
        (BEFORE, '{"name": ', "fixture-invalid", "cut off"),
        (AFTER, {"title": "Plan", "version": True}, "golden-differs", "/version"),
        (AFTER, {"title": "Other", "version": 1}, "golden-differs", 'gives "Plan"'),
        (AFTER, "", "golden-differs", "empty"),
        (f"{STEP}/fixtures/basic.issues.json", [{"code": "x"}], "issues-differ", "nothing"),
        (f"{STEP}/fixtures/more.before.json", {"name": ""}, "golden-missing", "no golden"),
        (f"{STEP}/fixtures/more.after.json", {}, "fixture-orphaned", "tests nothing"),
        (f"{STEP}/fixtures/more.json", {}, "fixture-orphaned", "tests nothing"),
        (f"{STEP}/port.py", porter_source("return doc"), "porter-failed", "title"),
        (f"{STEP}/port.py", porter_source("print(1); 1 / 0"), "porter-failed", "ZeroDivision"),
    ],
)
def test_the_fixture_contract(drafted, name, content, id, words):
    drafted.write(name, content)
    (finding,) = drafted.findings()
    assert finding["id"] == id
    assert words in finding["message"]


def test_a_porter_of_the_right_type_with_the_wrong_meaning(drafted):
    drafted.write(f"{STEP}/port.py", porter_source('return {"title": "name"}'))
    assert drafted.ids() == {"golden-differs"}


def test_a_porter_that_changes_its_input_leaves_the_callers_object_alone(v1):
    stored = {"name": "Plan"}
    assert Project(v1.root).chain("session").port(stored).document["title"] == "Plan"
    assert stored == {"name": "Plan"}
    assert v1.ids() == set()


def test_legacy_data_that_looks_like_an_envelope_is_version_0(v0):
    v0.new("view", {"type": "object"}, "--envelope app-view")
    v0.ship()
    v0.ok("bump view")
    legacy = {"version": 7, "data": "kept", "format": "other"}
    v0.write("app_porters/view/v0/port.py", porter_source("return doc"))
    file = v0.write("app_porters/view/v0/fixtures/legacy.before.json", legacy)
    v0.ok("record")
    assert v0.ids() == set()
    assert json.loads(v0.ok("port view", file)) == {
        "format": "app-view",
        "version": 1,
        "data": legacy,
    }


def test_a_porter_that_remembers(drafted):
    body = 'CALLS.append(1)\nreturn {"title": "Plan" * len(CALLS)}'
    drafted.write(f"{STEP}/port.py", porter_source(body, "CALLS = []"))
    assert drafted.ids() == {"porter-nondeterministic"}


@pytest.mark.parametrize(
    ("order", "ids"), [("list", {"porter-nondeterministic"}), ("sorted", set())]
)
def test_a_porter_that_depends_on_the_hash_seed(v0, every_hash_seed, order, ids):
    v0.rename_step(f'return {{"title": doc["name"] + "".join({order}({{"a", "b"}}))}}')
    assert v0.ids() == ids


def test_every_fixture_must_reach_the_current_version(v1):
    v1.next_step('assert doc["title"]\nreturn doc')
    v1.write(f"{STEP}/fixtures/blank.before.json", {"name": ""})
    v1.ok("record")
    finding, generated = v1.findings()
    assert (finding["id"], generated["id"]) == ("fixture-stranded", "generated-document-failed")
    assert (generated["path"], generated["line"]) == (f"{DOMAIN}/v1/port.py", 6)
    assert finding["path"].endswith("blank.before.json")


def test_a_fixture_must_carry_its_own_stamp(v1):
    v1.next_step()
    v1.write(f"{DOMAIN}/v1/fixtures/unstamped.before.json", {"title": ""})
    v1.ok("record")
    assert v1.ids() == {"fixture-invalid"}


def test_a_second_port_must_change_nothing(drafted):
    silent = "from portside import Field\nclass Silent(Field):\n    def write(*_, **__): pass\n"
    drafted.write(
        f"{DOMAIN}/__init__.py", silent + declaration(stamp='Silent("/version", missing=0)')
    )
    drafted.ok("record")
    assert drafted.ids() == {"port-unsettled"}


def test_a_fixture_may_expect_a_refusal(v0):
    refuse = 'if not doc["name"]: raise PortingRefusedError("no-name", {"at": "/name"})\n'
    imports, blank = "from portside import PortingRefusedError", f"{STEP}/fixtures/blank"
    v0.rename_step(refuse + RENAME, imports)
    v0.write(f"{blank}.before.json", {"name": ""})
    assert v0.ids() == {"porter-failed"}
    v0.ok("record")
    refusal = {"version": 1, "code": "no-name", "details": {"at": "/name"}}
    assert v0.json(f"{blank}.refused.json") == refusal
    v0.write(f"{blank}.refused.json", refusal | {"version": 2})
    for command in ("check", "record"):
        assert "a newer Portside" in "".join(v0.run(command)[1:])
    assert v0.json(f"{blank}.refused.json")["version"] == 2
    v0.write(f"{blank}.refused.json", refusal)
    v0.ok("record")
    assert v0.ids() == set()

    v0.ship()
    for body in (refuse.replace("no-name", "blank") + RENAME, RENAME):
        v0.write(f"{STEP}/port.py", porter_source(body, imports))
        v0.ok("record")
        assert v0.ids() == {"porter-changed", "golden-differs"}
        assert not any("portside record" in finding["fix"] for finding in v0.findings())
    v0.ok("amend session 0 --reason Blank --impact None --recovery None --approver @your-org/leads")
    assert not (v0.root / f"{blank}.refused.json").exists()
    assert v0.ids() == set()


def test_a_porter_that_refuses_every_fixture_is_untested(v0):
    run = v0.rename_step(
        "raise PortingRefusedError('no')", "from portside import PortingRefusedError"
    )
    assert run.status == 1
    assert v0.ids() == {"fixture-missing"}


def test_each_gap_is_a_finding_whether_or_not_a_fixture_reaches_it(drafted):
    gap = 'raise NotImplementedError("This porter is not written yet: {}")'
    body = f"if not doc: {gap.format('the size')}\n{gap.format('the title')}"
    drafted.write(f"{STEP}/port.py", porter_source(body))
    found = [(f["id"], f["line"], f["message"].rpartition(": ")[2]) for f in drafted.findings()]
    assert sorted(found) == [
        ("porter-unwritten", 6, "the size"),
        ("porter-unwritten", 7, "the title"),
    ]


def test_a_lossy_step_documents_its_fallback(v0):
    assert v0.rename_step(LOSSY, quality="potentially-lossy").status == 1
    assert v0.ids() == {"lossy-undocumented"}
    v0.replace(f"{STEP}/port.py", "    report", '    """The name is guessed."""\n    report')
    assert v0.ids() == set()
    issue = {"severity": "warning", "code": "renamed", "path": "/title"}
    assert v0.json(f"{STEP}/fixtures/basic.issues.json") == [issue]


def test_a_lossy_step_has_a_fixture_with_issues(v0):
    v0.rename_step(f'"""The name is guessed."""\n{RENAME}', quality="potentially-lossy")
    assert v0.ids() == {"lossy-untested"}


@pytest.mark.parametrize(
    ("code", "id"),
    [
        ("from app_porters.shared import DEFAULT", "step-imports-app"),
        ("from .. import chain", "step-imports-app"),
        ("from ..v1 import helpers", "step-imports-app"),
        ("import myapp.settings", "step-imports-app"),
        ("import time", "step-impure"),
        ("import datetime as d; d.datetime.now()", "step-impure"),
        ("from datetime import date; date.today()", "step-impure"),
        ("from datetime import datetime; datetime.fromtimestamp(0)", "step-impure"),
        ("from random import choice", "step-impure"),
        ("import uuid as u; u.uuid4()", "step-impure"),
        ("from uuid import uuid4", "step-impure"),
        ("from uuid import *", "step-impure"),
        ("open('defaults.json')", "step-impure"),
        ("from pathlib import Path", "step-impure"),
        ("import os.path", "step-impure"),
        ("import urllib.request", "step-impure"),
        ("import subprocess", "step-impure"),
        ("__import__('time')", "step-impure"),
        ("hash('a')", "step-impure"),
    ],
)
def test_a_step_depends_on_nothing_that_can_change(drafted, code, id):
    drafted.write(f"{STEP}/helpers.py", f"def never_called():\n    {code}\n")
    (finding,) = drafted.findings()
    assert (finding["id"], finding["path"], finding["line"]) == (id, f"{STEP}/helpers.py", 2)


def test_pure_code_is_left_alone(drafted):
    drafted.replace("pyproject.toml", "dependencies = []", 'dependencies = ["PyYAML>=6"]')
    drafted.write(
        f"{STEP}/helpers.py",
        "import json, re, uuid, yaml\n"
        "from datetime import UTC, datetime\n"
        "from typing import TYPE_CHECKING\n"
        "from urllib.parse import quote\n"
        "from . import port\n"
        "if TYPE_CHECKING:\n    from ..types.v0 import V0\n"
        "def name(id, time):\n"
        "    return uuid.uuid5(uuid.NAMESPACE_URL, id), datetime.fromtimestamp(time, UTC)\n",
    )
    assert drafted.ids() == set()


@pytest.mark.parametrize("command", ["check", "record"])
def test_an_endless_porter_is_stopped(v0, monkeypatch, command):
    v0.rename_step()
    loop = "while True:\n    try: str(doc)\n    except Exception: pass"
    v0.write(f"{STEP}/port.py", porter_source(loop))
    monkeypatch.setattr("portside.project.time_limit.SECONDS", 0.5)
    run = v0.run(command)
    assert run.status == 1
    assert "basic.before.json did not end" in run.err
    assert "v0/port.py:" in run.err


def test_a_porter_that_is_endless_under_one_hash_seed(v0, every_hash_seed, monkeypatch):
    shorter = "from portside.project import time_limit\nimport os\n"
    shorter += 'stuck = os.getenv("PYTHONHASHSEED") == "1"\nif stuck: time_limit.SECONDS = 0.5'
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    v0.rename_step(f"while stuck: pass\n{RENAME}", shorter)
    run = v0.run("check")
    assert run.status == 2
    assert "under hash seed 1: porting" in run.err
