"""Several tabs in one profile, and ways to make them miss each other's saves."""

import json

from e2e.frontend.support import texts, until

# A frozen page hears of nothing. This runs before the bundle, so its listener is the first.
_DEAFNESS = """addEventListener("storage", (event) => {
    if (window.isDeaf) event.stopImmediatePropagation();
}, true)"""


def beside(page):
    other = page.context.new_page()
    other.add_init_script(_DEAFNESS)
    other.goto(page.url)
    return other


def run_app(page, app, options=None):
    page.evaluate("([app, options]) => renderApp(app, options)", [app, options])
    until(page, "window.state?.status === 'ready'")
    return page


def add(page, text):
    page.get_by_label("New").fill(text)
    page.get_by_label("New").press("Enter")


def until_stored(page, text):
    """A save has ended only once it has left the journal, where it also takes up room."""
    is_underway = "Object.keys(localStorage).some((name) => name.includes(':save:'))"
    until(page, f"localStorage.notes?.includes({json.dumps(text)}) && !{is_underway}")


def copied_texts(page):
    """The notes of each conflict copy that is kept."""
    copies = page.evaluate("state.draft.store.copies()")
    return [texts(json.loads(copy["text"])["state"]) for copy in copies]


def fill_storage(page):
    page.evaluate(
        """() => {
            for (let size = 2 ** 22, index = 0; size >= 1; index++) {
                try { localStorage[`filler${index}`] = "x".repeat(size); } catch { size /= 2; }
            }
        }"""
    )


def free_storage(page):
    page.evaluate(
        "for (const key in { ...localStorage }) if (/^filler/.test(key)) delete localStorage[key]"
    )


def load(page, name):
    """Run a recipe, whose exports become globals."""
    page.evaluate(f"import('/built/{name}.js').then((all) => void Object.assign(window, all))")
    return page
