"""`portside check`, and the two audited ways past it: `amend` and `retire`."""

import argparse
import sys
from datetime import date
from pathlib import Path

from ..project import Project
from .commands import Commands, add_base, show


def register(commands: Commands) -> None:
    parser = commands.add_parser("check", help="fail if a change could break stored documents")
    add_base(parser)
    parser.add_argument("--format", choices=("text", "json", "github", "markdown"), default="text")
    parser.set_defaults(run=_check)

    parser = commands.add_parser("amend", help="record an approved repair of a shipped step")
    parser.add_argument("domain", metavar="DOMAIN", help="or moves/NAME, without N")
    parser.add_argument("version", metavar="N", type=int, nargs="?", help="the step's folder is vN")
    parser.add_argument("--reason", required=True, help="why a new step cannot correct it")
    parser.add_argument("--impact", required=True, help="what it means for stored documents")
    _add_approval(parser, "how documents that were already ported are recovered")
    parser.set_defaults(run=_amend)

    parser = commands.add_parser("retire", help="raise the floor and delete the steps below it")
    parser.add_argument("domain", metavar="DOMAIN")
    parser.add_argument(
        "--floor", metavar="N", type=int, required=True, help="the oldest version to keep"
    )
    backend = parser.add_mutually_exclusive_group(required=True)
    backend.add_argument(
        "--evidence", metavar="FILE", type=Path, action="append", help="a sweep's, for each store"
    )
    backend.add_argument("--no-backend", action="store_true", help="no server stores this domain")
    parser.add_argument(
        "--give-up", metavar="GROUP", action="append", help="records that the sweep passed by"
    )
    parser.add_argument(
        "--grace-ended",
        metavar="YYYY-MM-DD",
        type=date.fromisoformat,
        required=True,
        help="the day that the grace period for local drafts ended",
    )
    _add_approval(parser, "what the app offers a user whose draft is too old")
    parser.set_defaults(run=_retire)


def _add_approval(parser: argparse.ArgumentParser, recovery: str) -> None:
    parser.add_argument("--recovery", required=True, help=recovery)
    parser.add_argument(
        "--approver", metavar="NAME", action="append", required=True, help="once for each"
    )
    add_base(parser)


def _check(options: argparse.Namespace) -> int:
    from ..history.guard.check import check
    from ..history.guard.reports import render

    verdict = check(Project(options.project), options.base)
    sys.stdout.flush()
    # The report is written as bytes, so that it is UTF-8 in any locale.
    sys.stdout.buffer.write(f"{render(verdict, options.format)}\n".encode())
    return int(bool(verdict.findings))


def _amend(options: argparse.Namespace) -> int:
    from ..history.authoring.amend import amend

    written = amend(
        Project(options.project),
        options.domain,
        options.version,
        reason=options.reason,
        impact=options.impact,
        recovery=options.recovery,
        approvers=options.approver,
        base=options.base,
    )
    return show(written, ["Review these files. Any further edit needs `portside amend` again."])


def _retire(options: argparse.Namespace) -> int:
    from ..history.authoring.retire import retire

    record = retire(
        Project(options.project),
        options.domain,
        options.floor,
        grace_ended=options.grace_ended,
        recovery=options.recovery,
        approvers=options.approver,
        evidence=options.evidence or (),
        no_backend=options.no_backend,
        give_up=options.give_up or (),
        base=options.base,
    )
    return show([record], [f"The steps below version {options.floor} are deleted."])
