import io
import json

import pytest
from portside.cli import main

from tests.core.helpers import domain_files, write_project

NOISY = """
from portside import porter

print("imported")

@porter(quality="potentially-lossy")
def port(doc, report):
    print("porting")
    report.warning("title-defaulted", path="/title")
    return {"title": doc.pop("name"), **doc}
"""


@pytest.fixture
def port(tmp_path, capsys, monkeypatch):
    files = domain_files("note") | {"core_porters/note/v0/port.py": NOISY}
    files |= domain_files("book", [], "parts=[Part('/notes/*', domain='note')]")
    monkeypatch.chdir(write_project(tmp_path, files))

    def run(data, *arguments):
        data = data if isinstance(data, bytes) else data.encode()
        (tmp_path / "in.json").write_bytes(data)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return main(["port", *arguments]), *capsys.readouterr()

    return run


def remarks(stderr):
    return [json.loads(line) for line in stderr.splitlines() if line.startswith("{")]


@pytest.mark.parametrize("file", ["in.json", "-"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_document_is_on_stdout(port, file, encoding):
    status, out, err = port('{\r\n"name": "é"}\r\n'.encode(encoding), "note", file)
    assert (status, out) == (0, '{"title":"é","version":1}\n')
    assert remarks(err) == [{"severity": "warning", "code": "title-defaulted", "path": "/title"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_current_document_keeps_its_layout(port, encoding):
    status, out, _ = port('{ "version": 1 }\n'.encode(encoding), "note", "-")
    assert (status, out) == (0, '{ "version": 1 }\n')


def test_salvage_reports_what_it_leaves_out(port, tmp_path):
    (tmp_path / "core_porters/note/schema.json").write_text('{"properties": {"n": false}}')
    assert port('{"version":1,"n":1}', "note", "-")[0] == 1
    status, out, err = port('{"version":1,"n":1}', "note", "-", "--salvage")
    assert (status, out) == (0, '{"version":1}\n')
    assert [(issue["code"], issue["path"]) for issue in remarks(err)] == [("salvage-removed", "/n")]


def test_at(port):
    _, out, _ = port('{"id":1,"content":{"name":"a"}}', "note", "-", "--at", "/content")
    assert out == '{"id":1,"content":{"title":"a","version":1}}\n'


def test_a_part_that_fails_is_kept_and_sets_the_exit_status(port):
    status, out, err = port('{"notes":[{"name":"a"},"{"]}', "book", "-", "--parts")
    assert (status, out) == (1, '{"notes":[{"title":"a","version":1},"{"]}\n')
    assert [(remark["part"], remark.get("status")) for remark in remarks(err)] == [
        ("/notes/0", None),
        ("/notes/1", "invalid"),
    ]


@pytest.mark.parametrize(
    ("data", "arguments", "status", "message"),
    [
        ("", ["note", "-"], 1, "is empty"),
        ('{"version":2}', ["note", "-"], 1, "version 2 is newer than 1"),
        ("{}", ["note", "-"], 1, "it raised KeyError: 'name'"),
        ("{}", ["nope", "-"], 2, "This project has: book, note"),
        ("{}", ["note", "absent.json"], 2, "absent.json"),
        ("{}", ["note", "."], 2, "directory"),
        ("{}", ["note", "-", "--project", "absent"], 2, "there is no folder"),
    ],
)
def test_a_failure_is_a_message_and_no_document(port, data, arguments, status, message):
    result, out, err = port(data, *arguments)
    assert (result, out) == (status, "")
    assert message in err.splitlines()[-1]


def test_a_bad_pointer_is_wrong_usage(port, capsys):
    with pytest.raises(SystemExit, match="2"):
        port("{}", "note", "-", "--at", "content")
    assert "invalid pointer" in capsys.readouterr().err
