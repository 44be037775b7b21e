"""Storage that is full, blocked or limited, and storages other than localStorage."""

import json

import pytest

from e2e.harness import INTRANET_HOST
from e2e.store.app import COUNT_TO, LOSSLESS, LOSSY, json_of, note
from e2e.store.tab import LEFT, PENDING, conflicts_after_close, until

pytestmark = pytest.mark.slow


def blocked(name):
    throw = "throw new DOMException('denied', 'SecurityError')"
    return f"Object.defineProperty(window, '{name}', {{ get() {{ {throw}; }} }});"


def test_a_full_storage_at_write_back_opens_in_memory_and_says_so(tab):
    for text in (LOSSLESS, LOSSY):
        tab.run("localStorage.clear()")
        tab.plant(text).fill_storage()
        opened = tab.open()
        assert (opened["status"], opened["persisted"], tab.stored()) == ("ready", False, text)
    assert len(opened["issues"]) == 1
    tab.run("localStorage.removeItem('filler')")
    assert (tab.edit(text="edited"), tab.run("draft.persisted")) == ("saved", True)
    assert len(tab.open()["issues"]) == 1


def test_a_full_storage_at_save_is_a_quota_error_and_a_later_save_works(tab):
    tab.plant(note()).open()
    tab.fill_storage(leave=1000)
    assert tab.edit(text="x" * 2000) == "quota"
    assert (tab.stored(), tab.run(PENDING)) == (note(), [])
    assert tab.edit(text="x" * 600) == "saved"  # It fits only once its journal entry has gone.
    assert tab.edit(text="y" * 900) == "saved"  # There is no room for a journal entry at all.
    tab.fill_storage()
    assert tab.run("outcome(drafts.discard('note-1'))") == "saved"


def test_blocked_storage_is_a_status(new_tab):
    tab = new_tab(before=blocked("localStorage") + blocked("indexedDB"))
    opened = tab.open()
    assert (opened["status"], opened["canSave"]) == ("storage-unavailable", False)
    assert "denied" in opened["error"]["message"]


def test_a_plain_http_page_ports_saves_and_knows_live_tabs(new_tab, site):
    url = f"http://{INTRANET_HOST}:{site.port}"
    tab = new_tab(url).plant(LOSSY)
    assert tab.run("[isSecureContext, 'locks' in navigator, 'subtle' in crypto]") == [False] * 3
    assert tab.open()["persisted"] is True
    stale = new_tab(url).sees(tab.stored())
    stale.open()
    assert (tab.edit(text="first"), stale.edit(text="second")) == ("saved", "conflict")
    until(lambda: len(tab.copies()) == 2)
    assert tab.open()["conflicts"] == []
    stale.close()
    assert conflicts_after_close(tab) == ["second"]


def test_without_indexeddb_drafts_still_open_and_save(new_tab):
    tab = new_tab(before=blocked("indexedDB"))
    assert tab.plant(LOSSLESS).open()["persisted"] is True
    assert tab.edit(text="edited") == "saved"
    assert tab.plant(note(text="theirs")).edit(text="stale") == "conflict"
    assert tab.plant(LOSSY).open()["persisted"] is False
    assert (tab.edit(text="edited"), tab.copies()[0]) == ("saved", ("original", LOSSY))
    assert tab.copies()[1:] == [("conflict", json_of(text="stale"))]
    tab.run("drafts.clear()")
    assert tab.run(LEFT) == []


OWN_STORAGE = """{
    getItem: async (key) => texts.get(key),
    setItem: async (key, text) => texts.set(key, text),
    removeItem: async (key) => texts.delete(key),
    keys: () => [...texts.keys()],
}"""


@pytest.mark.parametrize(
    "storage", ['"sessionStorage"', '"indexedDB"', OWN_STORAGE], ids=["session", "idb", "own"]
)
def test_other_storages_have_the_same_guarantees(tab, storage):
    tab.run(f"""() => {{
        window.texts = new Map();
        const storage = {storage};
        window.drafts = portside.createStore({{ domain: "note", keys: /^note-/, storage }});
    }}""")
    assert tab.open()["status"] == "missing"
    plant = "(text) => drafts.restore({ key: 'note-1', kind: 'original', text }).then(show)"
    assert tab.run(plant, LOSSY)["persisted"] is True
    assert json.loads(tab.run("drafts.export('note-1')"))["version"] == 3
    assert (tab.copies(), len(tab.open()["issues"])) == ([("original", LOSSY)], 1)
    tab.run("drafts.open('note-1').then((other) => other.save({ text: 'theirs', tags: [] }))")
    assert tab.edit(text="stale") == "conflict"
    assert tab.run("drafts.list()") == [
        {"key": "note-1", "state": "current", "version": 3, "conflicts": 1}
    ]
    assert tab.stored() is None
    tab.run("drafts.clear()")
    assert (tab.open()["status"], tab.copies()) == ("missing", [])


def test_a_session_draft_leaves_nothing_outside_its_tab(new_tab):
    tab = new_tab(storage="sessionStorage")
    tab.run("(text) => sessionStorage.setItem('note-1', text)", LOSSY)
    assert tab.open()["persisted"] is True
    assert tab.run("indexedDB.databases().then((all) => [all, localStorage.length])") == [[], 0]


def test_indexeddb_holds_large_drafts_and_counts_right_across_tabs(new_tab):
    tabs = [new_tab(storage="indexedDB") for _ in range(3)]
    tabs[1].run("window.changes = []; drafts.subscribe((key) => changes.push(key)); 0")
    tabs[0].open()
    tabs[0].run("draft.save({ text: 'x'.repeat(12e6), tags: [] })")
    tabs[1].until("changes[0] === 'note-1'")
    assert tabs[1].run("drafts.open('note-1').then((large) => large.document.text.length)") == 12e6
    tabs[0].edit(text="", count=0)
    for tab in tabs:
        tab.run(f"window.counting = ({COUNT_TO})([40, {{ storage: 'indexedDB' }}]); 0")
    for tab in tabs:
        tab.run("counting")
    assert tabs[0].open()["document"]["count"] == 120
