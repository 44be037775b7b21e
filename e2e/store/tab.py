import json
import time

from e2e.harness import load_bundle
from e2e.store.app import SET_UP


class Tab:
    """In the page, `drafts` is the store and `draft` is what was last opened."""

    def __init__(self, context, url, bundle="/v3", before=None, **options):
        self.page = context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        if before:
            self.page.add_init_script(before)
        self.page.goto(url)
        load_bundle(self.page, bundle)
        self.run = self.page.evaluate
        self.run(SET_UP, options)

    def plant(self, text, key="note-1"):
        self.run("([key, text]) => localStorage.setItem(key, text)", [key, text])
        return self

    def stored(self, key="note-1"):
        return self.run("(key) => localStorage.getItem(key)", key)

    def document(self, key="note-1"):
        return json.loads(self.stored(key))

    def open(self, key="note-1"):
        return self.run("async (key) => show(window.draft = await drafts.open(key))", key)

    def begin_open(self, key="note-1"):
        self.run("(key) => { window.opening = drafts.open(key) }", key)

    def finish_open(self):
        return self.run("async () => show(window.draft = await opening)")

    def edit(self, **fields):
        """Gives "saved", or the SaveError's reason."""
        return self.run("(fields) => edit(fields)", fields)

    def part(self, index):
        return self.run(
            "async (i) => show(window.part = await draft.part('widget', `/widgets/${i}`))", index
        )

    def copies(self, key="note-1"):
        found = self.run("(key) => drafts.copies(key)", key)
        return [(copy["kind"], copy["text"]) for copy in found]

    def fill_storage(self, leave=0):
        self.run(
            """(leave) => {
                let filler = "";
                for (let size = 2 ** 23; size; size >>= 1) {
                    try {
                        localStorage.setItem("filler", filler + "x".repeat(size));
                        filler += "x".repeat(size);
                    } catch {}
                }
                localStorage.setItem("filler", filler.slice(leave));
            }""",
            leave,
        )

    def until(self, condition, argument=None):
        until(lambda: self.run(condition, argument))

    def sees(self, text, key="note-1"):
        """Another tab's write reaches this one's copy of localStorage a moment later."""
        until(lambda: self.stored(key) == text)
        return self

    def close(self):
        self.page.close()


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


# The tab's saves get as far as the journal, as when it is closed at once.
NEVER_COMMIT = """() => {
    const never = () => ({ objectStore: () => ({ get: () => ({}) }) });
    IDBDatabase.prototype.transaction = never;
}"""
PENDING = "Object.keys(localStorage).filter((key) => key.startsWith('portside:1:save:'))"
# Every key but the two that say nothing about any draft.
LEFT = "Object.keys(localStorage).filter((key) => !/^portside:1:(revision|cleared)$/.test(key))"


def leave_a_save(tab, **fields):
    tab.run(NEVER_COMMIT)
    tab.run("(fields) => { edit(fields) }", fields)


def conflicts_after_close(tab, count=1):
    """A closed tab's lock is let go a moment after it closes."""
    until(lambda: len(tab.open()["conflicts"]) == count)
    return [json.loads(copy["text"])["text"] for copy in tab.open()["conflicts"]]
