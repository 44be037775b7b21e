"""A browser ends a closing tab between any two calls, even in the middle of a task."""

import itertools
import json

import pytest

from e2e.store.app import note
from e2e.store.tab import PENDING, leave_a_save, until

pytestmark = pytest.mark.slow

HANG = """(point) => {
    const calls = { setItem: Storage, removeItem: Storage, put: IDBObjectStore };
    for (const [name, owner] of Object.entries(calls)) {
        const real = owner.prototype[name];
        owner.prototype[name] = function (...all) {
            const result = real.apply(this, all);
            if (--point === 0) { console.log("hanging"); for (;;); }
            return result;
        };
    }
}"""
ALONE = "navigator.locks.query().then(({ held }) => held.length <= 1)"


def kill(tab, point, action):
    """Ends the tab after that many writes. False if the action made fewer, and so finished."""
    tab.run(HANG, point)
    with tab.page.expect_console_message(lambda said: said.text in ("hanging", "done")) as said:
        tab.run(f"setTimeout(async () => {{ await {action}; console.log('done'); }})")
    tab.close()
    return said.value.text == "hanging"


def every_point(killed_at):
    points = len(list(itertools.takewhile(killed_at, itertools.count(1))))
    assert points > 0


def texts(tab):
    """Of the draft, and then of its conflict copies."""
    opened = tab.open()
    copies = (json.loads(copy["text"])["text"] for copy in opened["conflicts"])
    return [opened["document"]["text"], *copies]


@pytest.fixture
def survivor(new_tab):
    return new_tab()


@pytest.fixture
def editing_tab(new_tab, survivor):
    """Gives a new tab that has the draft open, and nothing left over from the one before."""

    def start():
        survivor.run("drafts.clear()")
        survivor.plant(note()).open()
        tab = new_tab().sees(note())
        tab.open()
        return tab

    return start


def test_a_save_lands_and_blocks_nobody(editing_tab, survivor):
    def killed_at(point):
        killed = kill(editing_tab(), point, "edit({ text: 'last words' })")
        until(lambda: texts(survivor) == ["last words"])
        assert (survivor.edit(count=1), texts(survivor)) == ("saved", ["last words"])
        survivor.until(f"!{PENDING}.length")
        return killed

    every_point(killed_at)


def test_a_rejected_save_is_offered(editing_tab, survivor):
    def killed_at(point):
        victim = editing_tab()
        survivor.edit(text="theirs")
        assert victim.edit(text="earlier") == "conflict"
        killed = kill(victim, point, "edit({ text: 'mine' })")
        until(lambda: texts(survivor)[:2] == ["theirs", "mine"], seconds=10)
        return killed

    every_point(killed_at)


@pytest.mark.parametrize("expected", [["mine"], ["theirs", "mine"]], ids=["fresh", "stale"])
def test_a_save_outlives_the_tab_that_picks_it_up(new_tab, editing_tab, survivor, expected):
    def killed_at(point):
        author = editing_tab()
        if "theirs" in expected:
            survivor.edit(text="theirs")
        leave_a_save(author, text="mine")
        author.close()
        victim = new_tab()
        victim.until(f"{PENDING}.length && {ALONE}")
        killed = kill(victim, point, "drafts.open('note-1')")
        until(lambda: texts(survivor) == expected, seconds=10)
        return killed

    every_point(killed_at)


@pytest.mark.parametrize("size", [1000, 5000], ids=["fits in its place", "does not fit"])
def test_a_second_save_never_costs_the_first_its_room(editing_tab, survivor, size):
    first, second = "a" * 1000, "b" * size

    def killed_at(point):
        survivor.run("localStorage.removeItem('filler')")
        victim = editing_tab()
        victim.edit(text="c" * 1000)
        victim.fill_storage(leave=1700)
        leave_a_save(victim, text=first)
        killed = kill(victim, point, f"void edit({{ text: '{second}' }})")
        until(lambda: texts(survivor) == [second if size == 1000 else first], seconds=10)
        return killed

    if size == 1000:
        every_point(killed_at)
    else:
        assert not killed_at(1)  # A save that does not fit makes no write at all.


def lag(tab):
    """From now on the tab reads localStorage as it is at this moment, until `catchUp()`."""
    tab.run("""() => {
        const [seen, real] = [{ ...localStorage }, Storage.prototype.getItem];
        Storage.prototype.getItem = (key) => seen[key] ?? null;
        window.catchUp = () => { Storage.prototype.getItem = real; };
    }""")


def edit_while_lagging(tab, text):
    """It catches up once it has asked for the lock twice, or has written."""
    return tab.run(
        """(text) => {
            let turns = 0;
            const real = IDBDatabase.prototype.transaction;
            IDBDatabase.prototype.transaction = function (...all) {
                if (++turns === 2) catchUp();
                return real.apply(this, all);
            };
            return edit({ text }).finally(catchUp);
        }""",
        text,
    )


@pytest.fixture
def lagging_behind_a_kill(new_tab, editing_tab, survivor):
    """Gives a tab that has missed the save of one that was killed after that many writes."""

    def start(point):
        victim, behind = editing_tab(), new_tab()
        behind.open()
        lag(behind)
        assert kill(victim, point, "edit({ text: 'killed' })")
        until(lambda: survivor.document()["text"] == "killed")
        return behind

    return start


def test_a_killed_tabs_revision_is_not_taken_for_the_next_writers(lagging_behind_a_kill, survivor):
    # The journal, the draft and the revision are written, and the ledger is not.
    behind = lagging_behind_a_kill(3)
    survivor.run(f"{PENDING}.forEach((name) => localStorage.removeItem(name))")
    survivor.open()
    lag(survivor)
    assert edit_while_lagging(behind, "acknowledged") == "saved"
    assert edit_while_lagging(survivor, "stale") == "conflict"
    assert survivor.document()["text"] == "acknowledged"


def test_a_killed_tabs_write_is_safe_once_its_entry_is_dropped(lagging_behind_a_kill, survivor):
    behind = lagging_behind_a_kill(2)
    until(lambda: texts(survivor) == ["killed"] and not survivor.run(PENDING))
    assert edit_while_lagging(behind, "stale") == "conflict"
    assert behind.document()["text"] == "killed"
