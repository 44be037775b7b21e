"""Data that waits under old keys. /v3 is the release before the moves, and /moved the one after."""

import json

import pytest

from e2e.store.app import json_of, note, release
from e2e.store.moved_app import moved_release, pair, price
from e2e.store.tab import LEFT, leave_a_save, until
from e2e.store.test_killed import every_point, kill

pytestmark = pytest.mark.slow

NEW = "note-v2-1"
EVERY_KEY = "/^(note|left|right|whole)-/"
BIG = "x" * 20_000
SHELVED = """async () => {
    const done = (request) => new Promise((resolve) => {
        request.onsuccess = () => resolve(request.result);
    });
    const names = [];
    for (const { name } of await indexedDB.databases()) {
        const database = await done(indexedDB.open(name));
        names.push(...await done(database.transaction("originals").objectStore("originals")
            .getAllKeys()));
        database.close();
    }
    return names;
}"""


@pytest.fixture
def site(serve, bundle_of):
    bundles = {"/v3": ("notes-3", release(3)), "/moved": ("notes-moved", moved_release)}
    return serve({path: bundle_of(*bundle) for path, bundle in bundles.items()})


@pytest.fixture
def moved_tab(new_tab):
    return lambda keys=EVERY_KEY, more="": use(new_tab(bundle="/moved"), keys, more)


@pytest.fixture
def tab(moved_tab):
    return moved_tab()


def use(tab, keys, more=""):
    tab.run(f"void (drafts = portside.createStore({{ domain: 'note', keys: {keys}, {more} }}))")
    return tab


def plant(tab, texts):
    for key, text in texts.items():
        tab.plant(text, key)


def texts(tab, key=NEW):
    """Of the draft, and then of its conflict copies."""
    opened = tab.open(key)
    assert opened["status"] == "ready", opened
    copies = (json.loads(copy["text"])["text"] for copy in opened["conflicts"])
    return [opened["document"]["text"], *copies]


def listed(tab):
    return {one["key"]: (one["state"], one["conflicts"]) for one in tab.run("drafts.list()")}


def nothing_is_left(tab):
    return [key for key in tab.run(LEFT) if key != "filler"] + tab.run(SHELVED) == []


def test_a_renamed_prefix_is_moved_once_and_then_ported(tab, moved_tab, site):
    tab.plant(note(2))
    opened = tab.open(NEW)
    assert (opened["fromVersion"], opened["persisted"], opened["conflicts"]) == (2, True, [])
    assert (tab.edit(text="edited"), tab.stored("note-1")) == ("saved", note(2))
    later = moved_tab().sees(tab.stored(NEW), NEW)
    site.requests.clear()
    assert (texts(later), later.open("note-v2-2")["status"]) == (["edited"], "missing")
    assert site.runtime_requests() == []
    tab.run("draft.remove()")
    assert (tab.open(NEW)["status"], listed(tab)) == ("missing", {})


def test_a_split_a_merge_and_one_move_after_another(tab):
    plant(tab, {"pair-1": pair("a", "b"), "text-1": "plain", "tags-1": '["t"]', "tags-2": '["u"]'})
    plant(tab, {"memo:1": note(text="oldest"), "note-2~copy-a": note(text="separate")})
    assert (texts(tab, "right-1"), tab.stored("left-1")) == (["b"], note(text="a"))
    assert tab.open("whole-1")["document"] == {"text": "plain", "tags": ["t"], "version": 3}
    assert tab.open("whole-2")["document"] == {"text": "2", "tags": ["u"], "version": 3}
    assert (texts(tab), texts(tab, "note-v2-2~copy-a")) == (["oldest"], ["separate"])
    tab.plant(note(text="two releases back"), "memo:1")
    assert texts(tab) == ["oldest", "two releases back"]


def test_a_version_under_a_key_of_its_own_runs_no_step_twice(tab):
    tab.run("void (drafts = portside.createStore({ domain: 'price' }))")
    plant(tab, {"cart": price(250), "cart-version": "1", "item-1": price(3), "item-2": price(250)})
    assert tab.open("basket")["document"]["price"] == 250
    assert tab.open("priced-1")["document"]["price"] == 300
    tab.plant("1", "item-version")
    assert tab.open("priced-2")["document"]["price"] == 250
    assert "cart has moved to basket" in tab.run("drafts.open('cart').catch(String)")


