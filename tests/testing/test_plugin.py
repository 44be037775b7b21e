import os
import subprocess
import sys

import pytest

from tests.history.repo import STRING, Repo, closed, declaration, porter_source

DOMAIN = "src/app_porters/modules/view"


def run_pytest(folder, *arguments):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "portside.testing.plugin", "-q", "-rA"]
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"}
    done = subprocess.run(
        [*command, *arguments], cwd=folder, env=env, capture_output=True, text=True
    )
    return done.stdout


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    project = Repo(tmp_path)
    settings = '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'
    project.write("pyproject.toml", f'[tool.portside]\npackage = "app_porters"\n{settings}')
    project.write("tests/test_own.py", "def test_own(): pass")
    project.write("src/app_porters/__init__.py", "")
    project.write("src/app_porters/shared/schema.json", STRING)
    project.write(f"{DOMAIN}/__init__.py", declaration("view", 'Envelope("view")'))
    project.write(f"{DOMAIN}/schema.json", closed(title={"$ref": "../../shared/schema.json"}))
    project.write(f"{DOMAIN}/v0/schema.json", closed(name=STRING) | {"required": []})
    project.write(f"{DOMAIN}/v0/port.py", porter_source('return {"title": doc["name"]}'))
    for name, title in (("right", "a"), ("wrong", "b")):
        project.write(f"{DOMAIN}/v0/fixtures/{name}.before.json", {"name": "a"})
        project.write(f"{DOMAIN}/v0/fixtures/{name}.after.json", {"title": title})
    return project


def test_the_contract_and_generated_documents_run_with_no_code(project):
    said = run_pytest(project.root)
    tests = f"{DOMAIN}/schema.json::v0"
    assert f"PASSED {tests}-complete" in said
    assert f"PASSED {tests}-fixture-right" in said
    assert f"FAILED {tests}-fixture-wrong" in said
    assert 'golden-differs: at /title, the porter gives "a"' in said
    assert "NAME.before.json:\n{}\n" in said
    assert "2 failed, 3 passed" in said


def test_one_test_can_be_named(project):
    assert "1 passed in" in run_pytest(project.root, f"{DOMAIN}/schema.json::v0-fixture-right")


def test_a_chain_that_does_not_load_is_an_error(project):
    project.write(f"{DOMAIN}/v2/port.py", "")
    assert "there is a gap" in run_pytest(project.root)


def test_the_plugin_is_inert_outside_a_porter_project(project):
    project.write("pyproject.toml", "")
    loaded = '{"portside.project", "hypothesis", "app_porters"} & sys.modules.keys()'
    project.write("tests/test_own.py", f"import sys\ndef test_own(): assert not {loaded}")
    assert "1 passed in" in run_pytest(project.root)


def test_fuzz_prints_the_smallest_failure(project):
    run = project.run("fuzz")
    assert (run.status, run.out.endswith("NAME.before.json:\n{}\n")) == (1, True)
    project.replace(f"{DOMAIN}/v0/port.py", 'doc["name"]', 'doc.get("name", "")')
    assert project.ok("fuzz view --examples 10") == "view: the porter from v0 passed\n"
