import os
import subprocess
import sys

import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from e2e.harness import Site, launch_chromium

# Playwright's five seconds are too few for Python to start on a busy machine.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    launched = launch_chromium(playwright)
    yield launched
    launched.close()


@pytest.fixture
def context(browser):
    """A profile of its own: empty storage and an empty cache."""
    opened = browser.new_context()
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def bundle_of(tmp_path_factory):
    """`bundle_of(name, project)` builds once for the whole run, and gives the bundle's folder.

    `project` is a project's folder, or a function that writes one into the folder it is given.
    """
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "bundles"
    shared.mkdir(exist_ok=True)

    def build(name, project):
        out = shared / name
        with FileLock(shared / f"{name}.lock"):
            if not (out / "index.js").exists():
                folder = shared / f"{name}-project" if callable(project) else project
                if callable(project):
                    folder.mkdir(exist_ok=True)
                    project(folder)
                command = ["-m", "portside", "bundle", "--project", folder, "--out", out]
                done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
        return out

    return build


@pytest.fixture
def serve():
    """`serve({"/porters": bundle})` starts a Site that stops with the test."""
    sites = []

    def start(mounts, **options):
        sites.append(Site(mounts, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()