@pytest.mark.parametrize(
    "options",
    [
        "storage: 'sessionStorage'",
        "storage: 'indexedDB'",
        "encode: (text) => '~' + btoa(text), decode: (text) => atob(text.slice(1))",
        """storage: (window.map ??= new Map(), { getItem: async (key) => map.get(key),
            setItem: (key, text) => map.set(key, text), removeItem: (key) => map.delete(key),
            keys: () => [...map.keys()] })""",
    ],
    ids=["sessionStorage", "indexedDB", "encoded", "the app's own"],
)
def test_other_storages(tab, options):
    old = f"""(await import("/v3/index.js")).createStore({{ domain: "note", {options} }})"""
    save = f"async (text) => (await {old}.open('note-1')).save({{ text, tags: [] }})"
    tab.run(save, "first")
    assert texts(use(tab, EVERY_KEY, options)) == ["first"]
    tab.run(save, "second")
    assert texts(tab) == ["first", "second"]
    tab.run("drafts.clear()")
    assert tab.open(NEW)["status"] == "missing"
    assert tab.run(f"async () => {old}.export('note-1')") is None
    assert tab.run("window.map?.size ?? 0") == 0


def test_list_export_and_upgrade_see_what_waits(tab, site):
    plant(tab, {"memo:1": note(), "note-2": note(2), "pair-1": pair("a", "b")})
    tab.plant(note(text="newer"), "left-1")
    waiting = dict.fromkeys((NEW, "note-v2-2", "right-1"), ("outdated", 0))
    assert listed(tab) == {**waiting, "left-1": ("current", 1)}
    assert site.runtime_requests() == []
    assert tab.run("(key) => drafts.export(key)", NEW) == note()
    tab.run("drafts.upgrade()")
    assert listed(tab) == {**dict.fromkeys(waiting, ("current", 0)), "left-1": ("current", 1)}
    assert texts(tab, "left-1") == ["newer", "a"]  # Nothing was overwritten.


def test_a_move_that_fails_hides_nothing(tab):
    plant(tab, {"note-1": "{cut off", "note-2": note(mode="refuse")})
    assert tab.open("note-v2-2")["status"] == "refused"
    failed = tab.open(NEW)
    assert (failed["status"], failed["text"]) == ("porter-failed", "{cut off")
    assert "moves/rename: the move failed" in failed["error"]["message"]
    tab.plant("{changed")
    assert tab.run("outcome(drafts.discard(draft))") == "conflict"
    tab.open(NEW)
    tab.run("drafts.discard(draft)")
    assert (tab.open(NEW)["status"], tab.stored("note-1")) == ("missing", None)

    tab.plant(note(), "note-v2-2")
    opened = tab.open("note-v2-2")
    assert [copy["text"] for copy in opened["conflicts"]] == [note(mode="refuse")]


def test_without_python_nothing_is_missing_and_a_stored_draft_opens(tab, site):
    plant(tab, {"note-1": note(), "note-2": note(text="old"), "note-v2-2": note(text="new")})
    site.intercept = lambda handler, path: not handler.answer(b"", "text/plain", 503)
    assert (tab.open(NEW)["status"], texts(tab, "note-v2-2")) == ("runtime-unavailable", ["new"])
    site.intercept = lambda handler, path: False
    assert (texts(tab), texts(tab, "note-v2-2")) == (["hello"], ["new", "old"])


def test_a_rollback_finds_its_data_and_its_edit_is_offered_later(tab, new_tab):
    plant(tab, {"note-1": note(), "pair-1": pair("a", "b")})
    for key in ("left-1", "right-1", NEW):
        tab.open(key)
        tab.edit(text="new release")
    old = new_tab().sees(note())
    assert (old.open()["document"]["text"], old.edit(text="rolled back")) == ("hello", "saved")
    tab.sees(json_of(text="rolled back"))
    assert texts(tab) == ["new release", "rolled back"]
    tab.run("drafts.discardCopy(draft.conflicts[0])")
    assert texts(tab) == ["new release"]

    tab.plant(pair("a", "c"), "pair-1")
    assert (texts(tab, "left-1"), texts(tab, "right-1")) == (["new release"], ["new release", "c"])


