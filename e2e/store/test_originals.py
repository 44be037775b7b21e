"""Originals, rollbacks and notices."""

import json

import pytest

from e2e.store.app import LOSSLESS, LOSSY, note, widget
from e2e.store.tab import LEFT, PENDING, leave_a_save, until

pytestmark = pytest.mark.slow

NO_ROOM_FOR_ORIGINALS = """
    const put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = function (...all) {
        if (this.name === "originals") throw new DOMException("full", "QuotaExceededError");
        return put.apply(this, all);
    };"""
DAY = 24 * 3600 * 1000


def test_a_lossy_port_stays_in_memory_if_its_original_cannot_be_kept(new_tab):
    tab = new_tab(before=NO_ROOM_FOR_ORIGINALS)
    assert tab.plant(LOSSLESS, "note-2").open("note-2")["persisted"] is True
    opened = tab.plant(LOSSY).open()
    assert (opened["status"], opened["persisted"], tab.stored()) == ("ready", False, LOSSY)
    tab.fill_storage(leave=20)
    assert (tab.edit(text="edited"), tab.stored()) == ("quota", LOSSY)
    tab.run("localStorage.removeItem('filler')")
    assert tab.edit(text="edited") == "saved"
    assert (tab.copies(), tab.run("draft.persisted")) == ([("original", LOSSY)], True)


def test_an_original_can_be_restored_and_goes_with_discard_and_clear(tab):
    for key in ("note-1", "note-2", "note-3"):
        tab.plant(LOSSY, key).open(key)
    tab.open()
    tab.edit(text="edited")
    edited = tab.stored()
    restored = tab.run("drafts.copies('note-1').then(([copy]) => drafts.restore(copy)).then(show)")
    assert restored["document"]["text"] == "hello"
    assert sorted(tab.copies()) == [("original", edited), ("original", LOSSY)]
    tab.run("drafts.discard('note-1')")
    assert (tab.copies(), len(tab.copies("note-2"))) == ([], 1)
    tab.open("note-3")
    tab.run("draft.remove().then(drafts.clear)")
    assert tab.copies("note-2") == tab.copies("note-3") == []
    assert tab.run(LEFT) == []


def test_originals_expire_after_thirty_days(tab):
    tab.plant(LOSSLESS).open()
    skip = "(days) => { const now = Date.now; Date.now = () => now() + days; }"
    tab.run(skip, 29 * DAY)
    assert len(tab.copies()) == 1
    tab.run(skip, 2 * DAY)
    assert tab.copies() == []
    tab.run(skip, -31 * DAY)
    assert tab.copies() == []  # Deleted, not only hidden.


def test_deploy_three_roll_back_to_two_and_deploy_three_again(new_tab):
    three = new_tab().plant(LOSSLESS)
    three.open()
    three.edit(text="written in three")
    newer = three.stored()
    three.close()

    two = new_tab(bundle="/v2")
    opened = two.open()
    assert (opened["status"], opened["canSave"]) == ("too-new", False)
    restore = "drafts.copies('note-1').then(([copy]) => outcome(drafts.restore(copy)))"
    assert two.run(restore) == "conflict"
    open_copy = (
        "drafts.copies('note-1').then(async ([c]) => show(draft = await drafts.openCopy(c)))"
    )
    separate = two.run(open_copy)
    assert separate["document"] == json.loads(LOSSLESS)
    assert two.edit(text="written in two") == "saved"
    assert two.run(open_copy)["document"]["text"] == "written in two"
    assert two.stored() == newer
    two.close()

    three = new_tab()
    keys = [draft["key"] for draft in three.run("drafts.list()")]
    texts = [three.open(key)["document"]["text"] for key in keys]
    assert texts == ["written in three", "written in two"]


def test_a_broken_part_can_be_recovered_after_autosave_replaced_it(tab):
    broken = [
        '{"size": 1, "mode": "refuse"}',
        widget(width=1).replace('"version":1', '"version":2'),
    ]
    for text, status in zip(broken, ["refused", "too-new"], strict=True):
        tab.plant(note(widgets=[text])).open()
        assert tab.part(0)["status"] == status
        assert tab.edit(widgets=[widget(width=0)]) == tab.edit(text="again") == "saved"
        assert tab.copies()[0] == ("original", note(widgets=[text]))


def test_a_part_is_kept_if_autosave_runs_before_python_has_answered(tab, slow_python):
    old = note(widgets=['{"size": 1}'])
    tab.plant(old).open()
    tab.run("draft.part('widget', '/widgets/0'); 0")
    assert tab.edit(widgets=[widget(width=0)]) == "saved"
    assert tab.copies() == [("original", old)]


def test_a_part_is_kept_if_that_autosave_is_only_in_the_journal(new_tab, slow_python):
    old = note(widgets=['{"size": 1}'])
    tab = new_tab().plant(old)
    tab.open()
    tab.run("draft.part('widget', '/widgets/0'); 0")
    leave_a_save(tab, widgets=[widget(width=0)])
    tab.close()
    later = new_tab()
    until(lambda: later.open()["document"]["widgets"] == [widget(width=0)])
    # A set, because the closing tab may have kept it too, in localStorage.
    assert (set(later.copies()), later.run(PENDING)) == ({("original", old)}, [])


def test_the_notice_of_a_lossy_port_waits_until_it_has_been_seen(new_tab):
    first = new_tab().plant(note(1, colour="red", widgets=['{"size": 1, "legend": true}']))
    first.open()
    first.part(0)
    first.edit(text="autosaved")
    first.close()
    later = new_tab()
    assert [issue["code"] for issue in later.open()["issues"]] == [
        "colour-dropped",
        "legend-dropped",
    ]
    later.run("draft.acknowledge()")
    assert later.open()["issues"] == []


def test_the_notice_of_a_part_waits_too_if_autosave_ran_while_it_was_ported(tab, slow_python):
    tab.plant(note(widgets=['{"size": 1, "legend": true}'])).open()
    tab.run("window.porting = draft.part('widget', '/widgets/0'); 0")
    assert tab.edit(text="early") == "saved"
    slow_python.release()
    tab.run("porting.then(show)")
    assert (tab.edit(text="late"), tab.document()["widgets"]) == ("saved", [widget(width=1)])
    assert [issue["code"] for issue in tab.open()["issues"]] == ["legend-dropped"]
