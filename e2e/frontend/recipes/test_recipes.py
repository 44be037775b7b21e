"""Pinia, jotai, idb-keyval and Dexie."""

import json

import pytest

from e2e.frontend.support import stored, until
from e2e.frontend.tabs import load

pytestmark = pytest.mark.slow

STATES = {
    "Pinia": ("tasks.items", "(item) => void tasks.items.push(item)"),
    "jotai": (
        "getDefaultStore().get(tasks).items",
        """(item) => getDefaultStore().set(
            tasks, (state) => ({ ...state, items: [...state.items, item] }))""",
    ),
}
DATABASES = {
    "idb-keyval": "{ get: keyval.get, put: keyval.set, keys: keyval.keys }",
    "Dexie": """{
        get: (id) => db.tasks.get(id, ({ id, ...rest }) => rest),
        put: (id, value) => db.tasks.put({ id, ...value }),
        keys: () => db.tasks.toCollection().primaryKeys(),
    }""",
}


@pytest.mark.parametrize("library", STATES)
def test_a_state_is_ported_saved_followed_and_signed_out(new_tab, library):
    items, add = STATES[library]
    first, second = new_tab(), new_tab()
    first.evaluate("""localStorage.tasks = '{"version": 0, "list": ["b", "a"]}'""")
    for page in (first, second):
        until(load(page, library), "sync.getState().status === 'ready'")
    first.evaluate(add, "c")
    until(second, f"{items}.join() === 'a,b,c'")
    second.evaluate(add, "d")
    until(first, f"{items}.join() === 'a,b,c,d'")
    assert stored(first, "tasks") == {"version": 1, "items": list("abcd"), "zoom": 1}
    kinds = first.evaluate("sync.getState().draft.store.copies()")
    assert [copy["kind"] for copy in kinds] == ["original"]

    first.evaluate("sync.getState().draft.store.clear()")
    until(second, f"!{items}.length && sync.getState().draft")
    second.evaluate("sync.getState().reopen()")
    until(second, "sync.getState().status === 'ready'")
    second.evaluate(add, "Next")
    until(second, "localStorage.tasks")
    assert stored(second, "tasks") == {"version": 1, "items": ["Next"]}


@pytest.fixture(params=DATABASES)
def database(new_tab, request):
    page = load(new_tab(), request.param)
    page.evaluate(f"void (window.records = {DATABASES[request.param]})")
    return page


def test_a_record_is_ported_and_stays_an_object(database):
    old = {"version": 0, "list": ["b", "a"]}
    database.evaluate("(old) => records.put('tasks-1', old)", old)
    save = """async () => {
        const draft = await drafts.open("tasks-1");
        await draft.save({ ...draft.document, items: [...draft.document.items, "c"] });
        return records.get("tasks-1");
    }"""
    assert database.evaluate(save) == {"version": 1, "items": ["a", "b", "c"], "zoom": 1}
    assert [json.loads(copy["text"]) for copy in database.evaluate("drafts.copies()")] == [old]
    assert database.evaluate("records.keys()") == ["tasks-1"]
    database.evaluate("drafts.clear()")
    assert database.evaluate("Promise.all([records.keys(), drafts.copies()])") == [[], []]


def test_a_value_that_json_cannot_hold_is_refused_before_anything_is_written(database):
    found = database.evaluate(
        """async () => {
            const results = {};
            for (const value of [new Blob(["photo"]), new Date(), new Map(), new Uint8Array(1)]) {
                await records.put("tasks-1", { version: 0, list: [value] });
                const { status, error } = await drafts.open("tasks-1");
                const { version, list } = await records.get("tasks-1");
                const { name } = value.constructor;
                results[name] = [status, error.message, version, list[0].constructor.name];
            }
            const draft = await drafts.open("tasks-2");
            const reason = await draft.save({ file: new Blob([]) }).catch(({ reason }) => reason);
            return [results, reason, await records.keys()];
        }"""
    )
    assert found[1:] == ["invalid", ["tasks-1"]]
    for name, (status, message, version, kept) in found[0].items():
        assert (status, version, kept) == ("storage-unavailable", 0, name)
        assert f"at /list/0: is of type {name}" in message


def test_a_database_may_answer_null_for_an_absent_record(new_tab):
    status = new_tab().evaluate(
        """async () => {
            const { createStore } = await import("/porters/index.js");
            const { objectStorage } = await import("/porters/objects.js");
            const storage = objectStorage({ name: "forage", get: () => null, keys: () => [] });
            return (await createStore({ domain: "tasks", storage }).open("tasks-1")).status;
        }"""
    )
    assert status == "missing"


def test_a_refused_record_does_not_stop_a_listing_or_a_sign_out(database):
    database.evaluate("records.put('tasks-1', { version: 0, list: [new Blob([])] })")
    assert [draft["state"] for draft in database.evaluate("drafts.list()")] == ["unknown"]
    database.evaluate("drafts.clear()")
    assert database.evaluate("records.keys()") == []
