"""Every finding that the manual lists is provoked here, and ends in the command that fixes it."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import get_args

import pytest
from portside.project.findings import FindingId

from tests.history.repo import DOMAIN, LIVE, STEP, STRING, closed, declaration, porter_source

INIT, NEW, OTHER = f"{DOMAIN}/__init__.py", f"{DOMAIN}/v1", "app_porters/other"
BEFORE, AFTER, ISSUES = (f"{NEW}/fixtures/a.{name}.json" for name in ("before", "after", "issues"))
MOVE = "app_porters/moves/rename/move.py"
RECORD = "portside-records/session/a.json"
UNCHANGED = "from portside import unchanged\nport = unchanged\n"
IN_CODE = (
    "from portside import *\n"
    "chain = Chain(id='code', stamp=Envelope('it'), schema=True, steps=[Step(True, unchanged)])"
)
SILENT = "from portside import Field\nclass Silent(Field):\n    def write(*_, **__): pass\n"
SHIP, ON_MAIN = "ship what is written so far", "move it to main, and go back to the old main"


def step(body="return doc", top="", quality="lossless", live=None):
    """A new step from version 1, with one fixture."""
    return {
        f"{NEW}/schema.json": lambda repo: repo.read(LIVE),
        f"{NEW}/port.py": porter_source(body, top, quality),
        BEFORE: {"title": "Plan", "version": 1},
        AFTER: {"title": "Plan", "version": 2},
        LIVE: live or {"type": "object"},
    }


def other(old, new, body):
    """A new domain with one step, whose fixture is an empty object."""
    return {
        f"{OTHER}/__init__.py": declaration("other", 'Envelope("other")'),
        f"{OTHER}/schema.json": {"type": "object", "properties": new},
        f"{OTHER}/v0/schema.json": {"type": "object", "properties": old},
        f"{OTHER}/v0/port.py": porter_source(body),
        **{f"{OTHER}/v0/fixtures/a.{name}.json": {} for name in ("before", "after")},
    }


def record(kind, **fields):
    signed = {"date": "2020-01-01", "recovery": "None", "approvers": ["@your-org/leads"]}
    header = {"format": f"portside-{kind}", "version": 1, "domain": "session"}
    return {RECORD: header | signed | fields}


def exporting(schemas):
    command = json.dumps([sys.executable, "-c", f"print({json.dumps(schemas)!r})"])
    return {"pyproject.toml": lambda repo: f"{repo.read('pyproject.toml')}export = {command}\n"}


def labelled(*labels):
    return {INIT: declaration(stamp=f'Field("/version", missing=0, labels={list(labels)})')}


AMENDMENT = record("amendment", step=0, reason="a", impact="b", changes={"v0/port.py": ["0", "1"]})
RETIRED = {STEP: None, INIT: declaration(more=", floor=1")}
NO_GRACE = dict.fromkeys(("shipped_on", "grace_ended"), "2020-01-01")
RETIREMENT = record("retirement", floor=1, no_backend=True, given_up=[], evidence=[], **NO_GRACE)
LOSSY = step(quality="potentially-lossy")
OPEN = {"properties": {"title": STRING}}
MISSPELLED = {AFTER: {"titel": "Plan", "version": 2}}
FORGOTTEN = other({"name": STRING}, {"title": STRING}, "return doc")

# What to write, with None for what to delete, in a project whose step from version 0 has shipped.
PROVOCATIONS = {
    "amendment-stale": [AMENDMENT],
    "chain-invalid": [{INIT: "raise ValueError('there is a gap')"}],
    "change-unexercised": [FORGOTTEN],
    "domain-id-changed": [{INIT: declaration("other")}],
    "domain-removed": [{DOMAIN: None}],
    "duplicate-id": [{f"{OTHER}/__init__.py": declaration(), f"{OTHER}/schema.json": {}}],
    "export-drift": [exporting({"session": STRING})],
    "export-failed": [exporting([])],
    "export-unregistered": [exporting({"other": STRING})],
    "field-left-behind": [FORGOTTEN],
    "field-misspelled": [
        step('doc["titel"] = doc.pop("title")\nreturn doc', live=OPEN) | MISSPELLED
    ],
    "fixture-invalid": [step() | {BEFORE: {}}],
    "fixture-missing": [step(), {f"{NEW}/fixtures": None}],
    "fixture-orphaned": [step() | {f"{NEW}/fixtures/b.json": {}}],
    "fixture-stranded": [step("1 / 0")],
    "floor-raised": [RETIRED],
    "folder-orphaned": [{f"{DOMAIN}/v01/port.py": UNCHANGED}],
    "frozen-schema-changed": [{f"{STEP}/schema.json": {}}],
    "frozen-schema-reference": [{f"{STEP}/schema.json": {"$ref": "../schema.json"}}],
    "generated-document-failed": [step('doc["title"][0]\nreturn doc')],
    "golden-changed": [{f"{STEP}/fixtures/basic.after.json": {}}],
    "golden-differs": [step() | {AFTER: {}}],
    "golden-missing": [step(), {AFTER: None}],
    "issues-differ": [step() | {ISSUES: [{}]}],
    "label-changed": [labelled(0, 1), SHIP, labelled(0.5, 1)],
    "lock-damaged": [{"portside.lock": "["}],
    "lock-stale": [{"portside.lock": "version = 1"}],
    "lossy-undocumented": [LOSSY],
    "lossy-untested": [LOSSY],
    "move-changed": [{MOVE: ""}, SHIP, {MOVE: None}],
    "move-invalid": [{MOVE: ""}],
    "part-unregistered": [{INIT: declaration(more=', parts=[Part("/a", domain="other")]')}],
    "pattern-catastrophic": [step(live={"additionalProperties": {"pattern": r"^(\w+\s?)*$"}})],
    "port-unsettled": [
        step() | {INIT: SILENT + declaration(stamp='Silent("/version", missing=0)')}
    ],
    "porter-changed": [{f"{STEP}/port.py": UNCHANGED}],
    "porter-failed": [step("1 / 0")],
    "porter-nondeterministic": [step("SEEN.append(1)\nreturn {'n': len(SEEN)}", "SEEN = []")],
    "porter-unwritten": [step('raise NotImplementedError("This porter is not written yet")')],
    "record-changed": [{RECORD: {}}, SHIP, {RECORD: None}],
    "record-invalid": [{RECORD: {}}],
    "retirement-invalid": [RETIRED | RETIREMENT],
    "schema-changed": [{LIVE: {}}],
    "stamp-changed": [{INIT: declaration(stamp='Envelope("it")')}],
    "step-gap": [{f"{DOMAIN}/v2/port.py": UNCHANGED}],
    "step-imports-app": [step(top="import app_porters")],
    "step-impure": [step(top="import time")],
    "step-removed": [{STEP: None}],
    "steps-in-code": [{"app_porters/code.py": IN_CODE}],
    "unchanged-invalid": [
        step(live=closed(version={})) | {f"{NEW}/port.py": UNCHANGED, f"{NEW}/fixtures": None}
    ],
    "value-dropped": [step('return {"title": "Plan"}')],
    "values-merged": [step('return {"title": doc["title"][:4]}')],
    "version-taken": [step(), ON_MAIN, step(live={"minProperties": 1})],
}


def provoke(repo, id):
    for action in PROVOCATIONS[id]:
        if action in (SHIP, ON_MAIN):
            repo.ship()
            repo.branch("work", "main~1" if action == ON_MAIN else "main")
            continue
        for name, content in action.items():
            if content is not None:
                repo.write(name, content(repo) if callable(content) else content)
            elif (repo.root / name).is_dir():
                shutil.rmtree(repo.root / name)
            else:
                (repo.root / name).unlink()
    return {finding["id"]: finding for finding in repo.findings()}


def test_the_manual_lists_every_finding_and_no_other():
    page = (Path(__file__).parents[2] / "docs/guard.md").read_text(encoding="utf-8")
    section = page.split("## Findings")[1].split("\n## ")[0]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert sorted(re.findall("`(.*?)`", first_cells)) == sorted(get_args(FindingId))


@pytest.mark.parametrize("id", get_args(FindingId))
def test_a_finding_can_be_provoked_and_ends_in_a_command(v1, id):
    assert re.search(r"`(portside|git) [^`]+`$", provoke(v1, id)[id]["fix"])


@pytest.mark.parametrize("id", ["domain-removed", "golden-changed", "record-changed"])
def test_the_restore_command_can_be_run_as_it_is(v1, id):
    (command,) = re.findall("`git (.*?)`", provoke(v1, id)[id]["fix"])
    v1.git("-C", "app_porters", *shlex.split(command))
    assert v1.ids() == set()


def test_backing_out_is_a_forward_step(v1):
    assert "a forward step" in provoke(v1, "step-removed")["step-removed"]["fix"]
