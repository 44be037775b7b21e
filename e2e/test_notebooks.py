"""Real notebooks, opened from localStorage."""

import json

import pytest
from playwright.sync_api import expect
from portside.project import Project

from e2e.harness import Site, visit
from tests.notebooks.project import DOMAIN, comparable, upgraded_by_nbformat, write_project
from tests.notebooks.samples import invalid_path, real_notebooks

pytestmark = pytest.mark.slow

_OPEN = """async ([domain, key, text]) => {
    localStorage.setItem(key, text);
    const draft = await portside.createStore({ domain }).open(key);
    (window.drafts ??= {})[key] = draft;
    const { status, persisted, error, document } = draft;
    const stored = localStorage.getItem(key);
    return JSON.stringify({ status, persisted, error, document, stored });
}"""


@pytest.fixture(scope="module")
def page(browser, bundle_of):
    real_notebooks()  # Skips before the bundle is built, if there are none.
    site = Site({"/porters": bundle_of("notebooks", write_project)})
    context = browser.new_context()
    yield visit(context, site.url)
    context.close()
    site.close()


def open_draft(page, name, text):
    return json.loads(page.evaluate(_OPEN, [DOMAIN, name, text]))


def test_old_notebooks_are_stored_as_cpython_and_nbformat_upgrade_them(page, tmp_path):
    chain = Project(write_project(tmp_path)).chain(DOMAIN)
    valid = {n: t for n, t in real_notebooks("v3").items() if not invalid_path(json.loads(t))}
    assert len(valid) == 19
    older_v4 = {
        n: t for n, t in real_notebooks("v4").items() if json.loads(t)["nbformat_minor"] < 5
    }
    for name, text in (valid | older_v4).items():
        draft = open_draft(page, name, text)
        assert (draft["status"], draft["persisted"]) == ("ready", True), name
        assert draft["stored"] == chain.port_text(text).text, name
        assert comparable(draft["document"]) == upgraded_by_nbformat(text), name


def test_the_invalid_notebook_is_refused_with_its_path(page):
    (text,) = (text for text in real_notebooks("v3").values() if invalid_path(json.loads(text)))
    draft = open_draft(page, "invalid", text)
    assert (draft["status"], draft["stored"]) == ("invalid", text)
    assert draft["error"]["errors"][0]["path"] == invalid_path(json.loads(text))


@pytest.mark.parametrize(
    ("name", "status"), [("test4.5.ipynb", "ready"), ("test4plus.ipynb", "too-new")]
)
def test_current_and_newer_notebooks_are_left_as_they_are(page, name, status):
    text = real_notebooks("v4")[name]
    draft = open_draft(page, name, text)
    assert (draft["status"], draft["stored"]) == (status, text)


def test_v2_notebooks_reach_the_dialog_as_too_old(page):
    texts = real_notebooks("v2")
    for name, text in texts.items():
        draft = open_draft(page, name, text)
        assert draft["status"] == "too-old"
        assert draft["error"]["claimedVersion"] == [2, None]
        assert draft["error"]["minSupportedVersion"] == [3, 0]
    page.evaluate(
        "(keys) => void dialog.showRecovery(drafts[keys[0]].store, keys.map((k) => drafts[k]))",
        list(texts),
    )
    dialog = page.get_by_role("dialog").or_(page.get_by_role("alertdialog"))
    for name in texts:
        expect(dialog).to_contain_text(name)
    expect(dialog.get_by_role("button", name="Download a copy")).to_have_count(3)
    expect(dialog).to_contain_text("version 2 is older than 3.0")
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    stored = page.evaluate("(keys) => keys.map((key) => localStorage.getItem(key))", list(texts))
    assert stored == list(texts.values())
