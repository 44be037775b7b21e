"""In a page where Python is not needed, or has started already."""

import json
from functools import partial
from pathlib import Path

from . import projects
from .browser import in_page, load, page_with_every_shape, prepare
from .shapes import CURRENT, DASHBOARD, OTHER_SHAPES, SHAPES, SIZES, cases, compact
from .timing import header, race, ratio, row


def current_drafts(folder: Path) -> None:
    """opening a current draft"""
    header("Document", "Portside", "`JSON.parse` and verzod", "Ratio")
    with page_with_every_shape(folder) as (page, site):
        documents = [(DASHBOARD, size) for size in SIZES] + [(s, "1 MB") for s in OTHER_SHAPES]
        for shape, size in documents:
            prepare(page, shape, shape.text(SIZES[size], 0))
            repeats = max(1, 200_000 // SIZES[size])
            runs = {n: in_page(page, "timeOpen", n, repeats) for n in ("portside", "verzod")}
            ours, theirs = race(runs, 15, warm_up=3).values()
            row(f"{shape.name}, {size}", ours, theirs, ratio(theirs, ours))

        def first_open(name: str) -> float:
            with load(page.context, site) as fresh:
                prepare(fresh, DASHBOARD, DASHBOARD.text(SIZES["2 KB"], 0))
                return in_page(fresh, "timeOpen", name, 1)()

        runs = {name: partial(first_open, name) for name in ("portside", "verzod")}
        ours, theirs = race(runs, 9).values()
        row("dashboard, 2 KB, a page's first open", ours, theirs, ratio(theirs, ours))
        print(f"\nRequests for the runtime: {len(site.runtime_requests())}")


def next_old_drafts(folder: Path) -> None:
    """opening an old draft and writing it back, once Python has started"""
    header("Document", "Hops", "Portside", "Stock", "Ratio", "verzod", "zustand")
    with page_with_every_shape(folder) as (page, _):
        for shape, size, hops in cases():
            prepare(page, shape, shape.text(SIZES[size], hops))
            # Stock would take minutes over the rest.
            stock = ["stock"] * (hops <= 5 and size != "4 MB")
            names = ["portside", "verzod", "zustand", *stock]
            runs = {name: in_page(page, "timeOpen", name, 1) for name in names}
            ours, verzod, zustand, *slow = race(runs, 5).values()
            beside_stock = (slow[0], ratio(slow[0], ours)) if slow else ("", "")
            row(f"{shape.name}, {size}", hops, ours, *beside_stock, verzod, zustand)


def unchanged_steps(folder: Path) -> None:
    """opening a draft that is five `unchanged` steps behind, and writing it back"""
    header("Document", "Portside", "verzod", "Ratio")
    with page_with_every_shape(folder) as (page, site):
        for size in ("2 KB", "50 KB", "1 MB"):
            expected = DASHBOARD.text(SIZES[size], 0)
            given = {
                "domain": "unchanged",
                "text": compact(json.loads(expected) | {"version": CURRENT - 5}),
                "expected": expected,
                "schemas": [projects.unchanged_schema(version) for version in range(CURRENT + 1)],
            }
            page.evaluate("(json) => bench.prepare(json)", json.dumps(given))
            runs = {name: in_page(page, "timeOpen", name, 1) for name in ("portside", "verzod")}
            ours, theirs = race(runs, 9).values()
            row(f"dashboard, {size}", ours, theirs, ratio(theirs, ours))
        print(f"\nRequests for the runtime: {len(site.runtime_requests())}")


def longest_task(folder: Path) -> None:
    """the longest that the page is blocked while 4 MB are ported over 5 hops"""
    header("Document", "Portside", "verzod", "Ratio")
    with page_with_every_shape(folder) as (page, _):
        for shape in SHAPES:
            prepare(page, shape, shape.text(SIZES["4 MB"], 5))
            runs = {name: in_page(page, "longestTask", name) for name in ("portside", "verzod")}
            ours, theirs = race(runs, 7).values()
            row(shape.name, ours, theirs, ratio(theirs, ours))


def other_calls(folder: Path) -> None:
    """the store's other calls, on some input and on ten times as much"""
    header("Call", "Input", "Time", "Ten times the input", "Growth")
    with page_with_every_shape(folder) as (page, _):

        def run(call: str, size: int, hops: int, count: int) -> float:
            prepare(page, DASHBOARD, DASHBOARD.text(size, hops))
            return in_page(page, "timeCall", call, count)()

        for call, title, small, large in [
            ("save", "200 KB", (200_000, 0, 1), (2_000_000, 0, 1)),
            ("portText", "400 KB, 5 hops", (400_000, 5, 1), (4_000_000, 5, 1)),
            ("portText", "3 hops, 200 KB", (200_000, 3, 1), (200_000, 30, 1)),
            ("part", "100 old parts of 2 KB", (2000, 5, 100), (2000, 5, 1000)),
            ("upgrade", "100 old drafts of 2 KB", (2000, 5, 100), (2000, 5, 1000)),
            ("list", "100 drafts of 2 KB", (2000, 0, 100), (2000, 0, 1000)),
            ("discard", "One among 100 drafts", (2000, 0, 100), (2000, 0, 1000)),
            ("copies", "One among 100 upgraded drafts", (2000, 5, 100), (2000, 5, 1000)),
            ("restore", "200 KB", (200_000, 0, 1), (2_000_000, 0, 1)),
            ("clear", "100 drafts of 2 KB", (2000, 0, 100), (2000, 0, 1000)),
        ]:
            runs = {given: partial(run, call, *given) for given in (small, large)}
            few, many = race(runs, 5).values()
            row(f"`{call}`", title, few, many, ratio(many, few))
