"""Tabs follow each other's saves, in the same way under each adapter."""

import json

import pytest
from playwright.sync_api import expect

from e2e.frontend.support import runtime_held, shows, stored, texts, until
from e2e.frontend.tabs import add, beside, copied_texts, fill_storage, run_app, until_stored

pytestmark = pytest.mark.slow

each_app = pytest.mark.parametrize("app", ["useDraft", "zustand"])


@pytest.fixture
def tabs(site, open_tab):
    def start(app, options=None):
        first = open_tab(site.url)
        return run_app(first, app, options), run_app(beside(first), app, options)

    return start


@each_app
def test_tabs_take_turns_with_no_conflict_and_no_echo(tabs, app):
    turns = ["A1", "B1", "A2", "B2"]
    pages = tabs(app)
    for page in pages:
        page.evaluate(
            """async () => {
                window.saves = 0;
                const { setItem } = Storage.prototype;
                Storage.prototype.setItem = function (key, text) {
                    saves += key === "notes";
                    setItem.call(this, key, text);
                };
            }"""
        )
    for turn, text in enumerate(turns):
        add(pages[turn % 2], text)
        shows(pages[1 - turn % 2].locator("output"), ",".join(turns[: turn + 1]))
    assert texts(stored(pages[0])["state"]) == turns
    assert copied_texts(pages[0]) == []
    assert sum(page.evaluate("saves") for page in pages) == len(turns)


def test_tabs_follow_in_indexeddb_too(tabs):
    first, second = tabs("zustand", {"storage": "indexedDB"})
    add(first, "A")
    shows(second.locator("output"), "A")
    add(second, "B")
    shows(first.locator("output"), "A,B")


@each_app
def test_a_tab_catches_up_when_it_returns_and_only_if_it_must(tabs, app):
    first, second = tabs(app)
    come_back = "document.dispatchEvent(new Event('visibilitychange'))"
    second.evaluate(f"isDeaf = true; window.before = state.draft; {come_back}")
    second.evaluate("state.draft.store.open('notes').then(() => state.draft.store.list())")
    assert second.evaluate("state.draft === before")
    add(first, "A")
    until_stored(second, "A")
    shows(second.locator("output"), "")
    second.evaluate(come_back)
    shows(second.locator("output"), "A")


@each_app
def test_a_half_typed_field_keeps_its_text_focus_and_caret(tabs, app):
    first, second = tabs(app)
    second.get_by_label("New").press_sequentially("Hlf")
    second.evaluate("document.activeElement.setSelectionRange(1, 1)")
    add(first, "A")
    shows(second.locator("output"), "A")
    second.keyboard.type("a")
    second.keyboard.press("Enter")
    shows(first.locator("output"), "A,Half")


@each_app
def test_crossing_edits_make_one_copy_once_the_typing_ends(tabs, app):
    first, second = tabs(app)
    second.evaluate("isDeaf = true")
    add(first, "Theirs")
    until_stored(second, "Theirs")
    second.get_by_label("First").press_sequentially("Mine", delay=60)
    until(second, "state.draft.failedSave?.copy?.text.includes('Mine')")
    expect(second.get_by_label("First")).to_have_value("Mine")

    second.get_by_label("First").blur()
    shows(second.locator("output"), "Theirs")
    expect(second.get_by_role("button", name="Review edits")).to_be_visible()
    assert second.evaluate("[state.draft.conflicts.length, state.saveError]") == [1, None]
    assert copied_texts(second) == [["Mine"]]
    add(second, "Next")
    shows(first.locator("output"), "Theirs,Next")
    assert copied_texts(second) == [["Mine"]]


def test_edits_of_different_fields_are_both_saved_and_leave_no_copy(tabs):
    first, second = tabs("zustand")
    second.evaluate("isDeaf = true")
    add(first, "A")
    until_stored(second, "A")
    second.evaluate("store.setState({ newestFirst: true, menuOpen: true })")
    until(first, "store.getState().newestFirst")
    assert texts(stored(first)["state"]) == ["A"]
    second.evaluate("store.setState({})")  # This resolves when the save has tidied up.
    assert copied_texts(second) == second.evaluate("state.draft.conflicts") == []
    assert second.evaluate("[store.getState().menuOpen, state.saveError]") == [True, None]


def test_a_field_that_the_other_tab_left_alone_stays_the_same_object(tabs):
    first, second = tabs("zustand")
    add(first, "A")
    shows(second.locator("output"), "A")
    second.evaluate("window.notes = store.getState().notes")
    first.evaluate("store.setState({ newestFirst: true })")
    until(second, "store.getState().newestFirst")
    assert second.evaluate("store.getState().notes === notes")


def test_a_save_that_a_timer_held_back_does_not_undo_the_other_tab(tabs):
    first, second = tabs("useDraft")
    second.evaluate("void (window.late = state.save)")
    add(first, "A")
    shows(second.locator("output"), "A")
    second.evaluate("late({ state: { notes: [], newestFirst: true } })")
    assert texts(stored(second)["state"]) == ["A"]
    until(second, "state.draft.conflicts.length === 1")


