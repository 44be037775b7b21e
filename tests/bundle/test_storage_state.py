"""`portside storage-state`. e2e/frontend gives its states to a real browser."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from portside import PortingTooNewError, PortingTooOldError
from portside.project import Project
from portside.testing.drafts import Drafts

from e2e.harness import write_project

EXAMPLES = Path(__file__).parents[2] / "examples"
ORIGIN = "http://localhost:5173"


@pytest.fixture
def command(portside, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, example="react-notes"):
        project = ["--project", EXAMPLES / example]
        return portside("storage-state", *project, "--origin", ORIGIN, *arguments)

    return run


def planted(output):
    (origin,) = json.loads(output)["origins"]
    assert origin["origin"] == ORIGIN
    return {item["name"]: item["value"] for item in origin["localStorage"]}


def test_fixtures_at_their_own_version_and_later(command):
    drafts = ["own=v1/typical", "two=v0/typical@2", "a=b=v0/typical@current"]
    texts = planted(command("notes", *drafts)[1])
    chain = Project(EXAMPLES / "react-notes").chain("notes")
    versions = {key: chain.port_text(text).from_version for key, text in texts.items()}
    assert versions == {"own": 1, "two": 2, "a=b": 3}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_stamped_if_given_a_version_and_else_kept_as_it_is(command, encoding):
    Path("doc.json").write_text('{"state": {"notes": ["é🙂"]}}', encoding=encoding)
    Path("cut.txt").write_text('{"é', encoding=encoding)
    assert command("notes", "doc=doc.json@0", "cut=cut.txt", "--out", "auth/state.json")[0] == 0
    assert planted(Path("auth/state.json").read_text()) == {
        "doc": '{"state":{"notes":["é🙂"]},"version":0}',
        "cut": '{"é',
    }


@pytest.mark.parametrize(
    "stamp",
    [
        'Field("/version")',
        'Field("/version", missing=0)',
        'Field("/version", labels=[1.3, 1.4])',
        'Field("/version", labels=["v1.8-x", "v1.9-x"])',
        'Field("/major", "/minor", labels=[(3, 0), (4, 0)])',
        'Field("/version", labels=["1.0", Range("1.1", below="1.9")])',
        'Envelope("memo")',
    ],
)
def test_too_old_and_too_new_under_every_stamp(tmp_path, stamp):
    source = f"""
        from portside import Chain, Envelope, Field, Range
        chain = Chain(id="memo", stamp={stamp}, schema=True, floor=1)
    """
    project = Project(write_project(tmp_path, "stamped_porters", {"memo.py": source}))
    drafts, chain = Drafts(project), project.chain("memo")
    for version in ("current", "too-old", "too-new", 7):
        drafts.add_document(str(version), "memo", {"text": ""}, version)
    assert chain.port_text(drafts.texts["current"]).from_version == 1
    with pytest.raises(PortingTooOldError):
        chain.port_text(drafts.texts["too-old"])
    for key in ("too-new", "7"):
        with pytest.raises(PortingTooNewError):
            chain.port_text(drafts.texts[key])


@pytest.mark.parametrize(("placeholder", "kind"), [({}, dict), ({"content": ""}, str)])
def test_a_document_inside_a_wrapper(command, placeholder, kind):
    Path("wrapper.json").write_text(json.dumps({"metadata": {"title": "T"}, **placeholder}))
    place = ["--at", "/content", "--wrapper", "wrapper.json"]
    (text,) = planted(
        command("session", "k=v2/both-kinds", *place, example="dashboard")[1]
    ).values()
    assert json.loads(text)["metadata"] == {"title": "T"}
    assert isinstance(json.loads(text)["content"], kind)
    chain = Project(EXAMPLES / "dashboard").chain("session")
    assert chain.port_text(text, at="/content").from_version == 2


def test_adding_to_a_signed_in_state_keeps_it(command):
    own = {"origin": ORIGIN, "localStorage": [{"name": "theme", "value": "dark"}]}
    other = {"origin": "https://localhost", "localStorage": []}
    Path("state.json").write_text(json.dumps({"cookies": [{"name": "c"}], "origins": [other, own]}))
    files = ["--add-to", "state.json", "--out", "state.json"]
    command("notes", "k=v0/typical", *files, "--origin", "HTTP://LocalHost:5173/app/")
    state = json.loads(Path("state.json").read_text())
    assert (state["cookies"], state["origins"][0]) == ([{"name": "c"}], other)
    assert [item["name"] for item in state["origins"][1]["localStorage"]] == ["theme", "k"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("note k=v0/typical", 2, "no domain 'note'"),
        ("notes v0/typical", 2, "is not KEY=SOURCE"),
        ("notes k=v0/absent", 2, "it has v0/typical, v1/typical"),
        ("notes k=absent.json", 2, "absent.json"),
        ("notes k=v1/typical@0", 2, "cannot go back"),
        ("notes k=v1/typical@too-old", 2, "has retired no version"),
        ("notes k=v0/typical k=v1/typical", 2, "given twice"),
        ("notes k=v0/typical --origin localhost:5173", 2, "is no origin"),
        ("notes k=v0/typical --add-to list.json", 2, "not a Playwright storageState"),
        ("notes k=v0/typical --wrapper list.json", 2, "needs `at`"),
        ("notes k=v0/typical --wrapper list.json --at /content", 2, "no place"),
        ("notes k=list.json@0", 1, "must be an object"),
        ("notes k=doc.json@1", 1, "/state/notes/0"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(command, arguments, status, words):
    Path("list.json").write_text("[]")
    Path("doc.json").write_text('{"state": {"notes": ["text"]}}')
    found, _, error = command(*arguments.split(), "--out", "state.json")
    assert found == status and words in error
    assert not Path("state.json").exists()


def test_the_plugin_loads_no_more_than_the_core():
    source = "import sys, portside.testing.storage_state; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert not {"portside.project", "jsonschema", "hypothesis", "playwright"} & set(loaded)
