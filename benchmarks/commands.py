"""Whole commands, from the start of the process to its end."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

from portside.history.guard.retirements import today

from tests.history.repo import Repo

from . import projects
from .shapes import DASHBOARD, SIZES
from .timing import Run, header, race, row, timed

_NEW_STEP = "`check`, with a new step"
_RENAME = ["bump", "dashboard", "--rename", "colour=color"]


def every_command(folder: Path) -> None:
    """each command, in a small project and a large one"""
    roots = [_shipped(make(folder)) for make in (projects.one_domain, projects.thirty_domains)]
    drafts = {size: folder / f"{SIZES[size]}.json" for size in ("2 KB", "4 MB")}
    for size, path in drafts.items():
        path.write_text(DASHBOARD.text(SIZES[size], 5))
    origin = ("--origin", "http://localhost:5173", "--out", folder / "state.json")
    signed = ("--recovery", "none needed", "--approver", "owner")
    amend = ("dashboard", 29, "--reason", "a typo", "--impact", "none", *signed)
    retire = ("dashboard", "--floor", 27, "--no-backend", "--grace-ended", today(), *signed)
    header("Command", "One domain, 5 steps", "30 domains, 100 steps")
    for title, arguments in {
        "`init`, in a new folder": ["init", "second"],
        "`check`": ["check"],
        _NEW_STEP: ["check"],
        "`lock`": ["lock"],
        "`record`": ["record"],
        "`new`": ["new", "another"],
        "`new --infer`, 4 MB": ["new", "inferred", "--infer", drafts["4 MB"]],
        "`bump`, drafting a rename": _RENAME,
        "`types`": ["types"],
        "`export`, from a command that prints a file": ["export"],
        "`amend`": ["amend", *amend],
        "`retire`": ["retire", *retire],
        "`port`, 2 KB": ["port", "dashboard", drafts["2 KB"]],
        "`port`, 4 MB": ["port", "dashboard", drafts["4 MB"]],
        "`storage-state`": ["storage-state", *origin, "dashboard", "key=v25/small"],
        "`fuzz`, one domain": ["fuzz", "dashboard"],
        "`bundle`, with its tools cached": ["bundle", "--out", folder / "rebundled"],
    }.items():
        times = race({root.name: _on_clean_tree(root, title, arguments) for root in roots}, 3)
        row(title, *times.values())
        shutil.rmtree(folder / "rebundled", ignore_errors=True)


def _shipped(project: Path) -> Path:
    root = Path(shutil.copytree(project, project.with_name(f"{project.name}-repository")))
    (root / ".gitignore").write_text("__pycache__/\n")
    Repo(root).git("init", "--initial-branch=main")
    _portside(root, "record")
    _portside(root, "lock")
    # `retire` needs a version that shipped before today.
    with patch.dict(os.environ, GIT_COMMITTER_DATE="2020-01-01T00:00:00Z"):
        Repo(root).ship()
    return root


def _on_clean_tree(root: Path, title: str, arguments: list) -> Run:
    def run() -> float:
        Repo(root).git("checkout", ".")
        Repo(root).git("clean", "-fd")
        if prepare := _PREPARATIONS.get(title) or _PREPARATIONS.get(arguments[0]):
            prepare(root)
        return timed(partial(_portside, root, *arguments))()

    return run


def _name_an_export_command(root: Path) -> None:
    schemas = {
        path.parent.name: json.loads(path.read_text()) for path in root.glob("*/*/schema.json")
    }
    (root / "exported.json").write_text(json.dumps(schemas))
    Repo(root).replace(
        "pyproject.toml", "[tool.portside]", '[tool.portside]\nexport = "cat exported.json"'
    )


def _edit_a_shipped_porter(root: Path) -> None:
    (porter,) = root.glob("*/dashboard/v29/port.py")
    porter.write_text(f"{porter.read_text()}\nREPAIRED = True\n")


def _rename_a_field(root: Path) -> None:
    (schema,) = root.glob("*/dashboard/schema.json")
    schema.write_text(schema.read_text().replace('"colour"', '"color"'))


def _add_a_step(root: Path) -> None:
    _rename_a_field(root)
    _portside(root, *_RENAME)


_PREPARATIONS = {
    "export": _name_an_export_command,
    "amend": _edit_a_shipped_porter,
    "bump": _rename_a_field,
    _NEW_STEP: _add_a_step,
}


def _portside(root: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "portside", *map(str, arguments)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
