"""init, bump, record and types."""

import subprocess
import sys
import tomllib
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from portside.project import Project

from tests.history.repo import DOMAIN, LIVE, STEP, STRING, Repo, closed, declaration, porter_source

DRAFT4 = "http://json-schema.org/draft-04/schema#"


def test_the_project_builds_a_wheel_that_holds_its_schemas(v1, tmp_path):
    (wheel,) = WheelBuilder(str(v1.root)).build(directory=str(tmp_path), versions=["standard"])
    assert {LIVE, f"{STEP}/schema.json", f"{STEP}/port.py"} <= set(
        zipfile.ZipFile(wheel).namelist()
    )
    assert tomllib.loads(v1.read("pyproject.toml"))["project"]["dependencies"] == []


def test_init_overwrites_nothing(empty):
    empty.write("porters/.github/CODEOWNERS", "* @your-org/all")
    assert "add this to it" in empty.ok("init porters --package stored")
    assert 'working-directory: "porters"' in empty.read("porters/.github/workflows/portside.yml")
    assert empty.read("porters/.github/CODEOWNERS") == "* @your-org/all"
    files = empty.files()
    assert empty.run("init porters").status == 2
    assert empty.files() == files
    assert Repo(empty.root / "porters").ids() == set()


def test_a_new_domain_may_arrive_with_a_floor_and_steps(v0):
    v0.ok("new old")
    v0.write("app_porters/old/__init__.py", declaration("old", more=", floor=4"))
    for version in (4, 5):
        v0.write(f"app_porters/old/v{version}/schema.json", {"type": "object"})
        v0.write(f"app_porters/old/v{version}/port.py", porter_source("return doc"))
        v0.write(f"app_porters/old/v{version}/fixtures/a.before.json", {"version": version})
    v0.ok("record")
    assert v0.ids() == set()


def test_bump_freezes_the_merge_base_with_its_references_inlined(v0):
    v0.write("app_porters/shared/name.json", STRING)
    v0.write(LIVE, closed(name={"$ref": "../shared/name.json"}))
    v0.ship()
    v0.write("app_porters/shared/name.json", {"type": "number"})
    v0.ok("lock")
    v0.commit()
    v0.ok("bump session")
    assert v0.json(f"{STEP}/schema.json")["properties"] == {"name": STRING}
    assert '"versions" = "0..1"' in v0.read("portside.lock")
    assert v0.ids() == {"porter-unwritten"}


def test_bump_freezes_a_recursive_schema(v0):
    tree = closed(children={"type": "array", "items": {"$ref": "#"}})
    v0.write("app_porters/tree.json", tree)
    v0.write(LIVE, closed(name={"$ref": "../tree.json"}))
    v0.ship()
    v0.write("app_porters/tree.json", tree | {"required": []})
    v0.ok("bump session")
    assert Project(v0.root).chain("session").step(0).is_unchanged
    assert v0.ids() == set()


def test_bump_seeds_fixtures_and_the_skeleton_fails_until_written(v1):
    v1.ok("bump session")
    assert v1.json(f"{DOMAIN}/v1/fixtures/basic.before.json") == {"title": "Plan", "version": 1}
    assert v1.ids() == {"porter-unwritten"}
    assert v1.run("record").status == 1
    assert v1.run("port session", v1.root / STEP / "fixtures/basic.before.json").status == 1


def test_a_second_bump_keeps_the_work(v0):
    v0.rename_step()
    porter = v0.read(f"{STEP}/port.py")
    assert "already has the step" in v0.ok("bump session")
    assert v0.read(f"{STEP}/port.py") == porter
    assert not (v0.root / DOMAIN / "v1").exists()


def test_bump_of_a_domain_that_has_not_shipped(v0):
    v0.ok("new view")
    v0.commit()
    assert "--base HEAD" in v0.run("bump view").err
    v0.ok("bump view --base HEAD")
    assert "portside new nothing" in v0.run("bump nothing").err


