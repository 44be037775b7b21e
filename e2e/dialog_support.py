"""A porter project that misbehaves on request, and a page to show its drafts in."""

import json
from pathlib import Path

import pytest

from e2e.harness import Site, visit, write_project

AXE = Path(__file__).parent.parent / "web" / "node_modules" / "axe-core" / "axe.min.js"
_TASKS = {"items": {"type": "object", "required": ["text"]}}
_OBJECT = {"type": "object", "properties": {"title": {"type": "string"}, "tasks": _TASKS}}
_FILES = {
    "note/__init__.py": """
        from portside import Chain, Field
        chain = Chain.from_package(__name__, id="note", stamp=Field("/version"), floor=1)
    """,
    "note/schema.json": _OBJECT,
    "note/v1/schema.json": _OBJECT,
    "note/v1/port.py": """
        from portside import PortingRefusedError, porter

        @porter(quality="potentially-lossy")
        def port(doc, report):
            if "crash" in doc:
                raise KeyError("colour")
            if "refuse" in doc:
                raise PortingRefusedError(doc["refuse"])
            for index, (severity, code) in enumerate(doc.pop("report", [])):
                getattr(report, severity)(code, path=f"/{index}", component="Chart")
            return doc
    """,
    "widget/__init__.py": """
        from portside import Chain, Envelope
        chain = Chain.from_package(__name__, id="widget", stamp=Envelope("widget"))
    """,
    "widget/schema.json": _OBJECT,
    "widget/v0/schema.json": _OBJECT,
    "widget/v0/port.py": """
        from portside import porter

        @porter(quality="potentially-lossy")
        def port(doc, report):
            report.warning("zoom-reset")
            return doc
    """,
}


def note(version=1, **fields):
    return json.dumps({"version": version, **fields})


FAILING = {
    "too-old": note(0, title="First survey"),
    "too-new": note(9, title="Next season"),
    "invalid": '{"version": 1, "title": "Cut sh',
    "porter-failed": note(title="Storm watch", crash=True),
    "refused": note(title="Reservoir release", refuse="unknown-datum"),
}


def dialog_bundle(bundle_of):
    return bundle_of("dialog", lambda folder: write_project(folder, "dialog_porters", _FILES))


@pytest.fixture(scope="module")
def tab(browser, bundle_of):
    """One tab for many tests, so that Python starts once."""
    site = Site({"/porters": dialog_bundle(bundle_of)})
    with browser.new_context() as context:
        context.clock.install()  # Time passes as usual, but a test can skip ahead.
        yield open_tab(context, site.url)
    site.close()


def open_tab(context, url):
    page = visit(context, url)
    page.set_default_timeout(60_000)
    page.evaluate("""() => {
        window.store = portside.createStore({ domain: "note", keys: /^note/ });
        window.cleanups = [];
        window.violations = [];
        window.reported = [];
        portside.onEvent(({ type, status }) => type === "dialog" && reported.push(status));
        addEventListener("securitypolicyviolation", (e) => violations.push(e.violatedDirective));
    }""")
    return page


@pytest.fixture
def page(tab):
    yield tab
    _reset(tab)


def _reset(page):
    page.evaluate("cleanups.splice(0).forEach((cleanup) => cleanup()), store.clear()")
    page.evaluate("reported.length = 0, localStorage.removeItem('filler')")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": 1280, "height": 720})
    assert page.evaluate("violations.splice(0)") == []


def plant(page, key, text):
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, text])


def stored(page, key):
    return page.evaluate("(key) => localStorage.getItem(key)", key)


def recover(page, drafts, options="{}"):
    """Plant the drafts that have a text, open them all and show the dialog."""
    for key, text in drafts.items():
        if text is not None:
            plant(page, key, text)
    page.evaluate(
        f"""async (keys) => {{
            const drafts = await Promise.all(keys.map(store.open));
            const closer = new AbortController();
            cleanups.push(() => closer.abort());
            const options = {{ signal: closer.signal, ...{options} }};
            window.recovery = dialog.showRecovery(store, drafts, options);
        }}""",
        list(drafts),
    )
    return page.get_by_role("dialog")


def outcomes(page):
    """Wait for the dialog to close. A draft is reduced to its document."""
    return page.evaluate("""async () => JSON.parse(JSON.stringify(await recovery,
        (name, value) => name === "draft" ? value?.document : name === "copy" ? undefined : value))
    """)


def notify(page, key, text=None, options="{}"):
    """Open a draft as `draft`, and give it to showIssues."""
    if text is not None:
        plant(page, key, text)
    page.evaluate(
        f"""async (key) => {{
            window.draft = await store.open(key);
            cleanups.push(dialog.showIssues(draft, {options}));
        }}""",
        key,
    )
    return page.locator("portside-notice").get_by_role("status")


def browse(page, key=None):
    """Show the copies of a draft, or of the store."""
    page.evaluate(
        """(key) => {
            const closer = new AbortController();
            cleanups.push(() => closer.abort());
            const options = { signal: closer.signal, title: (stored) => stored.title };
            window.browsing = dialog.showCopies(store, key ?? undefined, options);
        }""",
        key,
    )
    return copies_dialog(page)


def copies_dialog(page):
    return page.get_by_role("dialog", name="Copies of")


def set_aside(page, key, *documents):
    """Give a draft these conflict copies."""
    page.evaluate(
        """async ([key, documents]) => {
            const draft = await store.open(key);
            for (const document of documents) await draft.setAside(document);
        }""",
        [key, list(documents)],
    )


def leave_conflict(page, key, title):
    """Another tab loses a save to a current draft, and closes."""
    other = open_tab(page.context, page.url)
    winner = note(2, title=f"Saved before {title}")
    other.evaluate(
        """async ([key, title, winner]) => {
            const draft = await store.open(key);
            localStorage.setItem(key, winner);
            await draft.save({ title }).catch(() => {});
        }""",
        [key, title, winner],
    )
    other.close()
    # The copy is offered only once the browser has released the closed tab's lock.
    page.evaluate(
        """async ([key, title, winner]) => {
            const isOffered = async () =>
                (await store.open(key)).conflicts.some(({ text }) => text.includes(title));
            while (localStorage[key] !== winner || !(await isOffered())) {
                await new Promise((resolve) => setTimeout(resolve, 20));
            }
        }""",
        [key, title, winner],
    )


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def discard(scope):
    press(scope, "Discard")
    press(scope, "Discard permanently")


def downloaded(scope):
    with scope.page.expect_download() as download:
        press(scope, "Download a copy")
    return json.loads(download.value.path().read_bytes())


def buttons(scope):
    scope.get_by_role("button").first.wait_for()
    return scope.get_by_role("button").all_inner_texts()


def assert_accessible(page):
    """In light at desktop width, and in dark on a small phone, where nothing may stick out."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    for scheme, width in (("dark", 320), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 720})
        found = page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })")
        assert [(v["id"], v["nodes"][0]["html"]) for v in found["violations"]] == []
        overflowing = page.locator("html, dialog, .cards, .items").evaluate_all(
            "(nodes) => nodes.filter((n) => n.scrollWidth > n.clientWidth).map((n) => n.tagName)"
        )
        assert overflowing == []
