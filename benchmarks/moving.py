"""Drafts that wait under old keys, in a page where Python has started."""

from functools import partial
from pathlib import Path

from e2e.harness import write_project

from . import projects
from .browser import in_page, page_with, prepare
from .shapes import DASHBOARD
from .timing import header, race, ratio, row

_MOVE = """
from portside import mover
@mover(reads="memo*", writes="draft*")
def move(texts, name):
    return {"draft*": texts["memo*"]}
"""


def moves(folder: Path) -> None:
    """a renamed key prefix, on some input and on ten times as much"""
    files = projects.domain_files("dashboard", DASHBOARD, 1) | {
        "moves/rename/move.py": _MOVE,
        "moves/rename/fixtures/a.before.json": {"memo*": DASHBOARD.text(1000, 0)},
    }
    project = write_project(folder / "moving", "moving_porters", files)
    header("Call", "Input", "Time", "Ten times the input", "Growth")
    with page_with(folder, project) as (page, _):

        def run(call: str, size: int, count: int) -> float:
            prepare(page, DASHBOARD, DASHBOARD.text(size, 0))
            return in_page(page, "timeMoves", call, count)()

        few_and_many = (2000, 100), (2000, 1000)
        for call, title, inputs in [
            ("open", "A move of 200 KB", ((200_000, 1), (2_000_000, 1))),
            ("upgrade", "100 moves of 2 KB", few_and_many),
            ("list", "100 moves of 2 KB that are due", few_and_many),
            ("clear", "100 moves of 2 KB that are due", few_and_many),
        ]:
            few, many = race({given: partial(run, call, *given) for given in inputs}, 5).values()
            row(f"`{call}`", title, few, many, ratio(many, few))
