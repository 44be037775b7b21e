"""What the sweep learns from one record, kept small so that the document can be dropped."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ... import codec, pointers
from ...chain import Chain
from ...errors import InvalidValueError, PorterFailedError, PortingError, shorten, spell
from ...results import Result
from ..documents import Documents
from ..policy import all_issues, all_parts
from ..stores.errors import ConflictError, NotKeptError, RejectedError
from ..stores.store import Record
from .watch import Overdue

UNKNOWN = "unknown"


class Failure(NamedTuple):
    key: Any
    status: str
    path: str
    """A JSON Pointer into the document, through any part."""
    message: str


class Finding(NamedTuple):
    version: int | str
    """The version that was stored, or how it is spelled if the chain does not have it."""
    parts: tuple[tuple[str, int], ...] = ()
    """The domain and stored version of each part."""
    issues: tuple[str, ...] = ()
    unmapped_parts: int = 0
    failures: tuple[Failure, ...] = ()


def of_result(key: Any, result: Result) -> Finding:
    if not result.parts and not result.issues:
        return Finding(result.from_version)
    parts = list(all_parts(result.parts))
    return Finding(
        result.from_version,
        # A part that failed may be of any version.
        tuple((p.domain, p.result.from_version if p.result else 0) for _, p in parts if p.domain),
        tuple(issue.code for issue in all_issues(result)),
        sum(part.domain is None for _, part in parts),
        tuple(failure(key, part.error, path) for path, part in parts if part.error),
    )


def of_unread(documents: Documents) -> Finding:
    """The record's parts cannot be found, so any of them may be of any version."""
    domains = part_domains(documents.chain, documents.parts)
    return Finding(UNKNOWN, tuple((domain, 0) for domain in domains))


def of_unported(documents: Documents, record: Record) -> Finding:
    chain, unread = documents.chain, of_unread(documents)
    with suppress(PortingError, InvalidValueError):
        stored = pointers.get(documents.parse(record), pointers.split(documents.at))
        if documents.at and isinstance(stored, str):
            stored = codec.loads(stored)
        if stored is not pointers.ABSENT:
            version, label, _ = chain.stamp.read(stored, chain.min_supported_version)
            is_known = 0 <= version <= chain.current_version
            return unread._replace(version=version if is_known else spell(label))
    return unread


def failure(key: Any, error: BaseException, part: str = "") -> Failure:
    if isinstance(error, PortingError):
        violations = getattr(error, "errors", ())
        path = part + (violations[0].path if violations else "")
        return Failure(key, error.status, path, str(error))
    if isinstance(error, Overdue):
        return Failure(key, PorterFailedError.status, "", str(error))
    if isinstance(error, ConflictError):
        return Failure(key, "conflict", "", "it was edited again each time that it was read")
    if isinstance(error, RejectedError | NotKeptError):
        return Failure(key, "write-failed", "", str(error))
    message = f"the hook or policy raised {type(error).__name__}: {shorten(str(error), 200)}"
    return Failure(key, "hook-failed", "", message)


def part_domains(chain: Chain, chains: Mapping[str, Chain] | None) -> list[str]:
    """The domains of a chain's parts, and of theirs."""
    found: set[str] = set()
    waiting = [chain] if chains else []
    while waiting:
        new = {name for part in waiting.pop().parts for name in part.domain_ids} - found
        found |= new
        waiting += [chains[name] for name in new if chains and name in chains]
    return sorted(found)
