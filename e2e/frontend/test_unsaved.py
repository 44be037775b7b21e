"""What becomes of a state that is only in memory: refused edits, discards and sign-outs."""

import pytest

from e2e.frontend.support import discard, runtime_held, shows, stored, texts, until
from e2e.frontend.tabs import (
    add,
    beside,
    copied_texts,
    fill_storage,
    free_storage,
    run_app,
    until_stored,
)

pytestmark = pytest.mark.slow


def reopen(page):
    page.evaluate("window.before = state.draft; state.reopen()")
    until(page, "state.draft && state.draft !== before")


def assert_no_trace(page, storage="localStorage"):
    assert "Private" not in page.evaluate(
        f"""async () => JSON.stringify([
            {storage}, window.store?.getState(), state, await state.draft.store.copies(),
            document.body.innerText, [...document.querySelectorAll("input")].map((x) => x.value),
        ])"""
    )


@pytest.fixture
def crossed(site, open_tab):
    """`crossed(before)` gives a tab whose edit "Mine" has crossed another tab's save."""

    def cross(before=lambda page: None):
        first = run_app(open_tab(site.url), "zustand")
        second = run_app(beside(first), "zustand")
        second.evaluate("isDeaf = true")
        add(first, "Theirs")
        until_stored(second, "Theirs")
        before(second)
        second.evaluate("store.getState().add('Mine')")
        shows(second.locator("output"), "Theirs")
        return second

    return cross


def test_an_edit_refused_in_a_full_storage_outlives_its_tab(crossed):
    page = crossed(fill_storage)
    assert page.evaluate("state.draft.conflicts.map((copy) => copy.persisted)") == [True]
    page.reload()
    free_storage(page)
    assert copied_texts(run_app(page, "zustand")) == [["Mine"]]
    assert page.evaluate("state.draft.conflicts.length") == 1


def test_a_refused_edit_is_kept_once_and_stays_discarded(crossed):
    page = crossed()
    reopen(page)
    assert copied_texts(page) == [["Mine"]]
    page.evaluate("state.draft.store.discardCopy(state.draft.conflicts[0])")
    reopen(page)
    add(page, "Next")
    until_stored(page, "Next")
    page.reload()
    assert copied_texts(run_app(page, "zustand")) == []


def test_an_edit_with_no_room_is_saved_by_a_reopen_and_leaves_no_copy(site, open_tab):
    page = run_app(open_tab(site.url), "zustand")
    fill_storage(page)
    page.evaluate("store.getState().add('Mine')")
    reopen(page)
    page.evaluate("store.setState({})")
    assert copied_texts(page) == [["Mine"]]
    free_storage(page)
    reopen(page)
    page.evaluate("store.setState({})")
    assert (texts(stored(page)["state"]), copied_texts(page)) == (["Mine"], [])


@pytest.mark.parametrize(("key", "left"), [("notes", []), ("notes~copy-1", ["Earlier"])])
def test_after_a_discard_the_app_goes_on_with_what_its_own_key_holds(site, open_tab, key, left):
    page = run_app(open_tab(site.url), "zustand")
    page.evaluate("store.getState().add('Earlier')")
    page.evaluate(
        """async (key) => {
            localStorage[key] = JSON.stringify({ state: {}, version: 3, deep: JSON.parse(
                "[".repeat(200) + "]".repeat(200)) });
            state.reopen(await state.draft.store.open(key));
        }""",
        key,
    )
    discard(page)
    until(page, "state.status === 'ready'")
    page.evaluate("store.setState({ newestFirst: true })")
    assert (texts(stored(page)["state"]), stored(page)["state"]["newestFirst"]) == (left, True)
    assert copied_texts(page) == []


