"""Read and write the files that people review."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Scaffold:
    """What a command wrote, and what is left for its user to do."""

    written: list[Path]
    advice: list[str]


def read_files(*places: Path) -> dict[Path, bytes]:
    """Each of these files, and every file in these folders apart from bytecode."""
    paths = (path for place in places for path in [place, *sorted(place.rglob("*"))])
    return {p: p.read_bytes() for p in paths if p.is_file() and p.parent.name != "__pycache__"}


def write_bytes(path: Path, data: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def write_text(path: Path, text: str) -> Path:
    # A lone surrogate becomes the escape that JSON and Python both read back.
    return write_bytes(path, text.encode(errors="backslashreplace"))


def write_json(path: Path, value: Any) -> Path:
    return write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")
