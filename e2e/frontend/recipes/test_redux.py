import json

import pytest
from portside.project import Project
from portside.testing.drafts import Drafts

from e2e.frontend.support import runtime_held, shows, until
from e2e.frontend.tabs import load

pytestmark = pytest.mark.slow

KEY = "persist:root"
READY = "reducer.draft.getState().status === 'ready'"
STOCK = """async (initial) => {
    const config = { key: "root", storage: webStorage };
    const reducer = reduxPersist.persistReducer(config, (state = initial) => state);
    const stock = configureStore({ reducer, middleware: () => [] });
    let persistor;
    await new Promise((done) => { persistor = reduxPersist.persistStore(stock, null, done); });
    await persistor.flush();
    return stock.getState();
}"""

GATED_APP = """() => {
    window.reducer = persistReduxDraft({ domain: "todos", key: "root" }, rootReducer);
    function makeStore() {
        const store = configureStore({ reducer, middleware: () => [] });
        return { store, persistor: reduxPersist.persistStore(store) };
    }
    function App() {
        Object.assign(window, useState(makeStore)[0]);
        const Todos = () => store.getState().todos.join();
        return createElement(PersistGate, { persistor, loading: "Loading" }, createElement(Todos));
    }
    const root = createRoot(document.querySelector("main"));
    root.render(createElement(StrictMode, {}, createElement(App)));
}"""


def start(page, options=None, condition=READY):
    """The recipe, or the same with other options."""
    if options is None:
        load(page, "redux-persist")
    else:
        page.evaluate(
            f"""() => {{
                const options = {{ domain: "todos", key: "root", ...{options} }};
                window.reducer = persistReduxDraft(options, rootReducer);
                window.store = configureStore({{ reducer, middleware: () => [] }});
                window.persistor = reduxPersist.persistStore(store);
            }}"""
        )
    until(page, condition)
    return page


def dispatch(page, action, payload):
    send = "([type, payload]) => (store.dispatch({ type, payload }), persistor.flush())"
    page.evaluate(send, [action, payload])


def text(page):
    return page.evaluate("(key) => localStorage[key]", KEY)


def slices(page):
    return {name: json.loads(value) for name, value in json.loads(text(page)).items()}


def copies(page):
    found = page.evaluate("reducer.draft.getState().draft.store.copies()")
    return [json.loads(copy["text"]) for copy in found if copy["kind"] == "conflict"]


def test_it_ports_what_the_real_library_wrote_and_the_library_reads_it_back(new_tab):
    page = new_tab()
    page.evaluate(STOCK, {"list": ['Say "hi"'], "filter": {"done": True}})
    assert slices(page)["_persist"] == {"version": -1, "rehydrated": True}
    start(page)
    assert page.evaluate("persistor.getState().bootstrapped")
    dispatch(page, "menu/set", True)
    dispatch(page, "todos/add", "Next")
    todos = ['Say "hi"', "Next"]
    stamp = {"version": 0, "rehydrated": True}
    assert slices(page) == {"todos": todos, "filter": {"done": True}, "_persist": stamp}
    assert new_tab().evaluate(STOCK, {"todos": []})["todos"] == todos


def test_no_timeout_lets_an_action_overwrite_a_draft_that_waits_for_python(new_tab, recipes_site):
    page = new_tab()
    page.evaluate(STOCK, {"list": ["Years of work"]})
    before = text(page)
    with runtime_held(recipes_site):
        options = "{ timeout: 1, throttle: 1, version: 9, migrate: async () => ({}) }"
        start(page, options, "reducer.draft.getState().progress?.loaded > 0")
        dispatch(page, "todos/add", "Too early")
        assert (text(page), page.evaluate("persistor.getState().bootstrapped")) == (before, False)
    until(page, READY)
    assert slices(page)["todos"] == page.evaluate("store.getState().todos") == ["Years of work"]
    assert [copy["todos"] for copy in copies(page)] == [["Too early"]]


def test_a_draft_that_fails_opens_the_gate_and_is_never_written(new_tab):
    page = new_tab()
    before = json.dumps({"todos": "[]", "_persist": '{"version":1}'})
    page.evaluate("([key, text]) => { localStorage[key] = text; }", [KEY, before])
    start(page, condition="persistor.getState().bootstrapped")
    assert page.evaluate("reducer.draft.getState().draft.status") == "too-new"
    dispatch(page, "todos/add", "Next")
    page.evaluate("persistor.purge()")
    assert text(page) == before


def test_a_planted_fixture_opens_and_is_stored_in_the_librarys_form(new_tab, recipe_project):
    drafts = Drafts(Project(recipe_project)).add_fixture(KEY, "todos", "v0/plain", "current")
    page = new_tab()
    page.evaluate("(texts) => void Object.assign(localStorage, texts)", drafts.texts)
    dispatch(start(page), "todos/add", "Next")
    assert slices(page)["todos"] == ["Milk", "Next"]


