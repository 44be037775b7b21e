"""What was cleared, discarded or removed stays away, whatever the page does next."""

import pytest

from e2e.store.app import json_of, note
from e2e.store.tab import PENDING, conflicts_after_close, leave_a_save

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("where", ["this tab", "another tab"])
@pytest.mark.parametrize("deletion", ["drafts.clear()", "drafts.discard('note-1')"])
def test_a_save_on_the_way_out_does_not_keep_a_deleted_draft(new_tab, where, deletion):
    tab = new_tab().plant(note())
    tab.open()
    deleter = tab if where == "this tab" else new_tab().sees(note())
    deleter.run(deletion)
    tab.until("(count) => localStorage.length === count", deleter.run("localStorage.length"))
    leave_a_save(tab.sees(None), text="private")
    assert tab.run(PENDING) == []


def test_a_save_on_the_way_out_is_offered_if_another_tab_only_removed_the_draft(new_tab):
    tab, other = new_tab().plant(note()), new_tab().sees(note())
    tab.open()
    other.open()
    other.run("draft.remove()")
    other.plant(note(), "note-2").run("drafts.discard('note-2')")
    other.plant("done", "signal")
    tab.sees("done", "signal")
    leave_a_save(tab.sees(None), text="mine")
    other.until(f"{PENDING}.length")
    tab.close()
    assert conflicts_after_close(other) == ["mine"]


def test_the_marks_of_discards_stay_small_and_go_with_a_clear(tab):
    discard = "Promise.all(Array.from({ length: 400 }, (_, n) => drafts.discard(`note-a${n}`)))"
    marks = "localStorage.getItem('portside:1:discarded')?.length"
    tab.plant(note()).open()
    tab.run("drafts.discard('note-1')")
    tab.run(discard)
    tab.run("drafts.discard('note-2')")
    assert (tab.edit(text="private"), tab.run(PENDING), tab.copies()) == ("conflict", [], [])
    assert tab.run(marks) < 17_000
    tab.run("drafts.clear()")
    assert tab.run(marks) is None


def test_an_earlier_discard_of_the_same_key_does_not_cost_an_edit_its_copy(tab):
    tab.run("drafts.discard('note-1')")
    tab.plant(note()).open()
    tab.run("drafts.open('note-1').then((other) => other.remove())")
    assert (tab.edit(text="mine"), tab.copies()) == (
        "conflict",
        [("conflict", json_of(text="mine"))],
    )


@pytest.mark.parametrize("storage", ["localStorage", "sessionStorage", "indexedDB"])
@pytest.mark.parametrize("first_save", ["just before", "after"])
def test_a_new_drafts_first_save_does_not_outlive_clear(new_tab, storage, first_save):
    tab = new_tab(storage=storage)
    tab.open()
    if first_save == "after":
        tab.run("drafts.clear()")
        assert tab.edit(text="private") == "conflict"
    else:
        tab.run("Promise.all([edit({ text: 'private' }), drafts.clear()])")
    assert (tab.run("drafts.list()"), tab.run(PENDING)) == ([], [])
    tab.open()
    assert tab.edit(text="the next user") == "saved"


def test_a_part_that_is_opened_after_remove_does_not_bring_the_draft_back(tab):
    tab.plant(note(widgets=['{"size": 1}'])).open()
    tab.run("draft.remove()")
    assert tab.part(0)["document"] == {"width": 1}
    assert (tab.stored(), tab.run("draft.persisted")) == (None, True)
