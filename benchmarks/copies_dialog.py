"""The dialog that lists a draft's copies, each with its differences from the draft."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from e2e.harness import Site, visit, write_project

from . import projects
from .browser import profile
from .timing import Times, header, race, ratio, row

_CHAIN = """
    from portside import Chain, Field
    task = {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}
    schema = {"type": "object", "properties": {"tasks": {"type": "array", "items": task}}}
    chain = Chain(id="board", stamp=Field("/version"), schema=schema)
"""

# A task takes about 100 characters.
_KEEP_COPIES = """async ([key, copies, length, change]) => {
    window.boards ??= portside.createStore({ domain: "board", storage: "indexedDB" });
    const task = (n) => ({
        id: change === "insert" ? undefined : n,
        text: `Read the gauge at station ${n}, and note it`,
        tags: ["river", `week ${n % 52}`],
        done: n % 3 === 0,
    });
    const tasks = Array.from({ length }, (_, n) => task(n));
    const changed = {
        edit: (n) => tasks.with(length >> 1, { ...tasks[length >> 1], text: `Edit ${n}` }),
        insert: (n) => [task(-1 - n), ...tasks],
        all: (n) => tasks.map((one) => ({ ...one, text: `Edit ${n}: ${one.text}` })),
    }[change];
    const draft = await boards.open(key);
    await draft.save({ title: key, tasks });
    for (let n = 0; n < copies; n++) await draft.setAside({ title: key, tasks: changed(n) });
}"""

_SHOW = """async ([key, cards]) => {
    const closer = new AbortController();
    const started = performance.now();
    const options = { signal: closer.signal, title: (stored) => stored.title };
    const closed = dialog.showCopies(boards, key, options);
    const root = () => document.querySelector("portside-copies")?.shadowRoot;
    let [last, longest] = [started, 0];
    while (root()?.querySelectorAll(".comparison > .places").length !== cards) {
        await new Promise((resolve) => setTimeout(resolve));
        root()?.querySelector("dialog").getBoundingClientRect(); // Layout is part of the wait.
        const now = performance.now();
        [last, longest] = [now, Math.max(longest, now - last)];
        if (now - started > 120_000) throw new Error("The copies did not appear");
    }
    closer.abort();
    await closed;
    return [last - started, longest];
}"""

_PAGE_SIZE = 20
_CASES = [
    ("50 copies of 50 KB", (50, 500, "edit"), (500, 500, "edit")),
    ("3 copies of 1 MB, one edit in each", (3, 10_000, "edit"), (3, 100_000, "edit")),
    ("The same, with an insertion at the front", (3, 10_000, "insert"), (3, 100_000, "insert")),
    ("The same, with every item edited", (3, 10_000, "all"), (3, 100_000, "all")),
]


def first_page(folder: Path) -> None:
    """`showCopies`, until its first page is complete, on some input and on ten times as much"""
    header("Input", "Time", "Ten times the input", "Growth", "Its longest pause")
    for title, small, large in _CASES:
        with _page(folder) as page:
            pauses: dict[str, list[float]] = {"small": [], "large": []}
            runs = {}
            for key, (copies, length, change) in {"small": small, "large": large}.items():
                page.evaluate(_KEEP_COPIES, [key, copies, length, change])
                runs[key] = partial(_show, page, key, min(copies, _PAGE_SIZE), pauses[key])
            few, many = race(runs, 5).values()
            row(title, few, many, ratio(many, few), Times(pauses["large"][1:]))


def _show(page: Page, key: str, cards: int, pauses: list[float]) -> float:
    total: float
    total, longest = page.evaluate(_SHOW, [key, cards])
    pauses.append(longest)
    return total


@contextmanager
def _page(folder: Path) -> Iterator[Page]:
    with (
        closing(Site({"/porters": _bundle(folder)})) as site,
        sync_playwright() as playwright,
        profile(playwright) as context,
    ):
        yield visit(context, site.url)


@cache
def _bundle(folder: Path) -> Path:
    return projects.bundled(write_project(folder / "boards", "board_porters", {"board.py": _CHAIN}))
