"""A page in the back/forward cache runs no code, and may return much later."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error

from e2e.harness import launch_chromium
from e2e.released.storage import everything_stored
from e2e.store.app import LOSSLESS, note
from e2e.store.tab import Tab, until

pytestmark = pytest.mark.slow


@pytest.fixture
def context(playwright):
    without = ["--disable-back-forward-cache"]
    with launch_chromium(playwright, ignore_default_args=without) as browser:
        yield browser.new_context()


def leave(tab, site):
    """Gives a function that goes back, and gives a way to run a script in the page there."""
    session = tab.page.context.new_cdp_session(tab.page)
    tab.page.goto(f"{site.url}/elsewhere/")

    def run(expression):  # Playwright loses track of a restored page.
        options = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        with suppress(Error):
            return session.send("Runtime.evaluate", options)["result"].get("value")

    def go_back():
        run("history.back()")
        until(lambda: run("location.pathname") == "/")
        return run

    return go_back


def test_a_page_returns_with_its_save_made_and_overwrites_nothing(context, site):
    tab, other = Tab(context, site.url).plant(LOSSLESS), Tab(context, site.url)
    tab.open()
    tab.run("addEventListener('pagehide', () => { window.saving = edit({ text: 'leaving' }) })")
    go_back = leave(tab, site)
    until(lambda: other.open().get("document", {}).get("text") == "leaving")
    assert other.edit(text="meanwhile") == "saved"
    run = go_back()
    assert run("saving") == "saved"  # Only a page that was restored has this.
    assert run("edit({ text: 'stale' })") == "conflict"
    assert (other.open()["document"]["text"], other.open()["conflicts"]) == ("meanwhile", [])


def test_a_page_keeps_nothing_after_a_sign_out_that_also_emptied_local_storage(context, site):
    tab, other = Tab(context, site.url).plant(note()), Tab(context, site.url).sees(note())
    tab.open()
    tab.run("addEventListener('pageshow', () => { window.saving = edit({ text: 'private' }) })")
    go_back = leave(tab, site)
    other.run("drafts.clear().then(() => localStorage.clear())")
    run = go_back()
    assert run("saving") == "conflict"
    assert other.copies() == []
    assert "private" not in everything_stored(other)
