"""Next.js with Turbopack, in dev and in a build, configured as the docs say."""

import json
import os
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest

from e2e.frontend.support import (
    MODULES,
    PATIENCE,
    assert_fit_for_browsers,
    recipe,
    run_module,
    serving,
    shows,
)

pytestmark = pytest.mark.slow

NEXT = MODULES / ".bin/next"
OFFLINE = {
    **os.environ,
    "NEXT_TELEMETRY_DISABLED": "1",
    "NODE_OPTIONS": f"--require={json.dumps(str(Path(__file__).with_name('no-network.cjs')))}",
}
LISTEN = ["--hostname=127.0.0.1", "--port=0"]
LAYOUT = "export default ({ children }) => <html><body>{children}</body></html>;"
PAGE = """"use client";
import { createStore } from "../porters/index.js";
import { useDraft, useDraftDialogs } from "../porters/react.js";

const drafts = createStore({ domain: "notes" });

export default function Page() {
  const state = useDraft(drafts, "notes");
  useDraftDialogs(state);
  return <h1>{state.draft?.error?.message ?? state.draft?.document?.state.notes[0].text}</h1>;
}
"""


@pytest.fixture
def next_app(app, portside_drafts):
    # The npm packages are links, which Turbopack follows only within its root.
    root = os.path.commonpath([app, MODULES])
    config = {"basePath": "/sub", "turbopack": {"root": root}}
    text = recipe("frameworks.md", "Next.js", "js")
    (app / "next.config.ts").write_text(
        f"const nextConfig: import('next').NextConfig = {json.dumps(config)};\n{text}"
    )
    (app / "app").mkdir()
    (app / "app/layout.jsx").write_text(LAYOUT)
    (app / "app/page.jsx").write_text(PAGE)
    portside_drafts.add_fixture("notes", "notes", "v0/typical")
    return app


def test_a_build_ports_an_old_draft(next_app, open_tab):
    done = subprocess.run(
        [NEXT, "build"], cwd=next_app, env=OFFLINE, capture_output=True, text=True
    )
    printed = done.stdout + done.stderr
    assert done.returncode == 0 and "Turbopack" in printed, printed
    assert "warning" not in printed.lower()
    assert_fit_for_browsers(next_app.glob(".next/static/**/*.js"), next_app)
    with serving([NEXT, "start", *LISTEN], next_app, OFFLINE) as url:
        shows(open_tab(f"{url}/sub").locator("h1"), "Buy milk")


@pytest.mark.timeout(600)
def test_the_dev_server_ports_an_old_draft_and_follows_a_rebuilt_bundle(next_app, open_tab):
    with serving([NEXT, "dev", *LISTEN], next_app, OFFLINE) as url:
        urlopen(f"{url}/sub", timeout=2 * PATIENCE / 1000).close()  # The first request compiles.
        shows(open_tab(f"{url}/sub").locator("h1"), "Buy milk")

        # This is what a rebuild does: it renames the worker, and writes index.js last.
        (worker,) = next_app.glob("porters/assets/worker-*.js")
        renamed = "worker-000000000000.js"
        for path in worker.parent.glob(f"{worker.name}*"):
            path.rename(path.with_name(path.name.replace(worker.name, renamed)))
        for path in (next_app / "porters/package.json", next_app / "porters/index.js"):
            partial = path.with_suffix(".partial")
            partial.write_text(path.read_text().replace(worker.name, renamed))
            partial.replace(path)
        page = open_tab(f"{url}/sub")
        shows(page.locator("h1"), "Buy milk")
        assert page.request.get(f"{url}/sub/portside/{renamed}").ok


def test_only_a_build_or_dev_replaces_the_assets_and_the_apps_own_files_stay(app):
    (app / "next.config.js").touch()
    public = app / "public/portside"
    public.mkdir(parents=True)
    for name in ("logo.svg", "worker-0123456789ab.js"):
        (public / name).touch()

    def configured(phase, options="{}"):
        script = f"""
            import withPortside from "./porters/next.js";
            const own = async () => ({{ compiler: {{ define: {{ OWN: "1" }} }} }});
            const config = withPortside(own, {options})("{phase}");
            console.log(JSON.stringify(await config.catch((error) => error.message)));
        """
        return json.loads(run_module(script, app))

    define = {"OWN": "1", "PORTSIDE_ASSETS": "/portside/"}
    assert configured("phase-production-server") == {"compiler": {"define": define}}
    assert len(os.listdir(public)) == 2
    configured("phase-production-build")
    expected = {".gitignore", "logo.svg", *os.listdir(app / "porters/assets")}
    assert set(os.listdir(public)) == expected
    assert "has no next.config" in configured("phase-production-build", "{ root: 'public' }")
