"""The first old draft of a page, for which Python has to be fetched and started."""

import json
import subprocess
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from . import projects, with_pyrmute
from .browser import BenchmarkSite, in_page, load, prepare, profile
from .shapes import DASHBOARD, SIZES
from .timing import Times, header, race, ratio, row

_MEGABITS, _SLOW_MEGABITS = 50, 10
_TITLES = (f"Empty cache, {_MEGABITS} Mbit/s", "Cached")
_EXPLAIN = "async ([domain, text]) => (await portside.portText(domain, text)).status"


def first_old_draft(folder: Path) -> None:
    """from `open` to ready, 50 KB and 5 hops"""
    contenders = [("portside", "/one"), ("stock", "/one")]
    ours, stock = _visits(folder, contenders)
    slow_ours, slow_stock = _visits(folder, contenders, _SLOW_MEGABITS)
    header("", "Portside", "Stock", "Ratio")
    for title, mine, theirs in (
        (_TITLES[0], ours[0], stock[0]),
        (f"Empty cache, {_SLOW_MEGABITS} Mbit/s", slow_ours[0], slow_stock[0]),
        (_TITLES[1], ours[1], stock[1]),
    ):
        row(title, mine, theirs, ratio(theirs, mine))
    # The stock recipe always fetches jsonschema, so an invalid draft costs it nothing more.
    for title, size in (
        ("Bytes, Brotli", ours[2]),
        ("Bytes before an old, invalid draft is explained", _bytes_to_explain(folder)),
    ):
        row(title, f"{size:,}", f"{stock[2]:,}", f"{size / stock[2]:.0%}")


def many_domains(folder: Path) -> None:
    """the same first draft, in a bundle of 30 domains and 100 steps"""
    one, thirty = _visits(folder, [("portside", "/one"), ("portside", "/thirty")])
    header("", "One domain", "30 domains", "Difference")
    for title, few, many in zip(_TITLES, one[:2], thirty[:2], strict=True):
        row(title, few, many, f"{many.median / few.median - 1:+.0%}")


def in_node(folder: Path) -> None:
    """`portText` over 5 hops in a new Node process, and then again"""
    bundle = projects.bundled(projects.one_domain(folder))
    header("Document", "First old draft", "Next old draft")
    for size in SIZES:
        text = DASHBOARD.text(SIZES[size], 5)
        expected = with_pyrmute.validating_the_result(DASHBOARD, text)
        given = json.dumps({"domain": DASHBOARD.name, "text": text, "expected": expected}).encode()
        command = ["node", str(Path(__file__).with_name("in_node.mjs")), str(bundle / "index.js")]
        rounds = [json.loads(subprocess.check_output(command, input=given)) for _ in range(7)]
        row(f"dashboard, {size}", *(Times(list(times)) for times in zip(*rounds, strict=True)))


def _bytes_to_explain(folder: Path) -> int:
    invalid = json.dumps({**json.loads(DASHBOARD.text(SIZES["50 KB"], 5)), "items": None})
    site = BenchmarkSite(folder, {"/one": projects.bundled(projects.one_domain(folder))})
    with closing(site), sync_playwright() as playwright, profile(playwright) as context:
        status = load(context, site, "/one").evaluate(_EXPLAIN, [DASHBOARD.name, invalid])
        assert status == "invalid", status
        sent = (site.file(f"{path}.br") or site.file(path) for path in site.runtime_requests())
        return sum(file.stat().st_size for file in sent)


def _visits(
    folder: Path, contenders: list[tuple[str, str]], megabits: float = _MEGABITS
) -> list[tuple[Times, Times, int]]:
    """For each contender and bundle: a new profile's first visit, its second, and the bytes."""
    makers = {"/one": projects.one_domain, "/thirty": projects.thirty_domains}
    bundles = {path: projects.bundled(makers[path](folder)) for _, path in contenders}
    cached: dict[tuple[str, str], list[float]] = {contender: [] for contender in contenders}
    fetched = {}
    site = BenchmarkSite(folder, bundles, megabits)
    with closing(site), sync_playwright() as playwright:

        def visit_twice(contender: tuple[str, str]) -> float:
            name, bundle = contender
            times, sent = [], [site.sent]
            with profile(playwright) as context:
                for _ in range(2):
                    with load(context, site, bundle) as page:
                        prepare(page, DASHBOARD, DASHBOARD.text(SIZES["50 KB"], 5))
                        time.sleep(1)  # The browser's own start is over by then.
                        times.append(in_page(page, "timeOpen", name, 1)())
                        time.sleep(1)  # A user stays a while, and the browser fills its caches.
                    sent.append(site.sent)
            assert sent[2] == sent[1], "the second visit was not served from the cache"
            fetched[contender] = sent[1] - sent[0]
            cached[contender].append(times[1])
            return times[0]

        runs = {each: partial(visit_twice, each) for each in contenders}
        empty = race(runs, 7, warm_up=0)
    return [(empty[each], Times(cached[each]), fetched[each]) for each in contenders]
