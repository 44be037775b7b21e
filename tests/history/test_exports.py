"""Schemas that the app owns: an export command, and `new --from`."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pydantic
import pytest
from portside import Schema
from portside.history.state import exports
from portside.history.state.app_modules import schemas_in_modules
from portside.project import Project

from tests.cases.exports import SAMPLES
from tests.cases.groups import ROOT
from tests.history.repo import STRING, closed

PRINT_FILE = "import sys; sys.stdout.write(open('app.json').read())"


@pytest.fixture
def exporting(v0):
    command = [sys.executable, "-c", PRINT_FILE]
    v0.write("pyproject.toml", v0.read("pyproject.toml") + f"export = {json.dumps(command)}\n")
    return v0


def test_an_exported_schema_must_not_drift(exporting):
    exporting.write("app.json", {"session": closed(name=STRING) | {"description": "Any"}})
    assert exporting.ids() == set()
    exporting.write("app.json", {"session": closed(title=STRING)})
    assert exporting.ids() == {"export-drift"}
    exporting.ok("export")
    assert exporting.ids() == {"schema-changed"}


def test_an_exported_schema_needs_a_domain(exporting):
    exporting.write("app.json", {"session": closed(name=STRING), "view": closed(zoom=STRING)})
    assert exporting.ids() == {"export-unregistered"}
    exporting.ok("new view")
    assert exporting.ids() == set()


@pytest.mark.parametrize("output", [None, "", "{}", "[1]", '{"session": {"type": "text"}}'])
def test_an_export_that_fails_never_passes(exporting, output):
    if output is not None:
        exporting.write("app.json", output)
    assert exporting.ids() == {"export-failed"}


def test_an_exported_schema_need_not_know_the_stamp_but_must_not_have_it_wrong(exporting):
    exporting.write("app.json", {"session": closed(name=STRING), "view": closed(zoom=STRING)})
    exporting.ok("new view --version 2")
    assert exporting.ids() == set()
    exporting.write("app.json", {"session": closed(name=STRING), "view": closed(scale=STRING)})
    exporting.ok("export")
    assert Project(exporting.root).chain("view").stamped({"scale": ""})["version"] == 2
    assert "export-drift" not in exporting.ids()
    exporting.write("app.json", {"view": closed(scale=STRING, version={"const": 1})})
    assert "export-drift" in exporting.ids()


@pytest.mark.parametrize(
    ("platform", "command", "words"),
    [
        ("win32", r"node scripts\print.mjs \\host\share", [r"scripts\print.mjs", r"\\host\share"]),
        ("win32", r'node "C:\My app\new.mjs" out\ #1', [r"C:\My app\new.mjs", "out\\", "#1"]),
        ("win32", r"""node -e "say(\"a b\")" 'c d' """, ["-e", 'say("a b")', "c d"]),
        ("linux", r"node my\ script.mjs", ["my script.mjs"]),
    ],
)
def test_backslashes_in_an_export_command(v0, monkeypatch, platform, command, words):
    def run(arguments, **_):
        return SimpleNamespace(returncode=0, stdout=json.dumps({"words": arguments[1:]}).encode())

    monkeypatch.setattr(exports, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(subprocess, "run", run)
    project = Project(v0.root)
    project.settings["export"] = command
    assert exports.exported_schemas(project) == {"words": words}


@pytest.fixture
def app(v0):
    """A project that has the four libraries installed."""
    (v0.root.parent / "node_modules").symlink_to(ROOT / "web/node_modules")
    return v0


SESSION = """\
import { z } from "zod";
import { zoom } from "@/zoom";
import "./theme.css";
console.log("This is not the schema.", import.meta.env.MODE);
export const View = z.strictObject({ name: z.string(), zoom });
"""


def test_check_and_bump_follow_the_apps_module(app, monkeypatch):
    app.write("tsconfig.json", {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}})
    app.write("src/theme.css", "body {}")
    app.write("src/zoom.ts", 'import { z } from "zod"; export const zoom = z.number().default(1);')
    app.write("src/my schemas.ts", SESSION)
    app.write("pyproject.toml", "\ufeff" + app.read("pyproject.toml").replace("\n", "\r\n"))
    monkeypatch.chdir(app.root / "src")
    app.ok("new app.view --from 'my schemas.ts#View'")
    app.ok("new other --from src/zoom.ts#zoom")
    modules = {"app.view": "src/my schemas.ts#View", "other": "src/zoom.ts#zoom"}
    assert Project(app.root).settings["from"] == modules
    assert app.ids() == set()
    app.ship()

    app.replace("src/my schemas.ts", "name:", "title:")
    assert app.ids() == {"export-drift"}
    app.ok("bump app.view --rename /name=/title")
    ported = Project(app.root).chain("app.view").port({"name": "Plan"})
    assert ported.document == {"title": "Plan", "version": 1}
    assert app.ids() == set()


@pytest.mark.parametrize(
    ("module", "source", "words"),
    [
        ("app.ts", "", "MODULE#EXPORT"),
        ("absent.ts#View", "", "there is no module"),
        ("app.ts#View", "export type View = 1; export const Other = 1;", "exports: Other"),
        ("app.ts#View", "export const View = { name: 1 };", "not a schema of Zod"),
        ("app.ts#View", "export const View = window.x;", "window is not defined"),
        ("app.ts#View", 'export { View } from "absent";', 'Could not resolve "absent"'),
        ("app.ts#View", 'import { z } from "zod/v3"; export const View = z.any();', "zod/v4"),
    ],
)
def test_new_names_what_is_wrong_with_a_module_and_leaves_nothing(app, module, source, words):
    app.write("app.ts", source)
    files = app.files()
    run = app.run(f"new view --from {module}")
    assert (run.status, words in run.err) == (2, True), run.err
    assert app.files() == files


_ASK_THE_LIBRARIES = """
import { accepts, exact, loose } from "./app_schemas.ts";
const documents = JSON.parse(process.argv[2]);
const judge = (schemas) => Object.fromEntries(Object.entries(schemas).map(
  ([name, schema]) => [name, documents.map((document) => accepts(schema, document))]));
