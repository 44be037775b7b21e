"""The recovery dialog's offer to open a damaged draft without its damaged pieces."""

import json

from playwright.sync_api import expect

from e2e import dialog_support
from e2e.dialog_support import (
    FAILING,
    assert_accessible,
    buttons,
    copies_dialog,
    note,
    notify,
    outcomes,
    press,
    recover,
    stored,
)

tab, page = dialog_support.tab, dialog_support.page

SALVAGE = "Salvage what can be read"
DAMAGED = note(
    title=5, tasks=[{"text": "Buy milk"}, {"txet": "Call back"}], report=[["warning", "zoom-reset"]]
)


def test_it_says_what_will_be_left_out_and_waits_for_the_user_to_agree(page):
    dialog = recover(page, {"note": DAMAGED})
    assert buttons(dialog) == [SALVAGE, "Download a copy", "Discard", "Not now"]
    assert_accessible(page)
    press(dialog, SALVAGE)
    expect(dialog).to_contain_text("without these 2 damaged pieces")
    listed = "".join(dialog.get_by_role("listitem").all_text_contents())
    assert all(words in listed for words in ("title5", "#2txet: Call back", "Zoom reset"))
    assert_accessible(page)
    expect(dialog.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("button", name=SALVAGE)).to_be_focused()
    assert stored(page, "note") == DAMAGED

    page.keyboard.press("Enter")
    press(dialog, "Leave out and open")
    [outcome] = outcomes(page)
    assert (outcome["choice"], outcome["draft"]["tasks"]) == ("reopened", [{"text": "Buy milk"}])
    assert page.evaluate("reported") == ["salvaged"]

    notice = notify(page, "note")
    expect(notice).to_contain_text("Damaged pieces were left out 2 places")
    assert_accessible(page)
    press(notice, "See all copies")
    expect(copies_dialog(page)).to_contain_text("from before it was salvaged")
    assert buttons(copies_dialog(page)) == ["Download a copy", "Discard", "Close"]


def test_thousands_of_losses_are_counted_and_the_first_are_listed(page):
    page.set_viewport_size({"width": 360, "height": 640})
    dialog = recover(page, {"note": note(2, tasks=[{"n": n} for n in range(2000)])})
    press(dialog, SALVAGE)
    expect(dialog).to_contain_text("these 2000 damaged pieces")
    expect(dialog.get_by_role("listitem").last).to_have_text("And 1900 more")
    expect(dialog.get_by_role("button", name="Leave out and open")).to_be_in_viewport(ratio=0.9)
    assert_accessible(page)


def test_it_says_why_a_draft_cannot_be_salvaged(page):
    drafts = {"note-cut": FAILING["invalid"], "note-root": json.dumps({"version": "x"})}
    dialog = recover(page, drafts)
    expect(dialog.get_by_role("group", name="note-cut")).to_contain_text("cut short or garbled")
    press(dialog, SALVAGE)
    alert = dialog.get_by_role("group", name="note-root").get_by_role("alert")
    expect(alert).to_contain_text("something that it cannot do without is missing or damaged")
    assert_accessible(page)
    assert {key: stored(page, key) for key in drafts} == drafts
