"""Opening, saving and listing drafts, and their parts."""

import json

import pytest

from e2e.store.app import LOSSLESS, LOSSY, note, widget
from e2e.store.tab import LEFT

COUNT_WRITES = """
    window.writes = 0;
    const calls = [[Storage, "setItem"], [Storage, "removeItem"], [IDBFactory, "open"]];
    for (const [owner, name] of calls) {
        const real = owner.prototype[name];
        owner.prototype[name] = function (...all) { writes++; return real.apply(this, all); };
    }"""
COUNT_TRIPS = """
    window.trips = 0;
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (jobs) { trips++; post.call(this, jobs); };"""


def test_a_current_draft_causes_no_write_and_no_request_for_the_runtime(new_tab, site):
    text = json.dumps(json.loads(note(widgets=[widget(width=1)])), indent=2)
    tab = new_tab(before=COUNT_WRITES).plant(text)
    tab.run("writes = 0")
    opened = tab.open()
    assert (opened["status"], opened["fromVersion"], opened["persisted"]) == ("ready", 3, True)
    assert tab.part(0)["document"] == {"width": 1}
    assert (tab.run("writes"), site.runtime_requests(), tab.stored()) == (0, [], text)


def test_an_old_draft_is_written_back_before_any_edit(tab, site):
    old = '{"body": "hi", "colour": "red"}'
    tab.plant(old).run("window.seen = []; portside.onProgress((p) => seen.push(p)); 0")
    opened = tab.open()
    assert opened["document"] == {"text": "hi", "version": 3, "tags": []}
    assert (opened["fromVersion"], opened["persisted"]) == (0, True)
    assert opened["issues"] == [
        {"severity": "warning", "code": "colour-dropped", "path": "/colour"}
    ]
    assert tab.stored() == '{"text":"hi","version":3,"tags":[]}'
    assert tab.copies() == [("original", old)]
    last = tab.run("seen.at(-1)")
    assert last["loaded"] == last["total"] > 5 * 10**6
    assert not [path for path in site.requests if "jsonschema" in path or "stdlib_full" in path]


def test_each_failure_has_its_fields_no_save_and_writes_nothing(tab):
    cases = [
        (note(4), "too-new", {"name": "PortingTooNewError", "claimedVersion": 4}),
        (note(2, mode="refuse"), "refused", {"code": "no-way", "details": {"why": 1}}),
        ('{"text": "cut', "invalid", {"name": "PortingValidationError", "claimedVersion": None}),
        (note(2, text=5), "invalid", {"claimedVersion": 2}),
        (note(2, mode="raise"), "porter-failed", {"name": "PorterFailedError", "fromVersion": 2}),
    ]
    for text, status, fields in cases:
        opened = tab.plant(text).open()
        assert (opened["status"], opened["canSave"], opened["text"]) == (status, False, text)
        assert fields.items() <= opened["error"].items()
        assert tab.run("draft.error instanceof portside[draft.error.name]")
        assert (tab.run("({ ...localStorage })"), tab.copies()) == ({"note-1": text}, [])
    assert "note_porters/note/v2/port.py" in opened["error"]["cause"]


def test_a_draft_below_the_floor_is_too_old(new_tab):
    error = new_tab(domain="retired").plant('{"version": 1}').open()["error"]
    assert (error["name"], error["claimedVersion"], error["minSupportedVersion"]) == (
        "PortingTooOldError",
        1,
        2,
    )


def test_save_stamps_a_copy_of_a_new_draft(tab):
    assert tab.open()["status"] == "missing"
    tab.run("draft.save(Object.freeze({ text: 'new', tags: [] }))")
    assert tab.stored() == '{"text":"new","tags":[],"version":3}'


@pytest.mark.parametrize(
    ("document", "path"),
    [
        ("{ text: 5, tags: [] }", "/text"),
        ("{ text: undefined, tags: [] }", ""),
        ("{ text: '', tags: ['a', 1] }", "/tags/1"),
        ("{ text: '', tags: [], free: [NaN] }", "/free/0"),
        ("{ text: '', tags: [], free: new Map([[1, 2]]) }", "/free"),
        ("{ text: '', tags: [], version: 4 }", "/version"),
        ("undefined", ""),
    ],
)
def test_an_invalid_save_names_the_path_and_writes_nothing(tab, document, path):
    tab.plant(note()).open()
    error = tab.run(f"draft.save({document}).catch((error) => ({{ ...error }}))")
    assert (error["reason"], error["errors"][0]["path"]) == ("invalid", path)
    assert tab.run("({ ...localStorage })") == {"note-1": note()}


