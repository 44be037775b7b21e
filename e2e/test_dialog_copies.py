"""The list of copies, and the ways that lead to it."""

import json
import re

import pytest
from playwright.sync_api import expect

from e2e import dialog_support
from e2e.dialog_support import (
    FAILING,
    assert_accessible,
    browse,
    buttons,
    copies_dialog,
    discard,
    downloaded,
    note,
    notify,
    open_tab,
    outcomes,
    plant,
    press,
    recover,
    set_aside,
    stored,
)

pytestmark = pytest.mark.slow

tab, page = dialog_support.tab, dialog_support.page

OPEN, USE = "Open as a separate draft", "Use in the draft's place"
MILK, LADDER = {"id": 1, "text": "Buy milk"}, {"id": 2, "text": "Return the ladder"}


def entry(dialog, text):
    return dialog.get_by_role("group").filter(has_text=text).first


def result(page):
    return page.evaluate("browsing.then(({ choice, draft }) => [choice, draft?.document.title])")


def titles_kept(page):
    return page.evaluate(
        "store.copies('note').then((all) => all.map(({ text }) => JSON.parse(text).title))"
    )


@pytest.fixture
def kept(page):
    """A draft called Now, with an original and a conflict copy."""
    plant(page, "note", note(title="Before", tasks=[MILK]))
    page.evaluate(
        "(tasks) => store.open('note').then((draft) => draft.save({ title: 'Now', tasks }))",
        [MILK],
    )
    set_aside(page, "note", {"title": "Aside", "tasks": [LADDER, MILK]})


def test_each_copy_says_why_and_when_it_was_kept_and_how_it_differs(page, kept):
    dialog = browse(page, "note")
    expect(dialog).to_have_accessible_name("Copies of this draft")
    expect(dialog.get_by_role("heading", level=3)).to_have_text(
        [re.compile(rf"{title}, .*\d:\d\d:\d\d") for title in ("Aside", "Before")]
    )
    expect(entry(dialog, "Before")).to_contain_text("as it was before an update")
    aside = entry(dialog, "Aside")
    expect(aside).to_contain_text("were not saved")
    expect(aside.get_by_role("listitem")).to_have_text(
        [
            "title This copy “Aside” Your draft “Now”",
            "tasks › #1 This copy id: 2, text: Return the ladder Your draft Not there",  # noqa: RUF001
        ],
        use_inner_text=True,
    )
    expect(dialog).not_to_contain_text("Nothing is deleted")  # An original can expire.
    assert buttons(aside) == [OPEN, USE, "Download a copy", "Discard"]
    assert_accessible(page)
    page.keyboard.press("Escape")
    assert result(page) == ["kept", None]
    assert (titles_kept(page), page.evaluate("reported")) == (["Aside", "Before"], ["kept"])


@pytest.mark.parametrize(
    ("draft", "copy", "said"),
    [
        ({"tasks": [MILK, LADDER]}, {"tasks": [LADDER, MILK]}, "tasks The items are in another"),
        ({"tags": ["a", "b", "c"]}, {"tags": ["a", "x", "c"]}, "#2 This copy “x” Your draft “b”"),
        ({"tags": ["a", "b", "c"]}, {"tags": ["b", "c"]}, "#1 This copy Not there Your draft “a”"),
        ({"tags": ["a", "a"]}, {"tags": ["a", "a", "a"]}, "#3 This copy “a” Your draft Not there"),
        ({"tasks": [MILK, LADDER]}, {"tasks": [MILK, {"id": 2, "text": "x"}]}, "#2 . text This"),
        ({"tags": [MILK]}, {"tags": ["Milk"]}, "#1 This copy “Milk” Your draft id: 1, text: Buy"),
        ({"body": "a" * 500 + "old"}, {"body": "a" * 500 + "new"}, "aanew” Your draft “…a"),
        ({"part": '{"zoom":1}'}, {"part": '{"zoom":2}'}, "zoom This copy 2 Your draft 1"),
        ({}, {"constructor": "<b>x</b>"}, "This copy “<b>x</b>” Your draft Not there"),
    ],
)
def test_one_change_is_shown_as_one_difference(page, draft, copy, said):
    plant(page, "note", note(2, **draft))
    set_aside(page, "note", copy)
    expect(browse(page, "note").get_by_role("listitem")).to_have_text(
        [re.compile(said.replace(" ", r"\s+"))], use_inner_text=True
    )


def test_the_users_edit_comes_before_what_an_upgrade_changed(page):
    def modules(**module):
        return [{"id": 1, "name": "Rainfall", **module}]

    settings = {"format": "widget", "version": 1, "data": {"zoom": 1, "unit": "mm"}}
    plant(page, "note", note(2, appVersion=2, added=1, modules=modules(settings=settings)))
    set_aside(
        page, "note", {"appVersion": 1, "modules": modules(settings={"zoom": 1, "unit": "in"})}
    )
    places = browse(page, "note").get_by_role("listitem").locator("strong")
    expect(places).to_have_text([re.compile("“Rainfall” . settings . unit"), "added", "appVersion"])


