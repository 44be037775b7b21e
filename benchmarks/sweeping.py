"""A sweep of SQLite on one core, beside the loop that one would write over pyrmute."""

import json
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from portside.server import Documents, SqlStore, sweep

from . import projects, with_pyrmute
from .shapes import DASHBOARD, SIZES
from .timing import Run, header, race, ratio, row, timed


def on_a_fresh_table(path: Path, text: str, rows: int, work) -> Run:
    def run() -> float:
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("CREATE TABLE drafts (id INTEGER PRIMARY KEY, doc TEXT)")
            db.executemany("INSERT INTO drafts VALUES (?, ?)", ((n, text) for n in range(rows)))
        milliseconds = timed(partial(work, path))()
        with closing(sqlite3.connect(path)) as db:
            [(ported, count)] = db.execute("SELECT doc, count(*) FROM drafts GROUP BY doc")
        expected = with_pyrmute.validating_the_result(DASHBOARD, text)
        assert (json.loads(ported), count) == (json.loads(expected), rows)
        return milliseconds

    return run


def our_sweep(folder: Path, path: Path, workers: int = 1) -> None:
    chain = projects.chains(projects.every_shape(folder))["dashboard"]
    store = SqlStore(f"sqlite:///{path}", table="drafts", key="id", column="doc")
    with closing(store):
        sweep(Documents(store, chain), write=True, workers=workers)


def _loop_over_pyrmute(path: Path) -> None:
    """It keeps no originals, and would overwrite an edit made meanwhile."""
    port, last = partial(with_pyrmute.validating_every_hop, DASHBOARD), -1
    page = "SELECT id, doc FROM drafts WHERE id > ? ORDER BY id LIMIT 1000"
    with closing(sqlite3.connect(path)) as db:
        while batch := db.execute(page, (last,)).fetchall():
            with db:
                ported = [(port(text), key) for key, text in batch]
                db.executemany("UPDATE drafts SET doc = ? WHERE id = ?", ported)
            last = batch[-1][0]


def against_a_loop(folder: Path) -> None:
    """writing every row of a SQLite table"""
    header("Rows", "Hops", "Portside, one core", "pyrmute loop", "Ratio", "Portside, two cores")
    works = {
        "ours": partial(our_sweep, folder),
        "loop": _loop_over_pyrmute,
        "two": partial(our_sweep, folder, workers=2),
    }
    for size, rows in (("2 KB", 20_000), ("50 KB", 1_000)):
        for hops in (1, 5):
            text, path = DASHBOARD.text(SIZES[size], hops), folder / "sweep.db"
            runs = {name: on_a_fresh_table(path, text, rows, work) for name, work in works.items()}
            ours, loop, two = race(runs, 3, warm_up=0).values()
            row(f"{rows:,} of {size}", hops, ours, loop, ratio(loop, ours), two)
