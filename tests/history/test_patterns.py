"""Patterns that would freeze a page are findings, and their sound neighbours are not."""

import pytest
from portside import Chain, Envelope
from portside.history.guard.patterns import pattern_findings
from portside.history.state.snapshot import DomainState

from tests.history.repo import STEP

CATASTROPHIC = [
    r"^(\w+\s?)*$",
    r"^(a+)+$",
    r"^([a-z]+)*$",
    r"^(a|a)*$",
    r"^(a|aa)+$",
    r"^(\d+,?)+$",
    r"^(.*,)*$",
    r"^([a-zA-Z0-9]+[-_.]?)+@[a-z]+\.com$",
    r"^(\w|\d)+$",
    r"^(\s*\w+\s*)+$",
    r"^([a-z]+ ?){1,40}$",
    r"(x+x+)+y",
    r"^(([a-z])+.)+[A-Z]([a-z])+$",
    r"^(\p{L}+\s?)*$",
    r"^(ab|ab)*$",
    r"^(?:(?:ab)+)+$",
    r"^(?=(a+)+$).*",
    r"^\w+([.-]?\w+)*@\w+([.-]?\w+)*(\.\w{2,3})+$",
    r"^(\/?[^/]+)*$",
    r'^("(\\.|[^"])*")$',
    r"^(.|\s)*x$",
    r"^\d*\d*\d*$",
    r"^\s*.*\s*$",
    r"^.*,.*,.*,.*;$",
    r"^id:\w+\d+\w+\d+!",
]
SOUND = [
    r"^[a-z0-9]+(?:-[a-z0-9]+)*$",
    r"^\w+(\s\w+)*$",
    r"^(\w+\s)*\w*$",
    r"^#[0-9a-f]{6}$",
    r"^(\d+\.)*\d+$",
    r"^.*$",
    r"^\S+@\S+\.\S+$",
    r"(\w+\s?)*",
    r"^(\w+\s?)*",
    r"^([^,]+,)*[^,]+$",
    r"^$|^(?:[0-9a-zA-Z+/]{4})*(?:(?:[0-9a-zA-Z+/]{2}==)|(?:[0-9a-zA-Z+/]{3}=))?$",
    r"^(\/[^/]+)+$",
    r"^([A-Z][a-z]+)+$",
    r"^application/(.*\+)?json$",
    r"^\p{L}+( \p{L}+)*$",
    r"^([a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?\.)+[a-zA-Z]{2,}$",
    r"^(\s*,\s*\w+)*$",
    r"\s+$",
    r"^\s*\S*\s*$",
    r"^[^\s@]+@[^\s@]+\.[^\s@]+$",
    r"^\d*\.?\d*$",
    r"^\d*\d*\d*",
    r"^\d{0,20}\d{0,20}\d{0,20}$",
    r"^[^,]*,[^,]*,[^,]*,[^,]*$",
]


def is_reported(schema, tmp_path):
    chain = Chain(id="it", stamp=Envelope("it"), schema=schema)
    state = DomainState("it", tmp_path / "it.py", None, 0, 0, chain.schema, chain)
    return any(pattern_findings(state, None, 0))


@pytest.mark.parametrize("pattern", CATASTROPHIC + SOUND)
def test_a_pattern_in_a_schema(pattern, tmp_path):
    assert is_reported({"items": {"pattern": pattern}}, tmp_path) == (pattern in CATASTROPHIC)


@pytest.mark.parametrize(
    ("pattern", "longest", "expected"),
    [(r"^\d*\d*\d*$", 200, False), (r"^\d*\d*\d*$", 5000, True), (r"^(a+)+$", 200, True)],
)
def test_a_short_text_is_safe_from_polynomial_time_only(pattern, longest, expected, tmp_path):
    assert is_reported({"pattern": pattern, "maxLength": longest}, tmp_path) == expected


def test_a_pattern_for_keys(tmp_path):
    assert is_reported({"patternProperties": {CATASTROPHIC[0]: True}}, tmp_path)


@pytest.mark.parametrize(("function", "lines"), [("fullmatch", [2]), ("match", [])])
def test_a_pattern_in_a_porter(v0, function, lines):
    v0.rename_step()
    v0.write(f"{STEP}/words.py", f'import re\nre.{function}(r"(\\w+\\s?)*", "")')
    v0.ok("lock")
    assert [finding["line"] for finding in v0.findings()] == lines