def test_an_action_in_the_same_tick_as_persist_store_is_saved(new_tab):
    page = new_tab()
    early = """() => {
        window.reducer = persistReduxDraft({ domain: "todos", key: "root" }, rootReducer);
        const store = configureStore({ reducer, middleware: () => [] });
        reduxPersist.persistStore(store);
        store.dispatch({ type: "todos/add", payload: "Early" });
    }"""
    page.evaluate(early)
    until(page, f"localStorage['{KEY}']?.includes('Early')")


def test_tabs_follow_each_other_and_a_merging_reconciler_brings_nothing_back(new_tab):
    options = "{ stateReconciler: autoMergeLevel2, whitelist: ['todos', 'filter'] }"
    first, second = start(new_tab(), options), start(new_tab(), options)
    dispatch(second, "menu/set", True)
    dispatch(first, "filter/set", {"done": True})
    until(second, "store.getState().filter.done")
    dispatch(first, "filter/set", {})
    until(second, "!store.getState().filter.done")
    dispatch(second, "todos/add", "B")
    until(first, "store.getState().todos.length")
    assert (slices(first)["filter"], copies(first), copies(second)) == ({}, [], [])
    assert second.evaluate("[store.getState().menu, persistor.getState()]") == [
        True,
        {"registry": [], "bootstrapped": True},
    ]


def test_transforms_an_encoding_pause_and_purge(new_tab):
    options = """{
        keyPrefix: "app:", encode: btoa, decode: atob,
        transforms: [reduxPersist.createTransform(
            (set) => Array.from(set), (list) => new Set(list), { whitelist: ["filter"] })],
    }"""
    first = new_tab()
    first.evaluate(
        """localStorage["app:root"] = btoa(JSON.stringify(
            { todos: "[]", filter: '["a"]', _persist: '{"version":0}' }))"""
    )
    start(first, options)
    assert first.evaluate("store.getState().filter.has('a')")

    def stored():
        return json.loads(first.evaluate("atob(localStorage['app:root'])"))

    first.evaluate("persistor.pause()")
    dispatch(first, "todos/add", "Paused")
    assert stored()["todos"] == "[]"
    first.evaluate("persistor.persist(), persistor.flush()")
    assert (stored()["todos"], stored()["filter"]) == ('["Paused"]', '["a"]')

    first.evaluate("persistor.purge()")
    assert first.evaluate("localStorage['app:root']") is None
    dispatch(start(new_tab(), options), "todos/add", "B")
    until(first, "store.getState().todos.join() === 'B'")


def test_a_sign_out_in_another_tab_resets_every_slice(new_tab):
    first, second = start(new_tab()), start(new_tab())
    dispatch(second, "menu/set", "Private")
    dispatch(second, "todos/add", "Private")
    first.evaluate("reducer.draft.getState().draft.store.clear()")
    until(second, "reducer.draft.getState().draft?.isDeleted()")
    until(second, "!JSON.stringify(store.getState()).includes('Private')")
    dispatch(second, "todos/add", "Private and late")
    second.evaluate("reducer.draft.getState().reopen()")
    until(second, READY)
    dispatch(second, "todos/add", "Next")
    assert (slices(second)["todos"], copies(second)) == (["Next"], [])


def test_persist_gate_waits_for_python_with_a_store_that_strict_mode_makes_twice(
    new_tab, recipes_site
):
    page = new_tab()
    page.evaluate(STOCK, {"list": ["Years of work"]})
    with runtime_held(recipes_site):
        page.evaluate(GATED_APP)
        shows(page.locator("main"), "Loading")
    shows(page.locator("main"), "Years of work")
    dispatch(page, "todos/add", "Next")
    assert (slices(page)["todos"], copies(page)) == (["Years of work", "Next"], [])


def test_a_second_store_of_one_reducer_does_not_save_its_defaults(new_tab):
    page = start(new_tab())
    dispatch(page, "todos/add", "Years of work")
    page.evaluate(
        """() => {
            window.store = configureStore({ reducer, middleware: () => [] });
            window.persistor = reduxPersist.persistStore(store);
            return persistor.flush();
        }"""
    )
    assert slices(page)["todos"] == ["Years of work"]
    until(page, "persistor.getState().bootstrapped")
    dispatch(page, "todos/add", "Next")
    assert (slices(page)["todos"], copies(page)) == (["Years of work", "Next"], [])


def test_a_purge_leaves_no_original_for_the_next_user(new_tab):
    page = new_tab()
    page.evaluate(STOCK, {"list": ["Private"]})
    start(page).evaluate("persistor.purge()")
    assert page.evaluate("reducer.draft.getState().draft.store.copies()") == []


def test_a_purge_after_a_sign_out_succeeds_and_spares_the_next_user(new_tab):
    page = start(new_tab())
    page.evaluate("reducer.draft.getState().draft.store.clear()")
    dispatch(start(new_tab()), "todos/add", "Next")
    until(page, f"localStorage['{KEY}']")
    page.evaluate("persistor.purge()")
    assert slices(page)["todos"] == ["Next"]
