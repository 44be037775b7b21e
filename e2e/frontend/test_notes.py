"""examples/react-notes, built and previewed as its README says."""

import re

import pytest
from playwright.sync_api import expect

from e2e.dialog_support import assert_accessible, press
from e2e.frontend.notes_app import ACTIVATED, VITE, copy_example, notes
from e2e.frontend.support import (
    EXAMPLE,
    PATIENCE,
    discard,
    run,
    serving,
    shows,
    stored,
    texts,
    until,
)
from e2e.frontend.tabs import until_stored
from e2e.quota import fill_storage

pytestmark = pytest.mark.slow

OLD, TOO_NEW, WAY_OUT = re.findall(r"```js\n(.*?)```", (EXAMPLE / "README.md").read_text(), re.S)


@pytest.fixture(scope="module")
def url(tmp_path_factory, bundle_of):
    app = copy_example(tmp_path_factory.mktemp("notes"), bundle_of)
    run(VITE, "build", cwd=app, env=ACTIVATED)
    with serving([VITE, "preview", "--host=127.0.0.1", "--port=0"], app, ACTIVATED) as address:
        yield address


@pytest.fixture
def page(url, open_tab):
    page = open_tab(url)
    page.set_default_timeout(PATIENCE)
    return page


def add(page, *added):
    for text in added:
        page.get_by_label("New note").fill(text)
        press(page, "Add")
        until_stored(page, text)


def in_console(page, script):
    page.evaluate(script)
    page.reload()


def test_a_note_can_be_edited(page):
    add(page, "Buy milk", "Call the vet")
    notes(page).first.press("Home")
    page.keyboard.type("Do not ")
    until_stored(page, "Do not Buy milk")
    page.reload()
    shows(notes(page), ["Do not Buy milk", "Call the vet"])
    assert_accessible(page)


def test_a_double_click_deletes_one_note(page):
    add(page, "One", "Two", "Three")
    page.get_by_role("button", name="Delete One").dblclick()
    shows(notes(page), ["Two", "Three"])
    page.get_by_role("button", name="Delete Two").press("Enter")
    shows(notes(page), ["Three"])


def test_a_new_note_takes_no_id_that_was_used(page):
    old = [{"id": id, "text": f"Old {id}", "colour": "blue"} for id in (2, 1, 3)]
    page.evaluate(
        "(state) => localStorage.notes = JSON.stringify({ state, version: 3 })",
        {"notes": old, "newestFirst": False},
    )
    page.reload()
    press(page, "Delete Old 3")
    add(page, "New", "Newer")
    assert len({3, *(note["id"] for note in stored(page)["state"]["notes"])}) == 5


def test_a_blank_note_is_refused_and_an_emptied_one_goes(page):
    page.get_by_label("New note").fill("   ")
    press(page, "Add")
    add(page, "Kept", "Emptied")
    shows(notes(page), ["Kept", "Emptied"])
    notes(page).last.fill(" ")
    notes(page).last.blur()
    shows(notes(page), ["Kept"])


def test_the_readme_leads_into_each_sample_and_out_again(page):
    in_console(page, OLD)
    shows(notes(page), ["Buy milk"])
    in_console(page, TOO_NEW)
    expect(page.get_by_role("dialog")).to_contain_text("newer release")
    in_console(page, WAY_OUT)
    add(page, "Afresh")
    assert texts(stored(page)["state"]) == ["Afresh"]


def test_a_copy_is_marked_and_there_is_a_way_to_it_and_back(page):
    in_console(page, OLD)
    add(page, "Since the upgrade")
    press(page, "Copies")
    press(page, "Open as a separate draft")
    shows(notes(page), ["Buy milk"])
    expect(page.get_by_text("This is a copy")).to_be_visible()
    notes(page).fill("In the copy")
    assert_accessible(page)
    press(page, "Back to your notes")
    shows(notes(page), ["Buy milk", "Since the upgrade"])
    page.reload()
    press(page, "Copies")
    press(page.get_by_role("group").filter(has_text="In the copy"), "Open")
    shows(notes(page), ["In the copy"])
    press(page, "Copies")
    discard(page.get_by_role("group").filter(has_text="In the copy"))
    expect(page.get_by_role("dialog")).to_contain_text("Discarded.")
    press(page, "Close")
    shows(notes(page), ["Buy milk", "Since the upgrade"])


def test_after_a_rollback_the_earlier_copy_opens_and_the_newer_notes_stay(page):
    in_console(page, OLD)
    add(page, "In the next release")
    in_console(page, "localStorage.notes = localStorage.notes.replace(/3}$/, '4}')")
    press(page, "Open the earlier copy")
    shows(notes(page), ["Buy milk"])
    notes(page).fill("In the copy")
    until(page, "Object.values(localStorage).some((text) => text.includes('In the copy'))")
    assert texts(stored(page)["state"]) == ["Buy milk", "In the next release"]
    page.reload()
    shows(notes(page), ["In the copy"])
    expect(page.locator("portside-notice")).to_contain_text("working in the earlier copy")


def test_tabs_take_turns_and_typing_goes_on_where_it_was(page):
    add(page, "ac")
    other = page.context.new_page()
    other.goto(page.url)
    notes(page).press("End")
    page.keyboard.press("ArrowLeft")
    page.get_by_label("New note").evaluate("(input) => input.value = 'Half written'")
    add(other, "From the other tab")
    shows(notes(page), ["ac", "From the other tab"])
    page.keyboard.type("b")
    shows(notes(other), ["abc", "From the other tab"])
    expect(page.get_by_label("New note")).to_have_value("Half written")
    for tab in (page, other):
        expect(tab.locator("portside-notice")).to_have_count(0)


def test_a_failed_save_is_shown_and_can_be_retried(page):
    add(page, "Short")
    fill_storage(page)
    notes(page).fill("Too long to fit. " * 20)
    expect(page.locator("portside-notice")).to_contain_text("storage is full")
    page.evaluate("localStorage.removeItem('filler')")
    press(page, "Retry")
    until_stored(page, "Too long to fit")
    expect(page.locator("portside-notice")).to_have_count(0)
