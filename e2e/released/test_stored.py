"""Today's store reaches every text that 0.1.0 left in a browser."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from e2e.released.storage import everything_stored, fill
from tests.released.sample import SAMPLE

STORED = json.loads((SAMPLE / "browser/storage.json").read_bytes())
UNSAVED = json.loads((SAMPLE / "browser/unsaved.json").read_bytes())
COLOUR_DROPPED = {
    "severity": "warning",
    "code": "colour-dropped",
    "path": "/colour",
    "details": {"was": "red"},
}
OWN_STORAGE = """{
    name: "own",
    getItem: (key) => localStorage.getItem(`own:${key}`),
    setItem: (key, text) => localStorage.setItem(`own:${key}`, text),
    removeItem: (key) => localStorage.removeItem(`own:${key}`),
    keys: () => Object.keys(localStorage).flatMap((key) => key.match(/(?<=^own:).*/s) ?? []),
}"""
# Each of these drafts was ported with a loss that its user has not seen yet.
LOSSY_PORTS = [
    ('"localStorage"', "note-lossy", "Grüße 🌊"),
    ('"localStorage"', "note-without-indexeddb", "No IndexedDB"),
    ('"indexedDB"', "large-lossy", "In IndexedDB"),
    ('"sessionStorage"', "tab-lossy", "In sessionStorage"),
    (OWN_STORAGE, "own-lossy", "In own storage"),
]
each_lossy_port = pytest.mark.parametrize(
    ("storage", "key", "text"), LOSSY_PORTS, ids=[key for _, key, _ in LOSSY_PORTS]
)
FAILED_PART = '{"text": "Chart", "tags": [], "widgets": [{"size": "wide"}], "version": 3}'


def coloured(text):
    return f'{{"text": "{text}", "colour": "red", "version": 1}}'


def current(text):
    return {"text": text, "tags": [], "version": 3}


def documents(copies):
    return [json.loads(copy["text"]) for copy in copies]


def use_storage(tab, storage, key):
    keys = f"/^{key.split('-')[0]}-/"
    options = f'{{ domain: "note", keys: {keys}, storage: {storage} }}'
    tab.run(f"() => {{ window.drafts = portside.createStore({options}) }}")


@pytest.fixture
def return_after(context, new_tab):
    """Opens a tab on the sample, with the page's clock that many days after it was taken."""

    def open_tab(days, sample=STORED):
        taken_at = datetime.fromtimestamp(sample["takenAt"] / 1000, UTC)
        context.clock.set_system_time(taken_at + timedelta(days=days))
        tab = new_tab()
        fill(tab, sample)
        return tab

    return open_tab


@pytest.fixture
def tab(return_after):
    return return_after(days=1)


def test_every_draft_is_listed_with_its_conflicts(tab):
    listed = {
        re.sub("~copy-.*", " (copy)", draft["key"]): (draft["state"], draft["conflicts"])
        for draft in tab.run("drafts.list()")
    }
    plain = ["lossless", "lossy", "part", "pending", "seen", "separate", "separate (copy)"]
    assert listed == {
        **{f"note-{name}": ("current", 0) for name in [*plain, "without-indexeddb"]},
        "note-conflict": ("current", 1),
        "note-overtaken": ("current", 1),
        "note-unopened": ("outdated", 0),
    }


@each_lossy_port
def test_a_lossy_port_has_its_original_and_its_issue_until_that_is_seen(tab, storage, key, text):
    use_storage(tab, storage, key)
    for _ in range(2):
        opened = tab.open(key)
        assert (opened["document"], opened["issues"]) == (current(text), [COLOUR_DROPPED])
    tab.run("draft.acknowledge()")
    assert tab.open(key)["issues"] == []
    assert tab.copies(key) == [("original", coloured(text))]


@pytest.mark.parametrize(
    ("key", "text", "original"),
    [
        ("note-lossless", "Buy #milk", '{"text": "Buy #milk", "version": 2}'),
        ("note-seen", "Seen and edited", coloured("Seen")),
        ("note-part", "Chart", FAILED_PART),
    ],
    ids=["lossless", "seen", "failed part"],
)
def test_a_draft_with_nothing_to_report_has_its_original(tab, key, text, original):
    opened = tab.open(key)
    assert (opened["document"]["text"], opened["issues"], opened["conflicts"]) == (text, [], [])
    assert tab.copies(key) == [("original", original)]


