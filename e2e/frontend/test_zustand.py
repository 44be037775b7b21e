import json

import pytest
from playwright.sync_api import expect

from e2e.frontend.support import runtime_held, stored, texts, until

pytestmark = pytest.mark.slow

STATES = [
    {"notes": ["Buy milk"]},
    {"notes": [{"id": 1, "text": "Buy milk"}]},
    {"notes": [{"id": 1, "text": "Buy milk", "colour": "yellow"}], "newestFirst": False},
]


def start(page, options="{}", status="ready"):
    page.evaluate(f"void (window.store = notesStore({options}))")
    until(page, f"store.draft.getState().status === '{status}'")


def state(page):
    return page.evaluate("store.getState()")


def test_it_takes_over_what_the_real_library_wrote_at_each_version(site, open_tab):
    page = open_tab(site.url)
    page.evaluate(
        """(states) => states.forEach((state, version) => {
            const options = version ? { name: `v${version}`, version } : { name: "v0" };
            createState(persist(() => ({ act() {} }), options)).setState(state);
        })""",
        STATES,
    )
    assert [stored(page, f"v{version}")["version"] for version in range(3)] == [0, 1, 2]
    page.reload()
    for version in range(3):
        start(page, f"{{ name: 'v{version}' }}")
        assert page.evaluate("store.persist.hasHydrated()")
        assert state(page)["notes"] == STATES[2]["notes"]
        assert stored(page, f"v{version}") == {"state": STATES[2], "version": 3}
        page.evaluate("store.getState().add('Next')")
        assert texts(stored(page, f"v{version}")["state"]) == ["Buy milk", "Next"]


def test_the_same_failing_upgrade_loses_the_draft_with_the_stock_storage_only(site, open_tab):
    text = json.dumps({"state": {"title": None, "body": "Years of work"}, "version": 0})
    page = open_tab(site.url)
    page.evaluate(
        """(text) => {
            localStorage.stock = localStorage.ours = text;
            const defaults = () => ({ title: "", body: "" });
            const migrate = (state) => ({ ...state, title: state.title.trim() });
            window.stock = createState(persist(defaults, { name: "stock", version: 1, migrate }));
            window.ours = createState(persistDraft(defaults, { name: "ours", domain: "fragile" }));
        }""",
        text,
    )
    until(page, "ours.draft.getState().status === 'needs-recovery'")
    page.evaluate("Promise.all([stock, ours].map((store) => store.setState({ title: 'New' })))")

    assert stored(page, "stock") == {"state": {"title": "New", "body": ""}, "version": 1}
    assert page.evaluate("localStorage.ours") == text
    assert page.evaluate("ours.draft.getState().draft.status") == "porter-failed"
    assert not page.evaluate("ours.persist.hasHydrated()")


def test_an_edit_during_loading_destroys_neither_the_draft_nor_itself(
    site, open_tab, portside_drafts
):
    portside_drafts.add_fixture("notes", "notes", "v0/typical")
    page = open_tab(site.url)
    with runtime_held(site):
        start(page, status="loading")
        until(page, "store.draft.getState().progress?.loaded > 0")
        page.evaluate("store.getState().add('Too early')")
        assert page.evaluate("localStorage.notes") == portside_drafts.texts["notes"]
    until(page, "store.draft.getState().status === 'ready'")
    assert texts(state(page)) == texts(stored(page)["state"]) == ["Buy milk", "Water the ferns"]

    assert page.evaluate("store.draft.getState().draft.conflicts.length") == 1
    page.reload()
    start(page)
    page.evaluate("void showIssues(store.draft.getState().draft)")
    page.get_by_role("button", name="Review edits").click()
    page.get_by_role("button", name="Open as a separate draft").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    copies = page.evaluate("store.draft.getState().draft.store.copies('notes')")
    assert [copy["kind"] for copy in copies] == ["original"]
    (copy,) = [key for key in page.evaluate("Object.keys(localStorage)") if "notes~copy-" in key]
    assert texts(stored(page, copy)["state"]) == ["Too early"]
    assert texts(stored(page)["state"]) == ["Buy milk", "Water the ferns"]