def test_list_export_discard_and_clear_touch_only_the_stores_keys(new_tab, site):
    tab = new_tab()
    texts = {
        "note-a": note(),
        "note-b": LOSSLESS,
        "note-c": note(9),
        "note-d": "{",
        "theme": "dark",
    }
    for key, text in texts.items():
        tab.plant(text, key)
    assert [(draft["key"], draft["state"]) for draft in tab.run("drafts.list()")] == [
        ("note-a", "current"),
        ("note-b", "outdated"),
        ("note-c", "too-new"),
        ("note-d", "unknown"),
    ]
    assert tab.run("drafts.export('note-d')") == "{"
    tab.run("drafts.discard('note-d')")
    everything = "portside.createStore({ domain: 'note', keys: /./g }).list()"
    assert [draft["key"] for draft in tab.run(everything)] == [
        "note-a",
        "note-b",
        "note-c",
        "theme",
    ]
    assert "does not match" in tab.run("outcome(drafts.discard('theme'))")
    assert "keys" in tab.run("outcome(portside.createStore({ domain: 'note' }).clear())")
    tab.run("drafts.clear()")
    assert tab.run(LEFT) == ["theme"]
    assert site.runtime_requests() == []


def test_port_text_has_the_same_statuses_without_storage(tab):
    port = "async (text) => show(await portside.portText('note', text))"
    assert tab.run(port, LOSSLESS)["text"] == '{"text":"hello","version":3,"tags":[]}'
    assert tab.run(port, note())["text"] == note()
    assert tab.run(port, note(4))["status"] == "too-new"
    assert tab.run("localStorage.length") == 0


def test_at_keeps_the_wrapper_and_whether_the_content_is_a_string(new_tab):
    tab = new_tab(at="/content")
    for wrap, unwrap in [(json.loads, dict), (str, json.loads)]:
        old = note(2, widgets=['{"size":1}'])
        opened = tab.plant(json.dumps({"title": "T", "content": wrap(old)})).open()
        assert (opened["document"]["tags"], opened["wrapper"]["title"]) == ([], "T")
        assert tab.part(0)["document"] == {"width": 1}
        tab.run("draft.save(draft.document, { ...draft.wrapper, title: 'U' })")
        assert tab.edit(text="edited") == "saved"
        stored = tab.document()
        content = unwrap(stored["content"])
        assert (stored["title"], content["text"]) == ("U", "edited")
        assert content["widgets"] == [widget(width=1)]


def test_a_part_is_ported_on_first_use_and_an_unopened_one_keeps_its_text(tab):
    old = ['{"size": 1, "legend": true}', '{"size": 2}', None]
    tab.plant(note(widgets=old, exact=2**53 + 1)).open()
    tab.run("window.calls = 0; draft.watch(() => calls++); 0")
    part = tab.part(0)
    assert (part["document"], part["fromVersion"], part["persisted"]) == ({"width": 1}, 0, True)
    assert tab.stored() == note(widgets=[widget(width=1), *old[1:]], exact=2**53 + 1)
    issue = {"severity": "warning", "code": "legend-dropped", "part": "/widgets/0"}
    assert tab.run("[draft.issues, calls]") == [[issue], 1]
    assert tab.run("part.serialize({ width: 5 })") == widget(width=5)
    assert tab.run("outcome((async () => part.serialize({ size: 5 }))())") == "invalid"
    assert [tab.part(index)["status"] for index in (2, 3)] == ["missing", "missing"]
    assert tab.edit(text="edited") == "saved"
    assert tab.document()["widgets"] == [widget(width=1), *old[1:]]


