"""On CPython: ten times the input should take no more than twelve times as long."""

import json
from functools import partial
from pathlib import Path

from . import projects
from .shapes import DASHBOARD
from .sweeping import on_a_fresh_table, our_sweep
from .timing import Run, header, race, ratio, row, timed


def ten_times_the_input(folder: Path) -> None:
    """on CPython"""
    chains = projects.chains(projects.every_shape(folder))
    chain, small = chains["dashboard"], DASHBOARD.text(2000, 5)

    def port_text(size: int, hops: int) -> Run:
        return timed(partial(chain.port_text, DASHBOARD.text(size, hops)))

    def port(size: int) -> Run:
        return timed(partial(chain.port, json.loads(DASHBOARD.text(size, 5))))

    def refuse(size: int) -> Run:
        document = json.loads(DASHBOARD.text(size, 5))
        document["items"][-1]["kind"] = "unknown"
        return timed(partial(chain.schema_of(document["version"]).errors, document))

    def salvage(size: int) -> Run:
        document = json.loads(DASHBOARD.text(size, 5))
        for item in document["items"][::2]:
            item["kind"] = "unknown"
        return timed(partial(chain.port_text, json.dumps(document), salvage=True))

    def parts(count: int) -> Run:
        board = json.dumps({"version": 0, "parts": [small] * count})
        return timed(partial(chains["board"].port_text, board, parts=chains))

    def rows(count: int) -> Run:
        return on_a_fresh_table(folder / "growth.db", small, count, partial(our_sweep, folder))

    header("Call", "Input", "Time", "Ten times the input", "Growth")
    for call, title, few, many in [
        ("`port_text`", "400 KB, 5 hops", port_text(400_000, 5), port_text(4_000_000, 5)),
        ("`port_text`", "3 hops, 1 MB", port_text(10**6, 3), port_text(10**6, 30)),
        ("`port`", "400 KB, 5 hops", port(400_000), port(4_000_000)),
        ("Explaining an invalid document", "400 KB", refuse(400_000), refuse(4_000_000)),
        ("Salvage, of every second item", "400 KB", salvage(400_000), salvage(4_000_000)),
        ("`port_text` with parts", "200 old parts of 2 KB", parts(200), parts(2000)),
        ("`sweep`", "2,000 rows of 2 KB", rows(2000), rows(20_000)),
    ]:
        short, long = race({"few": few, "many": many}, 5).values()
        row(call, title, short, long, ratio(long, short))