def test_the_old_releases_unsaved_edits_move_too(tab, new_tab):
    old, stale = new_tab().plant(note()), new_tab().sees(note())
    stale.open()
    old.open()
    assert (old.edit(text="saved"), stale.edit(text="rejected")) == ("saved", "conflict")
    leave_a_save(old, text="last words")
    old.close()
    stale.close()
    until(lambda: texts(tab) == ["last words", "rejected"])


@pytest.mark.parametrize("is_full", [False, True], ids=["with room", "full"])
def test_racing_tabs_move_once(moved_tab, slow_python, is_full):
    tabs = [moved_tab(), moved_tab()]
    tabs[0].plant(note(2, text=BIG))
    if is_full:
        tabs[0].fill_storage(leave=1000)
    for tab in tabs:
        tab.sees(note(2, text=BIG)).begin_open(NEW)
    slow_python.wait_until_asked()
    slow_python.release()
    assert [tab.finish_open()["document"]["text"] for tab in tabs] == [BIG, BIG]
    assert [texts(tab) for tab in tabs] == [[BIG], [BIG]]


def test_a_save_of_the_old_release_while_python_starts_is_the_one_that_moves(tab, slow_python):
    tab.plant(note()).begin_open(NEW)
    slow_python.wait_until_asked()
    tab.plant(note(text="later"))
    slow_python.release()
    assert (tab.finish_open()["document"]["text"], texts(tab)) == ("later", ["later"])


@pytest.mark.parametrize("action", ["clear()", f"discard('{NEW}')"])
def test_a_deletion_while_python_starts_wins(tab, moved_tab, slow_python, action):
    tab.plant(note(), "memo:1").begin_open(NEW)
    slow_python.wait_until_asked()
    moved_tab().sees(note(), "memo:1").run(f"drafts.{action}")
    slow_python.release()
    assert (tab.finish_open()["status"], tab.stored("note-1")) == ("missing", None)


def test_a_full_storage_gives_up_the_old_key(tab):
    tab.plant(note(text=BIG)).fill_storage(leave=100)
    assert (texts(tab), tab.stored(NEW), tab.stored("note-1")) == ([BIG], note(text=BIG), None)
    assert any('"note-1"' in name for name in tab.run(SHELVED))
    tab.run("drafts.clear()")
    assert nothing_is_left(tab)


def test_a_text_that_has_no_room_at_all_opens_and_is_stored_later(tab, moved_tab):
    tab.plant(BIG, "text-1").fill_storage()
    assert (texts(tab, "whole-1"), tab.run("draft.persisted")) == ([BIG], False)
    assert listed(tab) == {"whole-1": ("outdated", 0)}
    tab.run("localStorage.removeItem('filler')")
    assert (texts(tab, "whole-1"), tab.document("whole-1")["text"]) == ([BIG], BIG)


def test_a_full_session_storage_loses_nothing(tab):
    use(tab, EVERY_KEY, "storage: 'sessionStorage'")
    tab.run("sessionStorage['text-1'] = 'x'.repeat(3e6)")
    opened = "drafts.open('whole-1').then((d) => [d.document.text.length, d.persisted])"
    assert (tab.run(opened), tab.run("sessionStorage['text-1'].length")) == ([3e6, False], 3e6)


def test_an_old_key_never_costs_a_save_its_room(tab):
    tab.plant(note(text=BIG)).open(NEW)
    tab.plant(note(text="not moved yet"), "note-2").fill_storage()
    assert tab.edit(text=BIG + "y" * 10_000) == "saved"
    assert (tab.stored("note-1"), tab.stored("note-2")) == (None, note(text="not moved yet"))


@pytest.mark.parametrize("keys", [EVERY_KEY, f"(key) => {EVERY_KEY}.test(key)"])
def test_clear_takes_the_old_keys(moved_tab, new_tab, keys):
    tab = moved_tab(keys)
    plant(tab, {"note-1": note(), "memo:2": note(), "pair-1": pair("a", "b"), "tags-1": "[]"})
    tab.open(NEW)
    tab.plant(price(1), "cart").run("drafts.clear()")
    assert (tab.stored("cart"), listed(tab)) == (price(1), {})
    tab.run("localStorage.removeItem('cart')")
    assert nothing_is_left(tab)
    tab.plant(note())  # The next user's, which happens to be the same.
    assert texts(tab) == ["hello"]


