"""Nothing from before a `clear` reaches the next user, even under the same key."""

import json

import pytest

from e2e.released.storage import everything_stored
from e2e.store.app import LOSSLESS, LOSSY, note
from e2e.store.tab import LEFT, PENDING, leave_a_save, until

BLANK = "drafts.open('note-1').then((blank) => blank.save({ text: '', tags: [] }))"
KEYS = {"a pattern": "/^note-/", "a function": "(key) => key.startsWith('note-')"}
BROKEN_INDEXEDDB = """() => {
    IDBDatabase.prototype.transaction = () => {
        throw new DOMException("Connection to Indexed Database server lost", "UnknownError");
    };
}"""


def use_store(tab, keys="/^note-/", storage="'localStorage'"):
    options = f"{{ domain: 'note', keys: {keys}, storage: {storage} }}"
    tab.run(f"void (window.drafts = portside.createStore({options}))")
    return tab


def assert_nothing_is_left(tab):
    assert (tab.open()["conflicts"], tab.copies()) == ([], [])
    assert "private" not in everything_stored(tab)


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize("closes", ["at once", "later"])
def test_a_late_autosave_is_not_offered_under_the_same_key(new_tab, keys, closes):
    first = use_store(new_tab(), keys).plant(note())
    late = use_store(new_tab(), keys).sees(note())
    late.open()
    first.run(f"drafts.clear().then(() => {BLANK})")
    late.sees(first.stored())
    if closes == "at once":
        leave_a_save(late, text="private")
    else:
        assert late.edit(text="private") == "conflict"
    late.close()
    assert_nothing_is_left(first)


def test_a_save_from_a_tab_that_had_not_heard_of_the_clear_is_dropped(new_tab):
    first, late = new_tab().plant(note()), new_tab().sees(note())
    late.open()
    leave_a_save(late, text="private")
    first.until(f"{PENDING}.length")
    entry = first.run(f"{PENDING}.map((name) => [name, localStorage[name]])[0]")
    late.close()
    first.run(f"drafts.clear().then(() => {BLANK})")
    first.plant(entry[1], entry[0])  # It arrives only now.
    assert_nothing_is_left(first)


def test_a_late_autosave_is_dropped_if_the_app_also_empties_local_storage(new_tab):
    first, late = new_tab().plant(note()), new_tab().sees(note())
    late.open()
    late.run("addEventListener('storage', ({ key }) => { window.wiped ||= key === null; })")
    first.run(f"drafts.clear().then(() => localStorage.clear()).then(() => {BLANK})")
    late.until("window.wiped")
    assert late.edit(text="private") == "conflict"
    assert_nothing_is_left(first)


@pytest.mark.parametrize(
    "work", ["drafts.upgrade()", "draft.part('widget', '/widgets/0')", "drafts.open('note-1')"]
)
def test_work_that_waited_for_python_keeps_nothing(tab, slow_python, work):
    if "part" in work:
        tab.plant(note(text="private", widgets=['{"size": 1, "legend": true}'])).open()
    else:
        tab.plant(note(1, text="private"))
    tab.run(f"void (window.work = {work})")
    slow_python.wait_until_asked()
    tab.run(f"drafts.clear().then(() => {BLANK})")
    slow_python.release()
    tab.run("work.then(() => {})")
    assert_nothing_is_left(tab)
    assert tab.open()["issues"] == []


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize("storage", ["'localStorage'", "'indexedDB'"])
@pytest.mark.parametrize("where", ["another store", "another tab"])
def test_a_draft_that_was_never_saved_cannot_be_saved_after_clear(new_tab, keys, storage, where):
    writer = use_store(new_tab(), "undefined", storage)
    writer.open()
    clearer = use_store(writer if where == "another store" else new_tab(), keys, storage)
    clearer.run("drafts.clear()")
    writer.until("localStorage.length")
    assert writer.edit(text="private") == "conflict"
    assert clearer.run("drafts.list()") == []
    assert_nothing_is_left(clearer)


