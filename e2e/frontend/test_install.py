"""From nothing: install Portside into a clean venv, make a project, and open an old draft."""

import json
import os
import shutil
import sys
import venv

import pytest

from e2e.frontend.support import ROOT, run
from e2e.harness import visit

pytestmark = pytest.mark.slow

SHIPPED = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "py_src", "web")
GIT = ("git", "-c", "user.name=Tests", "-c", "user.email=tests@example.invalid")
PORTER = """\
from portside import porter

@porter(quality="lossless")
def port(doc, report):
    doc["title"] = doc.pop("name")
    return doc
"""


def commit_all(folder):
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*GIT, *command, cwd=folder)


def from_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


def from_git(folder):
    """A repository of the files as they are now, committed or not."""
    ignored = shutil.ignore_patterns("node_modules", "__pycache__")
    folder.mkdir()
    for name in SHIPPED:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=ignored)
        else:
            shutil.copy(ROOT / name, folder)
    commit_all(folder)
    return f"git+{folder.as_uri()}"


def schema(field):
    properties = {field: {"type": "string"}}
    return json.dumps({"type": "object", "properties": properties, "required": [field]})


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_init_new_bundle_and_open(tmp_path, source, serve, context):
    venv.create(tmp_path / "venv")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / "venv/bin/python", "install"]
    pins = ["--no-compile", "--constraint", ROOT / "requirements.txt"]
    run(*pip, *pins, source(tmp_path / "source"), cwd=tmp_path, env=environment)
    shutil.rmtree(tmp_path / "source")

    app = tmp_path / "app"
    app.mkdir()

    def portside(*arguments):
        return run(tmp_path / "venv/bin/portside", *arguments, cwd=app, env=environment)

    (tmp_path / "memo.json").write_text(schema("name"))
    portside("init")
    portside("new", "memo", "--schema", tmp_path / "memo.json")
    commit_all(app)
    (app / "app_porters/memo/schema.json").write_text(schema("title"))
    portside("bump", "memo")
    (app / "app_porters/memo/v0/port.py").write_text(PORTER)
    portside("bundle", "--out", "porters")

    site = serve({"/porters": app / "porters"})
    (tmp_path / "old.json").write_text('{"name": "Minutes"}')
    # This needs no pytest, which the new venv lacks.
    state = portside("storage-state", "memo", "memo=../old.json@0", "--origin", site.url)
    with context.browser.new_context(storage_state=json.loads(state)) as profile:
        page = visit(profile, site.url)
        opened = "portside.createStore({ domain: 'memo' }).open('memo').then((d) => d.status)"
        assert page.evaluate(opened) == "ready"
        assert json.loads(page.evaluate("localStorage.memo")) == {"title": "Minutes", "version": 1}

    (entry_points,) = tmp_path.glob("venv/lib/*/site-packages/portside-*/entry_points.txt")
    assert "portside.testing.storage_state" in entry_points.read_text().partition("[pytest11]")[2]
