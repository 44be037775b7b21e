"""What a save makes of the app's values, and of the app's own stored forms."""

import base64
import json

import pytest

from e2e.released.storage import everything_stored
from e2e.store.app import LOSSY, note, widget
from e2e.store.tab import LEFT, conflicts_after_close, leave_a_save, until

BIG, TWIN = 1234567890123456789, 1234567890123456790


def test_numbers_that_the_app_did_not_change_keep_their_value(tab):
    numbers = f'"id":{BIG},"price":12345678901234567.89,"tiny":1e-400,"zero":0'
    text = f'{{"text":"hello","tags":[],{numbers},"version":3}}'
    tab.plant(text).open()
    assert tab.run("outcome(draft.save(draft.document))") == "saved"
    assert tab.stored() == text
    assert tab.run("outcome(draft.save({ ...draft.document, text: 'edited' }))") == "saved"
    assert (tab.stored(), tab.copies()) == (text.replace("hello", "edited"), [])


def test_numbers_that_cannot_be_told_apart_after_a_move_are_reported_and_kept(tab):
    text = note(items=[{"id": BIG, "name": "a"}, {"id": TWIN, "name": "b"}])
    tab.plant(text).open()
    assert tab.run("edit({ items: [...draft.document.items].reverse() })") == "saved"
    issues = [(issue["code"], issue["path"]) for issue in tab.open()["issues"]]
    assert issues == [("number-rounded", "/items/0/id"), ("number-rounded", "/items/1/id")]
    assert tab.copies() == [("original", text)]


def test_numbers_keep_their_value_in_a_wrapper_a_quoted_document_and_a_part(new_tab):
    inner = note(id=BIG, widgets=[widget(width=1, id=TWIN)])
    tab = new_tab(at="/content").plant(json.dumps({"owner": TWIN, "content": inner}))
    tab.open()
    tab.part(0)
    tab.run("edit({ widgets: [part.serialize({ ...part.document, width: 2 })] })")
    content = json.loads(tab.document()["content"])
    assert (tab.document()["owner"], content["id"]) == (TWIN, BIG)
    assert content["widgets"] == [widget(width=2, id=TWIN)]


def test_a_top_level_to_json_is_used(tab):
    tab.open()
    tab.run("""draft.save(new (class {
        #text = "private field";
        toJSON() { return { text: this.#text, tags: [] }; }
    })())""")
    assert tab.stored() == note(text="private field")


@pytest.mark.parametrize(
    ("value", "path"),
    [
        ("/a/", "/free"),
        ("new Error('lost')", "/free"),
        ("new Date('nonsense')", "/free"),
        ("[1, , 3]", "/free/1"),
        ("[undefined]", "/free/0"),
        ("{ toJSON: () => new Set([1]) }", "/free"),
    ],
)
def test_a_value_that_json_would_hollow_out_is_refused(tab, value, path):
    tab.plant(note()).open()
    error = tab.run(f"draft.save({{ ...draft.document, free: {value} }}).catch((e) => ({{...e}}))")
    assert (error["reason"], error["errors"][0]["path"], tab.stored()) == ("invalid", path, note())


def test_an_own_storage_that_gives_an_object_is_named_as_the_cause(tab):
    tab.run("""() => {
        const storage = { getItem: () => ({ text: "parsed" }), setItem() {}, removeItem() {} };
        window.drafts = portside.createStore({ domain: "note", storage });
    }""")
    opened = tab.open()
    assert opened["status"] == "storage-unavailable"
    assert "getItem must give a string" in opened["error"]["message"]


def test_restoring_onto_a_newer_releases_draft_says_so(tab):
    restore = "drafts.restore({ key: 'note-1', kind: 'original', text: '{}' }).catch(String)"
    assert "newer release" in tab.plant(note(4)).run(restore)


def test_a_replacer_and_reviver_carry_dates_and_sets(tab):
    tab.run("""() => {
        window.drafts = portside.createStore({
            domain: "note",
            replacer: (_, value) => (value instanceof Set ? [...value] : value),
            reviver: (key, value) =>
                key === "tags" ? new Set(value) : key === "due" ? new Date(value) : value,
        });
    }""")
    tab.plant(note(2, due="2027-01-04T00:00:00.000Z")).open()
    assert tab.run("[draft.document.due.getUTCFullYear(), draft.document.tags.size]") == [2027, 0]
    assert tab.run("edit({ tags: new Set(['a']) })") == "saved"
    assert tab.document() == json.loads(note(tags=["a"], due="2027-01-04T00:00:00.000Z"))
    assert tab.run("edit({ free: new Map() })") == "invalid"


# Like encryption, this gives another result each time.
ENCODED = """() => {
    window.drafts = portside.createStore({
        domain: "note",
        keys: /^note-/,
        encode: (text) => `${Math.random()}:${btoa(text)}`,
        decode: (stored) => atob(stored.split(":")[1]),
    });
}"""


def test_an_encoded_draft_has_every_guarantee_and_leaves_nothing_readable(new_tab):
    first, stale, closing = tabs = [new_tab() for _ in range(3)]
    for tab in tabs:
        tab.run(ENCODED)
    assert first.plant("0:" + base64.b64encode(LOSSY.encode()).decode()).open()["persisted"]
    stale.sees(first.stored()).open()
    assert first.edit(text="first") == "saved"
    assert stale.edit(text="stale") == "conflict"
    closing.sees(first.stored()).open()
    leave_a_save(closing, text="closing")
    first.until("Object.keys(localStorage).some((key) => key.includes(':save:'))")
    words = ("hello", "colour", "first", "stale", "closing")
    assert [word for word in words if word in everything_stored(first)] == []
    stale.close()
    closing.close()
    until(lambda: first.open()["document"]["text"] == "closing")
    assert conflicts_after_close(first) == ["stale"]
    assert (first.copies()[-1], len(first.open()["issues"])) == (("original", LOSSY), 1)
    first.run("drafts.clear()")
    assert first.run(LEFT) == []


def test_a_text_that_does_not_decode_is_never_taken_for_a_missing_draft(tab):
    tab.run(ENCODED)
    opened = tab.plant("0:?not base64?").open()
    assert (opened["status"], opened["text"]) == ("invalid", "0:?not base64?")
