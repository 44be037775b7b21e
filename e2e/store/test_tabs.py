"""Several tabs on one draft, and tabs that close or freeze."""

import pytest

from e2e.store.app import COUNT_TO, LOSSY, note
from e2e.store.tab import (
    LEFT,
    NEVER_COMMIT,
    PENDING,
    conflicts_after_close,
    leave_a_save,
    until,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("size", [10, 200_000])
def test_four_tabs_count_to_exactly_a_thousand(new_tab, size):
    tabs = [new_tab() for _ in range(4)]
    start = note(text="x" * size, count=0)
    tabs[0].plant(start)
    for tab in tabs:
        tab.sees(start)
    for tab in tabs:
        tab.run(f"window.counting = ({COUNT_TO})([250, {{}}]); 0")
    for tab in tabs:
        tab.run("counting")
    tabs[0].open()
    while tabs[0].edit() != "saved":
        tabs[0].open()
    assert tabs[0].document()["count"] == 1000


def test_a_stale_save_or_removal_is_a_conflict_and_the_other_tabs_text_survives(new_tab):
    first, second = new_tab().plant(note()), new_tab().sees(note())
    first.open()
    second.open()
    second.run("window.changes = []; window.stop = drafts.subscribe((key) => changes.push(key)); 0")
    assert first.edit(text="first") == "saved"
    assert second.edit(text="second") == "conflict"
    assert second.run("outcome(draft.remove())") == "conflict"
    assert second.document()["text"] == "first"
    assert second.run("changes") == ["note-1"]
    assert first.run("outcome(draft.remove())") == "saved"
    assert first.stored() is None


@pytest.mark.parametrize("call", ["list()", "copies('note-1')", "export('note-1')"])
def test_a_tab_hears_of_another_tabs_save_that_it_has_finished_itself(new_tab, call):
    writer, reader = new_tab().plant(note()), new_tab().sees(note())
    writer.open()
    reader.run("window.changes = []; drafts.subscribe((key) => changes.push(key)); 0")
    leave_a_save(writer, text="still on its way")
    reader.until(f"{PENDING}.length === 1")
    reader.run(f"drafts.{call}")
    assert reader.document()["text"] == "still on its way"
    assert reader.run("changes") == ["note-1"]


def test_two_tabs_that_both_found_nothing_do_not_overwrite_each_other(new_tab):
    first, second = new_tab(), new_tab()
    assert first.open()["status"] == second.open()["status"] == "missing"
    assert (first.edit(text="first"), second.edit(text="second")) == ("saved", "conflict")


def test_discarding_a_failed_draft_spares_a_text_that_replaced_it(tab):
    tab.plant(note(4)).open()
    assert tab.plant(note()).run("outcome(drafts.discard(draft))") == "conflict"
    assert tab.stored() == note()


@pytest.mark.parametrize(
    ("old", "now", "status"),
    [
        (LOSSY, note(text="newer"), "ready"),
        (LOSSY, None, "missing"),
        (LOSSY, note(4), "too-new"),
        ("{", note(text="newer"), "ready"),
    ],
    ids=["changed", "removed", "too-new", "repaired"],
)
def test_open_answers_for_what_is_there_when_python_has_started(
    new_tab, slow_python, old, now, status
):
    tab, other = new_tab().plant(old), new_tab()
    tab.begin_open()
    slow_python.wait_until_asked()
    other.plant(now) if now else other.sees(old).run("drafts.discard('note-1')")
    tab.sees(now)
    slow_python.release()
    opened = tab.finish_open()
    assert (opened["status"], opened.get("issues", []), tab.stored()) == (status, [], now)
    assert tab.copies() == []


def test_a_change_just_before_the_write_back_survives(new_tab):
    change_while_the_original_is_kept = f"""
        const put = IDBObjectStore.prototype.put;
        IDBObjectStore.prototype.put = function (...all) {{
            if (this.name === "originals") localStorage.setItem("note-1", {note(text="late")!r});
            return put.apply(this, all);
        }};"""
    tab = new_tab(before=change_while_the_original_is_kept).plant(LOSSY)
    opened = tab.open()
    assert (opened["document"]["text"], opened["issues"]) == ("late", [])


def test_three_tabs_open_one_old_draft_and_one_closes_midway(new_tab, slow_python):
    tabs = [new_tab().plant(LOSSY), new_tab().sees(LOSSY), new_tab().sees(LOSSY)]
    for tab in tabs:
        tab.begin_open()
    slow_python.wait_until_asked()
    slow_python.release()
    tabs.pop(0).close()
    first, second = (tab.finish_open() for tab in tabs)
    for field in ("status", "document", "issues", "persisted"):
        assert first[field] == second[field]
    assert (first["persisted"], tabs[0].document()) == (True, first["document"])
    assert tabs[0].copies() == [("original", LOSSY)]


def test_rapid_saves_land_in_order_without_conflicts(tab):
    tab.plant(note()).open()
    tab.run("""() => {
        const real = Storage.prototype.setItem;
        window.landed = [];
        Storage.prototype.setItem = function (key, text) {
            if (key === "note-1") landed.push(JSON.parse(text).count);
            real.call(this, key, text);
        };
    }""")
    outcomes = tab.run("Promise.all(Array.from({ length: 100 }, (_, count) => edit({ count })))")
    assert (set(outcomes), tab.run("landed")) == ({"saved"}, list(range(100)))
    assert tab.run(PENDING) == []
    reopen = "edit({ count: -1 }), drafts.open('note-1').then((again) => again.document.count)"
    assert tab.run(reopen) == -1


def test_saves_from_a_page_that_leaves_at_once_are_there_on_the_next_visit(new_tab):
    reader = new_tab().plant(note(count=0))
    for count in range(3, 16, 3):
        tab = new_tab()
        tab.open()
        tab.run(
            """(last) => addEventListener("pagehide", () => {
                for (const count of [last - 2, last - 1, last]) edit({ count });
            })""",
            count,
        )
        tab.page.goto("about:blank")
        until(lambda count=count: reader.open()["document"]["count"] == count)
        assert reader.open()["conflicts"] == []
        tab.close()


def test_a_save_left_behind_builds_on_the_earlier_save_that_did_land(new_tab):
    tab = new_tab().plant(note())
    tab.open()
    tab.run(f"""() => {{
        const setItem = Storage.prototype.setItem;
        Storage.prototype.setItem = function (key, text) {{
            setItem.call(this, key, text);
            if (key === "note-1") ({NEVER_COMMIT})();
        }};
        const first = edit({{ text: "first" }});
        edit({{ text: "second" }});
        return first;
    }}""")
    assert tab.document()["text"] == "first"
    tab.close()
    later = new_tab()
    until(lambda: later.open()["document"]["text"] == "second", seconds=10)
    assert later.open()["conflicts"] == []


def test_a_save_left_by_a_stale_tab_becomes_a_conflict_copy(new_tab):
    stale, other = new_tab().plant(note()), new_tab().sees(note())
    stale.open()
    other.open()
    other.edit(text="theirs")
    leave_a_save(stale, text="mine")
    other.until(f"{PENDING}.length")
    pending = other.run(PENDING)
    assert (other.open()["conflicts"], other.run(PENDING)) == ([], pending)  # Its tab is alive.
    stale.close()
    assert conflicts_after_close(other) == ["mine"]
    assert other.run("drafts.list()") == [
        {"key": "note-1", "state": "current", "version": 3, "conflicts": 1}
    ]
    # It is only ever offered, even if the draft goes back to the text that it was based on.
    assert other.plant(note()).open()["document"]["text"] == "hello"
    separate = other.run("drafts.openCopy(draft.conflicts[0]).then(show)")
    assert (separate["document"]["text"], other.open()["conflicts"]) == ("mine", [])
    assert [draft["key"] for draft in other.run("drafts.list()")] == ["note-1", separate["key"]]


def test_a_rejected_save_is_offered_in_its_own_tab_and_in_others_once_that_closes(new_tab):
    winner = new_tab().plant(note())
    retrying, closing = new_tab().sees(note()), new_tab().sees(note())
    for tab in (winner, retrying, closing):
        tab.open()
    winner.edit(text="winner")
    assert retrying.edit(text="first try") == "conflict"
    assert retrying.edit(text="retrying") == closing.edit(text="closing") == "conflict"
    assert (len(winner.copies()), winner.open()["conflicts"]) == (2, [])
    assert conflicts_after_close(retrying) == ["retrying"]
    assert retrying.edit(text="merged") == "saved"
    assert conflicts_after_close(retrying) == ["retrying"]
    retrying.close()
    closing.close()
    assert sorted(conflicts_after_close(winner, 2)) == ["closing", "retrying"]
    winner.run("Promise.all(draft.conflicts.map(drafts.discardCopy))")
    assert (winner.open()["conflicts"], winner.run(LEFT)) == ([], ["note-1"])


def test_a_tab_that_saves_before_it_holds_its_lock_counts_as_alive(new_tab):
    other = new_tab().plant(note())
    early = new_tab(before="navigator.locks.request = () => new Promise(() => {})").sees(note())
    for tab in (other, early):
        tab.page.clock.set_fixed_time(1_800_000_000)  # However slow the test, the save is recent.
        tab.open()
    assert (other.edit(text="other"), early.edit(text="early")) == ("saved", "conflict")
    other.until("Object.keys(localStorage).some((key) => key.includes(':conflicts:'))")
    assert other.open()["conflicts"] == []


def test_an_edit_outlives_another_tabs_removal_of_the_draft(new_tab):
    editing, submitting = new_tab().plant(note()), new_tab().sees(note())
    editing.open()
    submitting.open()
    submitting.run("draft.remove()")
    assert editing.edit(text="not submitted") == "conflict"
    editing.close()
    assert conflicts_after_close(submitting) == ["not submitted"]
    assert submitting.stored() is None


def test_an_autosave_after_sign_out_leaves_nothing_behind(tab):
    tab.plant(note()).open()
    tab.run("drafts.clear()")
    assert tab.edit(text="private") == "conflict"
    assert tab.run(LEFT) == []


@pytest.mark.parametrize("cleared", ["local_storage", "indexeddb"])
def test_clearing_one_of_the_two_storages_leaves_nothing_stuck(tab, context, site, cleared):
    tab.open()
    assert tab.edit(text="one") == tab.edit(text="two") == "saved"
    context.new_cdp_session(tab.page).send(
        "Storage.clearDataForOrigin", {"origin": site.url, "storageTypes": cleared}
    )
    if cleared == "local_storage":
        tab.sees(None)
    tab.open()
    assert tab.edit(text="three") == tab.edit(text="four") == "saved"
    assert tab.document()["text"] == "four"


def test_a_frozen_tabs_save_lands_once_and_blocks_nobody(new_tab, context):
    frozen, other = new_tab().plant(note(count=0)), new_tab().sees(note(count=0))
    frozen.open()
    debugger = context.new_cdp_session(frozen.page)
    debugger.send("Debugger.enable")
    paused = []
    debugger.on("Debugger.paused", paused.append)
    frozen.run("setTimeout(() => { window.saving = edit({ count: 1 }); debugger; }); 0")
    until(lambda: other.run(f"{PENDING}.length") and paused)
    opened = other.open()
    assert (opened["document"]["count"], opened["conflicts"]) == (1, [])
    assert other.edit(count=2) == "saved"
    debugger.send("Debugger.resume")
    assert frozen.run("saving") == "saved"
    assert (frozen.edit(count=9), frozen.document()["count"]) == ("conflict", 2)


def test_a_tab_that_hangs_inside_the_lock_fails_others_saves_but_loses_none(new_tab, context):
    hung, other = new_tab(), new_tab().plant(note())
    other.open()
    other.edit(count=0)
    hung.run("""new Promise((holding) => {
        indexedDB.open("portside").onsuccess = ({ target }) => {
            const transaction = target.result.transaction("revision", "readwrite");
            const store = transaction.objectStore("revision");
            (function spin() { store.get(0).onsuccess = () => { holding(); spin(); }; })();
        };
    })""")
    assert other.edit(text="patient") == "storage-unavailable"
    assert other.document()["text"] == "hello"
    hung.close()
    other.close()
    assert conflicts_after_close(new_tab()) == ["patient"]
