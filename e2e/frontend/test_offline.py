"""The Vite plugin beside vite-plugin-pwa."""

import os
import re
import subprocess

import pytest

from e2e.frontend.support import (
    MODULES,
    OPEN_NOTES,
    assert_fit_for_browsers,
    recipe,
    shows,
    until,
)

pytestmark = pytest.mark.slow

PAGE = f"""
    import {{ createStore }} from "./porters/index.js";
    window.openNotes = async () => {{ {OPEN_NOTES} }};
"""
OFFLINE = recipe("frameworks.md", "Offline", "js")


def build(app, config):
    (app / "vite.config.js").write_text(config)
    (app / "index.html").write_text(
        '<!doctype html><head></head><body><script type="module" src="/main.js"></script></body>'
    )
    (app / "main.js").write_text(PAGE)
    command = [MODULES / ".bin/vite", "build", "--base=/sub/"]
    return subprocess.run(command, cwd=app, capture_output=True, text=True)


def precached(app):
    return sorted(re.findall(r'"assets/portside/(.*?)"', (app / "dist/sw.js").read_text()))


def test_the_default_build_passes_and_precaches_none_of_python(app):
    done = build(app, OFFLINE.replace("{ offline: true }", ""))
    assert (done.returncode, done.stderr) == (0, "")
    assert precached(app) == []
    built, bundled = app / "dist/assets/portside", app / "porters/assets"
    assert sorted(os.listdir(built)) == sorted(os.listdir(bundled))
    assert_fit_for_browsers(app.glob("dist/assets/*.js"), app)


def test_offline_precaches_exactly_what_a_first_port_needs(app, serve, open_tab, portside_drafts):
    done = build(app, OFFLINE)
    assert (done.returncode, done.stderr) == (0, "")
    site = serve({"/sub/": app / "dist"})
    portside_drafts.add_fixture("notes", "notes", "v0/typical")

    # A visit in which the service worker cannot be had shows what a first port needs.
    site.intercept = lambda handler, path: (
        path.endswith("registerSW.js") and not handler.answer(b"", "text/javascript")
    )
    page = open_tab(f"{site.url}/sub/")
    page.evaluate("openNotes()")
    needed = [path.rpartition("/")[2] for path in site.requests if "/portside/" in path]
    assert precached(app) == sorted(needed)

    site.intercept = lambda *_: False
    page = open_tab(f"{site.url}/sub/")
    until(page, "(await navigator.serviceWorker.ready).active.state === 'activated'")
    site.intercept = lambda *_: True  # From now on, the server drops every connection.
    page.reload()
    page.evaluate("openNotes()")
    shows(page.locator("body"), "Buy milk")


def test_offline_without_a_service_worker_is_an_error(app):
    done = build(app, OFFLINE.replace(", VitePWA()", ""))
    assert done.returncode == 1 and "needs vite-plugin-pwa" in done.stderr
