import pytest
from portside import ChainError, PortingValidationError
from portside.project import Project, ProjectError, StepResult, find_fixtures, run_step
from portside.project.fixtures import read_json

from tests.core.helpers import KEEP, OBJECT, domain_files, write_project

NOTE = "core_porters/note"
IN_CODE = "from portside import *\nchain = Chain(id='%s', stamp=Envelope('b'), schema={})"


def note(folder, files=None, **options):
    return Project(write_project(folder, domain_files("note", **options) | (files or {})))


def test_twelve_folders_run_in_numeric_order(tmp_path):
    trace = "return {'trace': [*doc['trace'], %d]}"
    porters = {f"{NOTE}/v{n}/port.py": KEEP.replace("return doc", trace % n) for n in range(12)}
    chain = note(tmp_path, porters, versions=range(12)).chain("note")
    assert chain.port({"trace": []}).document == {"trace": list(range(12)), "version": 12}


def test_a_floor_and_what_git_leaves_of_a_retired_step(tmp_path):
    leftovers = {f"{NOTE}/v1/__pycache__/port.pyc": b""}
    chain = note(tmp_path, leftovers, versions=[2, 3], options="floor=2").chain("note")
    assert (chain.min_supported_version, chain.current_version) == (2, 4)


def test_jtd_and_json_schema_in_one_chain(tmp_path):
    jtd = {"properties": {"size": {"type": "uint8"}}}
    files = {f"{NOTE}/v0/schema.json": None, f"{NOTE}/v0/schema.jtd.json": jtd}
    chain = note(tmp_path, files).chain("note")
    assert chain.port({"size": 255}).to_version == 1
    with pytest.raises(PortingValidationError, match="/size: 256 must be at most 255"):
        chain.port({"size": 256})


def test_a_live_schema_may_refer_to_files_in_the_package(tmp_path):
    files = {
        f"{NOTE}/schema.json": {
            "properties": {"a": {"$ref": "../shared/my%20types.json#/$defs/a"}}
        },
        "core_porters/shared/my types.json": {"$defs": {"a": {"$ref": "text.json"}}},
        "core_porters/shared/text.json": '{\r\n"type": "string"}'.encode("utf-16"),
    }
    schema = note(tmp_path, files).chain("note").schema
    assert schema.errors({"a": "text"}) == []
    assert [violation.path for violation in schema.errors({"a": 1})] == ["/a"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (domain_files("note", [0, 2]), "note: there is a gap: the folder v2 needs v1"),
        (domain_files("note", [0], "floor=1"), "v0 is below the floor"),
        (domain_files("note", ["01"]), "v01 must be named v1"),
        ({f"{NOTE}/v0/port.py": None}, "v0 has no port.py"),
        ({f"{NOTE}/v0/port.py": ""}, "no function named port"),
        ({f"{NOTE}/v0/port.py": "def port(doc, report): ..."}, "must declare its quality"),
        ({f"{NOTE}/v0/port.py": "def port("}, r"SyntaxError.*v0/port.py:1"),
        ({f"{NOTE}/v0/port.py": "import not_installed"}, r"not_installed.*port.py:1"),
        ({f"{NOTE}/v0/port.py": "raise SystemExit(0)"}, "SystemExit"),
        ({f"{NOTE}/v0/schema.json": None}, "v0 needs one of schema.json and"),
        ({f"{NOTE}/schema.jtd.json": {}}, "note needs one of"),
        ({f"{NOTE}/schema.json": '{"a":1,}'}, r"note/schema.json is not JSON.*line 1"),
        ({f"{NOTE}/v0/schema.json": {"type": 1}}, r"v0/schema.json: .* at /type"),
        ({f"{NOTE}/v0/schema.json": {"$ref": "../schema.json"}}, "self-contained"),
        ({f"{NOTE}/schema.json": {"$ref": "../../a.json"}, "a.json": OBJECT}, "in the package"),
        (domain_files("note", options="parts=[Part('/a', domain='b')]"), "b is not registered"),
        (
            {"core_porters/a.py": IN_CODE % "note"},
            "duplicate domain id note",
        ),
    ],
)
def test_a_broken_project_fails_when_it_is_read(tmp_path, files, message):
    with pytest.raises(ChainError, match=message):
        note(tmp_path, files).chain("note")


def test_domains_are_found_in_plain_folders_modules_and_imports(tmp_path):
    files = {
        "core_porters/a/b.py": IN_CODE % "a.b",
        "core_porters/alias.py": "from .note import chain",
    }
    domains = note(tmp_path, files).domains
    assert {name: (domain.module, domain.folder) for name, domain in domains.items()} == {
        "a.b": ("core_porters.a.b", None),
        "note": ("core_porters.note", tmp_path / NOTE),
    }


def test_a_src_layout_is_found_from_a_folder_inside_it(tmp_path):
    files = {f"src/{name}": content for name, content in domain_files("note").items()}
    moved = {"core_porters/__init__.py": None, "src/core_porters/__init__.py": ""}
    write_project(tmp_path, files | moved)
    assert list(Project(tmp_path / "src" / NOTE).chains) == ["note"]


@pytest.mark.parametrize(
    ("pyproject", "message"),
    [
        (None, "portside init"),
        ("tool = 1", "portside init"),
        ("[tool.portside", "cannot be read"),
        ("[tool.portside]", "needs the name of a package"),
        ('[tool.portside]\npackage = "other"', "has neither other/__init__.py"),
    ],
)
def test_a_wrong_pyproject_is_explained(tmp_path, pyproject, message):
    with pytest.raises(ProjectError, match=message):
        note(tmp_path, {"pyproject.toml": pyproject})


def test_a_fixture_is_validated_and_takes_one_hop(tmp_path):
    files = {f"{NOTE}/v0/fixtures/plain.before.json": '\ufeff{"a": 1}'}
    chain = note(tmp_path, files, versions=[0, 1]).chain("note")
    (fixture,) = find_fixtures(chain)
    assert (fixture.version, fixture.after.name) == (0, "plain.after.json")
    assert run_step(chain, 0, read_json(fixture.before)) == StepResult({"a": 1, "version": 1}, [])
    with pytest.raises(PortingValidationError):
        run_step(chain, 0, [])
    with pytest.raises(ProjectError, match=r"plain\.after\.json: No such file"):
        read_json(fixture.after)
