from itertools import groupby

import pytest
from playwright.sync_api import expect

from e2e.frontend.support import discard, run_module, runtime_held, shows, stored, texts, until

pytestmark = pytest.mark.slow


def test_loading_with_progress_then_ready_with_one_open_in_strict_mode(
    site, open_tab, portside_drafts
):
    portside_drafts.add_fixture("notes", "notes", "v2/own-colour")
    page = open_tab(site.url)
    with runtime_held(site):
        page.evaluate("render('notes')")
        until(page, "state.progress?.loaded > 0")
        shows(page.locator("output"), "loading")
    shows(page.locator("output"), "ready ready")

    assert page.evaluate("[opens, state.draft.fromVersion]") == [["notes"], 2]
    last = [seen["progress"] for seen in page.evaluate("renders") if seen["progress"]][-1]
    assert last["loaded"] == last["total"] > 10**6
    expect(page.get_by_role("listitem")).to_contain_text(["Colour replaced"])
    page.evaluate("state.draft.save({ state: { notes: [], newestFirst: true } })")
    assert stored(page) == {"state": {"notes": [], "newestFirst": True}, "version": 3}
    page.evaluate("render(null)")
    expect(page.get_by_role("listitem")).to_have_count(0)


def test_a_slow_draft_never_shows_under_the_next_key(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("old", "notes", "v0/typical")
    portside_drafts.add_fixture("new", "notes", "v1/typical", "current")
    page = open_tab(site.url)
    with runtime_held(site):
        page.evaluate("render('old')")
        until(page, "opens.length")
        page.evaluate("render('new')")
        shows(page.locator("output"), "ready ready")
    until(page, "JSON.parse(localStorage.old).version === 3")
    assert texts(page.evaluate("state.draft.document.state")) == ["Buy milk", "Book the ferry"]
    page.evaluate("render('none')")
    shows(page.locator("output"), "ready missing")
    assert all(seen["key"] in (None, seen["asked"]) for seen in page.evaluate("renders"))


def test_going_on_with_another_draft_unmounts_the_editor_first(site, open_tab):
    """Or it would save its own state over that draft."""
    page = open_tab(site.url)
    page.evaluate("render('notes')")
    shows(page.locator("output"), "ready missing")
    page.evaluate("state.draft.store.open('notes~copy-1').then(state.reopen)")
    until(page, "state.draft?.key === 'notes~copy-1'")
    keys = [key for key, _ in groupby(seen["key"] for seen in page.evaluate("renders"))]
    assert keys == [None, "notes", None, "notes~copy-1"]


def test_needs_recovery_shows_one_dialog_and_follows_the_choice(site, open_tab, portside_drafts):
    portside_drafts.add_text("notes", '{"state": {"no')
    page = open_tab(site.url)
    page.evaluate("render('notes')")
    shows(page.locator("output"), "needs-recovery invalid")
    page.get_by_role("button", name="Not now").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert page.evaluate("localStorage.notes") == '{"state": {"no'

    page.evaluate("state.reopen(new Event('click'))")
    discard(page)
    shows(page.locator("output"), "ready missing")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_unmounting_closes_the_dialog(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical", "too-new")
    page = open_tab(site.url)
    page.evaluate("render('notes')")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.evaluate("render(null)")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert stored(page)["version"] == 4


def test_server_side_rendering_shows_loading_and_touches_nothing(app):
    source = """
        import { createElement } from "react";
        import { renderToString } from "react-dom/server";
        import { create, useStore } from "zustand";
        const globals = Object.getOwnPropertyNames(globalThis).length;
        const { createStore } = await import("./porters/index.js");
        const { useDraft, useDraftDialogs } = await import("./porters/react.js");
        const { persistDraft } = await import("./porters/zustand.js");
        const drafts = createStore({ domain: "notes" });
        const useNotes = create(persistDraft(() => ({}), { domain: "notes", name: "notes" }));
        await useNotes.setState({ notes: [] });
        function Page() {
          const state = useDraft(drafts, "notes");
          useDraftDialogs(state);
          return `${state.status} ${useStore(useNotes.draft).status}`;
        }
        console.log(Object.getOwnPropertyNames(globalThis).length - globals);
        console.log(renderToString(createElement(Page)), (await drafts.open("notes")).status);
    """
    # That Node exits by itself shows that no timer or channel is left open.
    assert run_module(source, app).split() == ["0", "loading", "loading", "storage-unavailable"]
