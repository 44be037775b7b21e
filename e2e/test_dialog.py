"""What the recovery dialog offers, and what each choice does to storage."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from e2e import dialog_support
from e2e.dialog_support import (
    FAILING,
    assert_accessible,
    buttons,
    dialog_bundle,
    discard,
    leave_conflict,
    note,
    open_tab,
    outcomes,
    plant,
    press,
    recover,
    stored,
)
from e2e.frontend.test_large_domains import write_domains
from e2e.harness import visit

tab, page = dialog_support.tab, dialog_support.page


def choices(page):
    return [outcome["choice"] for outcome in outcomes(page)]


@pytest.mark.parametrize(
    ("status", "offered", "detail"),
    [
        ("too-old", ["Download a copy", "Discard"], "claimedVersion: 0\nminSupportedVersion: 1"),
        ("too-new", ["Reload", "Download a copy"], "currentVersion: 2"),
        ("invalid", ["Download a copy", "Discard"], "PortingValidationError"),
        ("porter-failed", ["Retry", "Download a copy", "Discard"], "KeyError"),
        ("refused", ["Download a copy", "Discard"], "code: unknown-datum"),
    ],
)
def test_each_failure_is_explained_and_escape_keeps_it(page, status, offered, detail):
    dialog = recover(page, {"note": FAILING[status]})
    expect(dialog).to_have_accessible_name("This draft could not be opened")
    assert dialog.evaluate("(node) => node.matches(':modal')")
    assert buttons(dialog) == [*offered, "Not now"]
    assert not re.search(r"\d|version", dialog.inner_text())
    dialog.get_by_text("Technical details").click()
    assert detail in dialog.inner_text()
    assert_accessible(page)
    page.keyboard.press("Escape")
    assert outcomes(page) == [
        {"key": "note", "choice": "kept", "downloaded": False, "conflicts": []}
    ]
    assert stored(page, "note") == FAILING[status]
    expect(page.locator("portside-recovery")).to_have_count(0)


def test_download_gives_the_stored_text(page):
    text = '\ufeff{ "version":0,\r\n "n": 9007199254740993, "t": "🌊 é" '
    dialog = recover(page, {"note/../a b": text})
    with page.expect_download() as download:
        press(dialog, "Download a copy")
    assert download.value.path().read_bytes() == text.encode()
    assert download.value.suggested_filename == "note-a-b.json"
    press(dialog, "Not now")
    assert outcomes(page)[0]["downloaded"]


def test_download_keeps_a_lone_surrogate(page):
    page.evaluate(r"""localStorage.setItem("note", '{"version": 9, "t": "\ud83c"}')""")
    with page.expect_download() as download:
        press(recover(page, {"note": None}), "Download a copy")
    assert json.loads(download.value.path().read_bytes())["t"] == "\ud83c"


def test_discard_needs_a_second_deliberate_step(page):
    dialog = recover(page, {"note": FAILING["too-old"]})
    dialog.get_by_role("button", name="Discard").dblclick()
    expect(dialog.get_by_role("button", name="Keep it")).to_be_focused()
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("button", name="Discard", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    assert choices(page) == ["kept"]
    assert stored(page, "note") == FAILING["too-old"]


def test_the_keyboard_alone_can_discard_and_gets_its_place_back(page):
    page.evaluate("""() => {
        const input = document.querySelector("main").appendChild(document.createElement("input"));
        cleanups.push(() => input.remove());
        input.focus();
    }""")
    dialog = recover(page, {"note": FAILING["too-old"]})
    expect(dialog.get_by_role("heading", level=2)).to_be_focused()
    for key in ("Tab", "Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert choices(page) == ["discarded"]
    assert stored(page, "note") is None
    expect(page.get_by_role("textbox")).to_be_focused()


def test_several_drafts_share_a_dialog_and_each_gets_an_outcome(page):
    drafts = {"note-ok": note(2), **{f"note-{status}": text for status, text in FAILING.items()}}
    dialog = recover(page, drafts)
    expect(dialog).to_have_accessible_name("5 drafts could not be opened")
    entry = dialog.get_by_role("group", name="note-invalid")
    discard(entry)
    expect(entry.get_by_role("status")).to_have_text("Discarded.")
    expect(entry).to_be_focused()
    assert_accessible(page)
    press(dialog, "Not now")
    assert choices(page) == ["kept", "kept", "kept", "discarded", "kept", "kept"]
    assert {key: stored(page, key) for key in drafts} == {**drafts, "note-invalid": None}


def test_nothing_to_decide_shows_no_dialog(page):
    recover(page, {"note-ok": note(2), "note-missing": None})
    assert choices(page) == ["kept", "kept"]


def test_a_second_dialog_waits_even_if_a_router_removes_the_first(page):
    recover(page, {"note-a": FAILING["too-new"]})
    dialog = recover(page, {"note-b": FAILING["too-new"]})
    expect(dialog).to_contain_text("note-a")
    page.locator("portside-recovery").evaluate("(host) => host.remove()")
    expect(dialog).to_contain_text("note-b")


def test_discard_spares_a_draft_that_changed_meanwhile(page):
    dialog = recover(page, {"note": FAILING["too-old"]})
    plant(page, "note", FAILING["invalid"])
    discard(dialog)
    expect(dialog.get_by_role("alert")).to_contain_text("it was not discarded")
    expect(dialog).to_contain_text("It is damaged")
    assert stored(page, "note") == FAILING["invalid"]

    plant(page, "note", note(2, title="Mended"))
    discard(dialog)
    expect(dialog).to_contain_text("It can be opened now")
    assert_accessible(page)
    press(dialog, "Open")
    [outcome] = outcomes(page)
    assert (outcome["choice"], outcome["draft"]["title"]) == ("reopened", "Mended")


def test_a_discard_that_fails_says_so(page):
    dialog = recover(page, {"note": FAILING["too-old"]})
    page.evaluate("""() => {
        const { removeItem } = Storage.prototype;
        Storage.prototype.removeItem = () => { throw new DOMException("No", "SecurityError"); };
        cleanups.push(() => { Storage.prototype.removeItem = removeItem; });
    }""")
    discard(dialog)
    expect(dialog.get_by_role("alert")).to_contain_text("That did not work")
    press(dialog, "Not now")
    assert choices(page) == ["kept"]
    assert stored(page, "note") == FAILING["too-old"]


def test_after_a_rollback_the_original_opens_as_a_separate_draft(page):
    plant(page, "note", note(title="Before the upgrade"))
    page.evaluate("store.open('note').then(() => {})")
    dialog = recover(page, {"note": FAILING["too-new"]})
    assert buttons(dialog) == ["Reload", "Download a copy", "Open the earlier copy", "Not now"]
    assert_accessible(page)
    press(dialog, "Open the earlier copy")
    [outcome] = outcomes(page)
    assert (outcome["choice"], outcome["draft"]["title"]) == ("opened-copy", "Before the upgrade")
    page.evaluate("async () => (await recovery)[0].draft.save({ title: 'Edited' })")
    assert stored(page, "note") == FAILING["too-new"]


def test_conflict_copies_can_be_downloaded_opened_and_discarded(page):
    for title in ("First", "Second"):
        leave_conflict(page, "note", title)
    winner = stored(page, "note")
    dialog = recover(page, {"note": None}, "{ title: (stored) => stored.title }")
    expect(dialog).to_have_accessible_name("Some edits were kept aside")
    assert_accessible(page)
    first, second = (dialog.get_by_role("group", name=f"{n} (copy)") for n in ("First", "Second"))
    with page.expect_download() as download:
        press(first, "Download a copy")
    assert json.loads(download.value.path().read_bytes())["title"] == "First"
    discard(first)
    press(second, "Open as a separate draft")
    opened, discarded = outcomes(page)[0]["conflicts"]
    assert (opened["choice"], opened["draft"]["title"]) == ("opened-copy", "Second")
    assert (discarded["choice"], discarded["downloaded"]) == ("discarded", True)
    assert stored(page, "note") == winner
    assert page.evaluate("store.copies('note')") == []


def test_discarding_a_draft_settles_its_conflict_copies(page):
    leave_conflict(page, "note", "Lost")
    dialog = recover(page, {"note": FAILING["too-old"]})
    discard(dialog.get_by_role("group", name="note", exact=True))
    [outcome] = outcomes(page)
    assert outcome["choice"] == outcome["conflicts"][0]["choice"] == "discarded"
    assert page.evaluate("store.copies('note')") == []


def test_reload_reloads(page):
    other = open_tab(page.context, page.url)
    with other.expect_event("load"):
        press(recover(other, {"note": FAILING["too-new"]}), "Reload")
    assert stored(other, "note") == FAILING["too-new"]
    other.close()


def test_one_retry_opens_every_draft_that_lacked_the_runtime(context, serve, bundle_of):
    site = serve({"/porters": dialog_bundle(bundle_of)})
    page = open_tab(context, site.url)
    mounts, site.mounts = site.mounts, {}
    dialog = recover(page, {"note-a": note(title="A"), "note-b": note(title="B")})
    entry = dialog.get_by_role("group", name="note-a")
    assert buttons(entry) == ["Retry", "Download a copy"]
    press(entry, "Retry")
    expect(entry.get_by_role("alert")).to_have_text("It still could not be opened.")
    assert_accessible(page)
    site.mounts = mounts
    press(entry, "Retry")
    found = [(outcome["choice"], outcome["draft"]["title"]) for outcome in outcomes(page)]
    assert found == [("reopened", "A"), ("reopened", "B")]


def test_a_retry_that_was_not_waited_for_is_in_the_outcome(context, serve, bundle_of):
    site = serve({"/porters": dialog_bundle(bundle_of)})
    page = open_tab(context, site.url)
    mounts, site.mounts = site.mounts, {}
    dialog = recover(page, {"note": note(title="A")})
    expect(dialog).to_contain_text("It needs an update")
    released = threading.Event()
    site.mounts, site.intercept = mounts, lambda *_: not released.wait(60)
    press(dialog, "Retry")
    press(dialog, "Not now")
    expect(dialog).to_have_count(0)
    released.set()
    [outcome] = outcomes(page)
    assert (outcome["choice"], outcome["draft"]["title"]) == ("reopened", "A")
    assert json.loads(stored(page, "note"))["version"] == 2


def test_offline_a_damaged_draft_is_not_said_to_need_an_update(context, serve, bundle_of):
    site = serve({"/porters": dialog_bundle(bundle_of)})
    page = open_tab(context, site.url)
    site.mounts = {}
    dialog = recover(page, {"note-a": FAILING["invalid"], "note-b": note(2, title=5)})
    expect(dialog.get_by_text("the tools to find out why did not load")).to_have_count(2)
    assert "update" not in dialog.inner_text()
    assert_accessible(page)


def test_a_draft_that_only_lacks_its_validator_is_not_said_to_need_an_update(
    context, serve, bundle_of
):
    page = visit(context, serve({"/porters": bundle_of("large-domains", write_domains)}).url)
    page.route("**/validators/*", lambda route: route.abort())
    page.evaluate("window.cleanups = []; void (store = portside.createStore({ domain: 'chart' }))")
    dialog = recover(page, {"chart": '{"version": 0}'})
    expect(dialog).to_contain_text("The tools that read it did not load")


def test_asking_twice_for_one_draft_shows_one_dialog(page):
    recover(page, {"note": FAILING["too-old"]})
    dialog = recover(page, {"note": None})
    press(dialog, "Not now")
    assert choices(page) == ["kept"]
    expect(dialog).to_have_count(0)
    expect(recover(page, {"note": None})).to_be_visible()


def test_a_second_asking_is_shown_if_the_app_withdraws_the_first(page):
    recover(page, {"note": FAILING["too-old"]})
    dialog = recover(page, {"note": None})
    page.evaluate("cleanups.shift()()")
    discard(dialog)
    assert choices(page) == ["discarded"]


def test_a_sign_out_closes_the_dialog_and_those_that_wait(page):
    recover(page, {"note-a": FAILING["too-old"]})
    dialog = recover(page, {"note-b": FAILING["too-new"]})
    expect(dialog).to_contain_text("note-a")
    page.evaluate("store.clear()")
    assert choices(page) == ["discarded"]
    expect(dialog).to_have_count(0)
    assert page.evaluate("reported") == []


def test_a_draft_from_before_a_sign_out_is_not_shown(page):
    plant(page, "note", FAILING["too-old"])
    page.evaluate("""async () => {
        const draft = await store.open("note");
        await store.clear();
        window.recovery = dialog.showRecovery(store, [draft]);
    }""")
    assert choices(page) == ["discarded"]


def test_every_choice_is_reported(page):
    drafts = {f"note-{status}": FAILING[status] for status in ("porter-failed", "too-old")}
    dialog = recover(page, drafts)
    entry = dialog.get_by_role("group", name="note-porter-failed")
    press(entry, "Retry")
    expect(entry.get_by_role("alert")).to_contain_text("still")
    press(entry, "Download a copy")
    discard(entry)
    expect(entry.get_by_role("status")).to_have_text("Discarded.")
    press(dialog, "Not now")
    outcomes(page)
    press(recover(page, {"note": FAILING["too-new"]}, "{ reload() {} }"), "Reload")
    outcomes(page)
    assert page.evaluate("reported") == ["failed", "downloaded", "discarded", "kept", "reload"]


def test_blocked_storage_offers_only_retry(page):
    plant(page, "note", note(2, title="Here"))
    page.evaluate("""() => {
        const allowed = Object.getOwnPropertyDescriptor(window, "localStorage");
        window.allow = () => void Object.defineProperty(window, "localStorage", allowed);
        cleanups.push(allow);
        const get = () => { throw new DOMException("Blocked", "SecurityError"); };
        Object.defineProperty(window, "localStorage", { get });
    }""")
    dialog = recover(page, {"note": None})
    assert buttons(dialog) == ["Retry", "Not now"]
    assert_accessible(page)
    page.evaluate("allow()")
    press(dialog, "Retry")
    assert outcomes(page)[0]["draft"]["title"] == "Here"
