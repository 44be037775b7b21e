"""A new regular expression must not take exponential time, which would freeze a user's page."""

import ast
import re
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from ...errors import shorten
from ...project.findings import Finding
from ...project.generator.patterns import Nodes, parse, spell
from ...schemas import Schema
from ...schemas.patterns import portable_pattern
from ...schemas.subschemas import map_subschemas
from ..state.snapshot import LIVE, DomainState

_EXPONENTIAL = 10
"""regexploit scores a repeat inside a repeat above this, and repeats side by side below it."""
_PORTABLE_END = portable_pattern("$")
_MATCHING_FUNCTIONS = {"compile", "match", "fullmatch", "search", "findall", "finditer", "split"}
_MATCHING_FUNCTIONS |= {"sub", "subn"}
_LONGEST_TRY = 90
_TOO_SLOW_SECONDS = 0.1
"""Of processor time, on a short text. A sound pattern takes a thousandth of that."""


def pattern_findings(
    state: DomainState, shipped: DomainState | None, first_new: int
) -> Iterator[Finding]:
    """Patterns that the base already has in this domain's live schema are left alone."""
    if state.chain is None or (shipped and not shipped.live):
        return  # If the base does not load, nothing says which patterns are new.
    known = set(_schema_patterns(shipped.live)) if shipped and shipped.live else set()
    for version in range(first_new, state.current + 1):
        path = state.path(LIVE if version == state.current else f"v{version}/{LIVE}")
        for pattern in _schema_patterns(state.chain.schema_of(version)):
            if pattern not in known and is_catastrophic(_as_in_a_browser(pattern)):
                known.add(pattern)
                yield _finding(state, path, 1, pattern)
        for name in state.step_files(version):
            for line, pattern, whole in _source_patterns(state.path(name)):
                if is_catastrophic(whole):
                    yield _finding(state, state.path(name), line, pattern)


@cache
def is_catastrophic(pattern: str) -> bool:
    """`pattern` is in Python's syntax."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = parse(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    pumps = list(_pumps(nodes, ""))
    return bool(pumps) and (_analyser_objects(pattern) or _is_slow(re.compile(pattern), pumps))


def _analyser_objects(pattern: str) -> bool:
    # regexploit raises all kinds of errors for syntax that it does not know, and it imports a
    # module that Python has deprecated. Without its answer, the pattern is still tried out.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        from regexploit.ast.sre import SreOpParser
        from regexploit.redos import find_redos

        found = find_redos(SreOpParser().parse_sre(pattern))
        return any(redos.starriness > _EXPONENTIAL for redos in found)
    return False


def _pumps(nodes: Nodes, prefix: str) -> Iterator[tuple[str, str]]:
    """For each repeated group: a text that leads up to it, and a text that it matches once."""
    random = Random(0)
    for node in nodes:
        name, argument = node[0].name, node[1]
        inner = argument[1] if name == "BRANCH" else []
        if name in ("SUBPATTERN", "ASSERT", "ASSERT_NOT", "MAX_REPEAT", "MIN_REPEAT"):
            inner = [list(argument[-1])]
        if name.endswith("_REPEAT") and argument[1] > 9 and _has_a_choice(inner):
            texts = [spell(inner[0], random, (0, 1 + n % 3), plain=n % 2 == 0) for n in range(24)]
            yield from ((prefix, text) for text in dict.fromkeys(texts) if text)
        for part in inner:
            yield from _pumps(list(part), prefix)
        prefix += spell([node], random, (0, 0))


def _has_a_choice(parts: list[Nodes]) -> bool:
    return any(
        operation.name in ("BRANCH", "MAX_REPEAT", "MIN_REPEAT")
        or (operation.name == "SUBPATTERN" and _has_a_choice([argument[-1]]))
        for part in parts
        for operation, argument in part
    )


def _is_slow(pattern: re.Pattern[str], pumps: list[tuple[str, str]]) -> bool:
    """The analyser overlooks alternatives that overlap, and counted repeats, so try those out.

    The text grows by one character at a time, so that no try takes much longer than the limit.
    """
    for prefix, pump in pumps:
        for length in range(1, _LONGEST_TRY):
            for ending in ("\0", "\n\n"):
                started = time.thread_time()
                pattern.match(prefix + (pump * length)[:length] + ending)
                if time.thread_time() - started > _TOO_SLOW_SECONDS:
                    return True
    return False


def _as_in_a_browser(pattern: str) -> str:
    r"""Python merges alternatives such as `\w|\d` and browsers do not, so a group parts them."""
    return portable_pattern(pattern).replace(_PORTABLE_END, "$").replace("|", "|()")


def _schema_patterns(schema: Schema) -> list[str]:
    found: list[str] = []

    def collect(rules: dict[str, Any]) -> None:
        found.extend([rules["pattern"]] if "pattern" in rules else [])
        found.extend(rules.get("patternProperties", ()))
        map_subschemas(rules, collect)

    collect(schema.draft7)
    return list(dict.fromkeys(found))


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


def _finding(state: DomainState, path: Path, line: int, pattern: str) -> Finding:
    message = (
        f"the pattern {shorten(pattern, 200)} can take exponential time on a text that almost "
        "matches, which would freeze the page"
    )
    fix = (
        "rewrite it so that a repeated group can match a text in one way only, as "
        r"(\w+\s)*\w* does for (\w+\s?)*, then run `portside check`"
    )
    return Finding("pattern-catastrophic", state.id, path, message, fix, line)
