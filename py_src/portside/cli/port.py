"""`portside port`."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import Any

from .. import codec, pointers
from ..project import Project
from ..results import Result
from .commands import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("port", help="port one document: JSON on stdout, issues on stderr")
    parser.add_argument("domain", metavar="DOMAIN")
    parser.add_argument("file", metavar="FILE", help="a JSON file, or - for standard input")
    parser.add_argument(
        "--at", metavar="POINTER", default="", type=pointer, help="port only the value there"
    )
    parser.add_argument("--parts", action="store_true", help="port the document's parts too")
    parser.add_argument(
        "--salvage", action="store_true", help="leave out the least that makes the document valid"
    )
    parser.set_defaults(run=run)


def pointer(text: str) -> str:
    pointers.split(text)
    return text


def run(options: argparse.Namespace) -> int:
    project = Project(options.project)
    with redirect_stdout(sys.stderr):  # A porter's print() must not end up in the document.
        chain = project.chain(options.domain)
        parts = project.chains if options.parts else None
        data = _read(options.file)
        result = chain.port_text(data, at=options.at, parts=parts, salvage=options.salvage)
    sys.stdout.buffer.write(result.text.rstrip("\r\n").encode() + b"\n")
    remarks = list(_remarks(result, ""))
    for remark in remarks:
        print(json.dumps(remark), file=sys.stderr)
    return int(any("status" in remark for remark in remarks))


def _read(file: str) -> bytes:
    # Read just enough to tell that a text in any encoding is too large: the input may never end.
    most = 4 * codec.MAX_BYTES + 8
    if file == "-":
        return sys.stdin.buffer.read(most)
    with open(file, "rb") as stream:
        return stream.read(most)


def _remarks(result: Result, path: str) -> Iterator[dict[str, Any]]:
    """The issues of a document and its parts, and the error of each part that failed."""
    for issue in result.issues:
        yield {**issue.to_json(), **({"part": path} if path else {})}
    for part in result.parts:
        if part.result:
            yield from _remarks(part.result, path + part.path)
        elif part.error:
            yield {**part.error.to_json(), "part": path + part.path}
