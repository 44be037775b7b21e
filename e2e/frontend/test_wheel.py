"""The ordinary wheel: on a server, and in an app's own Pyodide, with the bundle's results."""

import json
import os
import shutil
import sys

import pytest
from packaging.requirements import Requirement
from portside.bundle.archives import unpack
from portside.bundle.dependencies import Downloader
from portside.bundle.toolchain import Toolchain
from portside.project.node import Node

from e2e.frontend.support import EXAMPLE, recipe, run, run_module

pytestmark = pytest.mark.slow

OLD = (EXAMPLE / "notes_porters/notes/v0/fixtures/typical.before.json").read_text()
TEXTS = [OLD, '{"version": 1, "state": {"notes": 7}}', '{"version": 9}']
PORT_ALL = f"""
import json
from lab_porters.notes import chain
from portside import PortingError

def port(text):
    try:
        return chain.port_text(text).text
    except PortingError as error:
        return str(error)

print(json.dumps([port(text) for text in {TEXTS!r}]))
"""


@pytest.fixture(scope="module")
def in_the_bundle(lab):
    script = f"""
        import {{ portText }} from "./index.js";
        const results = await Promise.all({json.dumps(TEXTS)}.map((t) => portText("notes", t)));
        console.log(JSON.stringify(results.map((result) => result.text ?? result.error.message)));
    """
    results = json.loads(run_module(script, lab))
    assert json.loads(results[0])["version"] == 3
    return results


def test_the_bytecode_comes_from_the_wheel_and_no_source_is_among_the_assets(lab):
    (source,), (compiled,) = lab.glob("python/*.whl"), lab.glob("assets/lab_porters-*.whl")
    source, compiled = (unpack(path.read_bytes()) for path in (source, compiled))
    assert {name + "c" * name.endswith(".py") for name in source} == compiled.keys()


def test_pip_installs_it_for_a_server(tmp_path, lab, in_the_bundle):
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target=site"]
    run(*pip, *lab.glob("python/*.whl"), cwd=tmp_path)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    printed = run(sys.executable, "-c", PORT_ALL, cwd=tmp_path, env=environment)
    assert json.loads(printed) == in_the_bundle


def test_micropip_installs_it_with_the_core_into_a_stock_pyodide(app, in_the_bundle):
    # These stand in for Pyodide's CDN and the package index, which tests do not reach.
    downloader = Downloader(Toolchain(Node(print), print).target, print)
    wanted = map(Requirement, ["micropip", "jsonschema", "packaging"])
    libraries = list(downloader.resolve(wanted).values())
    libraries += app.glob("porters/assets/house_rules-*.whl")
    (app / "libraries").mkdir()
    paths = [shutil.copy(path, app / "libraries") for path in libraries]
    ours = [f"emfs:/app/{path.relative_to(app)}" for path in app.glob("porters/python/**/*.whl")]
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ loadPyodide }} from "pyodide";
        const pyodide = await loadPyodide({{ packageBaseUrl: process.cwd() }});
        pyodide.mountNodeFS("/app", ".");
        for (const path of {json.dumps(paths)})
          pyodide.unpackArchive(new Uint8Array(readFileSync(path)), "wheel", {{
            extractDir: pyodide.runPython("import site; site.getsitepackages()[0]"),
          }});
        const [coreWheelUrl, porterWheelUrl] = {json.dumps(sorted(ours, reverse=True))};
        {recipe("bundle.md", "The wheel", "js")}
        pyodide.runPython({json.dumps(PORT_ALL)});
    """
    assert json.loads(run_module(script, app).splitlines()[-1]) == in_the_bundle
