"""`portside bundle`, with the real Node and Pyodide. e2e/frontend runs its output in a browser."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from portside import Chain, Field, Schema, Step, porter, unchanged
from portside.bundle import bundle
from portside.bundle.archives import unpack
from portside.bundle.package import _describe
from portside.project import Project
from portside.project.cache import cache_root

from tests.bundle.helpers import PRIVATE, contents, write_memo


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = write_memo(tmp_path_factory.mktemp("built"))
    bundle(Project(folder), folder / "porters")
    return folder / "porters"


@pytest.fixture
def out(tmp_path, built):
    return shutil.copytree(built, tmp_path / "porters")


def test_nothing_private_is_published(built):
    files = contents(built)
    for name in [name for name in files if name.endswith((".whl", ".zip"))]:
        files |= {f"{name}/{inner}": data for inner, data in unpack(files[name]).items()}
    assert any(name.endswith("memo_porters/memo/v0/port.pyc") for name in files)
    assert not [name for name in files if "fixtures" in name]
    root = Path(__file__).parents[2]
    here = [built.parent, cache_root(), root / "py_src", root / "web", sys.prefix]
    for secret in [PRIVATE, *(f"{path}/" for path in here)]:
        assert not [name for name, data in files.items() if secret.encode() in data], secret


@pytest.mark.parametrize(
    ("steps", "lowest"), [("", 2), ("P", 3), ("U", 2), ("UPUU", 4), ("UUP", 5)]
)
def test_the_page_is_told_from_which_version_every_step_is_unchanged(steps, lowest):
    real = porter(quality="lossless")(lambda doc, report: doc)
    schema = Schema({"type": "object"})
    chain = Chain(
        id="memo",
        stamp=Field("/version"),
        schema=schema,
        floor=2,
        steps=[Step(schema, unchanged if kind == "U" else real) for kind in steps],
    )
    assert _describe(chain)["definition"]["unchangedFrom"] == lowest


def test_equal_input_elsewhere_and_later_gives_an_identical_bundle(tmp_path, built, portside):
    project = write_memo(tmp_path / "another name")
    for path in project.rglob("*"):
        os.utime(path, (86400 * 4000, 86400 * 4000))
    out = tmp_path / "out"
    out.mkdir()
    (out / ".gitignore").write_text("*\n")  # As in a fresh clone.
    status, summary, progress = portside("bundle", "--project", project, "--out", out)
    assert status == 0
    assert contents(out) == {**contents(built), ".gitignore": b"*\n"}
    assert "fixtures run: 1" in summary and "KB  index.js" in summary
    assert "Running 1 golden fixture" in progress


def test_a_rebuild_keeps_the_runtime_and_all_that_is_not_ours(tmp_path, built, out, portside):
    (tmp_path / "package.json").write_text("{}")
    install = ["npm", "install", "--offline", "--no-audit", "--no-package-lock", "./porters"]
    subprocess.run(install, cwd=tmp_path, check=True, capture_output=True)
    theirs = [".gitignore", "README.md", "assets/logo.svg", "node_modules/react/index.js"]
    for name in theirs:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text("theirs")
    manifest = json.loads((out / "package.json").read_text())
    manifest["files"].append("README.md")
    (out / "package.json").write_text(json.dumps(manifest))

    project = write_memo(
        tmp_path / "project", "doc['mean'] = statistics.fmean([1])", "import statistics"
    )
    assert portside("bundle", "--project", project, "--out", out)[0] == 0

    before, after = contents(built), contents(out)
    assert [after.pop(name) for name in theirs] == [b"theirs"] * len(theirs)
    for names in (before.keys() - after.keys(), after.keys() - before.keys()):
        stems = {name.partition("-")[0] for name in names}
        assert stems == {
            "assets/memo_porters",
            "assets/extras",
            "assets/worker",
            "python/memo_porters",
        }
    assert contents(tmp_path / "node_modules/memo-porters")["index.js"] == after["index.js"]


def test_a_bundle_of_the_first_release_is_replaced_whole(tmp_path, built, portside):
    files = ["assets/worker-0123456789ab.js", "index.js", "package.json", "pyodide-lock.json"]
    out = tmp_path / "out"
    (out / "assets").mkdir(parents=True)
    for name in files:
        (out / name).touch()
    record = {"format": "portside-bundle", "version": 1, "package": "memo_porters", "files": files}
    (out / "package.json").write_text(json.dumps({"portside": record, "files": files}))
    assert portside("bundle", "--project", built.parent, "--out", out)[0] == 0
    assert contents(out) == contents(built)


@pytest.mark.parametrize(
    ("body", "imports", "words"),
    [
        ("doc['on'] = sys.platform", "import sys", ["typical.before.json", "emscripten"]),
        ("pass", "import tqdm", ["tqdm", "dependencies"]),
        ("import tqdm", "", ["typical.before.json", "tqdm", "dependencies"]),
        ("doc['absent']", "", ["typical.before.json does not port", "KeyError"]),
    ],
)
def test_a_failed_build_says_why_and_leaves_the_bundle_alone(
    tmp_path, built, out, portside, body, imports, words
):
    project = write_memo(tmp_path / "project", body, imports)
    status, _, error = portside("bundle", "--project", project, "--out", out)
    assert status == 1
    assert [word for word in words if word not in error] == []
    assert len(error.partition("portside: ")[2].splitlines()) <= 4
    assert contents(out) == contents(built)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"index.js": "theirs"}, "neither empty nor a bundle"),
        ({"package.json": '{"files": ["a.js"]}', "a.js": ""}, "neither empty nor a bundle"),
        ({"package.json": "[]"}, "neither empty nor a bundle"),
        ({".git/HEAD": ""}, "neither empty nor a bundle"),
        (
            {"package.json": '{"portside": {"format": "portside-bundle", "version": 2}}'},
            "a newer Portside",
        ),
    ],
)
def test_a_folder_that_is_not_ours_is_refused(tmp_path, portside, files, words):
    out = tmp_path / "out"
    for name, text in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text)
    status, _, error = portside("bundle", "--project", write_memo(tmp_path / "p"), "--out", out)
    assert status == 2 and words in error
    assert contents(out) == {name: text.encode() for name, text in files.items()}


@pytest.mark.parametrize("target", [".", "pyproject.toml", "memo_porters/out"])
def test_the_project_itself_is_no_place_for_the_bundle(tmp_path, portside, target):
    before = contents(write_memo(tmp_path))
    assert portside("bundle", "--project", tmp_path, "--out", tmp_path / target)[0] == 2
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("version", "words"), [(None, "no `node` on PATH"), (18, "not v18.0.0")])
def test_a_missing_or_old_node_is_named(tmp_path, portside, monkeypatch, version, words):
    if version:
        (tmp_path / "node").write_text(f"#!/bin/sh\necho v{version}.0.0\n")
        (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, error = portside(
        "bundle", "--project", write_memo(tmp_path), "--out", tmp_path / "o"
    )
    assert status == 1 and "Node.js 20 or later" in error and words in error
    assert not (tmp_path / "o").exists()
