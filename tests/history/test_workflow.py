"""The workflow that `init` writes, with its scripts run as GitHub runs them."""

import json
import re
import subprocess
import sys
from importlib import metadata

import pytest
import yaml

from tests.history.repo import LIVE, STEP

WORKFLOW = ".github/workflows/portside.yml"


def job_of(repo):
    return yaml.safe_load(repo.read(WORKFLOW))["jobs"]["check"]


def run_step(repo, name, **env):
    (step,) = (step for step in job_of(repo)["steps"] if step.get("name") == name)
    # Only the shell's own commands, and these two in place of the real ones.
    tools = f'python() {{ echo "$@"; }}; portside() {{ "{sys.executable}" -m portside "$@"; }}; '
    script, env = ["/bin/sh", "-ec", tools + step["run"]], env | {"PATH": "/usr/bin"}
    return subprocess.run(script, cwd=repo.root, env=env, capture_output=True, text=True)


def test_it_checks_the_full_history_and_publishes_the_report(v0, tmp_path):
    assert job_of(v0)["steps"][0]["with"]["fetch-depth"] == 0
    assert "/app_porters/ @your-org/" in v0.read(".github/CODEOWNERS")
    v0.replace(LIVE, '"name"', '"title"')
    said = run_step(v0, "Check", BASE="main").stdout
    assert said.startswith(f"::error file={LIVE},line=1,title=schema-changed::")
    run_step(v0, "Publish the report", BASE="main", GITHUB_STEP_SUMMARY=str(tmp_path / "summary"))
    assert (tmp_path / "summary").read_text().startswith("## Persistence compatibility: failed")


def test_a_pull_request_is_compared_with_the_base_branch_as_it_is_now(v1):
    lagging = v1.git("rev-parse", "main~1")
    v1.replace(f"{STEP}/port.py", "return doc", "return dict(doc)")
    v1.ok("lock")
    v1.commit()
    v1.git("checkout", "-q", "--detach", "main")
    v1.git("merge", "-q", "--no-ff", "--no-edit", "work")
    assert v1.ids(f"--base {lagging}") == set()
    (base,) = re.findall(
        r"^\S+ \(github.event.pull_request && '(.*?)'\)", job_of(v1)["env"]["BASE"]
    )
    assert "title=porter-changed" in run_step(v1, "Check", BASE=base).stdout


def test_a_bare_name_is_not_installed(v0):
    for value in ("", "portside"):
        assert run_step(v0, "Install", PORTSIDE_URL=value).returncode == 1
    assert run_step(v0, "Install", PORTSIDE_URL="./vendor").stdout == "-m pip install ./vendor .\n"


@pytest.mark.parametrize(
    ("url", "is_git", "written"),
    [
        ("https://me:secret@example.com/p.git", True, "git+https://example.com/p.git@abc"),
        ("ssh://git@example.com/p.git", True, "git+ssh://git@example.com/p.git@abc"),
        ("{repo}/vendor/portside", False, "./vendor/portside"),
        ("{repo}/../elsewhere", False, ""),
    ],
)
def test_a_fork_needs_no_variable_or_secret(empty, tmp_path, monkeypatch, url, is_git, written):
    origin = {"url": url.format(repo=empty.root.as_uri())}
    origin |= {"vcs_info": {"vcs": "git", "commit_id": "abc"}} if is_git else {"dir_info": {}}
    (tmp_path / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    assert ("Set PORTSIDE_URL" in empty.ok("init")) == (not written)
    assert job_of(empty)["env"]["PORTSIDE_URL"] == written
    assert not re.search(r"\b(vars|secrets)\.", empty.read(WORKFLOW))
