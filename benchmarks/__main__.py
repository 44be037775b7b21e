"""python -m benchmarks [NAME ...] prints Markdown tables. Without a name, it runs them all."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import pytest

from . import (
    commands,
    copies_dialog,
    growth,
    in_page,
    moving,
    on_cpython,
    sizes,
    start_up,
    sweeping,
)

BENCHMARKS = {
    "current": in_page.current_drafts,
    "size": sizes.client_size,
    "first": start_up.first_old_draft,
    "domains": start_up.many_domains,
    "node": start_up.in_node,
    "next": in_page.next_old_drafts,
    "unchanged": in_page.unchanged_steps,
    "tasks": in_page.longest_task,
    "calls": in_page.other_calls,
    "moves": moving.moves,
    "copies": copies_dialog.first_page,
    "port_text": on_cpython.port_text,
    "notebooks": on_cpython.notebooks,
    "sweep": sweeping.against_a_loop,
    "growth": growth.ten_times_the_input,
    "commands": commands.every_command,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, CPython {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            print(f"\n## {name}: {BENCHMARKS[name].__doc__}\n", flush=True)
            try:
                BENCHMARKS[name](Path(folder))
            except pytest.skip.Exception as skipped:  # From the tests' own reader of outside data.
                print(f"Skipped: {skipped}")


main()
