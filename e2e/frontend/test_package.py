"""The bundle as an npm package, and under webpack."""

import json
import shutil
import tarfile

import pytest

from e2e.frontend.support import (
    MODULES,
    OPEN_NOTES,
    assert_fit_for_browsers,
    recipe,
    run,
    run_module,
    shows,
    until,
)

pytestmark = pytest.mark.slow


def test_publint_finds_nothing(app):
    assert "All good" in run(
        MODULES / ".bin/publint", "--strict", "--pack=npm", cwd=app / "porters"
    )


def test_it_packs_whole_and_installs_by_folder_or_tarball(tmp_path, lab):
    shutil.copytree(lab, tmp_path / "porters")
    (tmp_path / "porters/.gitignore").write_text("*\n")
    tarball = run("npm", "pack", "--silent", "./porters", cwd=tmp_path).strip()
    with tarfile.open(tmp_path / tarball) as archive:
        packed = {name.removeprefix("package/") for name in archive.getnames()}
    assert packed == {p.relative_to(lab).as_posix() for p in lab.rglob("*") if p.is_file()}

    for source in ("./porters", f"./{tarball}"):
        (tmp_path / "package.json").write_text("{}")
        run("npm", "install", "--offline", "--no-audit", "--no-package-lock", source, cwd=tmp_path)
        script = """
            import { currentVersion } from "lab-porters";
            import { showRecovery } from "lab-porters/dialog";
            import portside from "lab-porters/vite";
            console.log(currentVersion("notes"), typeof showRecovery, portside().name);
        """
        assert run_module(script, tmp_path).split() == ["3", "function", "portside"]


def test_an_unused_import_leaves_nothing_behind(app):
    (app / "unused.js").write_text('import { createStore } from "./porters/index.js";')
    assert run(MODULES / ".bin/esbuild", "unused.js", "--bundle", "--format=esm", cwd=app) == ""


def test_the_webpack_recipe(app, serve, open_tab, portside_drafts):
    (app / "webpack.config.js").write_text(recipe("frameworks.md", "webpack 5", "js"))
    (app / "src").mkdir()
    (app / "src/index.js").write_text(
        'import { createStore } from "../porters/index.js";' + OPEN_NOTES
    )
    build = """
        import webpack from "webpack";
        import config from "./webpack.config.js";
        webpack({ mode: "production", ...config }, (error, stats) => {
          const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
          console.log(JSON.stringify([...errors, ...warnings].map(({ message }) => message)));
        });
    """
    assert json.loads(run_module(build, app)) == []
    assert "file:" not in (app / "dist/main.js").read_text()
    assert_fit_for_browsers(app.glob("dist/*.js"), app)
    for path in (app / "porters/assets").iterdir():
        assert (app / "dist/portside" / path.name).read_bytes() == path.read_bytes()

    (app / "index.html").write_text('<!doctype html><script defer src="dist/main.js"></script>')
    portside_drafts.add_fixture("notes", "notes", "v0/typical")
    shows(open_tab(serve({"/sub/": app}).url + "/sub/").locator("body"), "Buy milk")


def test_pure_compiled_and_supplied_dependencies_run_in_the_browser(lab, site, open_tab):
    page = open_tab(site.url)
    until(page, "window.render")
    ported = page.evaluate(
        """async (text) => (await import("/porters/index.js")).portText("libraries", text)""",
        json.dumps({"version": 0, "tags": ["b", "a", "b"]}),
    )
    assert ported["document"] == {"version": 1, "tags": ["A", "B"], "release": "1.2"}
    # rpds-py is a dependency only under Pyodide's markers, and tqdm only under this machine's.
    assert any("/rpds_py-" in path for path in site.requests)
    assert not any("/stdlib_full-" in path for path in site.requests)
    assert not list(lab.glob("assets/tqdm*"))
