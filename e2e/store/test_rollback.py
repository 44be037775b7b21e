"""Steps that are `unchanged`, and going back a release, with two real bundles on one origin."""

import json

import pytest

from e2e.harness import write_project
from e2e.store.app import LOSSY, TEXT, note, release, shape, widget

pytestmark = pytest.mark.slow

UNCHANGED = "from portside import unchanged\nport = unchanged\n"
ITEM = shape(name=TEXT)
OLD = shape("text", text=TEXT, items={"items": ITEM}, mood={"enum": ["calm"]})
NEW = shape(
    "text",
    text=TEXT,
    due=TEXT,
    items={"items": shape(name=TEXT, due=TEXT, text=TEXT)},
    mood={"enum": ["calm", "busy"]},
)


def open_schemas(version):
    """In the second release, both domains have gained optional fields."""
    files = {
        "note/__init__.py": """
            from portside import Chain, Field
            stamp = Field("/version", labels=["1.0", "1.1"][: VERSION + 1])
            chain = Chain.from_package(__name__, id="note", stamp=stamp)""".replace(
            "VERSION", str(version)
        ),
        "note/schema.json": [OLD, NEW][version],
        "widget/__init__.py": """
            from portside import Chain, Envelope
            chain = Chain.from_package(__name__, id="widget", stamp=Envelope("widget"))""",
        "widget/schema.json": [shape(), shape(legend=TEXT)][version],
    }
    if version:
        files |= {"note/v0/schema.json": OLD, "note/v0/port.py": UNCHANGED}
        files |= {"widget/v0/schema.json": shape(), "widget/v0/port.py": UNCHANGED}
    return lambda folder: write_project(folder, "note_porters", files)


@pytest.fixture
def site(serve, bundle_of):
    mounts = {f"/v{n}": bundle_of(f"notes-{n}", release(n)) for n in (2, 3)}
    return serve(mounts | {f"/open{n}": bundle_of(f"open-{n}", open_schemas(n)) for n in (0, 1)})


FIRST = '{"version":"1.0","text":"hello","id":1234567890123456789,"price":1.50}'


def test_unchanged_steps_need_no_python_and_change_only_the_stamp(new_tab, site):
    tab = new_tab(bundle="/open1").plant(FIRST)
    opened = tab.open()
    assert (opened["fromVersion"], opened["persisted"], opened["issues"]) == (0, True, [])
    restamped = FIRST.replace('"1.0"', '"1.1"')
    assert (
        tab.stored() == tab.run("(t) => portside.portText('note', t)", FIRST)["text"] == restamped
    )
    tab.edit(widgets=['{"width":1}'])
    assert (tab.part(0)["fromVersion"], tab.document()["widgets"]) == (0, [widget(width=1)])
    assert tab.run("drafts.list()")[0]["version"] == "1.1"
    assert site.runtime_requests() == []


@pytest.mark.parametrize("storage", ["localStorage", "indexedDB"])
def test_the_older_release_opens_an_edited_draft_that_uses_nothing_new(new_tab, site, storage):
    newer = new_tab(bundle="/open1", storage=storage)
    newer.open()
    newer.edit(text="edited", items=[{"name": "a"}], extra=1, widgets=[widget(width=1)])
    stored = newer.run("drafts.export('note-1')")

    older = new_tab(bundle="/open0", storage=storage)
    opened = older.open()
    assert opened["document"] == json.loads(stored) | {"version": "1.0"}
    assert older.part(0)["document"] == {"width": 1}
    assert older.run("drafts.export('note-1')") == stored
    assert older.edit(text="edited again") == "saved"
    assert (newer.open()["status"], newer.part(0)["document"]) == ("ready", {"width": 1})
    assert json.loads(newer.run("drafts.export('note-1')")) == json.loads(stored) | {
        "text": "edited again"
    }
    assert site.runtime_requests() == []


@pytest.mark.parametrize(
    "new", [{"due": "soon"}, {"items": [{}, {"text": "known only at the top"}]}, {"mood": "busy"}]
)
def test_a_draft_that_uses_something_new_stays_too_new(new_tab, new):
    newer = new_tab(bundle="/open1").plant(FIRST)
    newer.open()
    assert newer.edit(**new) == "saved"
    older = new_tab(bundle="/open0").sees(newer.stored())
    assert (older.open()["status"], older.stored()) == ("too-new", newer.stored())


def test_the_older_release_opens_the_original_of_a_draft_that_was_only_ported(new_tab):
    original = note(2, widgets=['{"size": 1, "legend": true}'])
    newer = new_tab().plant(original)
    newer.open()
    newer.part(0)
    ported = newer.stored()
    newer.close()

    older = new_tab(bundle="/v2").sees(ported)
    opened = older.open()
    assert (opened["key"], opened["document"]) == ("note-1", json.loads(original))
    assert (opened["issues"], older.stored()) == ([], ported)
    assert older.edit(text="written in two") == "saved"
    assert (older.open()["issues"], older.document()["version"]) == ([], 2)
    assert new_tab().sees(older.stored()).open()["document"]["text"] == "written in two"


def test_an_original_that_is_older_still_is_ported_for_the_older_release(new_tab):
    newer = new_tab().plant(LOSSY)
    newer.open()
    newer.run("drafts.open('note-1').then((again) => again.save(again.document))")
    older = new_tab(bundle="/v2").sees(newer.stored())
    opened = older.open()
    assert (opened["document"], len(opened["issues"])) == (json.loads(note(2)), 1)
    assert (older.edit(text="edited"), older.copies()) == ("saved", [("original", LOSSY)])
