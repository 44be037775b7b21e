"""The commands that write a porter project. Those that guard it are in guard.py."""

import argparse
import sys
from pathlib import Path

from ..project import Project
from . import fuzz, guard, new
from .commands import Commands, add_base, show


def register(commands: Commands) -> None:
    parser = commands.add_parser("init", help="make a porter project")
    parser.add_argument("folder", metavar="DIR", nargs="?", help="default: the current folder")
    parser.add_argument("--package", default="app_porters", help="default: app_porters")
    parser.set_defaults(run=_init)

    new.register(commands)

    parser = commands.add_parser("bump", help="draft the step for a changed schema")
    parser.add_argument("domain", metavar="DOMAIN")
    parser.add_argument("--label", help="how documents spell the new version, such as 4.6")
    for flag, metavar, purpose in (
        ("--rename", "OLD=NEW", "a field or enum value that moved: '/items/*/name=/items/*/title'"),
        ("--default", "POINTER=JSON", "the value for documents that have none that is valid"),
        ("--drop", "POINTER", "a field whose values are given up"),
    ):
        parser.add_argument(flag, metavar=metavar, action="append", default=[], help=purpose)
    parser.add_argument(
        "--overwrite", action="store_true", help="replace a porter that was edited by hand"
    )
    add_base(parser)
    parser.set_defaults(run=_bump)

    for name, run, purpose in (
        ("record", _record, "write the golden outputs and issues of new fixtures and steps"),
        ("lock", _lock, "write portside.lock from the project's files"),
        ("types", _types, "write a TypedDict for each version"),
    ):
        parser = commands.add_parser(name, help=purpose)
        parser.add_argument("domain", metavar="DOMAIN", nargs="?", help="default: all")
        parser.set_defaults(run=run)
    add_base(commands.choices["record"])

    parser = commands.add_parser("export", help="take over the live schemas that the app exports")
    parser.set_defaults(run=_export)

    guard.register(commands)
    fuzz.register(commands)


def _init(options: argparse.Namespace) -> int:
    from ..history.authoring.init import init

    scaffold = init(Path(options.project, options.folder or ""), options.package)
    return show(scaffold.written, scaffold.advice)


def _bump(options: argparse.Namespace) -> int:
    from ..history.authoring.bump import bump
    from ..history.authoring.drafting.answers import Option
    from ..history.authoring.steps import Wishes

    answers = [
        *(Option("--rename", text) for text in options.rename),
        *(Option("--default", text) for text in options.default),
        *(Option("--drop", text) for text in options.drop),
    ]
    is_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    wishes = Wishes(options.label, answers, _ask if is_terminal else None, options.overwrite)
    scaffold = bump(Project(options.project), options.domain, wishes, options.base)
    return show(scaffold.written, scaffold.advice)


def _ask(prompt: str) -> str:
    try:
        return input(prompt)
    except EOFError:
        print()
        return ""


def _record(options: argparse.Namespace) -> int:
    from ..history.authoring.record import record

    project = Project(options.project)
    recording = record(project, options.domain, options.base)
    advice = "Review these files: once merged, they are what the porter must give."
    show(recording.written, [advice if recording.written else "No golden file changed."])
    for finding in recording.findings:
        print(finding.describe(project.root), file=sys.stderr)
    return int(bool(recording.findings))


def _lock(options: argparse.Namespace) -> int:
    from ..history.state.lock import LOCK_NAME, lock

    project = Project(options.project)
    lock(project, options.domain)
    return show([project.root / LOCK_NAME])


def _types(options: argparse.Namespace) -> int:
    from ..history.authoring.typed_dicts import write_types

    return show(write_types(Project(options.project), options.domain))


def _export(options: argparse.Namespace) -> int:
    from ..history.authoring.export import export

    written = export(Project(options.project))
    return show(written, ["Run `portside check`." if written else "No live schema changed."])
