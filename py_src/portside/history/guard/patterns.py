"""A new regular expression must not take so long on some text that it freezes a user's page."""

import ast
import math
import re
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from typing import Any, Literal, NamedTuple

from ...errors import shorten
from ...project.findings import Finding
from ...project.generator.patterns import Nodes, parse, spell
from ...schemas import Schema
from ...schemas.patterns import portable_pattern
from ...schemas.subschemas import map_subschemas
from ..state.snapshot import LIVE, DomainState

Growth = Literal["exponential", "polynomial"]

_EXPONENTIAL = 10
"""regexploit scores a repeat inside a repeat above this, and repeats side by side below it."""
_PORTABLE_END = portable_pattern("$")
_MATCHING_FUNCTIONS = {"compile", "match", "fullmatch", "search", "findall", "finditer", "split"}
_MATCHING_FUNCTIONS |= {"sub", "subn"}
_LONGEST_TRY = 90
_PASTED_LENGTH = 2000
"""A user may well paste a page of text into a field."""
_FREEZING_STEPS = 10**9
"""A browser needs seconds for this many."""
_REMEDIES = {
    "exponential": (
        "rewrite it so that a repeated group can match a text in one way only, as "
        r"(\w+\s)*\w* does for (\w+\s?)*"
    ),
    "polynomial": (
        "rewrite it so that neighbouring repeats cannot match the same character, as [^,]*,[^,]* "
        "does for .*,.*, or give the text a small maxLength"
    ),
}


class _Repeat(NamedTuple):
    prefix: str
    """A text that leads up to the repeat."""
    body: Nodes

    def texts(self) -> list[str]:
        """Some texts that the body matches once."""
        random = Random(0)
        found = (spell(self.body, random, (0, 1 + n % 3), plain=n % 2 == 0) for n in range(24))
        return [text for text in dict.fromkeys(found) if text]


def pattern_findings(
    state: DomainState, shipped: DomainState | None, first_new: int
) -> Iterator[Finding]:
    """Patterns that the base already has in this domain's live schema are left alone."""
    if state.chain is None or (shipped and not shipped.live):
        return  # If the base does not load, nothing says which patterns are new.
    known = set(_schema_patterns(shipped.live)) if shipped and shipped.live else set()
    for version in range(first_new, state.current + 1):
        path = state.path(LIVE if version == state.current else f"v{version}/{LIVE}")
        for pattern, longest in _schema_patterns(state.chain.schema_of(version)).items():
            if pattern not in known and (growth := _growth(_as_in_a_browser(pattern), longest)):
                known.add(pattern)
                yield _finding(state, path, 1, pattern, growth)
        for name in state.step_files(version):
            for line, pattern, whole in _source_patterns(state.path(name)):
                if growth := _growth(whole, _PASTED_LENGTH):
                    yield _finding(state, state.path(name), line, pattern, growth)