@pytest.mark.parametrize(
    ("stamp", "label", "schema", "stored", "ported"),
    [
        (
            'Field("/v", labels=[1.3])',
            "1.4",
            closed(v={"type": "number", "const": 1.3}),
            {"v": 1.3},
            {"v": 1.4},
        ),
        ('Field("/v", labels=("1.9",))', "1.10", closed(v=STRING), {"v": "1.9"}, {"v": "1.10"}),
        (
            'Field("/a", "/b", labels=[\n    (3, 0),  # é\n])',
            "4.10",
            {"$schema": DRAFT4, **closed(a={"enum": [3]}, b={"maximum": 0})},
            {"a": 3, "b": 0},
            {"a": 4, "b": 10},
        ),
        ('Field("/meta/v", missing=0)', None, closed(), {}, {"meta": {"v": 1}}),
        (
            'Field("/v", missing=0)',
            None,
            {"$ref": "#/$defs/it", "$defs": {"it": {"oneOf": [closed(), closed(a=STRING)]}}},
            {"a": ""},
            {"a": "", "v": 1},
        ),
    ],
)
def test_bump_makes_the_schema_admit_the_new_stamp(v0, stamp, label, schema, stored, ported):
    v0.write(f"{DOMAIN}/__init__.py", "\ufeff" + declaration(stamp=stamp).replace("\n", "\r\n"))
    v0.write(LIVE, schema)
    v0.ship()
    v0.ok("bump session", *(["--label", label] if label else []))
    v0.write(f"{STEP}/port.py", porter_source("return doc"))
    v0.write(f"{STEP}/fixtures/a.before.json", stored)
    v0.ok("record")
    assert v0.json(f"{STEP}/fixtures/a.after.json") == ported
    assert v0.ids() == set()


@pytest.mark.parametrize("option", ["", "--label 1.2", "--label soon"])
def test_bump_needs_a_label_that_follows(v0, option):
    v0.write(f"{DOMAIN}/__init__.py", declaration(stamp='Field("/v", labels=[1.3])'))
    v0.ship()
    run = v0.run(f"bump session {option}")
    assert (run.status, "--label LABEL" in run.err) == (2, True)
    assert v0.git("status", "--porcelain") == ""


def test_record_never_touches_a_shipped_golden(v1):
    v1.write(f"{STEP}/port.py", porter_source('return {"title": "Other"}'))
    v1.write(f"{STEP}/fixtures/more.before.json", {"name": ""})
    v1.ok("record")
    assert v1.json(f"{STEP}/fixtures/basic.after.json")["title"] == "Plan"
    assert v1.json(f"{STEP}/fixtures/more.after.json")["title"] == "Other"


def test_record_drops_issues_that_are_no_longer_reported(v0):
    v0.rename_step('report.info("hello")\nreturn {"title": ""}')
    v0.replace(f"{STEP}/port.py", 'report.info("hello")', "pass")
    assert "deleted" in v0.ok("record")
    assert not (v0.root / STEP / "fixtures/basic.issues.json").exists()


def test_mypy_checks_a_porter_against_both_schemas(v1):
    v1.write(LIVE, closed(title=STRING, version={"const": 1}))
    v1.ok("types")
    bodies = {
        "right": '{"title": doc["name"]}',
        "wrong_input": '{"title": doc["title"]}',
        "wrong_output": '{"name": doc["name"]}',
    }
    for name, body in bodies.items():
        v1.write(
            f"{STEP}/{name}.py",
            "from typing import TYPE_CHECKING\n"
            "if TYPE_CHECKING:\n    from ..types.v0 import V0\n    from ..types.v1 import V1\n"
            f'def port(doc: "V0") -> "V1":\n    return {body}\n',
        )
    mypy = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--follow-imports=silent",
        "--no-site-packages",
    ]
    files = [f"{STEP}/{name}.py" for name in bodies]
    said = subprocess.run([*mypy, *files], cwd=v1.root, capture_output=True, text=True).stdout
    assert 'wrong_input.py:6: error: TypedDict "V0" has no key "title"' in said
    assert 'wrong_output.py:6: error: Missing key "title" for TypedDict "V1"' in said
    assert "right.py" not in said


def test_types_are_no_part_of_the_history(v1):
    v1.ok("types session")
    assert v1.ids() == set()
