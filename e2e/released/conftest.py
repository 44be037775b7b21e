import shutil

import pytest

from e2e.store.tab import Tab
from tests.released.sample import SAMPLE, unpack_project


@pytest.fixture
def site(serve, bundle_of, tmp_path):
    """One origin with two bundles of the sample's project: that of 0.1.0, and today's."""
    shutil.copy(SAMPLE / "browser/index.js.txt", tmp_path / "index.js")
    (tmp_path / "dialog.js").touch()  # A tab imports it, but these tests show no dialog.
    return serve({"/released": tmp_path, "/today": bundle_of("released", unpack_project)})


@pytest.fixture
def new_tab(context, site):
    tabs = []

    def open_tab(bundle="today"):
        tabs.append(Tab(context, site.url, f"/{bundle}"))
        return tabs[-1]

    yield open_tab
    assert [error for tab in tabs for error in tab.errors] == []