@pytest.mark.parametrize("keys", KEYS.values(), ids=KEYS)
def test_clear_spares_the_open_drafts_and_copies_of_other_stores(new_tab, keys):
    other = use_store(new_tab(), "/^other-/").plant(note(), "other-1")
    other.open("other-1")
    assert other.plant(note(count=1), "other-1").edit(text="kept") == "conflict"
    other.open("other-1")
    use_store(new_tab(), keys).run("drafts.clear()")
    other.until("localStorage['portside:1:cleared']")
    assert (other.edit(text="saved"), len(other.copies("other-1"))) == ("saved", 1)


def test_a_copy_that_a_dialog_still_holds_cannot_be_brought_back(tab):
    tab.plant(note(2, text="private")).open()
    tab.run("async () => { [window.copy] = await drafts.copies('note-1'); await drafts.clear(); }")
    for method in ("restore", "openCopy"):
        assert tab.run(f"outcome(drafts.{method}(copy))") == "conflict"
    assert "private" not in everything_stored(tab)


@pytest.mark.parametrize("storage", ["'localStorage'", "'indexedDB'"])
def test_a_clear_that_indexeddb_fails_rejects_and_the_next_visit_finishes_it(new_tab, storage):
    tab = use_store(new_tab(), storage=storage)
    old = note(1, text="private", colour="red")
    tab.run("(text) => drafts.restore({ key: 'note-1', kind: 'original', text }).then(show)", old)
    tab.run(BROKEN_INDEXEDDB)
    assert tab.run("outcome(drafts.clear())") == "storage-unavailable"
    tab.close()
    later = use_store(new_tab(), storage=storage)
    assert later.open()["status"] == "missing"
    assert "private" not in everything_stored(later)
    assert (later.edit(text="next"), later.run(LEFT)) == (
        "saved",
        ["note-1"] * ("local" in storage),
    )
    assert use_store(new_tab(), storage=storage).open()["document"]["text"] == "next"


@pytest.mark.slow
def test_thousands_of_drafts_are_upgraded_with_their_originals_and_cleared(tab):
    plant = """([count, text]) => {
        for (let index = 0; index < count; index++) localStorage[`note-${index}`] = text;
    }"""
    tab.run(plant, [1000, LOSSLESS])
    assert tab.run("drafts.upgrade().then((keys) => keys.length)") == 1000
    assert tab.run("drafts.copies().then((copies) => copies.length)") == 1000
    tab.run(plant, [4000, note()])
    tab.run("drafts.clear()")
    assert (tab.run(LEFT), "hello" in everything_stored(tab)) == ([], False)


ENCRYPTING = """{
    getItem: (key) => localStorage[`enc:${key}`] && atob(localStorage[`enc:${key}`]),
    setItem: (key, text) => { localStorage[`enc:${key}`] = btoa(text); },
    removeItem: (key) => { delete localStorage[`enc:${key}`]; },
    keys: () => Object.keys(localStorage).flatMap((key) => key.match(/(?<=^enc:).*/) ?? []),
}"""


def test_nothing_of_a_draft_in_the_apps_own_storage_is_kept_outside_it(new_tab):
    tab = use_store(new_tab(), storage=ENCRYPTING)
    tab.run("(text) => { localStorage['enc:note-1'] = btoa(text); }", LOSSY)
    assert tab.open()["persisted"] is True
    tab.run(BLANK)
    assert tab.edit(text="stale") == "conflict"
    assert [word for word in ("hello", "stale", "colour") if word in everything_stored(tab)] == []
    tab.close()

    later = use_store(new_tab(), storage=ENCRYPTING)
    until(lambda: later.open()["conflicts"])
    assert [issue["code"] for issue in later.open()["issues"]] == ["colour-dropped"]
    assert [json.loads(text)["text"] for _, text in later.copies()] == ["stale", "hello"]
    later.run("drafts.clear()")
    assert later.run(LEFT) == []
