import threading

import pytest

from e2e.store.app import release
from e2e.store.tab import Tab, until


@pytest.fixture
def site(serve, bundle_of):
    return serve({f"/v{n}": bundle_of(f"notes-{n}", release(n)) for n in (2, 3)})


@pytest.fixture
def new_tab(context, site):
    tabs = []

    def open_tab(url=site.url, **options):
        tabs.append(Tab(context, url, **options))
        return tabs[-1]

    yield open_tab
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def slow_python(site):
    """Holds back the wasm until `release()`, so that a test can act while Python is starting."""

    class Gate:
        released = threading.Event()
        release = released.set

        def wait_until_asked(self):
            until(lambda: any(path.endswith(".wasm") for path in site.requests))

    def hold(handler, path):
        if path.endswith(".wasm"):
            Gate.released.wait(60)
        return False

    site.intercept = hold
    yield Gate()
    Gate.released.set()
