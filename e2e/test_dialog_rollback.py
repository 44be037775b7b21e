"""A release is rolled back and comes again, with two real bundles on one origin."""

import json

import pytest
from playwright.sync_api import expect

from e2e.dialog_support import (
    assert_accessible,
    browse,
    buttons,
    copies_dialog,
    notify,
    outcomes,
    plant,
    press,
    recover,
    stored,
)
from e2e.harness import load_bundle
from e2e.store.app import note, release

pytestmark = pytest.mark.slow

EARLIER = "Open the earlier copy"


def run_release(page, version):
    load_bundle(page, f"/v{version}")
    page.evaluate("""() => {
        window.store = portside.createStore({ domain: "note", keys: /^note/ });
        window.cleanups = [];
    }""")


def visit_release(page, version):
    page.reload()
    run_release(page, version)


@pytest.fixture
def page(context, serve, bundle_of):
    """The newer release has upgraded and edited a draft, and the older one is back."""
    site = serve({f"/v{n}": bundle_of(f"notes-{n}", release(n)) for n in (2, 3)})
    page = context.new_page()
    page.goto(site.url)
    run_release(page, 3)
    plant(page, "note", note(2))
    page.evaluate("store.open('note').then((draft) => draft.save({ text: 'Newer', tags: [] }))")
    visit_release(page, 2)
    return page


def test_a_newer_release_is_no_longer_promised_once_a_reload_has_not_brought_it(page):
    dialog = recover(page, {"note": None})
    expect(dialog).to_contain_text("Reload the page to get that release")
    with page.expect_event("load"):
        press(dialog, "Reload")
    run_release(page, 2)
    dialog = recover(page, {"note": None})
    expect(dialog).to_contain_text("which is not available at the moment")
    assert buttons(dialog) == [EARLIER, "Download a copy", "Reload", "Not now"]
    assert_accessible(page)


def test_the_earlier_copy_holds_and_both_lines_of_work_can_be_reached(page):
    newer = stored(page, "note")
    press(recover(page, {"note": None}), EARLIER)
    page.evaluate("recovery.then(([{ draft }]) => draft.save({ text: 'Older' }))")

    visit_release(page, 2)
    recover(page, {"note": None})
    [outcome] = outcomes(page)
    assert (outcome["choice"], outcome["draft"]["text"]) == ("opened-copy", "Older")
    key = page.evaluate("recovery.then(([{ draft }]) => draft.key)")
    recover(page, {"note": None, key: None})
    assert [outcome["choice"] for outcome in outcomes(page)] == ["kept", "kept"]
    notice = notify(page, key)
    expect(notice).to_contain_text("You are working in the earlier copy")
    assert_accessible(page)
    press(notice, "See all copies")
    expect(copies_dialog(page)).to_contain_text("“Newer”")
    assert buttons(copies_dialog(page)) == ["Download a copy", "Close"]
    assert_accessible(page)
    assert stored(page, "note") == newer

    visit_release(page, 3)
    notice = notify(page, "note", options="{ onOpen: (draft) => { window.other = draft; } }")
    assert page.evaluate("draft.document.text") == "Newer"
    expect(notice).to_have_accessible_name("There is another version of this draft")
    assert_accessible(page)
    press(notice, "See all copies")
    expect(copies_dialog(page)).to_contain_text("It opens with any edits that you made then")
    expect(copies_dialog(page)).to_contain_text("It began as the copy that was kept on")
    assert_accessible(page)
    press(copies_dialog(page), "Open")
    page.wait_for_function("() => window.other")
    assert page.evaluate("other.document.text") == "Older"
    expect(notice).to_have_count(0)
    assert json.loads(stored(page, "note"))["text"] == "Newer"


def test_a_second_rollback_finds_the_copy_that_the_newer_release_only_opened(page):
    press(recover(page, {"note": None}), EARLIER)
    key = page.evaluate("recovery.then(([{ draft }]) => draft.key)")
    visit_release(page, 3)
    page.evaluate("(key) => store.open(key).then(() => {})", key)
    visit_release(page, 2)
    recover(page, {"note": None})
    assert outcomes(page)[0]["choice"] == "opened-copy"
    separate = browse(page, "note").get_by_role("group", name="note (copy)")
    assert buttons(separate) == ["Open", "Download a copy"]


def test_discarding_the_separate_draft_brings_the_dialog_back(page):
    press(recover(page, {"note": None}), EARLIER)
    page.evaluate("recovery.then(([{ draft }]) => store.discard(draft.key))")
    assert EARLIER in buttons(recover(page, {"note": None}))