@pytest.mark.parametrize("app", ["useDraft", "ownState", "zustand"])
@pytest.mark.parametrize("where", ["here", "elsewhere"])
def test_a_sign_out_empties_every_tab_and_nothing_comes_back(site, open_tab, app, where):
    first = open_tab(site.url)
    page = run_app(beside(first), app)
    add(page, "Private note")
    until_stored(page, "Private note")
    page.get_by_label("New").fill("Private and half typed")
    page.evaluate("window.store?.setState({ menuOpen: 'Private' })")
    (page if where == "here" else first).evaluate(
        """async () => {
            await drafts.clear();
            await (await drafts.open("notes")).save({ state: { notes: [], newestFirst: true } });
        }"""
    )
    until(page, "state.draft?.isDeleted() && state.draft.status === 'missing'")
    shows(page.locator("output"), "")
    until_stored(page, '"newestFirst":true')
    assert_no_trace(page)

    add(page, "Private and late")
    until(page, "state.saveError?.reason === 'conflict'")
    reopen(page)
    assert_no_trace(page)
    add(page, "Next")
    until_stored(page, "Next")
    assert texts(stored(page)["state"]) == ["Next"]


def test_the_next_user_does_not_work_in_the_previous_users_copy(site, open_tab):
    page = run_app(open_tab(site.url), "zustand")
    page.evaluate("state.draft.store.open('notes~copy-1').then(state.reopen)")
    until(page, "state.draft?.key === 'notes~copy-1'")
    page.evaluate("drafts.clear()")
    until(page, "state.draft?.isDeleted()")
    reopen(page)
    assert page.evaluate("state.draft.key") == "notes"


@pytest.mark.parametrize("edit", ["{ newestFirst: true }", "{ newestFirst: 'Invalid' }"])
def test_a_state_never_moves_to_the_draft_of_another_name(site, open_tab, edit):
    page = run_app(open_tab(site.url), "zustand")
    page.evaluate("store.getState().add('Private')")
    page.evaluate(f"store.persist.setOptions({{ name: 'other' }}), store.setState({edit})")
    until(page, "state.draft?.key === 'other'")
    assert_no_trace(page, "localStorage.other")
    assert "Private" in page.evaluate("drafts.copies('notes')")[0]["text"]


def test_clearing_the_storage_leaves_no_copy_for_the_next_user(crossed):
    page = crossed()
    page.evaluate("state.draft.store.openCopy(state.draft.conflicts[0]).then(Boolean)")
    page.evaluate("state.draft.setAside({ state: { notes: ['Mine too'] } })")
    page.evaluate("store.persist.clearStorage()")
    until(page, "!state.draft.conflicts.length && !(await drafts.list()).length")
    assert page.evaluate("drafts.copies()") == []


def test_a_tab_that_missed_the_sign_out_keeps_nothing(site, open_tab):
    first = open_tab(site.url)
    page = run_app(beside(first), "zustand")
    page.evaluate("isDeaf = true; store.setState({ newestFirst: 'Private, and invalid' })")
    first.evaluate("drafts.clear()")
    until(page, "localStorage['portside:1:cleared']")
    reopen(page)
    assert_no_trace(page)


def test_an_edit_made_during_recovery_ends_with_the_sign_in(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical", "too-new")
    first = open_tab(site.url)
    page = beside(first)
    page.evaluate("renderApp('zustand')")
    until(page, "window.state?.status === 'needs-recovery'")
    page.evaluate("store.getState().add('Private')")
    first.evaluate("drafts.clear()")
    until(page, "state.status === 'ready'")
    assert_no_trace(page)


def test_an_edit_made_while_loading_ends_with_the_sign_in(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical")
    first = open_tab(site.url)
    page = beside(first)
    with runtime_held(site):
        page.evaluate("renderApp('zustand')")
        until(page, "window.state?.progress")
        page.evaluate("store.getState().add('Private')")
        first.evaluate("drafts.clear()")
    until(page, "state.status === 'ready'")
    assert_no_trace(page)


def test_a_wrapper_is_saved_and_ends_with_the_sign_in(site, open_tab):
    page = run_app(open_tab(site.url), "wrapped")
    page.evaluate("window.blank = { state: { notes: [], newestFirst: false } }")
    page.evaluate("state.save(blank, { title: 'First' })")
    page.evaluate("state.save(blank, { title: 'Private' })")
    assert stored(page, "wrapped")["title"] == "Private"
    page.evaluate("state.draft.store.clear()")
    until(page, "state.draft?.isDeleted()")
    reopen(page)
    page.evaluate("state.save(blank)")
    assert list(stored(page, "wrapped")) == ["document"]
