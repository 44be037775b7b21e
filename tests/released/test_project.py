"""Today's guard accepts the lock, records and evidence of 0.1.0, and still enforces them."""

import hashlib
import json

import pytest

from tests.released.sample import SAMPLE, git, portside


def findings(project, *options, status=0):
    report = json.loads(portside(project, "check", "--format", "json", *options, status=status))
    return {finding["id"] for finding in report["findings"]}


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_the_sample_has_not_changed():
    files = {path.relative_to(SAMPLE).as_posix(): path for path in SAMPLE.rglob("*")}
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        if path.is_file():
            digest.update(name.encode() + path.read_bytes())
    assert digest.hexdigest() == "794314e8b0e610143845982c0d109c200f4904421e09f7699a1d37c0b87fba26"


def test_check_passes_on_the_project_and_changes_nothing(project):
    assert findings(project) == set()
    git(project, "diff", "--exit-code")


@pytest.mark.parametrize(
    ("base", "branch"), [("dropped", "tagged"), ("tagged", "amended"), ("amended", "retired")]
)
def test_a_step_amendment_or_retirement_that_was_not_merged_yet_passes(project, base, branch):
    git(project, "switch", "--quiet", "--create", "work", branch)
    assert findings(project, "--base", base) == set()


def test_the_amendment_allows_no_other_change(project):
    git(project, "switch", "--quiet", "--create", "work", "amended")
    replace(project / "app_porters/note/v1/port.py", '"colour", ""', '"colour", str()')
    assert findings(project, "--base", "tagged", status=1) & {"porter-changed", "amendment-stale"}


def test_the_lock_exposes_an_edit_that_was_committed_to_the_base(project):
    replace(project / "app_porters/note/v2/hashtags.py", r"\w+", r"\S+")
    git(project, "commit", "--quiet", "--all", "--message", "Edit a shipped helper")
    assert "lock-stale" in findings(project, status=1)


def test_the_evidence_of_both_sweeps_allows_a_retirement(project, server):
    evidence = [f"--evidence={path}" for path in (server / "sweeps").iterdir()]
    assert len(evidence) == 2
    git(project, "switch", "--quiet", "--create", "work")
    conditions = ["--grace-ended=2025-04-01", "--recovery=The dialog", "--approver=@your-org/leads"]
    portside(project, "retire", "note", "--floor=3", *evidence, *conditions)
    assert not list(project.glob("app_porters/note/v*/port.py"))
    assert findings(project) == set()
