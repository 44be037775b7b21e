"""`portside storage-state`."""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any

from .. import codec
from ..errors import InvalidValueError
from ..project import Project, ProjectError
from ..project.fixtures import read_json
from .commands import Commands
from .port import pointer

_DRAFT = re.compile(r"(.+)=(.+?)(?:@(\d+|current|too-old|too-new))?", re.DOTALL)
_FIXTURE = re.compile(r"v\d+/[^/]+")


def register(commands: Commands) -> None:
    parser = commands.add_parser("storage-state", help="write drafts as a Playwright storageState")
    parser.add_argument("domain", metavar="DOMAIN")
    parser.add_argument(
        "drafts",
        metavar="KEY=SOURCE[@VERSION]",
        nargs="+",
        help="SOURCE is a fixture such as v0/typical, or a file. VERSION is a number, current, "
        "too-old or too-new. A file without one is stored as it is",
    )
    parser.add_argument("--origin", metavar="URL", required=True, help="the app's address")
    parser.add_argument("--out", metavar="FILE", type=Path, help="default: standard output")
    parser.add_argument("--add-to", metavar="FILE", type=Path, help="a storageState to start from")
    parser.add_argument(
        "--at", metavar="POINTER", default="", type=pointer, help="the document's place in a draft"
    )
    parser.add_argument("--wrapper", metavar="FILE", type=Path, help="the JSON around that place")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    text = json.dumps(_state(options), indent=2) + "\n"
    if options.out:
        options.out.parent.mkdir(parents=True, exist_ok=True)
        options.out.write_text(text, encoding="ascii")
    else:
        sys.stdout.write(text)
    return 0


def _state(options: argparse.Namespace) -> dict[str, Any]:
    from ..testing.drafts import Drafts

    project = Project(options.project)
    domain = project.chain(options.domain).id
    drafts = Drafts(project)
    place = {"at": options.at, "wrapper": options.wrapper and read_json(options.wrapper)}
    for argument in options.drafts:
        if not (found := _DRAFT.fullmatch(argument)):
            raise ProjectError(f"{argument!r} is not KEY=SOURCE, such as my-draft=v0/typical")
        key, source, spelled = found.groups()
        version: Any = int(spelled) if spelled and spelled.isdecimal() else spelled
        if key in drafts.texts:
            raise ProjectError(f"the key {key} is given twice")
        if _FIXTURE.fullmatch(source) and not Path(source).is_file():
            drafts.add_fixture(key, domain, source, version, **place)
        elif spelled:
            drafts.add_document(key, domain, read_json(Path(source)), version, **place)
        else:
            drafts.add_text(key, _read_text(Path(source)))
    return drafts.storage_state(options.origin, options.add_to and read_json(options.add_to))


def _read_text(path: Path) -> str:
    try:
        return codec.decode(path.read_bytes())
    except InvalidValueError as error:
        raise ProjectError(f"{path} {error}") from None
