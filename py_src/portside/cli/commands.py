"""What the modules that add commands share."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_base(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", help="what has shipped (default: the main branch)")


def show(written: Iterable[Path], advice: Iterable[str] = ()) -> int:
    here = Path.cwd()
    for path in written:
        name = path.relative_to(here) if path.is_relative_to(here) else path
        print(f"{'wrote' if path.exists() else 'deleted'} {name}")
    for line in advice:
        print(line)
    return 0