def test_a_removed_draft_has_its_original(tab):
    assert tab.open("note-removed")["status"] == "missing"
    assert tab.copies("note-removed") == [("original", coloured("Removed"))]


def test_a_pending_save_is_finished(tab):
    opened = tab.open("note-pending")
    assert (opened["document"], opened["conflicts"]) == (current("Saved as the tab closed"), [])
    assert tab.document("note-pending") == opened["document"]


@pytest.mark.parametrize(
    ("key", "text"), [("note-conflict", "Rejected"), ("note-overtaken", "Stale as the tab closed")]
)
def test_a_stale_save_is_offered_until_the_user_settles_it(tab, key, text):
    for _ in range(2):
        opened = tab.open(key)
        assert opened["document"] == current("Saved in time")
        assert documents(opened["conflicts"]) == [current(text)]
    assert [(kind, json.loads(kept)) for kind, kept in tab.copies(key)] == [
        ("conflict", current(text))
    ]
    tab.run("async () => { await drafts.restore(draft.conflicts[0]) }")
    opened = tab.open(key)
    assert (opened["document"], opened["conflicts"]) == (current(text), [])


def test_the_last_of_several_pending_saves_is_finished(return_after):
    opened = return_after(days=1, sample=UNSAVED).open("note-burst")
    assert (opened["document"], opened["conflicts"]) == (current("Last"), [])


def test_a_pending_save_over_a_part_that_was_not_ported_yet_keeps_the_original(return_after):
    tab = return_after(days=1, sample=UNSAVED)
    assert tab.open("note-part")["document"]["widgets"] == []
    assert tab.copies("note-part") == [("original", UNSAVED["localStorage"]["note-part"])]


def test_an_edit_that_the_zustand_adapter_set_aside_is_offered(return_after):
    opened = return_after(days=1, sample=UNSAVED).open("note-zustand")
    assert opened["document"]["state"] == {"title": "Stored"}
    assert documents(opened["conflicts"]) == [{"state": {"title": "Typed while loading"}}]


def test_a_copy_that_was_opened_separately_is_still_a_draft(tab):
    [key] = [draft["key"] for draft in tab.run("drafts.list()") if "~copy-" in draft["key"]]
    assert tab.open(key)["document"] == current("Opened separately")


def test_an_old_draft_and_an_original_are_ported(tab):
    opened = tab.open("note-unopened")
    assert (opened["document"], opened["issues"]) == (current("Never opened"), [COLOUR_DROPPED])
    open_copy = "async () => show(await drafts.openCopy((await drafts.copies('note-seen'))[0]))"
    assert tab.run(open_copy)["document"] == current("Seen")
    assert tab.copies("note-lossy") == [("original", coloured("Grüße 🌊"))]


def test_unsaved_edits_and_unseen_issues_are_there_years_later(return_after):
    tab = return_after(days=1000)
    assert tab.open("note-pending")["document"] == current("Saved as the tab closed")
    assert documents(tab.open("note-conflict")["conflicts"]) == [current("Rejected")]
    assert tab.open("note-lossy")["issues"] == [COLOUR_DROPPED]


def test_the_only_copy_of_what_was_dropped_is_there_years_later(return_after):
    tab = return_after(days=1000)
    assert tab.copies("note-seen") == [("original", coloured("Seen"))]
    assert tab.copies("note-part") == [("original", FAILED_PART)]
    for storage, key, text in LOSSY_PORTS:
        use_storage(tab, storage, key)
        assert tab.copies(key) == [("original", coloured(text))]


def test_clear_leaves_none_of_it(tab):
    traces = ["text", COLOUR_DROPPED["code"]]  # Every draft and every copy has a `text` field.
    assert all(trace in everything_stored(tab) for trace in traces)
    for storage, key, _ in LOSSY_PORTS:
        use_storage(tab, storage, key)
        tab.run("drafts.clear()")
    assert [trace for trace in traces if trace in everything_stored(tab)] == []
