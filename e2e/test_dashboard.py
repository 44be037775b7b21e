"""The example dashboard, as `make demo` serves it."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from build_scripts.demo import ROOT
from e2e.dialog_support import assert_accessible, buttons, press, stored
from e2e.dialog_support import plant as store
from e2e.quota import fill_storage

pytestmark = pytest.mark.slow

PREFIX = "riverwatch-session-"
DEMO = [sys.executable, ROOT / "build_scripts" / "demo.py"]


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    command = [*DEMO, "--out", tmp_path_factory.mktemp("demo")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in demo.stdout)
            address = next(filter(None, addresses))[0]
            with browser.new_context() as context:
                page = context.new_page()
                assert "default-src 'self'" in page.goto(address).headers["content-security-policy"]
                yield page
        finally:
            demo.terminate()


@pytest.fixture
def page(tab):
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield tab
    tab.keyboard.press("Escape")
    tab.set_viewport_size({"width": 1280, "height": 720})
    press(tab, "Clear all drafts")
    press(tab, "Delete")
    wait_for_status(tab, "All drafts are gone")
    assert errors == []


@pytest.fixture
def fresh(tab, context):
    """A tab in a profile of its own, in which Python has not started."""
    page = context.new_page()
    page.goto(tab.url)
    return page


def wait_for_status(page, text):
    expect(page.locator("#status")).to_contain_text(text)


def plant(page, kind):
    page.locator(f"#samples [value={kind}]").click()
    wait_for_status(page, f"Planted in localStorage as {PREFIX}{kind}")
    return stored(page, PREFIX + kind)


def open_draft(page, status):
    press(page, "Open draft")
    wait_for_status(page, status)


def opened(page, kind):
    plant(page, kind)
    open_draft(page, "Ported")
    return page


def note(page):
    return page.get_by_role("textbox", name="Notes")


def write_note(page, text):
    note(page).fill(text)
    expect(page.locator("#after")).to_contain_text(text)


def listed(page):
    return page.get_by_role("navigation").get_by_role("strong")


def shown_text(page, when):
    return page.get_by_role("region", name=f"Stored text {when}").inner_text()


def parts(text):
    modules = json.loads(text)["content"]["dashboards"][0]["modules"]
    return {
        f"{module['name']}.{name}": json.loads(part)
        for module in modules
        for name, part in module["state"].items()
    }


def test_an_old_draft_is_written_back_with_its_modules(page):
    before = plant(page, "old")
    open_draft(page, "Ported from version 1 to 6")
    expect(page.locator("#verdict")).to_have_text("written back")
    after = stored(page, f"{PREFIX}old")
    assert json.loads(shown_text(page, "before")) == json.loads(before)
    assert json.loads(shown_text(page, "after")) == json.loads(after)
    delta = json.loads(after)["content"]["ensembles"][2]
    assert delta["referenceCaseName"] == "Spring thaw"
    assert delta["comparisonCaseName"] == "Atlantic storm"
    ported = parts(after)
    assert ported["Hydrograph.settings"]["data"]["groupBy"] == "ensemble"
    assert ported["Hydrograph.view"]["data"]["verticalScale"] == 1
    assert ported["Rainfall.settings"]["data"] == {"orientation": "vertical"}
    assert "showLabels" not in ported["Peaks.settings"]["data"]
    assert ported["Notes.settings"] == parts(before)["Notes.settings"]
    expect(page.locator("portside-notice")).to_have_count(0)

    page.get_by_label("Notes").get_by_role("textbox").fill("Gate open")
    wait_for_status(page, "Saved")
    page.reload()
    wait_for_status(page, "Already current")
    expect(page.get_by_role("textbox")).to_have_value("Gate open")


def test_a_lossy_draft_gets_one_notice_for_the_session_and_its_modules(page):
    plant(page, "lossy")
    open_draft(page, "Ported")
    items = page.get_by_role("status", name="Your draft was updated").get_by_role("listitem")
    expect(items).to_contain_text(
        ["A case has no name", "Hydrograph and Notes changed size", "Peaks can no longer hide"]
    )
    assert_accessible(page)


def test_a_broken_module_shows_defaults_and_its_text_outlives_a_save(page):
    plant(page, "broken-module")
    open_draft(page, "Ported")
    broken = page.get_by_role("article").filter(has_text="could not be read")
    expect(broken).to_have_accessible_name("Rainfall")
    assert_accessible(page)
    broken.get_by_role("combobox").select_option("horizontal")
    wait_for_status(page, "Saved")
    expect(broken).to_have_count(0)
    key = f"{PREFIX}broken-module"
    assert parts(stored(page, key))["Rainfall.settings"]["data"] == {"orientation": "horizontal"}
    press(page, "Copies of Weir maintenance")
    expect(page.get_by_role("dialog")).to_contain_text("DIAGONAL")


def test_modules_that_have_not_loaded_cannot_be_edited_until_retry_loads_them(page, fresh):
    old = json.loads(plant(page, "old"))["content"]["dashboards"][0]["modules"]
    open_draft(page, "Ported")
    draft = json.loads(stored(page, f"{PREFIX}old"))
    for module, before in zip(draft["content"]["dashboards"][0]["modules"], old, strict=True):
        module["state"] = before["state"]
    store(fresh, f"{PREFIX}old", json.dumps(draft))
    fresh.context.route("**/assets/**", lambda route: route.abort())
    fresh.goto(page.url)
    waiting = fresh.get_by_role("article").filter(has_text="Not loaded yet")
    expect(waiting).to_have_count(3)
    expect(fresh.get_by_role("combobox")).to_have_count(0)
    write_note(fresh, "Written offline")
    assert "VERTICAL" in stored(fresh, f"{PREFIX}old")

    fresh.context.unroute("**/assets/**")
    press(fresh, "Retry")
    expect(fresh.get_by_role("combobox")).to_have_count(3)
    expect(note(fresh)).to_have_value("Written offline")
    write_note(fresh, "Written online")
    assert parts(stored(fresh, f"{PREFIX}old"))["Rainfall.settings"]["data"] == {
        "orientation": "vertical"
    }


def test_a_save_that_fails_is_told_once_and_retry_stores_it(page):
    opened(page, "old")
    write_note(page, "Short")
    fill_storage(page)
    note(page).fill("Too long to fit. " * 20)
    expect(page.locator("portside-notice")).to_contain_text("storage is full")
    expect(page.locator("#status")).to_have_text("")
    page.evaluate("localStorage.removeItem('filler')")
    press(page, "Retry")
    expect(page.locator("#after")).to_contain_text("Too long to fit")


def test_tabs_take_turns_without_a_conflict(page):
    opened(page, "old")
    with page.context.new_page() as other:
        other.goto(page.url)
        for turn, (writer, reader) in enumerate([(other, page), (page, other)] * 2):
            note(writer).clear()
            note(writer).press_sequentially(f"Typed in turn {turn}")
            expect(note(reader)).to_have_value(f"Typed in turn {turn}")
        expect(note(other)).to_be_focused()
        plant(other, "too-old")
        expect(listed(page)).to_have_count(2)
        expect(page.locator("portside-notice")).to_have_count(0)


def test_an_edit_that_crosses_another_tabs_is_offered_and_saving_goes_on(page):
    opened(page, "old")
    # A write from the page itself raises no event, like one that has not arrived yet.
    theirs = stored(page, f"{PREFIX}old").replace("until Friday", "until Sunday")
    store(page, f"{PREFIX}old", theirs)
    note(page).fill("Crossed")
    expect(note(page)).to_have_value(re.compile("until Sunday"))
    write_note(page, "Afterwards")
    press(page, "Review edits")
    expect(page.get_by_role("dialog")).to_contain_text("Crossed")


def test_the_list_the_address_and_back_lead_to_each_draft(page):
    for kind in ("old", "lossy", "too-old"):
        plant(page, kind)
    titles = ["Storm watch", "Spring flood outlook", "First gauge survey"]
    expect(listed(page)).to_have_text(titles)
    for title in titles[:2]:
        press(page, f"Open {title}")
        expect(page.locator("#title")).to_have_text(title)
        wait_for_status(page, "Ported")
    assert page.url.endswith(f"#{PREFIX}old")
    page.goto(page.url.replace("-old", "-too-old"))
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    wait_for_status(page, "Already current")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_back()
    expect(page.locator("#title")).to_have_text("Storm watch")
    page.goto(page.url + "-absent")
    wait_for_status(page, "There is no such draft")


def test_nothing_is_deleted_without_asking(page):
    write_note(opened(page, "old"), "Mine")
    page.locator("#samples [value=old]").click()
    wait_for_status(page, "planted already")
    for button in ("Clear all drafts", "Delete draft"):
        press(page, button)
        assert_accessible(page)
        press(page, "Cancel")
    open_draft(page, "Already current")
    expect(note(page)).to_have_value("Mine")
    press(page, "Delete draft")
    press(page, "Delete")
    expect(listed(page)).to_have_count(0)
    assert "Mine" not in plant(page, "old")


def test_after_a_rollback_the_earlier_copy_is_marked_and_listed(page):
    newer = plant(page, "rollback")
    assert "until Monday" in newer
    open_draft(page, "Not opened: too-new")
    press(page, "Open the earlier copy")
    expect(note(page)).to_have_value(re.compile("until Friday"))
    marked = re.compile(r"Levee inspection \(copy ....\)")
    expect(page.locator("#title")).to_have_text(marked)
    expect(listed(page)).to_have_text(["Levee inspection", marked])
    write_note(page, "In the copy")
    page.reload()
    expect(note(page)).to_have_value("In the copy")
    assert stored(page, f"{PREFIX}rollback") == newer
    page.go_back()
    expect(page.locator("#title")).to_have_text("No draft open")


def test_a_kept_copy_can_take_the_drafts_place(page):
    write_note(opened(page, "old"), "Regretted")
    press(page, "Copies of Spring flood outlook")
    press(page, "Use in the draft's place")
    expect(note(page)).to_have_value(re.compile("until Friday"))
    press(page, "Copies of Spring flood outlook")
    expect(page.get_by_role("dialog")).to_contain_text("Regretted")


def test_a_copy_that_is_discarded_while_it_is_open_leaves_the_page(page):
    opened(page, "old")
    press(page, "Copies of Spring flood outlook")
    press(page, "Open as a separate draft")
    expect(page.locator("#title")).to_contain_text("(copy")
    wait_for_status(page, "Ported")
    press(page, "Copies of Spring flood outlook")
    card = page.get_by_role("group").filter(has_text="was opened as a separate draft").first
    press(card, "Discard")
    press(card, "Discard permanently")
    expect(page.get_by_role("dialog")).to_contain_text("Discarded.")
    press(page, "Close")
    wait_for_status(page, "There is no such draft")
    expect(page.get_by_role("article")).to_have_count(0)


def test_a_slow_listing_does_not_bring_back_a_draft_that_has_gone(fresh):
    plant(fresh, "too-old")
    fresh.evaluate("""async () => {
        const [{ drafts }, { refresh }] = [await import("/drafts.js"), await import("/page.js")];
        const { copies } = drafts;
        let slow;
        const release = await new Promise((isHeld) => {
            drafts.copies = () => new Promise((answer) => {
                drafts.copies = copies;
                isHeld(() => answer([]));
            });
            slow = refresh();
        });
        await drafts.clear();
        const later = refresh();
        await drafts.copies();
        release();
        await Promise.all([slow, later]);
    }""")
    assert listed(fresh).count() == 0


def test_blocked_storage_reaches_the_dialog(fresh):
    fresh.evaluate("void (Storage.prototype.getItem = () => { throw new DOMException('No') })")
    fresh.evaluate(f"location.hash = '{PREFIX}old'")
    expect(fresh.get_by_role("dialog")).to_contain_text("Allow this site to store data")


def test_salvage_opens_the_sound_modules(page):
    plant(page, "salvage")
    open_draft(page, "Not opened: invalid")
    press(page, "Salvage what can be read")
    press(page, "Leave out and open")
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(
        ["Hydrograph", "Notes", "Peaks"]
    )
    expect(page.locator("#verdict")).to_have_text("written back")
    assert '"wide"' in shown_text(page, "before")


def test_a_phone_shows_the_outcome_of_a_tap_and_breaks_no_heading(page):
    page.set_viewport_size({"width": 360, "height": 640})
    plant(page, "old")
    expect(page.locator("#open")).to_be_in_viewport()
    open_draft(page, "Ported")
    lines = page.locator("h3").evaluate_all("""(headings) => headings.map((heading) => {
        const range = new Range();
        range.selectNodeContents(heading);
        return range.getClientRects().length;
    })""")
    assert lines == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("kind", "status", "title", "offer"),
    [
        ("too-old", "too-old", "First gauge survey", "Discard"),
        ("too-new", "too-new", "Next season's plan", "Reload"),
        ("failing-porter", "porter-failed", "Ice jam outlook", "Retry"),
        ("corrupt", "invalid", f"{PREFIX}corrupt", "Discard"),
    ],
)
def test_a_draft_that_cannot_open_reaches_the_dialog_unchanged(page, kind, status, title, offer):
    before = plant(page, kind)
    open_draft(page, f"Not opened: {status}")
    assert offer in buttons(page.get_by_role("dialog").get_by_role("group", name=title))
    press(page, "Not now")
    expect(page.locator("#verdict")).to_have_text("unchanged")
    assert stored(page, PREFIX + kind) == before


def test_checking_all_drafts_counts_what_the_dialog_left(page):
    for kind in ("old", "too-old", "corrupt"):
        plant(page, kind)
    press(page, "Check all drafts")
    expect(page.get_by_role("dialog")).to_have_accessible_name("2 drafts could not be opened")
    card = page.get_by_role("group", name="First gauge survey")
    press(card, "Discard")
    press(card, "Discard permanently")
    expect(page.get_by_role("dialog")).to_contain_text("Discarded.")
    press(page, "Not now")
    wait_for_status(page, "1 of 2 can be opened")
    expect(listed(page)).to_have_text(["Untitled (corrupt)", "Spring flood outlook"])


def test_checking_all_drafts_goes_to_a_copy_that_was_opened(page):
    plant(page, "rollback")
    press(page, "Check all drafts")
    press(page, "Open the earlier copy")
    expect(page.locator("#title")).to_contain_text("(copy")
    expect(note(page)).to_be_visible()
    press(page, "Check all drafts")
    wait_for_status(page, "1 of 2 can be opened")


def test_a_port_that_is_taken_gets_a_message(serve):
    done = subprocess.run([*DEMO, "--port", str(serve({}).port)], capture_output=True, text=True)
    assert done.returncode == 2
    assert "cannot listen on port" in done.stderr