def test_using_a_copy_by_keyboard_keeps_what_it_replaces(page, kept):
    dialog = browse(page, "note")
    expect(entry(dialog, "Before")).to_be_visible()
    expect(dialog.get_by_role("heading", level=2)).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert result(page) == ["restored", "Aside"]
    assert json.loads(stored(page, "note"))["title"] == "Aside"
    expect(entry(browse(page, "note"), "Now,")).to_contain_text("something else took its place")
    assert page.evaluate("reported") == ["restored"]


def test_a_copy_can_be_downloaded_and_discarded(page, kept):
    dialog = browse(page, "note")
    aside = entry(dialog, "Aside")
    assert downloaded(aside)["tasks"] == [LADDER, MILK]
    discard(aside)
    expect(aside.get_by_role("status")).to_have_text("Discarded.")
    assert_accessible(page)
    assert (titles_kept(page), page.evaluate("reported")) == (
        ["Before"],
        ["downloaded", "discarded"],
    )


def test_an_opened_copy_is_listed_and_can_be_opened_used_and_discarded(page, kept):
    press(entry(browse(page, "note"), "Aside"), OPEN)
    assert result(page) == ["opened-copy", "Aside"]
    page.evaluate("browsing.then(({ draft }) => draft.save({ title: 'Edited' }))")
    separate = entry(browse(page, "note"), "Edited (copy)")
    assert buttons(separate) == ["Open", USE, "Download a copy", "Discard"]
    assert_accessible(page)
    press(separate, "Open")
    assert result(page) == ["opened-copy", "Edited"]
    press(entry(browse(page, "note"), "Edited (copy)"), USE)
    assert result(page) == ["restored", "Edited"]
    assert "Now" in titles_kept(page)
    discard(entry(browse(page, "note"), "Edited (copy)"))
    expect(separate.get_by_role("status")).to_have_text("Discarded.")
    assert page.evaluate("store.list().then((all) => all.map(({ key }) => key))") == ["note"]


def test_a_copy_that_does_not_open_replaces_nothing(page):
    plant(page, "note", note(2, title="Sound"))
    set_aside(page, "note", {"title": 5})
    dialog = browse(page, "note")
    press(dialog, USE)
    expect(dialog.get_by_role("group").get_by_role("alert")).to_contain_text("It is damaged")
    assert_accessible(page)
    assert stored(page, "note") == note(2, title="Sound")


def test_the_list_follows_a_save_in_another_tab(page, kept):
    dialog = browse(page, "note")
    expect(entry(dialog, "Aside")).to_contain_text("“Now”")
    other = open_tab(page.context, page.url)
    other.evaluate("store.open('note').then((draft) => draft.save({ title: 'Later' }))")
    expect(entry(dialog, "Aside")).to_contain_text("“Later”")
    other.close()


def test_without_a_key_it_lists_the_store_and_empties_at_a_sign_out(page, kept):
    set_aside(page, "note-b", {"title": "Never saved"})
    dialog = browse(page)
    expect(dialog).to_have_accessible_name("Copies of your drafts")
    expect(dialog.get_by_role("heading", level=3)).to_have_count(3)
    assert_accessible(page)
    page.evaluate("store.clear()")
    assert dialog.get_by_role("group").count() == 0
    expect(dialog).to_contain_text("There are no copies.")
    assert_accessible(page)


def test_a_sign_out_in_another_tab_takes_the_list_and_the_notice_away(page, kept):
    notice = notify(page, "note")
    dialog = browse(page, "note")
    expect(entry(dialog, "Aside")).to_be_visible()
    other = open_tab(page.context, page.url)
    other.evaluate("store.clear()")
    expect(dialog).to_have_count(0)
    expect(notice).to_have_count(0)
    other.close()


def test_a_store_without_keys_lists_the_copies_of_one_draft(page):
    page.evaluate("""() => {
        const [usual, texts] = [store, new Map()];
        cleanups.push(() => { window.store = usual; });
        window.store = portside.createStore({ domain: "note", storage: {
            getItem: (key) => texts.get(key) ?? null,
            setItem: (key, text) => texts.set(key, text),
            removeItem: (key) => texts.delete(key),
        } });
    }""")
    set_aside(page, "mine", {"title": "Aside"})
    press(browse(page, "mine"), USE)
    assert result(page) == ["restored", "Aside"]
    dialog = browse(page)
    expect(dialog).to_contain_text("The copies could not be read")
    assert "createStore({ keys })" in dialog.text_content()
    assert_accessible(page)


