"""`portside bundle`."""

import argparse
import sys
from functools import partial
from pathlib import Path

from ..project import Project
from .commands import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("bundle", help="build the npm package that runs in the browser")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="a folder of its own"
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..bundle import bundle
    from ..history.guard.shipped import has_shipped

    project = Project(options.project)
    summary = bundle(
        project, options.out, partial(print, file=sys.stderr), partial(has_shipped, project)
    )
    print(f"Wrote {options.out} (domains: {summary.domains}, fixtures run: {summary.fixtures})")
    for size, what in (
        (summary.client_bytes, "index.js, loaded with the app"),
        (summary.first_port_bytes, "fetched for the first old draft, with Brotli"),
        (summary.on_demand_bytes, "added for an invalid draft, or a module that no fixture uses"),
    ):
        print(f"{size / 1000:>9,.0f} KB  {what}")
    return 0
