"""An app's folder with its npm packages, and the porter project that these tests share."""

import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect
from portside.bundle.archives import make_wheel

from e2e.harness import write_project

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/react-notes"
MODULES = ROOT / "web/node_modules"
PATIENCE = 90_000
"""Milliseconds for Python to start, on a machine that is busy with other tests."""

OPEN_NOTES = """
    const draft = await createStore({ domain: "notes" }).open("notes");
    document.body.textContent = draft.error?.message ?? draft.document.state.notes[0].text;
"""
_HOUSE_RULES = "def shout(text):\n    return text.upper()\n"


def write_lab(folder):
    """The example's domain, one whose porter can fail, and one that imports libraries."""
    declaration = """
        from portside import Chain, Field
        chain = Chain.from_package(__name__, id="{}", stamp=Field("/version"))
    """
    files = {
        "fragile/__init__.py": declaration.format("fragile"),
        "fragile/schema.json": {"type": "object"},
        "fragile/v0/schema.json": {"type": "object"},
        "fragile/v0/port.py": """
            from portside import porter
            @porter(quality="lossless")
            def port(doc, report):
                while "endless" in doc["state"]:
                    pass
                if "print" in doc["state"]:
                    print("A porter may print.")
                doc["state"]["title"] = doc["state"]["title"].strip()
                return doc
        """,
        "libraries/__init__.py": declaration.format("libraries"),
        "libraries/schema.json": {"type": "object"},
        "libraries/v0/schema.json": {"type": "object"},
        "libraries/v0/fixtures/plain.before.json": {"version": 0, "tags": ["private-tag"]},
        "libraries/v0/port.py": """
            import house_rules, packaging.version, rpds
            from portside import porter
            @porter(quality="lossless")
            def port(doc, report):
                doc["tags"] = sorted(map(house_rules.shout, rpds.HashTrieSet(doc["tags"])))
                doc["release"] = str(packaging.version.Version("v1.02"))
                return doc
        """,
    }
    dependencies = [
        "house-rules",
        "packaging",
        "rpds-py; sys_platform == 'emscripten'",
        "tqdm; sys_platform != 'emscripten'",
    ]
    write_project(folder, "lab_porters", files, dependencies)
    notes = folder / "lab_porters/notes"
    shutil.copytree(EXAMPLE / "notes_porters/notes", notes, dirs_exist_ok=True)
    (folder / "house_rules.py").write_text(_HOUSE_RULES)  # Stands for its installation here.
    wheel = make_wheel("house_rules", {"house_rules.py": _HOUSE_RULES.encode()})
    (folder / "wheels").mkdir(exist_ok=True)
    (folder / "wheels" / wheel.name).write_bytes(wheel.data)


def make_app(folder, bundle):
    """A folder with the bundle in porters/, and the repository's npm packages as its own."""
    shutil.copytree(bundle, folder / "porters")
    (folder / "node_modules").mkdir()
    for package in MODULES.glob("[!.]*"):
        (folder / "node_modules" / package.name).symlink_to(package)
    if not (folder / "package.json").exists():
        (folder / "package.json").write_text('{"name": "app", "private": true, "type": "module"}')
    return folder


def run(*command, cwd, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_module(source, cwd, **options):
    return run("node", "--input-type=module", "--eval", source, cwd=cwd, **options)


@contextmanager
def serving(command, cwd, environment):
    """Runs Vite's or Next's server, and gives the address that it prints."""
    with subprocess.Popen(
        command,
        cwd=cwd,
        env={**environment, "NO_COLOR": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as server:
        try:
            found = (re.search(rb"Local: +(\S+)", line) for line in server.stdout)
            yield next(filter(None, found))[1].decode()
        finally:
            server.terminate()


def assert_fit_for_browsers(scripts, app):
    """A build's scripts hold none of the bundle's Node code, and no path of this machine."""
    built = "".join(path.read_text() for path in scripts)
    assert "portside" in built
    assert [word for word in ("worker_threads", '"node:', str(app)) if word in built] == []


def recipe(page, heading, language):
    """The first code block under a heading of the docs, so that what they say is what is tested."""
    section = (ROOT / "docs" / page).read_text().partition(f"# {heading}\n")[2]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


@contextmanager
def runtime_held(site, suffix=".whl"):
    """Python cannot finish starting until the block ends."""
    released = threading.Event()
    site.intercept = lambda handler, path: path.endswith(suffix) and not released.wait(120)
    try:
        yield
    finally:
        released.set()


def stored(page, key="notes"):
    return json.loads(page.evaluate("(key) => localStorage.getItem(key)", key))


def texts(state):
    return [note["text"] for note in state["notes"]]


def until(page, condition):
    """Like wait_for_function, which the strict CSP does not allow."""
    page.evaluate(
        f"""async () => {{
            for (const end = Date.now() + {PATIENCE}; !({condition}); ) {{
                if (Date.now() > end) throw new Error("timed out");
                await new Promise((resolve) => setTimeout(resolve, 20));
            }}
        }}"""
    )


def shows(locator, text):
    expect(locator).to_have_text(text, timeout=PATIENCE)


def discard(page):
    page.get_by_role("button", name="Discard", exact=True).click(timeout=PATIENCE)
    page.get_by_role("button", name="Discard permanently").click()