def test_many_large_copies_come_a_page_at_a_time_with_their_first_differences(page):
    page.evaluate("""async () => {
        const rows = (mark) => Array.from({ length: 5000 }, (_, id) => ({ id, mark }));
        const draft = await store.open("note");
        await draft.save({ rows: rows(-1) });
        for (let n = 0; n < 25; n++) await draft.setAside({ rows: rows(n) });
    }""")
    dialog = browse(page, "note")
    dialog.get_by_role("button", name="Show more copies").wait_for()
    headings = dialog.get_by_role("heading", level=3)
    assert headings.count() == 20
    assert dialog.get_by_text("Over 47 more differences").count() == 20
    assert dialog.locator("li").count() == 20 * 50
    press(dialog, "Show more copies")
    expect(headings).to_have_count(25)
    expect(dialog.locator(".card").nth(20)).to_be_focused()


def test_only_the_copies_that_come_into_the_list_are_parsed(page):
    plant(page, "note", note(2, title="Now"))
    set_aside(page, "note", *({"title": f"Aside {n}"} for n in range(45)))
    page.evaluate("""() => {
        const { parse } = JSON;
        cleanups.push(() => { JSON.parse = parse; });
        window.parsedCopies = new Set();
        JSON.parse = (text, reviver) => {
            if (`${text}`.includes("Aside")) parsedCopies.add(text);
            return parse(text, reviver);
        };
    }""")
    dialog = browse(page, "note")
    more = dialog.get_by_role("button", name="Show more copies")
    more.wait_for()
    assert page.evaluate("parsedCopies.size") == 20
    page.evaluate("parsedCopies.clear()")
    more.click()
    expect(dialog.get_by_role("heading", level=3)).to_have_count(40)
    assert page.evaluate("parsedCopies.size") == 20


def test_the_notice_names_the_parts_that_failed(page):
    broken = {"settings": '{"title": 5}'}
    modules = [{"name": "Rainfall", "state": broken}, broken]
    notice = notify(page, "note", note(2, modules=modules))
    for pointer in ("/modules/0/state/settings", "/modules/1/settings"):
        page.evaluate("(pointer) => draft.part('widget', pointer).then(Boolean)", pointer)
    names = "2 parts could not be read: “Rainfall” . settings, modules . #2 . settings"
    expect(notice).to_contain_text(re.compile(names))


def test_asking_twice_shows_one_list(page):
    browse(page, "note")
    dialog = browse(page, "note")
    press(dialog, "Close")
    assert result(page) == ["kept", None]
    expect(dialog).to_have_count(0)


def test_a_draft_that_cannot_be_opened_leads_to_its_copies(page, kept):
    recovery = recover(page, {"note": FAILING["invalid"]})
    press(recovery.get_by_role("group", name="note", exact=True), "See all copies")
    expect(entry(copies_dialog(page), "Before")).to_contain_text("cannot be compared")
    assert_accessible(page)
    press(entry(copies_dialog(page), "Before"), USE)
    [outcome] = outcomes(page)
    assert (outcome["choice"], outcome["draft"]["title"]) == ("reopened", "Before")
    assert FAILING["invalid"] in [copy["text"] for copy in page.evaluate("store.copies('note')")]


def test_a_copy_discarded_in_the_list_is_settled_in_the_recovery_dialog(page, kept):
    recovery = recover(page, {"note": None})
    expect(recovery).to_contain_text("Return the ladder")
    press(recovery, "See all copies")
    discard(entry(copies_dialog(page), "Aside"))
    expect(copies_dialog(page)).to_contain_text("Discarded.")
    press(copies_dialog(page), "Close")
    assert outcomes(page)[0]["conflicts"][0]["choice"] == "discarded"


def test_the_notice_leads_to_the_copy_of_a_part_that_failed(page):
    notice = notify(page, "note", note(2, widget='{"title": 5}'))
    page.evaluate("draft.part('widget', '/widget').then(() => draft.save({ widget: '{}' }))")
    expect(notice).to_have_accessible_name("Some of your draft could not be opened")
    assert_accessible(page)
    press(notice, "See all copies")
    expect(copies_dialog(page)).to_contain_text("a part of the draft could not be opened")
    assert downloaded(copies_dialog(page))["widget"] == '{"title": 5}'


@pytest.mark.parametrize("app_listens", [True, False])
def test_a_copy_used_from_the_notice_reaches_the_app_or_asks_for_a_reload(page, kept, app_listens):
    options = "{ onOpen: (draft) => { window.used = [draft.key, draft.document.title]; } }"
    notice = notify(page, "note", options=options if app_listens else "{}")
    press(notice, "Review edits")
    press(page.get_by_role("dialog"), "See all copies")
    press(entry(copies_dialog(page), "Aside"), USE)
    if app_listens:
        expect(notice).to_have_count(0)
        assert page.evaluate("used") == ["note", "Aside"]
    else:
        expect(notice).to_contain_text("The copy has taken the draft's place")
        assert buttons(notice) == ["Reload", "Dismiss"]
        assert_accessible(page)
