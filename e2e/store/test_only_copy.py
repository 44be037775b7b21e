"""The only copy of an edit or of a dropped value stays, and spare copies do not pile up."""

import json

import pytest

from e2e.released.storage import everything_stored
from e2e.store.app import LOSSLESS, LOSSY, json_of, note, widget
from e2e.store.tab import LEFT, PENDING, conflicts_after_close, leave_a_save, until

DAY = 24 * 3600 * 1000
SKIP = "(() => { const now = Date.now; Date.now = () => now() + %d; })()"


def test_a_lossy_ports_original_outlives_any_clock_but_not_its_draft(new_tab):
    tab = new_tab().plant(LOSSY)
    tab.open()
    for days in (400, -800, 1200):
        tab.run(SKIP % (days * DAY))
        assert tab.copies() == [("original", LOSSY)]
    tab.run("draft.remove()")
    assert tab.copies() == []


def test_spare_originals_expire_in_an_app_that_only_opens_current_drafts(new_tab):
    first = new_tab().plant(LOSSLESS).plant(LOSSY, "note-2")
    first.open()
    first.open("note-2")
    later = new_tab(before=SKIP % (31 * DAY))
    assert later.open()["fromVersion"] == 3
    until(lambda: json.dumps(LOSSLESS) not in everything_stored(later))
    assert later.copies("note-2") == [("original", LOSSY)]


def test_a_part_that_keeps_failing_is_kept_once_and_costs_no_other_original(tab):
    tab.plant(LOSSY, "note-2").open("note-2")
    too_new = widget(width=1).replace('"version":1', '"version":2')
    tab.plant(note(text="x" * 1_000_000, widgets=[too_new]))
    tab.run("""async () => {
        for (let count = 0; count < 68; count++) {
            window.draft = await drafts.open("note-1");
            await draft.part("widget", "/widgets/0");
            await edit({ count });
        }
    }""")
    assert tab.document()["count"] == 67
    assert (len(tab.copies()), tab.copies("note-2")) == (1, [("original", LOSSY)])


@pytest.mark.parametrize("storage", ["localStorage", "sessionStorage", "indexedDB"])
def test_a_rejected_edit_waits_in_the_reopened_draft_until_it_is_settled(new_tab, storage):
    tab = new_tab(storage=storage)
    tab.open()
    tab.run("drafts.open('note-1').then((other) => other.save({ text: 'theirs', tags: [] }))")
    assert tab.edit(text="mine") == tab.edit(text="mine") == "conflict"
    for round in range(2):
        assert conflicts_after_close(tab) == ["mine"]
        assert tab.edit(count=round) == "saved"
    tab.run("drafts.discardCopy(draft.conflicts[0])")
    assert (tab.open()["conflicts"], tab.copies()) == ([], [])


def test_equal_conflict_copies_are_kept_once_and_outside_local_storage(new_tab):
    winner = new_tab().plant(note())
    stale = [new_tab().sees(note()) for _ in range(5)]
    for tab in [winner, *stale]:
        tab.open()
    winner.edit(text="winner")
    for tab in stale[:2]:
        leave_a_save(tab, text="the same")
    for tab in stale[2:]:
        assert tab.edit(text="the same") == "conflict"
    for tab in stale:
        tab.close()
    until(lambda: winner.open() and not winner.run(PENDING))
    assert conflicts_after_close(winner) == ["the same"]
    assert everything_stored(winner).count("the same") == 1
    assert "the same" not in winner.run("JSON.stringify(localStorage)")


def test_an_edit_that_a_full_storage_refused_is_offered_on_the_next_visit(new_tab):
    tab = new_tab().plant(note())
    tab.open()
    tab.edit(count=1)
    tab.fill_storage()
    assert tab.edit(text="x" * 500) == "quota"
    assert tab.run("draft.failedSave.copy.persisted") is True
    tab.close()
    later = new_tab()
    assert conflicts_after_close(later) == ["x" * 500]


def test_a_failed_save_leaves_no_copy_once_a_later_one_works(tab):
    tab.plant(note()).open()
    tab.fill_storage(leave=200)
    assert tab.edit(text="x" * 500) == tab.run("outcome(draft.failedSave.retry())") == "quota"
    tab.run("localStorage.removeItem('filler')")
    assert tab.run("outcome(draft.failedSave.retry())") == "saved"
    assert (tab.run("draft.failedSave"), tab.copies(), tab.run(LEFT)) == (None, [], ["note-1"])


LARGE = "".join(f"line {number} of a long note. " for number in range(120_000))


@pytest.fixture
def large(new_tab):
    """A tab with a draft that takes more than half of the quota."""
    tab = new_tab().plant(note(text=LARGE, count=0))
    tab.open()
    return tab


def test_saves_of_a_draft_above_half_the_quota_survive_their_page(new_tab, large):
    large.run("""addEventListener("pagehide", () => {
        const text = `First. ${draft.document.text.replace("line 60000 ", "")}`;
        edit({ text });
        edit({ text: `${text} Last.`, count: 2 });
    })""")
    large.page.goto("about:blank")
    later = new_tab()
    later.until("drafts.open('note-1').then(({ document }) => document.count === 2)")
    expected = f"First. {LARGE.replace('line 60000 ', '')} Last."
    assert later.document()["text"] == expected
    assert later.run(LEFT) == ["note-1"]


@pytest.mark.parametrize("other_saves", ["before", "after"])
def test_such_a_save_is_whole_even_if_another_tab_saves_too(new_tab, large, other_saves):
    other = new_tab()
    other.open()
    if other_saves == "before":
        other.edit(count=1)
        large.until("localStorage['note-1'].includes('\"count\":1')")
    leave_a_save(large, text=f"{LARGE}Mine.")
    large.close()
    other.until("Object.keys(localStorage).some((key) => key.includes(':save:'))")
    if other_saves == "after":
        assert other.edit(count=1) == "conflict"
    until(lambda: other.run("drafts.open('note-1').then(({ conflicts }) => conflicts.length)"))
    texts = [other.stored(), *(text for _, text in other.copies())]
    found = {(doc["count"], doc["text"].removeprefix(LARGE)) for doc in map(json.loads, texts)}
    assert found == {(1, ""), (0, "Mine.")}


def test_a_request_to_open_indexeddb_that_is_never_answered_blocks_no_save(new_tab):
    silent_once = """{
        const open = IDBFactory.prototype.open;
        IDBFactory.prototype.open = () => { IDBFactory.prototype.open = open; return {}; };
    }"""
    for before in (silent_once, "IDBFactory.prototype.open = () => ({})"):
        tab = new_tab(before=before).plant(note())
        tab.open()
        assert tab.edit(text="one") == tab.edit(text="two") == "saved"
        assert tab.stored() == json_of(text="two")


def test_the_work_of_saves_that_are_not_awaited_grows_only_with_their_number(tab):
    tab.plant(note()).open()
    characters = """async (saves) => {
        const real = Storage.prototype.setItem;
        let written = 0;
        Storage.prototype.setItem = function (key, text) {
            written += text.length;
            real.call(this, key, text);
        };
        const saving = Array.from({ length: saves }, (_, count) => edit({ count }));
        const outcomes = await Promise.all(saving);
        Storage.prototype.setItem = real;
        return outcomes.every((how) => how === "saved") && written;
    }"""
    few, many = (tab.run(characters, saves) for saves in (400, 4000))
    assert few and many < 12 * few
    assert (tab.document()["count"], tab.run(LEFT)) == (3999, ["note-1"])