console.log(JSON.stringify({ exact: judge(exact), loose: judge(loose) }));
"""


def test_what_each_library_accepts_opens(app):
    documents = [
        *SAMPLES,
        "aa",
        " a ",
        19.99,
        0.1 + 0.2,
        {"x": "1"},
        {"kind": "dot", "x": 1, "y": 1},
    ]
    shutil.copy(Path(__file__).with_name("app_schemas.ts"), app.root)
    app.write("ask.ts", _ASK_THE_LIBRARIES)
    esbuild = [ROOT / "web/node_modules/.bin/esbuild", "--bundle", "--platform=node"]
    subprocess.run([*esbuild, "ask.ts", "--outfile=ask.cjs"], cwd=app.root, check=True)
    answer = subprocess.check_output(["node", "ask.cjs", json.dumps(documents)], cwd=app.root)
    verdicts = json.loads(answer)
    lines = [f"export const {n} = all.{kind}.{n};" for kind in verdicts for n in verdicts[kind]]
    app.write("each.ts", "\n".join(['import * as all from "./app_schemas.ts";', *lines]))
    modules = {name: f"each.ts#{name}" for kind in verdicts for name in verdicts[kind]}
    sources = schemas_in_modules(Project(app.root), modules)

    wrong = []
    for kind, by_name in verdicts.items():
        for name, accepted in by_name.items():
            schema = Schema(sources[name])
            assert any(accepted), name
            for document, is_accepted in zip(documents, accepted, strict=True):
                # Some libraries take a list for an object or a string, which no app relies on.
                if isinstance(document, list) and sources[name].get("type") in ("object", "string"):
                    continue
                if (is_accepted or kind == "exact") and is_accepted == bool(
                    schema.errors(document)
                ):
                    wrong.append((name, document))
    assert not wrong, "\n".join(map(str, wrong))


def test_the_documented_pydantic_export_accepts_the_models_own_dump(tmp_path, monkeypatch):
    class Session(pydantic.BaseModel, extra="forbid"):
        zoom_level: float = pydantic.Field(alias="zoomLevel")
        title: str = pydantic.Field("", serialization_alias="Title")

        @pydantic.computed_field
        def label(self) -> str:
            return self.title

    manual = (ROOT / "docs/schemas.md").read_text(encoding="utf-8")
    recipe = re.search(r"```python\n(.*?model_json_schema.*?)```", manual, re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    exec(recipe, {"Session": Session, "Path": Path, "json": json})
    schema = Schema(json.loads(Path("schema.json").read_bytes()))
    assert schema.errors(json.loads(Session(zoomLevel=1).model_dump_json())) == []
    assert schema.errors({"zoom_level": "1", "label": ""}) != []
