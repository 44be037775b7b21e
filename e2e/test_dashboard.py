"""The example dashboard, as `make demo` serves it."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from build_scripts.demo import ROOT
from e2e.dialog_support import assert_accessible, buttons, press, stored

PREFIX = "riverwatch-session-"
DEMO = [sys.executable, ROOT / "build_scripts" / "demo.py"]


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    command = [*DEMO, "--out", tmp_path_factory.mktemp("demo")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in demo.stdout)
            address = next(filter(None, addresses))[0]
            with browser.new_context() as context:
                page = context.new_page()
                assert "default-src 'self'" in page.goto(address).headers["content-security-policy"]
                yield page
        finally:
            demo.terminate()


@pytest.fixture
def page(tab):
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield tab
    tab.keyboard.press("Escape")
    press(tab, "Clear all drafts")
    wait_for_status(tab, "All drafts are gone")
    assert errors == []


def wait_for_status(page, text):
    expect(page.locator("#status")).to_contain_text(text, timeout=60_000)


def plant(page, kind):
    page.locator(f"#samples [value={kind}]").click()
    wait_for_status(page, f"Planted in localStorage as {PREFIX}{kind}")
    return stored(page, PREFIX + kind)


def open_draft(page, status):
    press(page, "Open draft")
    wait_for_status(page, status)


def shown_text(page, when):
    return page.get_by_role("region", name=f"Stored text {when}").inner_text()


def parts(text):
    modules = json.loads(text)["content"]["dashboards"][0]["modules"]
    return {
        f"{module['name']}.{name}": json.loads(part)
        for module in modules
        for name, part in module["state"].items()
    }


def test_an_old_draft_is_written_back_with_its_modules(page):
    before = plant(page, "old")
    open_draft(page, "Ported from version 1 to 5")
    expect(page.locator("#verdict")).to_have_text("written back")
    after = stored(page, f"{PREFIX}old")
    assert json.loads(shown_text(page, "before")) == json.loads(before)
    assert json.loads(shown_text(page, "after")) == json.loads(after)
    delta = json.loads(after)["content"]["ensembles"][2]
    assert delta["referenceCaseName"] == "Spring thaw"
    assert delta["comparisonCaseName"] == "Atlantic storm"
    ported = parts(after)
    assert ported["Hydrograph.settings"]["data"]["groupBy"] == "ensemble"
    assert ported["Hydrograph.view"]["data"]["verticalScale"] == 1
    assert ported["Rainfall.settings"]["data"] == {"orientation": "vertical"}
    assert "showLabels" not in ported["Peaks.settings"]["data"]
    assert ported["Notes.settings"] == parts(before)["Notes.settings"]
    expect(page.locator("portside-notice")).to_have_count(0)

    page.get_by_label("Notes").get_by_role("textbox").fill("Gate open")
    wait_for_status(page, "Saved")
    page.reload()
    wait_for_status(page, "Already current")
    expect(page.get_by_role("textbox")).to_have_value("Gate open")


def test_a_lossy_draft_gets_one_notice_for_the_session_and_its_modules(page):
    plant(page, "lossy")
    open_draft(page, "Ported")
    items = page.get_by_role("status", name="Your draft was updated").get_by_role("listitem")
    expect(items).to_contain_text(
        ["A case has no name", "Hydrograph and Notes changed size", "Peaks can no longer hide"]
    )
    assert_accessible(page)


def test_a_broken_module_shows_defaults_and_its_text_outlives_a_save(page):
    plant(page, "broken-module")
    open_draft(page, "Ported")
    broken = page.get_by_role("article").filter(has_text="could not be read")
    expect(broken).to_have_accessible_name("Rainfall")
    assert_accessible(page)
    broken.get_by_role("combobox").select_option("horizontal")
    wait_for_status(page, "Saved")
    key = f"{PREFIX}broken-module"
    assert parts(stored(page, key))["Rainfall.settings"]["data"] == {"orientation": "horizontal"}
    copies = page.evaluate(
        """async (key) => (await import("./porters/index.js"))
            .createStore({ domain: "session", at: "/content" }).copies(key)""",
        key,
    )
    assert any("DIAGONAL" in copy["text"] for copy in copies)


@pytest.mark.parametrize(
    ("kind", "status", "title", "offer"),
    [
        ("too-old", "too-old", "First gauge survey", "Discard"),
        ("too-new", "too-new", "Next season's plan", "Reload"),
        ("corrupt", "invalid", f"{PREFIX}corrupt", "Discard"),
    ],
)
def test_a_draft_that_cannot_open_reaches_the_dialog_unchanged(page, kind, status, title, offer):
    before = plant(page, kind)
    open_draft(page, f"Not opened: {status}")
    assert offer in buttons(page.get_by_role("dialog").get_by_role("group", name=title))
    press(page, "Not now")
    expect(page.locator("#verdict")).to_have_text("unchanged")
    assert stored(page, PREFIX + kind) == before


def test_checking_all_drafts_lists_the_failures_together(page):
    for kind in ("old", "too-old", "corrupt"):
        plant(page, kind)
    press(page, "Check all drafts")
    wait_for_status(page, "1 of 3")
    expect(page.get_by_role("dialog")).to_have_accessible_name("2 drafts could not be opened")


def test_a_port_that_is_taken_gets_a_message(serve):
    done = subprocess.run([*DEMO, "--port", str(serve({}).port)], capture_output=True, text=True)
    assert done.returncode == 2
    assert "cannot listen on port" in done.stderr
