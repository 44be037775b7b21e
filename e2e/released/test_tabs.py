"""A tab that runs 0.1.0 is open beside one that runs today's code. Neither loses a save."""

import json

import pytest

from e2e.released.storage import everything_stored, indexeddb_held_by
from e2e.store.app import COUNT_TO, note
from e2e.store.tab import until

pytestmark = pytest.mark.slow

START = note(count=0)


@pytest.fixture(params=[("released", "today"), ("today", "released")], ids="-then-".join)
def tabs(request, new_tab):
    """Both have the same draft open. Each test runs with the roles either way round."""
    first, second = map(new_tab, request.param)
    first.plant(START).open()
    assert first.edit() == "saved"  # The first tab's code is the one that creates the database.
    second.sees(first.stored()).open()
    return first, second


def offered(tab):
    return [json.loads(copy["text"])["text"] for copy in tab.open()["conflicts"]]


def catch_up(tab, other):
    """Waits until `tab` sees everything that `other` has written to localStorage."""
    other.run("localStorage.signal = Math.random()")
    tab.sees(other.stored("signal"), "signal")


def save_and_close(tab, other, text):
    """Closes `tab` when its save has begun, and before it can have finished."""
    with indexeddb_held_by(other):
        tab.run("(text) => { edit({ text }) }", text)
        catch_up(other, tab)
        tab.close()


@pytest.mark.parametrize("size", [10, 200_000])
def test_racing_tabs_lose_no_step(new_tab, size):
    tabs = [new_tab("released"), new_tab("today")]
    start = note(text="x" * size, count=0)
    tabs[1].plant(start)
    tabs[0].sees(start)
    for tab in tabs:
        tab.run(f"window.counting = ({COUNT_TO})([100, {{}}]); 0")
    for tab in tabs:
        tab.run("counting")
    catch_up(*tabs)
    assert tabs[0].document()["count"] == 200


def test_the_other_tab_finishes_the_save_of_one_that_closed(tabs):
    closing, other = tabs
    save_and_close(closing, other, "last words")
    assert other.document()["text"] == "hello"
    opened = other.open()
    assert (opened["document"]["text"], opened["conflicts"]) == ("last words", [])
    assert other.document()["text"] == "last words"


def test_the_other_tab_finishes_several_saves_that_were_made_on_the_way_out(tabs):
    leaving, other = tabs
    leaving.run("""addEventListener("pagehide", () => {
        for (const count of [1, 2, 3]) edit({ count });
    })""")
    leaving.page.goto("about:blank")
    until(lambda: other.open()["document"]["count"] == 3)
    assert offered(other) == []


def test_a_stale_save_is_a_conflict_and_is_offered_afterwards(tabs):
    stale, other = tabs
    assert other.edit(text="in time") == "saved"
    assert stale.edit(text="too late") == "conflict"
    stale.close()
    # Release 0.1.0 lists a copy that today's code has shelved, but takes it for an original.
    until(lambda: [json.loads(text)["text"] for _, text in other.copies()] == ["too late"])
    assert other.document()["text"] == "in time"


def test_a_stale_save_of_a_tab_that_closed_at_once_is_offered(tabs):
    stale, other = tabs
    assert other.edit(text="in time") == "saved"
    save_and_close(stale, other, "too late")
    until(lambda: offered(other) == ["too late"])
    assert other.document()["text"] == "in time"


@pytest.mark.parametrize("deletion", ["drafts.clear()", "drafts.discard('note-1')"])
@pytest.mark.parametrize("closes", [False, True], ids=["stays", "closes"])
def test_a_late_autosave_leaves_no_copy_of_a_deleted_draft(tabs, deletion, closes):
    late, other = tabs
    other.run(deletion)
    catch_up(late, other)
    if closes:
        save_and_close(late, other, "private")
    else:
        assert late.edit(text="private") == "conflict"
        catch_up(other, late)
    opened = other.open()
    assert (opened["status"], opened["conflicts"], other.copies()) == ("missing", [], [])
    assert "private" not in everything_stored(other)
