"""`portside new`, which registers a domain."""

import argparse
from pathlib import Path

from ..project import Project
from .commands import Commands, show


def register(commands: Commands) -> None:
    parser = commands.add_parser("new", help="register a domain")
    parser.add_argument("domain", metavar="DOMAIN")
    schemas = parser.add_mutually_exclusive_group()
    schemas.add_argument("--schema", metavar="FILE", type=Path, help="what the app stores today")
    schemas.add_argument(
        "--from",
        dest="module",
        metavar="MODULE#EXPORT",
        help="follow a Zod, Valibot, ArkType or TypeBox schema of the app",
    )
    schemas.add_argument(
        "--infer",
        metavar="FILE",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        help="infer the schema from stored documents, and a step if they have several versions",
    )
    parser.add_argument("--jtd", action="store_true", help="the schema is JSON Type Definition")
    parser.add_argument("--version", metavar="N", type=int, help="the version that users have")
    stamps = parser.add_mutually_exclusive_group()
    stamps.add_argument(
        "--stamp", metavar="POINTER", help="where the version is (default: /version, if it is free)"
    )
    stamps.add_argument("--envelope", metavar="FORMAT", help="keep the version in an envelope")
    parser.set_defaults(run=_new)


def _new(options: argparse.Namespace) -> int:
    from ..history.authoring.new import new

    scaffold = new(
        Project(options.project),
        options.domain,
        options.schema,
        options.version,
        module=options.module,
        infer=options.infer,
        stamp=options.stamp,
        envelope=options.envelope,
        jtd=options.jtd,
    )
    return show(scaffold.written, scaffold.advice)
