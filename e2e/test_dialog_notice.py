"""The one notice, and how both pieces of UI sit in an app's page."""

import subprocess

import pytest
from playwright.sync_api import expect

from e2e import dialog_support
from e2e.dialog_support import (
    FAILING,
    assert_accessible,
    buttons,
    dialog_bundle,
    leave_conflict,
    note,
    notify,
    outcomes,
    plant,
    press,
    recover,
    set_aside,
)
from e2e.quota import fill_storage

pytestmark = pytest.mark.slow

LOSSY = note(title="Storm watch", report=[["warning", "colour-defaulted"]], widget="{}")
MARKUP = "<img src=x><b>bold</b>"
OPEN_PART = "draft.part('widget', '/widget').then(() => {})"
PENDING = "store.open('note').then((draft) => draft.issues.length)"


tab, page = dialog_support.tab, dialog_support.page


def test_there_is_no_notice_until_a_part_has_something_to_say(page):
    notice = notify(page, "note", note(2, widget="{}"))
    expect(page.locator("portside-notice")).to_have_count(0)
    page.evaluate(OPEN_PART)
    expect(notice).to_contain_text("Zoom reset")


def test_calls_drafts_and_parts_share_one_notice(page):
    notify(page, "note-a", LOSSY)
    page.evaluate("void dialog.showIssues(draft)")
    notice = notify(page, "note-a")
    expect(notice.get_by_role("listitem")).to_have_count(1)
    expect(notice).not_to_contain_text("2 places")
    notify(page, "note-b", LOSSY)
    page.evaluate(OPEN_PART)
    expect(notice).to_have_accessible_name("Your drafts were updated")
    expect(notice.get_by_role("listitem")).to_contain_text(["note-a", "note-b", "Zoom reset"])
    assert_accessible(page)


def test_codes_are_grouped_and_get_the_apps_words_or_decent_ones(page):
    report = [["info", "constructor"], *[["warning", "resized"]] * 3, ["error", "layer_dropped"]]
    words = """{ issues: {
        resized: (all) => ({ affected: `${all.length} tiles`, fallback: "Snap.", check: "Look." }),
        layer_dropped: () => { throw new Error("a slip in the app"); },
    } }"""
    notice = notify(page, "note", note(report=report), words)
    expect(notice.get_by_role("listitem")).to_have_text(
        [
            "Chart: Layer dropped This could not be carried over, and was left out. "
            "Check that it is as you expect.",
            "3 tiles 3 places Snap. Look.",
            "Chart: Constructor Nothing was lost.",
        ],
        use_inner_text=True,
    )
    notice.get_by_text("Technical details").click()
    assert "warning resized Chart /3" in notice.inner_text()
    assert_accessible(page)


def test_dismissing_acknowledges_and_only_new_issues_return(page):
    notice = notify(page, "note", LOSSY)
    press(notice, "Dismiss")
    expect(notice).to_have_count(0)
    assert page.evaluate(PENDING) == 0
    page.evaluate(OPEN_PART)
    expect(notice.get_by_role("listitem")).to_have_count(1)
    expect(notice).to_contain_text("Zoom reset")


def test_issues_are_not_acknowledged_in_a_background_tab(page):
    # Headless Chromium calls every tab visible.
    page.evaluate("""() => {
        Object.defineProperty(document, "visibilityState", { value: "hidden", configurable: true });
    }""")
    notify(page, "note", LOSSY)
    page.clock.run_for(5000)
    pending = page.evaluate(PENDING)
    page.evaluate("delete document.visibilityState")
    page.clock.run_for(1000)
    assert (pending, page.evaluate(PENDING)) == (1, 0)


def test_issues_are_not_acknowledged_behind_a_modal(page):
    dialog = recover(page, {"note-new": FAILING["too-new"]})
    expect(dialog).to_be_visible()
    notify(page, "note", LOSSY)
    page.clock.run_for(5000)
    assert page.evaluate(PENDING) == 1
    press(dialog, "Not now")
    page.clock.run_for(1000)
    assert page.evaluate(PENDING) == 0


def test_issues_are_not_acknowledged_while_some_are_scrolled_away(page):
    notice = notify(page, "note", note(report=[["warning", f"code-{n}"] for n in range(30)]))
    page.clock.run_for(5000)
    assert page.evaluate(PENDING) == 30
    notice.get_by_text("Technical details").scroll_into_view_if_needed()
    page.clock.run_for(1000)
    assert page.evaluate(PENDING) == 0


def test_a_write_back_that_found_no_room_is_reported_until_a_save_lands(page):
    plant(page, "note", '{"version":1,"size":1e9}')  # Python spells the number longer.
    fill_storage(page)
    notice = notify(page, "note")
    expect(notice).to_contain_text("The update is not saved yet")
    assert_accessible(page)
    page.evaluate("localStorage.removeItem('filler'), draft.save(draft.document)")
    expect(notice).to_have_count(0)


@pytest.mark.parametrize("app_listens", [True, False])
def test_the_notice_leads_to_conflict_copies(page, app_listens):
    leave_conflict(page, "note", "Lost")
    options = "{ onOpen: (draft) => { window.given = draft.document.title; } }"
    notice = notify(page, "note", options=options if app_listens else "{}")
    assert buttons(notice) == ["Review edits", "Dismiss"]
    assert_accessible(page)
    press(notice, "Review edits")
    press(page.get_by_role("dialog"), "Open as a separate draft")
    if app_listens:
        expect(notice).to_have_count(0)
        assert page.evaluate("given") == "Lost"
    else:
        expect(notice).to_contain_text("You will find it with your other drafts")


def test_an_edit_of_this_tab_is_not_said_to_be_a_closed_tabs(page):
    set_aside(page, "note", {"title": "Mine"})
    notice = notify(page, "note")
    expect(notice).to_contain_text("Edits that were not saved")
    expect(notice).not_to_contain_text("tab")