def test_many_parts_go_in_one_trip_and_a_broken_one_spares_the_rest(new_tab):
    old = [json.dumps({"size": size}) for size in range(30)]
    old[7] = '{"size": 7, "mode": "raise"}'
    tab = new_tab(before=COUNT_TRIPS).plant(note(widgets=old))
    tab.open()
    parts = tab.run("""Promise.all(draft.document.widgets.map(async (_, index) => {
        const part = await draft.part("widget", `/widgets/${index}`);
        return [part.document?.width ?? part.status, "serialize" in part];
    }))""")
    assert parts == [["porter-failed", False] if n == 7 else [n, True] for n in range(30)]
    assert tab.document()["widgets"] == [old[7] if n == 7 else widget(width=n) for n in range(30)]
    assert tab.run("trips") == 1


def test_a_parts_late_write_back_does_not_undo_a_save(tab, slow_python):
    tab.plant(note(widgets=['{"size": 1}'])).open()
    tab.run("window.porting = draft.part('widget', '/widgets/0'); 0")
    slow_python.wait_until_asked()
    assert tab.edit(text="edited") == "saved"
    slow_python.release()
    assert tab.run("porting.then(show)")["document"] == {"width": 1}
    assert tab.document()["text"] == "edited"


def test_idle_upgrade_ports_in_one_trip_and_leaves_losses_for_the_users_open(new_tab):
    tab = new_tab(before=COUNT_TRIPS)
    texts = {"note-a": LOSSLESS, "note-b": note(1), "note-c": LOSSY, "note-d": "{"}
    for key, text in texts.items():
        tab.plant(text, key)
    assert tab.run("drafts.upgrade()") == ["note-a", "note-b"]
    assert [tab.document(key)["version"] for key in ("note-a", "note-b")] == [3, 3]
    assert (tab.stored("note-c"), tab.stored("note-d"), tab.run("trips")) == (LOSSY, "{", 1)
    assert tab.copies("note-a") == [("original", LOSSLESS)]


def test_idle_upgrade_fetches_nothing_unless_a_draft_is_old_and_data_is_cheap(tab, site):
    assert tab.plant(note()).plant("{", "note-2").run("drafts.upgrade()") == []
    tab.run("Object.defineProperty(navigator, 'connection', { value: { saveData: true } }); 0")
    assert tab.plant(LOSSLESS).run("drafts.upgrade()") == []
    assert site.runtime_requests() == []


def test_at_stores_a_string_where_a_new_drafts_wrapper_has_one(new_tab):
    tab = new_tab(at="/content")
    tab.open()
    tab.run("draft.save({ text: 'hello', tags: [] }, { title: 'T', content: '' })")
    assert tab.document() == {"title": "T", "content": note()}


def test_salvage_is_previewed_first_and_keeps_the_original(tab):
    damaged = note(tags=["a", 5, "b"])
    assert tab.plant(damaged).open()["status"] == "invalid"
    preview = tab.run("drafts.previewSalvage(draft)")
    assert ([issue["path"] for issue in preview["issues"]], tab.stored()) == (["/tags/1"], damaged)
    salvaged = tab.run("drafts.salvage(draft).then(show)")
    assert (salvaged["issues"], tab.stored()) == (preview["issues"], note(tags=["a", "b"]))
    (kept,) = tab.run("drafts.copies('note-1')")
    assert (kept["reason"], kept["text"]) == ("salvage", damaged)

    # The user agreed to lose a part of that text, and of no other.
    changed = note(tags=[1, 2])
    assert tab.plant(changed).run("drafts.salvage(draft).then(show)")["status"] == "invalid"
    tab.plant(note(text=5)).open()
    assert tab.run("drafts.salvage(draft).then(show)")["status"] == "invalid"
    assert tab.stored() == note(text=5)


def test_events_tell_of_a_porter_that_fails_in_the_field(tab):
    tab.run("window.events = []; portside.onEvent((event) => events.push(event)); 0")
    tab.plant(note(2, mode="raise", text="secret")).open()
    events = tab.run("events")
    assert [event.pop("milliseconds") > 0 for event in events] == [True, True]
    failed = {"domain": "note", "status": "porter-failed", "fromVersion": 2, "toVersion": 3}
    assert events == [{"type": type, **failed, "issueCodes": []} for type in ("port", "open")]
