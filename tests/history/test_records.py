"""Amendments and retirements."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from portside.history.guard.retirements import today
from portside.project import Project
from portside.project.evidence import Evidence

from tests.history.repo import DOMAIN, STEP, declaration, porter_source

APPROVAL = "--recovery 'Restore the original' --approver @your-org/leads"
AMEND = f"amend session 0 --reason 'It drops text' --impact 'Titles differ' {APPROVAL}"
RETIRE = f"retire session --floor 1 {APPROVAL} --grace-ended"
SHIPPED = today() - timedelta(30)
RETIREMENT = "portside-records/session/retirement-below-v1.json"
CLEAN = Evidence(
    "session", "sqlite:///app.db", "run-1", "2026-01-01T00:00:00Z", True, 9, 0, {"session": 1}
)


@pytest.fixture(autouse=True)
def shipped_last_month(v1, monkeypatch):
    """A grace period must have a length, so a version cannot have shipped today."""
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{SHIPPED}T12:00:00Z")
    v1.git("commit", "--amend", "--no-edit")
    v1.git("branch", "-f", "main")


def repair(repo, mark):
    repo.write(f"{STEP}/port.py", porter_source(f'return {{"title": doc["name"] + "{mark}"}}'))


def retire(repo, evidence=CLEAN, options="", ended=None):
    evidence.write(path := repo.root.parent / "evidence.json")
    return repo.run(f"{RETIRE} {ended or today()} {options} --evidence", path)


def test_an_amendment_allows_that_exact_change(v1):
    repair(v1, "!")
    v1.ok(AMEND)
    assert v1.json(f"{STEP}/fixtures/basic.after.json")["title"] == "Plan!"
    assert v1.ids() == set()
    report = v1.ok("check --format markdown")
    assert "**Needs an owner's review.** Amendment" in report
    for words in ("It drops text", "Titles differ", "Restore the original", "@your-org/leads"):
        assert f"`{words}`" in report

    v1.replace(f"{STEP}/port.py", '"!"', '"" + "!"')
    assert v1.ids() == {"porter-changed"}
    v1.ok(AMEND)
    assert v1.ids() == set()
    v1.write(f"{STEP}/schema.json", {"type": "object"})
    assert v1.ids() == {"frozen-schema-changed"}


def test_amendments_are_spent_once_and_add_up_from_a_release(v1):
    v1.git("tag", "release")
    original = v1.read(f"{STEP}/port.py")
    repair(v1, "")
    v1.ok(AMEND)
    v1.ship()
    v1.write(f"{STEP}/port.py", original)
    v1.ok(AMEND)
    v1.ship()
    assert v1.ids("--base release") == set()
    repair(v1, "")
    assert v1.ids() == v1.ids("--base release") == {"porter-changed"}


def test_an_amendment_of_other_files_is_stale(v1):
    repair(v1, "!")
    v1.ok(AMEND)
    name = "portside-records/session/amendment-v0-1.json"
    record = v1.json(name)
    record["changes"]["v0/port.py"][0] = "0" * 32
    v1.write(name, record)
    assert {"amendment-stale", "porter-changed"} <= v1.ids()


def test_amend_needs_a_change_a_shipped_step_and_every_answer(v1):
    assert "make the repair first" in v1.run(AMEND).err
    assert "needs no amendment" in v1.run(AMEND.replace("session 0", "session 1")).err
    repair(v1, "!")
    files = v1.files()
    assert "/reason" in v1.run(AMEND.replace("It drops text", " ")).err
    assert v1.run(AMEND.replace("--approver @your-org/leads", "")).status == 2
    assert v1.files() == files


def test_retire_raises_the_floor_and_deletes_the_steps(v1):
    v1.ok("types")
    assert retire(v1).status == 0
    assert not (v1.root / STEP).exists()
    assert not (v1.root / DOMAIN / "types/v0.pyi").exists()
    chain = Project(v1.root).chain("session")
    assert (chain.min_supported_version, chain.current_version) == (1, 1)
    assert v1.ids() == set()
    assert "**Needs an owner's review.** Retirement" in v1.ok("check --format markdown")


def test_retiring_twice_with_no_backend(v1):
    v1.git("tag", "release")
    v1.next_step()
    v1.ship()
    for floor in (1, 2):
        v1.ok(f"{RETIRE} {today()} --no-backend --floor {floor}")
        assert v1.ids() == v1.ids("--base release") == set()
        v1.ship()
    assert "floor=2" in v1.read(f"{DOMAIN}/__init__.py")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"complete": False}, "did not reach every record"),
        ({"failed": 1}, "failed on 1"),
        ({"records": 0, "lowest_versions": {"session": None}}, "found no records"),
        ({"lowest_versions": {"session": 0}}, "left documents of version 0"),
        ({"domain": "view", "lowest_versions": {"view": 5}}, "nothing about session"),
        ({"passed_by": {"snapshots": {"session": 0}}}, "--give-up snapshots"),
    ],
)
def test_retire_needs_a_clean_complete_sweep(v1, fault, words):
    run = retire(v1, replace(CLEAN, **fault))
    assert (run.status, words in run.err) == (1, True)
    assert v1.git("status", "--porcelain") == ""


def test_records_that_were_passed_by_can_be_given_up(v1):
    evidence = replace(CLEAN, passed_by={"snapshots": {"session": 0}, "new": {"session": 1}})
    assert retire(v1, evidence, "--give-up snapshots").status == 0
    assert "Given up: `snapshots`" in v1.ok("check --format markdown")


def test_a_part_needs_a_sweep_of_its_parent(v1):
    v1.ok("new board")
    parts = ', parts=[Part("/session", domain="session")]'
    v1.write("app_porters/board/__init__.py", declaration("board", more=parts))
    assert "documents of board" in retire(v1).err
    both = replace(CLEAN, domain="board", lowest_versions={"board": 0, "session": 1})
    assert retire(v1, both).status == 0


def test_retire_needs_an_elapsed_grace_period(v1):
    assert "lasts until" in retire(v1, ended=today() + timedelta(2)).err
    for ended in ("2001-01-01", SHIPPED):
        assert f"shipped on {SHIPPED}, and the grace period must" in retire(v1, ended=ended).err
    assert retire(v1, ended=SHIPPED + timedelta(1)).status == 0


def test_retire_deletes_only_what_has_shipped(v1):
    v1.next_step()
    assert "at most 1" in retire(v1, options="--floor 2").err
    v1.write(f"{STEP}/fixtures/new.before.json", {"name": ""})
    assert "not committed" in retire(v1).err
    assert v1.run(f"{RETIRE} {today()}").status == 2


def test_a_floor_cannot_rise_without_a_record(v1):
    v1.git("rm", "-rq", STEP)
    v1.write(f"{DOMAIN}/__init__.py", declaration(more=", floor=1"))
    v1.ok("lock")
    assert v1.ids() == {"floor-raised"}


@pytest.mark.parametrize(
    ("edit", "ids"),
    [
        ({"grace_ended": "2999-01-01"}, {"retirement-invalid"}),
        ({"grace_ended": str(SHIPPED)}, {"retirement-invalid"}),
        ({"grace_ended": "2020-13-01"}, {"retirement-invalid"}),
        ({"evidence": []}, {"retirement-invalid"}),
        ({"evidence": [1]}, {"retirement-invalid"}),
        ({"evidence": [replace(CLEAN, failed=2).to_json()]}, {"retirement-invalid"}),
        ({"domain": "view"}, {"floor-raised"}),
        ({"approvers": []}, {"record-invalid", "floor-raised"}),
        ({"recovery": ""}, {"record-invalid", "floor-raised"}),
        ({"version": 2}, {"record-invalid", "floor-raised"}),
    ],
)
def test_check_verifies_the_retirement(v1, edit, ids):
    retire(v1)
    v1.write(RETIREMENT, v1.json(RETIREMENT) | edit)
    assert v1.ids() == ids


def test_a_shipped_record_stays(v1):
    retire(v1)
    v1.ship()
    (v1.root / RETIREMENT).unlink()
    assert v1.ids() == {"record-changed"}


def test_the_evidence_of_a_real_sweep(v1, tmp_path):
    with closing(sqlite3.connect(tmp_path / "app.db")) as database, database:
        database.execute("create table sessions (id integer primary key, doc text)")
        database.execute("insert into sessions values (1, ?)", ['{"name": "Plan"}'])
    evidence = tmp_path / "evidence.json"
    sweep = "sweep session --table sessions --key id --column doc --evidence"
    for options, status in (([], 1), (["--write"], 0)):
        v1.ok(sweep, evidence, f"sqlite:///{tmp_path / 'app.db'}", *options)
        assert v1.run(f"{RETIRE} {today()} --evidence", evidence).status == status
    assert v1.ids() == set()