def test_an_early_edit_that_clashes_with_nothing_is_saved(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical", "current")
    page = open_tab(site.url)
    for name, notes in (("notes", ["Buy milk", "Water the ferns"]), ("absent", [])):
        page.evaluate(
            "(name) => (window.store = notesStore({ name })).setState({ newestFirst: true })", name
        )
        until(page, f"JSON.parse(localStorage.{name} ?? 'null')?.state.newestFirst")
        assert texts(state(page)) == texts(stored(page, name)["state"]) == notes
        assert page.evaluate("store.draft.getState().draft.conflicts") == []


def test_no_moment_of_hydration_lets_the_defaults_through(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical", "current")
    page = open_tab(site.url)
    page.evaluate(
        """async () => {
            // An edit in each microtask, from the moment that storage is read.
            async function pester() {
                for (let turn = 0; turn < 300; turn++) {
                    await null;
                    window.last = store.setState({ newestFirst: turn % 2 === 1 });
                }
            }
            const storage = {
                getItem: (key) => { window.pestering ??= pester(); return localStorage[key]; },
                setItem: (key, text) => (window.writes ??= []).push((localStorage[key] = text)),
            };
            window.store = notesStore({ storage });
        }"""
    )
    until(page, "window.writes")
    page.evaluate("pestering.then(() => last)")
    writes = page.evaluate("writes")
    assert 2 < len(writes) < 300, "hydration must end while the edits go on"
    assert all("Buy milk" in text for text in writes)


def test_a_version_and_migration_left_in_the_app_have_no_say(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical", "current")
    page = open_tab(site.url)
    start(page, "{ version: 1, migrate: () => ({ notes: [] }) }")
    assert page.evaluate("store.persist.getOptions().version") == 3
    page.evaluate("store.persist.setOptions({ version: 7 }), store.persist.rehydrate()")
    page.evaluate("store.getState().add('Next')")
    assert stored(page)["version"] == 3
    assert texts(stored(page)["state"]) == ["Buy milk", "Water the ferns", "Next"]
    assert site.runtime_requests() == []


def test_a_newer_draft_is_neither_relabelled_nor_cleared(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical", "too-new")
    page = open_tab(site.url)
    options = "{ onRehydrateStorage: () => (_, error) => { window.heard = error.name; } }"
    start(page, options, "needs-recovery")
    assert page.evaluate("heard") == "PortingTooNewError"
    page.evaluate("store.getState().add('Next'), heard = null, store.persist.clearStorage()")
    until(page, "heard")
    assert page.evaluate("localStorage.notes") == portside_drafts.texts["notes"]


def test_an_invalid_state_is_reported_until_it_is_mended(site, open_tab):
    page = open_tab(site.url)
    start(page)
    page.evaluate("store.setState({ newestFirst: 'yes' })")
    assert page.evaluate("store.draft.getState().saveError.errors[0].path") == "/state/newestFirst"
    assert page.evaluate("localStorage.notes") is None
    page.evaluate("store.setState({ newestFirst: false })")
    assert page.evaluate("store.draft.getState().saveError") is None

    page.evaluate("store.persist.clearStorage()")
    until(page, "!localStorage.notes")
    page.evaluate("store.getState().add('After')")
    assert texts(stored(page)["state"]) == ["After"]


def test_a_change_of_name_opens_that_draft_before_writing_to_it(site, open_tab, portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical", "current")
    portside_drafts.add_fixture("other", "notes", "v1/typical", "current")
    page = open_tab(site.url)
    start(page)
    page.evaluate(
        "store.persist.setOptions({ name: 'other' }), store.setState({ newestFirst: true })"
    )
    until(page, "JSON.parse(localStorage.other).state.newestFirst")
    assert texts(stored(page, "other")["state"]) == ["Buy milk", "Book the ferry"]
    assert page.evaluate("localStorage.notes") == portside_drafts.texts["notes"]


def test_sign_out_saves_nothing_until_the_state_is_reset_and_reopened(site, open_tab):
    page = open_tab(site.url)
    start(page)
    page.evaluate("store.draft.getState().draft.store.clear()")
    page.evaluate("store.getState().add('Private')")
    assert page.evaluate("store.draft.getState().saveError.reason") == "conflict"
    assert page.evaluate("localStorage.notes") is None

    page.evaluate("store.setState(store.getInitialState()); store.draft.getState().reopen()")
    until(page, "store.draft.getState().status === 'ready'")
    page.evaluate("store.getState().add('Next')")
    assert texts(stored(page)["state"]) == ["Next"]