def test_an_old_tabs_save_after_clear_is_not_offered_to_the_next_user(moved_tab, new_tab):
    tab, old = moved_tab("/^note-v2-/"), new_tab().plant(note())
    old.open()
    tab.sees(note()).run("drafts.clear()")
    assert old.edit(text="private") == "conflict"
    old.close()
    tab.until("navigator.locks.query().then(({ held }) => held.length <= 1)")
    assert (tab.open(NEW)["conflicts"], listed(tab)) == ([], {})


@pytest.mark.parametrize("action", ["clear()", "discard('left-1')"])
def test_deleting_half_of_a_split_leaves_the_other_half(moved_tab, action):
    tab = moved_tab("/^left-/").plant(pair("a", "b"), "pair-1")
    tab.run(f"drafts.{action}")
    assert (tab.open("left-1")["status"], listed(tab)) == ("missing", {})
    assert texts(use(tab, EVERY_KEY), "right-1") == ["b"]
    assert (tab.open("left-1")["status"], tab.stored("pair-1")) == ("missing", None)


def test_two_stores_clear_the_key_that_they_share(tab):
    tab.plant(pair("a", "b"), "pair-1").run(
        """Promise.all([/^left-/, /^right-/].map((keys) =>
            portside.createStore({ domain: "note", keys }).clear()))"""
    )
    assert nothing_is_left(tab)


def test_a_discarded_draft_does_not_come_back(tab):
    plant(tab, {"memo:1": note(), "memo:2": note()})
    tab.open(NEW)
    for key in (NEW, "note-v2-2"):
        tab.run("(key) => drafts.discard(key)", key)
        assert tab.open(key)["status"] == "missing"
    assert tab.run(LEFT) == ["portside:1:discarded"]


@pytest.fixture
def victim(tab, moved_tab):
    """Gives a new tab that sees these texts, and nothing left over from the one before."""

    def start(stored, is_full=False):
        tab.run("localStorage.removeItem('filler'), drafts.clear()")
        plant(tab, stored)
        if is_full:
            tab.fill_storage()
        started = moved_tab()
        for key, text in stored.items():
            started.sees(text, key)
        return started

    return start


@pytest.mark.parametrize(
    ("stored", "is_full", "expected"),
    [
        ({"pair-1": pair("a", "b")}, False, {"left-1": ["a"], "right-1": ["b"]}),
        ({"note-1": note(), NEW: note(text="newer")}, False, {NEW: ["newer", "hello"]}),
        ({"pair-1": pair(BIG, "b" + BIG)}, True, {"right-1": ["b" + BIG], "left-1": [BIG]}),
        ({"text-1": BIG, "tags-1": "[]" + " " * 2000}, True, {"whole-1": [BIG]}),
    ],
    ids=["split", "conflict", "split when full", "merge when full"],
)
def test_a_move_survives_a_tab_killed_after_any_write(tab, victim, stored, is_full, expected):
    def killed_at(point):
        killed = kill(victim(stored, is_full), point, f"drafts.open('{min(expected)}')")
        until(lambda: tab.run("navigator.locks.query().then(({ held }) => held.length <= 1)"))
        assert {key: texts(tab, key)[:1] for key in expected} == {
            key: found[:1] for key, found in expected.items()
        }
        until(lambda: {key: texts(tab, key) for key in expected} == expected, seconds=10)
        return killed

    every_point(killed_at)


@pytest.mark.parametrize("action", ["clear()", "discard('whole-1')"])
def test_a_killed_deletion_leaves_all_or_nothing(tab, victim, action):
    def killed_at(point):
        killed = kill(victim({"text-1": "a", "tags-1": '["t"]'}), point, f"drafts.{action}")
        whole = {"text": "a", "tags": ["t"], "version": 3}
        assert tab.open("whole-1").get("document") in ([None, whole] if point == 1 else [None])
        return killed

    every_point(killed_at)


def test_a_bundle_without_moves_lacks_their_code(site):
    has_code = {
        path: b"moved-aside" in (folder / "index.js").read_bytes()
        for path, folder in site.mounts.items()
    }
    assert has_code == {"/v3": False, "/moved": True}