def test_the_count_of_places_survives_a_reload(page):
    plant(page, "note", note(report=[["warning", "resized"]] * 60))
    page.evaluate("store.open('note').then(() => {})")
    notice = notify(page, "note", options="{ issues: { resized: (_, n) => `${n} tiles` } }")
    assert page.evaluate("draft.issues.length") == 50
    expect(notice).to_contain_text("60 tiles 60 places")


def test_a_rounded_number_gets_plain_words(page):
    issue = "{ severity: 'warning', code: 'number-rounded' }"
    summary = page.evaluate(f"dialog.describeIssues([{issue}])[0]")
    assert summary["affected"] == "A very long number was rounded"


def test_a_replaced_draft_neither_flickers_nor_repeats_what_was_dismissed(page):
    replace = """async () => {
        const next = await store.open("note");
        cleanups.pop()();
        cleanups.push(dialog.showIssues(next));
    }"""
    notice = notify(page, "note", LOSSY)
    item = notice.get_by_role("listitem").element_handle()
    page.clock.run_for(1000)  # The issue has been seen, so the next open does not report it.
    set_aside(page, "note", {"title": "First"})
    page.evaluate(replace)
    expect(notice.get_by_role("listitem")).to_have_count(2)
    assert item.evaluate("(node) => node.isConnected")
    press(notice, "Dismiss")
    page.evaluate(replace)
    expect(notice).to_have_count(0)
    set_aside(page, "note", {"title": "Second"})
    page.evaluate(replace)
    expect(notice).to_contain_text("2 sets of edits")


def test_on_a_phone_it_leaves_half_the_screen_and_never_hides_the_focus(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.evaluate("""() => {
        const form = document.querySelector("main").appendChild(document.createElement("form"));
        cleanups.push(() => form.remove());
        for (let n = 0; n < 30; n++) {
            form.appendChild(document.createElement("input")).style.display = "block";
        }
        form[0].focus();
    }""")
    notice = notify(page, "note", note(report=[["warning", f"code-{n}"] for n in range(9)]))
    assert notice.bounding_box()["height"] < 320
    for key in ["Tab"] * 29 + ["Shift+Tab"] * 29:
        page.keyboard.press(key)
        assert page.evaluate("""async () => {
            await new Promise(requestAnimationFrame);
            const { x, y, width, height } = document.activeElement.getBoundingClientRect();
            return document.elementFromPoint(x + width / 2, y + height / 2).matches(":focus");
        }""")


def test_titles_keys_and_codes_stay_text(page):
    notice = notify(page, "note", note(report=[["info", MARKUP]]))
    drafts = {"note-a": note(0, title=MARKUP + "W" * 5000), f"note{MARKUP}": "not JSON"}
    dialog = recover(page, drafts, "{ title: (stored) => stored.title }")
    expect(dialog.get_by_role("heading", level=3)).to_contain_text([MARKUP, f"note{MARKUP}"])
    expect(notice).to_contain_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)
    assert_accessible(page)


def test_every_string_can_be_replaced(page):
    options = """{
        title: () => "¤",
        refusals: { "unknown-datum": "¤¤¤" },
        reload: () => { window.reloaded = true; },
        strings: Object.fromEntries(Object.entries(dialog.defaultStrings).map(
            ([name, value]) => [name, typeof value === "string" ? "¤" : () => "¤"])),
    }"""
    drafts = {f"note-{status}": text for status, text in FAILING.items()}
    drafts["note-invalid"] = note("not a version")  # Broken JSON would show its key.
    notice = notify(page, "note", LOSSY, options)
    dialog = recover(page, drafts, options)
    expect(dialog).to_contain_text("¤¤¤")
    assert set("".join((dialog.inner_text() + notice.inner_text()).split())) == {"¤"}
    dialog.get_by_role("group", name="¤").nth(1).get_by_role("button").first.click()
    assert outcomes(page)[1]["choice"] == "reload"
    page.wait_for_function("() => window.reloaded")


def test_only_our_custom_properties_restyle_it(page):
    def add_css(text):
        page.evaluate(
            """(text) => {
                document.adoptedStyleSheets = [new CSSStyleSheet()];
                document.adoptedStyleSheets[0].replaceSync(text);
                cleanups.push(() => { document.adoptedStyleSheets = []; });
            }""",
            text,
        )

    dialog = recover(page, {"note": FAILING["too-new"]})
    inside = dialog.get_by_role("group", name="note")
    before = inside.screenshot()
    add_css("""
        * { color: red !important; font: 7px serif !important; letter-spacing: 1em !important }
        dialog, button, :not(:defined) { display: none !important; visibility: hidden }
    """)
    assert inside.screenshot() == before
    add_css(":root { --portside-accent: rgb(1, 2, 3) }")
    page.emulate_media(color_scheme="dark")
    expect(dialog).to_have_css("background-color", "rgb(27, 33, 43)")
    expect(dialog.get_by_role("button").first).to_have_css("background-color", "rgb(1, 2, 3)")
    notice = notify(page, "note-b", LOSSY, "{ theme: 'light' }")
    expect(notice).to_have_css("background-color", "rgb(255, 255, 255)")


def test_importing_it_on_a_server_does_no_harm(bundle_of):
    url = (dialog_bundle(bundle_of) / "dialog.js").as_uri()
    script = f"console.log(Object.keys(await import('{url}')).join())"
    command = ["node", "--input-type=module", "-e", script]
    done = subprocess.run(command, capture_output=True, text=True)
    names = "defaultStrings,describeIssues,showCopies,showIssues,showRecovery\n"
    assert done.stdout == names, done.stderr
