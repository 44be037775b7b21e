"""The dialog and the notice in WebKitGTK, with real clicks and keys."""

import pytest

from e2e.store.app import LOSSY
from e2e.webkit.driver import ESCAPE_KEY

pytestmark = pytest.mark.slow

TOO_OLD = '{"version":1}'
# Both live in shadow roots, whose hosts are children of the body.
FIND = """() => {
    window.shown = (selector) => [...document.body.children]
        .flatMap((host) => [...(host.shadowRoot?.querySelectorAll(selector) ?? [])])
        .filter((element) => element.checkVisibility({ visibilityProperty: true }));
    window.button = (label) => shown("button").find((each) => each.textContent === label);
}"""


def click(tab, label):
    tab.until("(label) => !!button(label)", label)
    tab.page.click(f"button({label!r})")


@pytest.fixture
def recovery(new_tab):
    tab = new_tab(domain="retired").plant(TOO_OLD)
    tab.run(FIND)
    assert tab.open()["status"] == "too-old"
    tab.run("() => { window.choosing = dialog.showRecovery(drafts, [draft]) }")
    tab.until("shown('dialog:modal').length === 1")
    return tab


def test_the_dialog_is_styled_under_the_strict_csp_and_escape_keeps_the_draft(recovery):
    labels = recovery.run("shown('button').map((each) => each.textContent)")
    assert {"Download a copy", "Discard", "Not now"} <= set(labels)
    assert recovery.run("getComputedStyle(shown('dialog')[0]).borderRadius") != "0px"
    recovery.page.press(ESCAPE_KEY)
    assert recovery.run("choosing.then(() => shown('dialog').length)") == 0
    assert recovery.stored() == TOO_OLD


def test_the_dialog_discards_a_draft_only_after_asking_again(recovery):
    click(recovery, "Discard")
    recovery.until("!!button('Discard permanently')")
    assert recovery.stored() == TOO_OLD
    click(recovery, "Discard permanently")
    recovery.sees(None)


def test_the_notice_names_a_loss_until_it_is_dismissed(tab):
    tab.run(FIND)
    tab.plant(LOSSY).open()
    tab.run("() => { dialog.showIssues(draft) }")
    tab.until("shown('*').some((each) => each.textContent.includes('Colour dropped'))")
    click(tab, "Dismiss")
    tab.until("!button('Dismiss')")
    assert tab.open()["issues"] == []
