"""Porting in plain Node and in Vitest, with the real Pyodide and no set-up."""

import json
import subprocess

import pytest

from e2e.frontend.support import EXAMPLE, MODULES, recipe, run_module

pytestmark = pytest.mark.slow

OLD = (EXAMPLE / "notes_porters/notes/v0/fixtures/typical.before.json").read_text()
PRELUDE = f"""
    import {{ configure, createStore, portText }} from "./porters/index.js";
    const old = {json.dumps(OLD)};
    const fragile = (state) => portText("fragile", JSON.stringify({{ version: 0, state }}));
"""


def in_node(app, script):
    """What the script prints last. The idle time outlasts the test, so the exit is Node's own."""
    script = f"{PRELUDE} configure({{ idleTimeout: 3_600_000 }}); {script}"
    return json.loads(run_module(script, app, timeout=200).splitlines()[-1])


def test_plain_node_ports_and_explains_with_no_npm_package_and_then_exits(app):
    (app / "node_modules").rename(app / "absent")
    app = app.rename(app.with_name(f"{app.name} é#%20"))
    script = """
        configure({ assets: "/static/portside/" }); // The app's own setting, for its browsers.
        const items = new Map([["notes", old]]);
        const storage = {
          getItem: (key) => items.get(key) ?? null,
          setItem: (key, text) => void items.set(key, text),
          removeItem: (key) => void items.delete(key),
        };
        const draft = await createStore({ domain: "notes", storage }).open("notes");
        const printing = await fragile({ title: " a ", print: true });
        const invalid = await portText("notes", '{"version": 1, "state": {"notes": 7}}');
        console.log(JSON.stringify([
          draft.document.state.notes[0].text, JSON.parse(items.get("notes")).version,
          printing.document.state.title, invalid.status, invalid.error.errors[0].path,
        ]));
    """
    assert in_node(app, script) == ["Buy milk", 3, "a", "invalid", "/state/notes"]


def test_an_endless_porter_is_stopped_and_the_next_draft_ports(app):
    script = """
        configure({ portTimeout: 2000 });
        const endless = await fragile({ title: "", endless: true });
        configure({ portTimeout: 60_000 });
        const next = await fragile({ title: "" });
        console.log(JSON.stringify([endless.status, endless.error.message, next.status]));
    """
    status, message, following = in_node(app, script)
    assert (status, following) == ("porter-failed", "ready") and "did not finish" in message


@pytest.mark.parametrize(
    ("pattern", "content", "words"),
    [
        ("assets/lab_porters-*.whl", b"?", "not the file that was bundled"),
        ("assets/*.wasm", None, "ENOENT"),
        ("assets/worker-*.js", None, "Cannot find module"),
        ("node.cjs", None, "must stay unbundled"),
    ],
)
def test_a_damaged_bundle_is_named(app, pattern, content, words):
    (path,) = app.glob(f"porters/{pattern}")
    path.write_bytes(content) if content else path.unlink()
    script = """
        const { status, error } = await portText("notes", old);
        console.log(JSON.stringify([status, error.message]));
    """
    status, message = in_node(app, script)
    assert status == "runtime-unavailable" and path.name in message and words in message


@pytest.mark.parametrize(
    ("environment", "pool"), [("node", "threads"), ("jsdom", "forks"), ("happy-dom", "forks")]
)
@pytest.mark.parametrize("plugins", ["", "portside()"], ids=["alone", "with the plugin"])
def test_the_vitest_recipe(app, environment, pool, plugins):
    (app / "vite.config.js").write_text(
        f'import portside from "./porters/vite.js"; export default {{ plugins: [{plugins}] }};'
    )
    (app / "old-notes.json").write_text(OLD)
    (app / "recipe.test.js").write_text(
        recipe("testing.md", "Node and Vitest", "js")
        + """
        test.runIf(globalThis.document)("a store in localStorage ports and saves it", async () => {
          const { createStore } = await import("./porters/index.js");
          localStorage.setItem("notes", JSON.stringify(old));
          const draft = await createStore({ domain: "notes" }).open("notes");
          await draft.save(draft.document);
          expect(JSON.parse(localStorage.getItem("notes")).version).toBe(3);
        });
        """
    )
    options = [f"--environment={environment}", f"--pool={pool}", "--testTimeout=120000"]
    done = subprocess.run(
        [MODULES / ".bin/vitest", "run", *options], cwd=app, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert f"{1 if environment == 'node' else 2} passed" in done.stdout
