"""A verdict as text, JSON, GitHub annotations or Markdown."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict

from ...errors import shorten
from .check import Verdict
from .summary import DomainChange


def render(verdict: Verdict, format: str) -> str:
    return "\n".join(_FORMATS[format](verdict))


def _text(verdict: Verdict) -> Iterator[str]:
    yield from (finding.describe(verdict.project.root) for finding in verdict.findings)
    for change in verdict.changes:
        yield f"{change.domain}: {_transition(change)}"
        yield from (f"  needs an owner's review: {review.title}" for review in change.reviews)
    yield from (f"note: {note}" for note in verdict.notes)
    yield _outcome(verdict)


def _json(verdict: Verdict) -> Iterator[str]:
    report = {
        "format": "portside-check",
        "version": 1,
        "ok": not verdict.findings,
        "base": {"name": verdict.base.name, "commit": verdict.base.commit},
        "findings": [{**vars(f), "path": f.place(verdict.project.root)} for f in verdict.findings],
        "changes": [asdict(change) for change in verdict.changes],
        "notes": verdict.notes,
    }
    yield json.dumps(report, indent=2)


def _github(verdict: Verdict) -> Iterator[str]:
    for finding in verdict.findings:
        file = _escape(verdict.base.relative(finding.path), "%\r\n:,")
        message = _escape(f"{_printable(finding.message)}\nFix: {_printable(finding.fix)}")
        yield f"::error file={file},line={finding.line},title={finding.id}::{message}"
    for change in verdict.changes:
        for review in change.reviews:
            message = _escape(f"{change.domain}: {review.title}")
            yield f"::warning title=needs an owner's review::{message}"
    yield from (f"::notice::{_escape(note)}" for note in verdict.notes)
    yield _outcome(verdict)


def _markdown(verdict: Verdict) -> Iterator[str]:
    yield f"## Persistence compatibility: {'failed' if verdict.findings else 'passed'}\n"
    yield _plain(_outcome(verdict))
    if verdict.findings:
        yield "\n### Findings\n"
    for finding in verdict.findings:
        place = _code(finding.place(verdict.project.root))
        yield f"- **{finding.id}** in {place}: {_code(finding.message)}"
        pieces = enumerate(finding.fix.split("`"))
        yield "  - Fix: " + "".join(_code(text) if n % 2 else _plain(text) for n, text in pieces)
    for change in verdict.changes:
        yield f"\n### {_code(change.domain)}: {_plain(_transition(change))}"
        for review in change.reviews:
            yield f"\n> **Needs an owner's review.** {_plain(review.title)}."
            yield from (f"> - {name}: {_code(text)}" for name, text in review.details.items())
        lists = {"Schema changes": change.schema_changes, "New fixtures": change.new_fixtures}
        for heading, lines in lists.items():
            if lines:
                yield f"\n{heading}:\n"
                yield from (f"- {_code(line)}" for line in lines)
    if not verdict.changes and not verdict.findings:
        yield "\nNo stored format changes."
    yield from (f"\nNote: {_plain(note)}." for note in verdict.notes)


def _outcome(verdict: Verdict) -> str:
    base = verdict.base
    against = f"{base.name} ({base.commit[:10]})" if base.commit else base.name
    findings = _count(len(verdict.findings), "finding") if verdict.findings else "No findings"
    return f"{findings} in {_count(verdict.domains, 'domain')}, compared with {against}."


def _transition(change: DomainChange) -> str:
    if not change.to_version:
        return "a new move" if change.from_version is None else "a shipped move"
    if change.from_version is None:
        return f"new at version {change.to_version}"
    if change.from_version == change.to_version:
        return f"stays at version {change.to_version}"
    return f"version {change.from_version} → {change.to_version}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    return shorten(text, 2000)


def _escape(text: str, special: str = "%\r\n") -> str:
    return "".join(f"%{ord(c):02X}" if c in special else c for c in text)


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~@#$]", r"\\\g<0>", _printable(text))


def _code(text: str) -> str:
    """Put `text` in a code span that it cannot end, so that it makes no link, mention or markup."""
    text = _printable(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


_FORMATS: dict[str, Callable[[Verdict], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "github": _github,
    "markdown": _markdown,
}
