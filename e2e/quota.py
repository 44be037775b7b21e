"""Using up a page's localStorage."""


def fill_storage(page):
    """Fill localStorage to its last character, under the key `filler`."""
    page.evaluate("""() => {
        for (let size = 2 ** 23; size; size >>= 1) {
            try {
                localStorage.filler = (localStorage.filler ?? "") + "x".repeat(size);
            } catch {}
        }
    }""")
