"""Broken deploys, bad networks and porters that misbehave."""

import threading
import time

import pytest

from e2e.harness import BLANK_PAGE
from e2e.store.app import LOSSLESS, note, widget
from e2e.store.tab import until

pytestmark = pytest.mark.slow

FOREVER = {"Cache-Control": "max-age=31536000, immutable"}


def missing(handler, data, site):
    handler.answer(b"", "text/plain", 404)


def index_page(handler, data, site):
    handler.answer(BLANK_PAGE, "text/html")


def cached_index_page(handler, data, site):
    handler.answer(BLANK_PAGE, "text/html", headers=FOREVER)


def stalls(handler, data, site):
    handler.begin(len(data), "application/wasm")
    handler.wfile.write(data[:1000])
    handler.rfile.read(1)  # Until the browser gives up.


def corrupt(handler, data, site):
    handler.answer(data[:500] + b"?" + data[501:], None, headers=FOREVER)


def other_deploy(handler, data, site):
    (wheel,) = (site.mounts["/v2"] / "assets").glob("note_porters-*.whl")
    handler.answer(wheel.read_bytes(), None)


@pytest.mark.parametrize(
    ("asset", "fault"),
    [
        (".wasm", missing),
        (".wasm", cached_index_page),
        (".wasm", stalls),
        (".wasm", corrupt),
        ("note_porters-", corrupt),
        ("note_porters-", other_deploy),
        ("/stdlib-", missing),
        ("/worker-", index_page),
        ("/pyodide-", index_page),
    ],
)
def test_a_broken_deploy_changes_nothing_and_retry_works(tab, site, asset, fault):
    def intercept(handler, path):
        return asset in path and not fault(handler, site.file(path).read_bytes(), site)

    site.intercept = intercept
    if fault is stalls:
        tab.run("portside.configure({ stallTimeout: 1500 })")
    opened = tab.plant(LOSSLESS).open()
    assert (opened["status"], opened["canSave"]) == ("runtime-unavailable", False)
    if fault is missing:
        assert asset.strip("/") in opened["error"]["message"]
    assert ("stalled" in opened["error"]["message"]) == (fault is stalls)
    assert tab.run("({ ...localStorage })") == {"note-1": LOSSLESS}
    site.intercept = lambda *_: False
    tab.run("portside.configure({ stallTimeout: 20000 })")
    assert tab.open()["status"] == "ready"


@pytest.mark.parametrize("asset", [".wasm", "note_porters-", "/stdlib-"])
def test_a_failed_download_is_not_also_an_uncaught_error(tab, site, asset):
    site.intercept = lambda handler, path: asset in path and not missing(handler, b"", site)
    tab.run("Worker.prototype.terminate = () => {}; 0")  # As late as on the busiest machine.
    assert tab.plant(LOSSLESS).open()["status"] == "runtime-unavailable"
    site.intercept = lambda *_: False
    assert (tab.open()["status"], tab.errors) == ("ready", [])


def test_offline_a_current_draft_opens_and_a_newer_one_is_too_new(tab, context):
    context.set_offline(True)
    statuses = [tab.plant(text).open()["status"] for text in (LOSSLESS, note(), note(4))]
    assert statuses == ["runtime-unavailable", "ready", "too-new"]
    context.set_offline(False)
    assert tab.plant(LOSSLESS).open()["status"] == "ready"


def test_a_host_need_not_know_the_wasm_mime_type(tab, site):
    site.intercept = lambda handler, path: (
        path.endswith(".wasm") and not handler.answer(site.file(path).read_bytes(), None)
    )
    assert tab.plant(LOSSLESS).open()["status"] == "ready"


def test_a_policy_that_forbids_wasm_is_named(new_tab, site):
    site.csp = "default-src 'self'"
    opened = new_tab().plant(LOSSLESS).open()
    assert opened["status"] == "runtime-unavailable"
    assert "Content Security" in opened["error"]["message"]


def test_a_slow_download_that_keeps_moving_does_not_trip_the_deadline(tab, site):
    def trickle(handler, path):
        if not path.endswith(".wasm"):
            return False
        data = site.file(path).read_bytes()
        handler.begin(len(data), "application/wasm")
        step = len(data) // 32 + 1
        for start in range(0, len(data), step):
            handler.wfile.write(data[start : start + step])
            time.sleep(0.25)
        return True

    site.intercept = trickle
    tab.run("portside.configure({ stallTimeout: 6000 })")  # The download takes eight seconds.
    assert tab.plant(LOSSLESS).open()["status"] == "ready"


@pytest.mark.parametrize("mode", ["raise", "loop", "memory", "recurse"])
def test_a_failing_porter_gets_a_new_worker_and_the_next_draft_opens(tab, site, mode):
    if mode == "loop":
        tab.run("portside.configure({ portTimeout: 2000 })")
    bad = note(2, mode=mode)
    assert (tab.plant(bad).open()["status"], tab.stored()) == ("porter-failed", bad)
    assert tab.plant(LOSSLESS, "note-2").open("note-2")["status"] == "ready"
    assert sum("/worker-" in path for path in site.requests) == 2


def test_drafts_and_parts_that_travel_with_an_endless_one_still_open(tab):
    tab.run("portside.configure({ portTimeout: 1500 })")
    tab.plant(note(2, mode="loop"), "note-2")
    tab.plant(note(2, widgets=['{"size": 1, "mode": "recurse"}', '{"size": 2}']))
    both = """Promise.all(["note-2", "note-1"].map(
        async (key) => (draft = await drafts.open(key)).status))"""
    assert tab.run(both) == ["porter-failed", "ready"]
    both = (
        "Promise.all([0, 1].map(async (i) => (await draft.part('widget', `/widgets/${i}`)).status))"
    )
    assert tab.run(both) == ["porter-failed", "ready"]
    assert tab.document()["widgets"][1] == widget(width=2)


def test_an_idle_worker_is_shut_down_and_comes_back(tab):
    tab.run("portside.configure({ idleTimeout: 300 })")
    with tab.page.expect_worker():
        tab.plant(LOSSLESS).open()
    until(lambda: tab.run("true") and not tab.page.workers)
    assert tab.plant(LOSSLESS).open()["status"] == "ready"


@pytest.mark.parametrize(
    ("mode", "text"),
    [("import", "1/3"), ("import-in-try", "2"), ("rare-import", "Queue"), ("encode", "e9")],
)
def test_a_module_that_no_fixture_imports_is_fetched_when_it_is_needed(tab, site, mode, text):
    assert tab.plant(note(2, mode=mode)).open()["document"]["text"] == text
    assert any("/modules-" in path or "/stdlib_full-" in path for path in site.requests)
    assert any("/stdlib_full-" in path for path in site.requests) == (mode == "rare-import")


def test_assets_download_side_by_side(tab, site):
    together = threading.Barrier(3, timeout=15)

    def meet(handler, path):
        if any(name in path for name in (".wasm", "/stdlib-", "note_porters-")):
            together.wait()
        return False

    site.intercept = meet
    assert tab.plant(LOSSLESS).open()["status"] == "ready"
    assert not together.broken
