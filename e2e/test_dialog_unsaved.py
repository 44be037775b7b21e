"""What the notice says about a save that failed, and about parts that have not loaded."""

import json

import pytest
from playwright.sync_api import expect

from e2e import dialog_support
from e2e.dialog_support import (
    assert_accessible,
    buttons,
    dialog_bundle,
    discard,
    downloaded,
    note,
    notify,
    open_tab,
    plant,
    press,
    stored,
)
from e2e.quota import fill_storage

pytestmark = pytest.mark.slow

tab, page = dialog_support.tab, dialog_support.page

SETTINGS = '{"title":"Sound settings"}'


def save(page, **document):
    return page.evaluate(
        "(document) => draft.save(document).then(() => 'saved', ({ reason }) => reason)", document
    )


def warns_on_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


@pytest.mark.parametrize("text", [note(2), None], ids=["ready", "missing"])
def test_a_full_storage_is_named_and_has_retry_and_download(page, text):
    notice = notify(page, "note", text)
    assert not warns_on_leaving(page)
    fill_storage(page)
    assert save(page, title="Long " * 50) == "quota"
    expect(notice).to_have_accessible_name("Your changes are not saved")
    expect(notice).to_contain_text("storage is full")
    assert "Error" not in notice.inner_text()
    assert buttons(notice) == ["Retry", "Download a copy", "Dismiss"]
    assert_accessible(page)
    assert downloaded(notice)["title"] == "Long " * 50
    press(notice, "Retry")
    expect(notice).to_contain_text("They still could not be saved.")
    expect(notice.get_by_role("button", name="Retry")).to_be_focused()
    assert warns_on_leaving(page)

    page.evaluate("localStorage.removeItem('filler')")
    page.keyboard.press("Enter")
    expect(notice).to_have_count(0)
    assert json.loads(stored(page, "note"))["title"] == "Long " * 50
    assert not warns_on_leaving(page)


def test_a_save_that_found_no_room_is_reviewed_with_its_own_reason(page):
    notify(page, "note", note(2))
    fill_storage(page)
    save(page, title="Long " * 50)
    press(notify(page, "note"), "Review edits")
    expect(page.get_by_role("dialog")).to_contain_text("storage was full or unavailable. They were")
    discard(page.get_by_role("dialog"))
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_browser_asks_before_unsaved_work_is_left_even_after_dismiss(page):
    other = open_tab(page.context, page.url)
    notice = notify(other, "note")
    assert save(other, title=5) == "invalid"
    assert buttons(notice) == ["Download a copy", "Dismiss"]
    assert_accessible(other)
    press(notice, "Dismiss")
    save(other, title=6)
    assert downloaded(notice)["title"] == 6
    press(notice, "Dismiss")
    with other.expect_event("dialog") as asked:
        other.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()


def test_a_save_that_met_a_conflict_leads_to_its_copy(page):
    notice = notify(page, "note", note(2))
    plant(page, "note", note(2, title="Theirs"))
    assert save(page, title="Mine") == "conflict"
    assert buttons(notice) == ["Download a copy", "Review edits", "Dismiss"]
    assert_accessible(page)
    press(notice, "Review edits")
    expect(page.get_by_role("dialog")).to_contain_text("“Mine”")
    discard(page.get_by_role("dialog"))
    expect(notice).to_have_count(0)
    assert not warns_on_leaving(page)


def test_after_a_sign_out_unsaved_work_is_not_offered(page):
    notice = notify(page, "note", note(2))
    save(page, title=5)
    expect(notice).to_be_visible()
    page.evaluate("store.clear()")
    expect(notice).to_have_count(0)
    save(page, title="Secret")
    expect(notice).to_contain_text("This draft has been deleted")
    assert (buttons(notice), warns_on_leaving(page)) == (["Reload", "Dismiss"], False)
    assert_accessible(page)


@pytest.fixture
def offline(context, serve, bundle_of):
    """Shows a draft whose two parts did not load. Gives its notice, and a way back online."""
    site = serve({"/porters": dialog_bundle(bundle_of)})
    page = open_tab(context, site.url)
    mounts, site.mounts = site.mounts, {}

    def show(options):
        notice = notify(page, "note", note(2, a=SETTINGS, b=SETTINGS), options)
        page.evaluate(
            "Promise.all(['/a', '/b'].map((at) => draft.part('widget', at))).then(Boolean)"
        )
        return notice, lambda: site.mounts.update(mounts)

    return show


def test_parts_that_did_not_load_are_named_once_and_retry_tells_the_app(offline):
    notice, reconnect = offline("""{ onPartsOpen(parts) {
        window.heard = parts.map(({ pointer, part }) => [pointer, part.document.title]);
    } }""")
    page = notice.page
    expect(notice).to_have_accessible_name("Some of your draft has not loaded yet")
    expect(notice.get_by_role("listitem")).to_contain_text(["not damaged"])
    expect(notice).to_contain_text("Still to load: a, b")
    assert_accessible(page)
    assert save(page, a="{}", b=SETTINGS) == "part-unavailable"
    expect(notice).to_have_accessible_name("Your changes are not saved")
    expect(notice.get_by_role("listitem")).to_have_count(1)
    press(notice, "Retry")
    expect(notice).to_contain_text("It still could not be loaded.")
    assert_accessible(page)

    reconnect()
    press(notice, "Retry")
    page.wait_for_function("() => window.heard")
    assert page.evaluate("heard") == [["/a", "Sound settings"], ["/b", "Sound settings"]]
    expect(notice).to_contain_text("before the whole draft had loaded")
    assert "Retry" not in buttons(notice)
    assert stored(page, "note").count("Sound settings") == 2


def test_an_app_that_does_not_listen_is_reloaded_and_still_cannot_save_defaults(offline):
    notice, reconnect = offline("{ reload() { window.reloaded = true; } }")
    page = notice.page
    press(notice, "Retry")
    expect(notice).to_contain_text("It still could not be loaded.")
    assert not page.evaluate("window.reloaded")
    reconnect()
    press(notice, "Retry")
    page.wait_for_function("() => window.reloaded")
    assert save(page, a="{}", b="{}") == "part-unavailable"
