import shutil
from pathlib import Path

import pytest

# Named here too, so that these tests do not depend on when the package was installed.
from portside.testing.storage_state import portside_drafts  # noqa: F401

from e2e.frontend.support import EXAMPLE, MODULES, make_app, run, write_lab


@pytest.fixture
def portside_project():
    return EXAMPLE


@pytest.fixture(scope="session")
def lab(bundle_of):
    return bundle_of("frontend-lab", write_lab)


@pytest.fixture
def app(tmp_path, lab):
    return make_app(tmp_path, lab)


@pytest.fixture
def open_tab(browser, portside_drafts):  # noqa: F811
    """`open_tab(url)` visits in a new profile that holds the test's drafts."""
    contexts, errors = [], []

    def visit(url):
        contexts.append(browser.new_context(storage_state=portside_drafts.storage_state(url)))
        contexts[-1].on("weberror", lambda event: errors.append(event.error))
        page = contexts[-1].new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="session")
def adapters_page(tmp_path_factory, lab):
    """page.jsx with the real React, in its development build so that StrictMode does its work."""
    folder = make_app(tmp_path_factory.mktemp("adapters"), lab)
    shutil.copy(Path(__file__).with_name("page.jsx"), folder)
    options = ["--bundle", "--format=esm", "--jsx=automatic", "--outfile=page.js"]
    assets = '--define:PORTSIDE_ASSETS="/porters/assets/"'
    run(MODULES / ".bin/esbuild", "page.jsx", *options, assets, cwd=folder)
    (folder / "index.html").write_text(
        '<!doctype html><main></main><script type="module" src="page.js"></script>'
    )
    return folder


@pytest.fixture
def site(serve, adapters_page):
    return serve({"/": adapters_page})