@cache
def _growth(pattern: str, longest: int) -> Growth | None:
    """How its time grows, if that freezes a page. `pattern` is in Python's syntax."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = parse(pattern)
    except (re.error, OverflowError, RecursionError):
        return None
    repeats = list(_repeats(nodes, ""))
    if _is_exponential(pattern, repeats):
        return "exponential"
    return "polynomial" if _is_polynomial(pattern, repeats, longest) else None


def _is_exponential(pattern: str, repeats: list[_Repeat]) -> bool:
    pumps = [(r.prefix, text) for r in repeats if _has_a_choice([r.body]) for text in r.texts()]
    # The analyser overlooks alternatives that overlap, and counted repeats, so those are tried.
    return bool(pumps) and (
        _analyser_objects(pattern) or _is_slow(pattern, pumps, range(1, _LONGEST_TRY), 0.1)
    )


def _is_polynomial(pattern: str, repeats: list[_Repeat], longest: int) -> bool:
    """Whether repeats side by side can share out a run of one character in too many ways.

    It takes three of them at least: two need milliseconds for any text that a user would paste.
    """
    if math.comb(longest, min(len(repeats), longest // 2)) < _FREEZING_STEPS:
        return False
    characters = sorted({*" 0a", *spell(parse(pattern), Random(0), (1, 1), plain=True)})
    pumps = list(product(dict.fromkeys(repeat.prefix for repeat in repeats), characters))
    lengths = sorted({math.ceil(longest / 1.3**n) for n in range(20)})
    return _is_slow(pattern, pumps, lengths, 0.3)


def _analyser_objects(pattern: str) -> bool:
    # regexploit raises all kinds of errors for syntax that it does not know, and it imports a
    # module that Python has deprecated. Without its answer, the pattern is still tried out.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        from regexploit.ast.sre import SreOpParser
        from regexploit.redos import find_redos

        found = find_redos(SreOpParser().parse_sre(pattern))
        return any(redos.starriness > _EXPONENTIAL for redos in found)
    return False


def _repeats(nodes: Nodes, prefix: str) -> Iterator[_Repeat]:
    """Each part of a pattern that may come ten times or more."""
    random = Random(0)
    for node in nodes:
        name, argument = node[0].name, node[1]
        inner = argument[1] if name == "BRANCH" else []
        if name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT", "MAX_REPEAT", "MIN_REPEAT"):
            inner = [list(argument[-1])]
        if name.endswith("_REPEAT") and argument[1] > 9:
            yield _Repeat(prefix, inner[0])
        for part in inner:
            yield from _repeats(list(part), prefix)
        prefix += spell([node], random, (0, 0))


def _has_a_choice(parts: list[Nodes]) -> bool:
    return any(
        operation.name in ("BRANCH", "MAX_REPEAT", "MIN_REPEAT")
        or (operation.name == "SUBPATTERN" and _has_a_choice([argument[-1]]))
        for part in parts
        for operation, argument in part
    )


def _is_slow(
    pattern: str, pumps: list[tuple[str, str]], lengths: Sequence[int], seconds: float
) -> bool:
    """Try texts that almost match: a prefix, a pump that is repeated, and an ending that fails.

    The texts grow slowly, so that no try takes much more than `seconds` of processor time.
    """
    match = re.compile(pattern).match
    for (prefix, pump), length, ending in product(pumps, lengths, ("\0", "\n\n", "\0\n\0")):
        started = time.thread_time()
        match(prefix + (pump * length)[:length] + ending)
        if time.thread_time() - started > seconds:
            return True
    return False


def _as_in_a_browser(pattern: str) -> str:
    r"""Python merges alternatives such as `\w|\d` and browsers do not, so a group parts them."""
    return portable_pattern(pattern).replace(_PORTABLE_END, "$").replace("|", "|()")


def _schema_patterns(schema: Schema) -> dict[str, int]:
    """Each pattern, with the length of the longest text that it is likely to meet."""
    found: dict[str, int] = {}

    def collect(rules: dict[str, Any]) -> None:
        if "pattern" in rules:  # The page tests the length of a text before its pattern.
            longest = int(min(rules.get("maxLength", _PASTED_LENGTH), _PASTED_LENGTH))
            found[rules["pattern"]] = max(longest, found.get(rules["pattern"], 0))
        found.update(dict.fromkeys(rules.get("patternProperties", ()), _PASTED_LENGTH))
        map_subschemas(rules, collect)

    collect(schema.draft7)
    return found


def _source_patterns(path: Path) -> Iterator[tuple[int, str, str]]:
    """The line of each literal that is given to `re`, the literal, and what `re` will match."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(path.read_bytes() if path.suffix == ".py" else "")):
            match node:
                case ast.Call(
                    func=ast.Attribute(value=ast.Name(id="re"), attr=function),
                    args=[ast.Constant(value=str(pattern)), *_],
                ) if function in _MATCHING_FUNCTIONS:
                    whole = f"(?:{pattern})$" if function == "fullmatch" else pattern
                    yield node.lineno, pattern, whole


def _finding(state: DomainState, path: Path, line: int, pattern: str, growth: Growth) -> Finding:
    message = (
        f"the pattern {shorten(pattern, 200)} can take {growth} time on a text that almost "
        "matches, which would freeze the page"
    )
    fix = f"{_REMEDIES[growth]}, then run `portside check`"
    return Finding("pattern-catastrophic", state.id, path, message, fix, line)
