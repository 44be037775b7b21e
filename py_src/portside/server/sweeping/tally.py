"""Counts that add up across tasks."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .findings import Failure, Finding


@dataclass
class Tally:
    records: Counter[tuple[int | str, str]] = field(default_factory=Counter)
    """By stored version and outcome."""
    issues: Counter[str] = field(default_factory=Counter)
    parts: Counter[tuple[str, int]] = field(default_factory=Counter)
    """By domain and stored version."""
    unmapped_parts: int = 0
    passed_by: Counter[str] = field(default_factory=Counter)
    left: set[tuple[str | None, str | None, int | str | None]] = field(default_factory=set)
    """What is still stored: the passed-by group, the part's domain, and the version (None if
    it is the current one)."""
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)
    """Those of one task. They are handed on rather than added up, to keep memory constant."""
    seen: list[int] = field(default_factory=list)
    """The marks of the records that one task counted. These are not added up either."""
    put_off: list[Any] = field(default_factory=list)
    """The places that one task did not get to, which are a new range."""
    stopped: str | None = None
    """Why the sweep could not go on."""

    def count(self, finding: Finding, outcome: str, *, written: bool = False) -> None:
        if finding.failures:
            self.failed += 1
            self.failures += finding.failures
            if outcome in ("current", "ported"):
                outcome = "part-failed"
        self.records[finding.version, outcome] += 1
        if finding.issues:
            self.issues.update(finding.issues)
        if finding.parts:
            self.parts.update(finding.parts)
        self.unmapped_parts += finding.unmapped_parts
        self._leave(None, finding, written and not finding.failures)

    def pass_by(self, finding: Finding, group: str) -> None:
        self.records[finding.version, "passed-by"] += 1
        self.passed_by[group] += 1
        self._leave(group, finding, False)

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.issues += other.issues
        self.parts += other.parts
        self.unmapped_parts += other.unmapped_parts
        self.passed_by += other.passed_by
        self.left |= other.left
        self.failed += other.failed
        self.stopped = self.stopped or other.stopped

    def _leave(self, group: str | None, finding: Finding, as_current: bool) -> None:
        self.left.add((group, None, None if as_current else finding.version))
        for domain, version in finding.parts:
            self.left.add((group, domain, None if as_current else version))
