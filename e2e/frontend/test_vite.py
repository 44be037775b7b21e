"""examples/react-notes, under Vite's dev server and as a production build."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from e2e.frontend.notes_app import ACTIVATED, VITE, copy_example, notes
from e2e.frontend.support import (
    MODULES,
    PATIENCE,
    recipe,
    run,
    serving,
    shows,
    stored,
    until,
)

pytestmark = pytest.mark.slow

DEV = [VITE, "--host=127.0.0.1", "--port=0", "--base=/sub/"]
FIRST_PORTER = "notes_porters/notes/v0/port.py"


@pytest.fixture
def example(tmp_path, bundle_of):
    return copy_example(tmp_path, bundle_of)


@pytest.fixture
def dev_server(example):
    with serving(DEV, example, ACTIVATED) as url:
        yield url


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def use_the_app(page):
    shows(notes(page), ["Return the ladder", "Buy milk"])
    expect(page.get_by_role("status")).to_contain_text("a colour that is gone")
    page.get_by_label("New note").fill("<b>Call</b> the vet")
    page.get_by_role("button", name="Add", exact=True).click()
    until(page, "localStorage.notes.includes('the vet')")
    page.reload()
    shows(notes(page), ["<b>Call</b> the vet", "Return the ladder", "Buy milk"])
    assert stored(page)["version"] == 3


def runtime_files(bundle):
    names = {path.name for path in (bundle / "assets").iterdir()}
    return {name for name in names if not name.startswith(("notes_porters-", "worker-"))}


def assert_blocked(page, words, example):
    """The overlay shows, also after a reload, and the bundle from before the fault is not used."""
    for _ in range(2):
        expect(page.locator("vite-error-overlay")).to_contain_text(words, timeout=PATIENCE)
        page.reload()
    worker = next(example.glob("porters/assets/worker-*.js")).name
    for path in ("porters/index.js", f"@portside/notes-porters/{worker}"):
        assert page.request.get(page.url + path).status >= 500
    assert stored(page)["version"] == 0


def test_a_porter_that_is_broken_at_start_shows_the_overlay_with_its_step(
    example, open_tab, portside_drafts
):
    edit(example / FIRST_PORTER, "def port(", "def port((")
    portside_drafts.add_fixture("notes", "notes", "v0/typical")
    with serving(DEV, example, ACTIVATED) as url:
        page = open_tab(url)
        assert_blocked(page, "v0/port.py", example)
        edit(example / FIRST_PORTER, "def port((", "def port(")
        shows(notes(page), ["Buy milk", "Water the ferns"])
        expect(page.locator("vite-error-overlay")).to_have_count(0)


def test_the_dev_server_serves_the_assets_and_rebundles_after_an_edit(
    example, dev_server, open_tab, portside_drafts
):
    portside_drafts.add_fixture("notes", "notes", "v2/own-colour")
    page = open_tab(dev_server)
    shows(notes(page), ["Return the ladder", "Buy milk"])
    assert page.evaluate("performance.getEntriesByType('navigation')[0].type") == "navigate"
    use_the_app(page)
    assert page.request.get(f"{dev_server}@portside/notes-porters/absent.js").status == 404

    before = runtime_files(example / "porters")
    edit(example / FIRST_PORTER, '"text": text}', '"text": txt}')
    expect(page.locator("vite-error-overlay")).to_contain_text("NameError", timeout=PATIENCE)
    portside_drafts.add_fixture("notes", "notes", "v0/typical")
    assert_blocked(open_tab(dev_server), "NameError", example)
    with page.expect_event("load", timeout=PATIENCE):
        edit(example / FIRST_PORTER, '"text": txt}', '"text": text.upper()}')
    shows(notes(open_tab(dev_server)), ["BUY MILK", "WATER THE FERNS"])
    assert runtime_files(example / "porters") == before


def test_the_production_build_is_fresh_and_runs_from_any_folder(
    example, serve, open_tab, portside_drafts
):
    edit(example / "notes_porters/notes/v2/port.py", '] = "yellow"', '] = "blue"')
    run(VITE, "build", "--base=./", cwd=example, env=ACTIVATED)
    site = serve({"/apps/notes/": example / "dist"})
    portside_drafts.add_fixture("notes", "notes", "v2/own-colour")
    page = open_tab(f"{site.url}/apps/notes/")
    use_the_app(page)
    assert stored(page)["state"]["notes"][1]["colour"] == "blue"
    assert all(str(example) not in path.read_text() for path in example.glob("dist/*/*.js"))


def test_a_prebuilt_bundle_needs_no_python(example, serve, open_tab, portside_drafts):
    edit(example / "vite.config.js", '{ project: "." }', "")
    shutil.rmtree(example / "notes_porters")
    run(VITE, "build", "--base=/sub/", cwd=example)
    portside_drafts.add_fixture("notes", "notes", "v0/typical")
    page = open_tab(serve({"/sub/": example / "dist"}).url + "/sub/")
    shows(notes(page), ["Buy milk", "Water the ferns"])

    run(VITE, "build", "--ssr=src/notes.ts", "--outDir=server", cwd=example)
    assert [path.name for path in (example / "server").rglob("*")] == ["notes.js"]
    run("node", "server/notes.js", cwd=example)


def test_vitest_runs_the_porters_as_they_are_now(example):
    old = example / "notes_porters/notes/v0/fixtures/typical.before.json"
    shutil.copy(old, example / "old-notes.json")
    (example / "recipe.test.js").write_text(recipe("testing.md", "Node and Vitest", "js"))
    command = [MODULES / ".bin/vitest", "run", "--environment=jsdom", "--testTimeout=120000"]
    run(*command, cwd=example, env=ACTIVATED)
    edit(example / FIRST_PORTER, "def port(", "def port((")
    done = subprocess.run(command, cwd=example, env=ACTIVATED, capture_output=True, text=True)
    assert done.returncode == 1 and "v0/port.py" in done.stderr


def test_a_build_that_cannot_rebundle_fails_and_says_why(example):
    edit(example / "vite.config.js", '"."', '".", command: ["./absent/portside"]')
    done = subprocess.run([VITE, "build"], cwd=example, capture_output=True, text=True)
    assert done.returncode == 1
    assert "There is no `./absent/portside` to rebundle with" in done.stderr
