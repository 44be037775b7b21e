import shutil

import pytest

from e2e.store.conftest import site  # noqa: F401
from e2e.store.tab import Tab
from e2e.webkit.driver import launch_webkit


@pytest.fixture(scope="module")
def webkit():
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.skip("WebKitWebDriver or Xvfb is not on PATH: run `make browsers` on Debian")
    with launch_webkit() as browser:
        yield browser


@pytest.fixture
def new_tab(webkit, site):  # noqa: F811
    """The tests share one browser, but each site has its own port and so its own storage."""
    tabs = []

    def open_tab(**options):
        tabs.append(Tab(webkit, site.url, **options))
        return tabs[-1]

    yield open_tab
    for page in list(webkit.pages):
        page.close()
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