def test_an_editor_with_its_own_state_does_not_undo_the_other_tab(tabs):
    first, second = tabs("ownState")
    add(first, "A")
    until(second, "state.draft.status === 'ready'")
    add(second, "B")
    until(second, "state.saveError?.reason === 'conflict'")
    shows(second.locator("output"), "B")
    assert texts(stored(second)["state"]) == ["A"]
    assert copied_texts(second) == [["B"]]

    second.evaluate("state.reopen()")
    shows(second.locator("output"), "A")
    add(second, "C")
    until(first, "state.draft.document?.state.notes.length === 2")
    # This save builds on the followed document.
    first.evaluate(
        "state.draft.save({ state: { ...state.draft.document.state, newestFirst: true } })"
    )
    assert texts(stored(first)["state"]) == ["A", "C"]


@each_app
def test_a_newer_release_interrupts_nobody_until_they_edit(tabs, app):
    first, second = tabs(app)
    first.evaluate("""render(null); localStorage.notes = '{"state": {}, "version": 99}'""")
    until_stored(second, "99")
    add(second, "B")
    until(second, "state.status === 'needs-recovery'")
    assert (stored(second)["version"], copied_texts(second)) == (99, [["B"]])


@each_app
def test_a_failed_save_reaches_the_notice(site, open_tab, app):
    page = run_app(open_tab(site.url), app)
    fill_storage(page)
    add(page, "No room")
    until(page, "state.saveError?.reason === 'quota'")
    expect(page.get_by_role("button", name="Retry")).to_be_visible()
    page.evaluate("localStorage.clear()")
    page.get_by_role("button", name="Retry").click()
    until(page, "!state.saveError")
    assert texts(stored(page)["state"]) == ["No room"]

    add(run_app(beside(page), app), "B")
    shows(page.locator("output"), "No room,B")
    assert copied_texts(page) == []


def test_an_edit_that_was_undone_crosses_nothing(tabs):
    first, second = tabs("zustand")
    second.evaluate("isDeaf = true")
    add(first, "A")
    until_stored(second, "A")
    second.evaluate("store.setState({ newestFirst: true }), store.setState({ newestFirst: false })")
    shows(second.locator("output"), "A")
    second.evaluate("store.getState().add('B')")
    assert copied_texts(second) == second.evaluate("state.draft.conflicts") == []


def test_a_crossing_edit_of_the_wrapper_alone_is_kept(tabs):
    first, second = tabs("wrapped")
    first.evaluate("state.save({ state: { notes: [], newestFirst: false } }, { title: 'Old' })")
    until(second, "state.document")
    second.evaluate("isDeaf = true")
    first.evaluate("state.save({ state: { notes: [], newestFirst: true } })")
    until(second, "localStorage.wrapped.includes('true')")
    second.evaluate("state.save({ ...state.document }, { title: 'Renamed' })")
    until(second, "state.document.state.newestFirst")
    [copy] = second.evaluate("state.draft.conflicts")
    assert (stored(second, "wrapped")["title"], "Renamed" in copy["text"]) == ("Old", True)


def test_an_edit_outlives_a_tab_that_is_left_while_it_catches_up(site, tabs):
    first, second = tabs("zustand")
    old = '{"state": {"notes": ["From an earlier release"]}, "version": 0}'
    with runtime_held(site):
        first.evaluate("(old) => { localStorage.notes = old; }", old)
        while not site.runtime_requests():
            second.evaluate("new Promise(requestAnimationFrame)")
        add(second, "Mine")
        second.reload()
    assert ["Mine"] in [
        texts(json.loads(copy["text"])["state"])
        for copy in run_app(second, "zustand").evaluate("state.draft.conflicts")
    ]


def test_two_editors_of_one_draft_in_one_tab_follow_each_other(site, open_tab):
    page = run_app(open_tab(site.url), "useDraft")
    page.evaluate("void (window.store = notesStore())")
    add(page, "A")
    until(page, "store.getState().notes.length")
    page.evaluate("store.getState().add('B')")
    shows(page.locator("output"), "A,B")
    assert copied_texts(page) == []


def test_a_copy_that_is_still_being_deleted_is_not_offered(tabs):
    first, second = tabs("zustand")
    second.evaluate(
        """() => {
            isDeaf = true;
            const { store } = state.draft;
            const { discardCopy } = store;
            store.discardCopy = (copy) => new Promise((done) => {
                window.release = () => done(discardCopy(copy));
            });
        }"""
    )
    add(first, "A")
    until_stored(second, "A")
    second.evaluate(
        "void (store.setState({ newestFirst: true }), store.setState({ newestFirst: false }))"
    )
    until(second, "window.release")
    second.evaluate("window.before = state.draft; state.reopen(); drafts.copies().then(release)")
    until(second, "state.draft && state.draft !== before")
    assert second.evaluate("state.draft.conflicts") == []


def test_a_part_that_failed_is_still_known_after_following(tabs):
    first, second = tabs("useDraft")
    add(first, '{"version": 99}')
    until(second, "state.document")
    second.evaluate("state.draft.part('fragile', '/state/notes/0/text').then(() => {})")
    add(first, "B")
    until(second, "state.document.state.notes[1] && state.draft.failedParts.length === 1")
