"""A drafted port.py. Its header keeps the author's answers, and shows if it has been edited."""

import ast
import io
import re
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ..state import fingerprints
from .drafting.answers import Flag, Option
from .drafting.code import literal
from .drafting.source import UNCHANGED

# The options start on the third line, because Python looks for an encoding in the first two.
_HEADER = """\
# Drafted by `portside bump` (checksum {checksum}). You can edit it until it is merged.
# Another bump drafts it again{how}, unless it has been edited.
"""
_CHECKSUM = re.compile(r"# Drafted by `portside bump` \(checksum (\w+)\).*\n#.*\n")
_OPTION = re.compile(r"#   (--rename|--default|--drop) (\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*')\n")


@dataclass(frozen=True)
class PorterFile:
    options: list[Option]
    drafted_as: str | None
    """The checksum of the draft that it started from, if it has one."""
    checksum: str

    @property
    def is_edited(self) -> bool:
        return self.checksum not in (self.drafted_as, checksum_of(UNCHANGED))


def with_header(code: str, options: list[Option]) -> str:
    if code == UNCHANGED:
        return code
    header = _HEADER.format(checksum=checksum_of(code), how=" with these options" * bool(options))
    return header + "".join(f"#   {o.flag} {literal(o.text)}\n" for o in options) + code


def read_porter(path: Path) -> PorterFile:
    with tokenize.open(path) as file:
        text = file.read()
    if not (header := _CHECKSUM.match(text)):
        return PorterFile([], None, checksum_of(text))
    options, end = [], header.end()
    while line := _OPTION.match(text, end):
        options.append(Option(cast(Flag, line[1]), ast.literal_eval(line[2])))
        end = line.end()
    return PorterFile(options, header[1], checksum_of(text[end:]))


def checksum_of(code: str) -> str:
    """A formatter does not change it, but an edit of a comment or a docstring does."""
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    texts = [token.string for token in tokens if token.type == tokenize.COMMENT]
    nodes = ast.walk(ast.parse(code))
    texts += (
        ast.get_docstring(n) or "" for n in nodes if isinstance(n, ast.Module | ast.FunctionDef)
    )
    return fingerprints.of_value([fingerprints.of_python(code.encode()), " ".join(texts).split()])[
        :8
    ]
