"""Take a stored value to the current version: find it, validate it, hop, and port its parts."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from . import codec, pointers, values
from .errors import (
    InvalidValueError,
    PorterFailedError,
    PortingError,
    PortingTooNewError,
    PortingTooOldError,
    PortingValidationError,
    Violation,
)
from .hop import hop
from .issues import Issue
from .pointers import ABSENT
from .results import PartResult, Result, TextResult
from .stamps import Claim

if TYPE_CHECKING:
    from .chain import Chain

PartFinder = Callable[["Chain", Any], Iterable[tuple[str, "Chain | None"]]]
"""Given a chain and its current document: the pointer and chain of each part to port."""


def port(
    chain: "Chain", value: Any, at: str, find_parts: PartFinder | None, salvage: bool = False
) -> Result:
    return _port_at(chain, _read(chain, values.copy, value), at, find_parts, salvage)


def port_text(
    chain: "Chain", data: str | bytes, at: str, find_parts: PartFinder | None, salvage: bool = False
) -> TextResult:
    text = _read(chain, codec.decode, data)
    result = _port_at(chain, _read(chain, codec.loads, text), at, find_parts, salvage)
    return TextResult(**vars(result), text=_write(chain, result) if result.changed else text)


def read_claim(chain: "Chain", stored: Any) -> Claim:
    """The version of a stored value, which must be one that the chain can port."""
    stamp = chain.stamp
    try:
        claim = stamp.read(stored, chain.min_supported_version)
    except InvalidValueError as error:
        raise PortingValidationError(chain.id, None, [error.violation]) from None
    if claim.version > chain.current_version:
        raise PortingTooNewError(chain.id, claim.label, stamp.label(chain.current_version))
    if claim.version < chain.min_supported_version:
        oldest = stamp.label(chain.min_supported_version)
        raise PortingTooOldError(chain.id, claim.label, oldest, lacks=stamp.absent_from(stored))
    if claim.document is ABSENT:
        raise PortingValidationError(chain.id, claim.label, [Violation("/data", "is missing")])
    return claim


def _port_at(
    chain: "Chain", root: Any, at: str, find_parts: PartFinder | None, salvage: bool
) -> Result:
    if not at:
        return _port_stored(chain, root, find_parts, salvage)
    path = pointers.split(at)
    embedded = pointers.get(root, path)
    if embedded is ABSENT:
        raise PortingValidationError(chain.id, None, [Violation(at, "is missing")])
    result = _port_embedded(chain, embedded, find_parts, salvage)
    return replace(result, stored=pointers.replace(root, path, result.stored))


def _port_embedded(
    chain: "Chain", embedded: Any, find_parts: PartFinder | None, salvage: bool
) -> Result:
    """An embedded document stays what it was: an object, or a JSON string."""
    if not isinstance(embedded, str):
        return _port_stored(chain, embedded, find_parts, salvage)
    result = _port_stored(chain, _read(chain, codec.loads, embedded), find_parts, salvage)
    return replace(result, stored=_write(chain, result) if result.changed else embedded)


def _port_stored(
    chain: "Chain", stored: Any, find_parts: PartFinder | None, salvage: bool
) -> Result:
    first, label, document = read_claim(chain, stored)
    version, last = _end_of_unchanged(chain, first), chain.current_version
    issues: list[Issue] = []
    violations = _arrive(chain, document, first, version)
    if violations and salvage:
        try:
            issues = _salvage(chain, document, version)
            violations = _arrive(chain, document, first, version)
        except InvalidValueError as error:
            violations = [error.violation]
    if violations:
        raise PortingValidationError(chain.id, label, violations)
    salvaged = bool(issues)

    # A porter that changes bare data in place must not make it look like an envelope to keep.
    envelope = None if document is stored else stored
    while version < last:
        document, reported = hop(chain, version, document)
        issues += reported
        reached, version = version + 1, _end_of_unchanged(chain, version + 1)
        if reached < version and (violations := _arrive(chain, document, reached, version)):
            raise PorterFailedError(chain.id, chain.stamp.label(version - 1), violations)

    parts = _port_parts(chain, document, find_parts) if find_parts else ()
    parts_changed = any(part.result and part.result.changed for part in parts)
    if parts_changed and (violations := chain.schema.errors(document)):
        raise PorterFailedError(chain.id, chain.stamp.label(last), violations)

    if first < last:
        stored = chain.stamp.wrap(document, last, envelope)
    lossy = any(chain.step(version).quality != "lossless" for version in range(first, last))
    changed = first < last or parts_changed or salvaged
    return Result(document, stored, first, last, tuple(issues), lossy or salvaged, parts, changed)


def _salvage(chain: "Chain", document: Any, version: int) -> list[Issue]:
    from .salvage import salvage  # Few documents need it, and the browser pays for each import.

    return salvage(document, chain.schema_of(version), [*chain.stamp.pointers, *chain.identity])


def _end_of_unchanged(chain: "Chain", version: int) -> int:
    """The version that a document reaches from `version` by `unchanged` steps alone."""
    while version < chain.current_version and chain.step(version).is_unchanged:
        version += 1
    return version


def _arrive(chain: "Chain", document: Any, version: int, end: int) -> list[Violation]:
    """Take a document through the `unchanged` steps up to `end`, if any, and validate it there.

    The schemas on the way are not asked. The page has only the live schema, and it must reach the
    same verdict without Python.
    """
    if version < end:
        try:
            chain.stamp.write(document, end)
        except InvalidValueError as error:
            return [error.violation]
    return chain.schema_of(end).errors(document)


def _port_parts(chain: "Chain", document: Any, find_parts: PartFinder) -> tuple[PartResult, ...]:
    outcomes = []
    for pointer, part_chain in list(find_parts(chain, document)):
        if part_chain is None:
            outcomes.append(PartResult(pointer, None))
            continue
        path = pointers.split(pointer)
        try:
            # A copy, so that a porter that fails halfway leaves the part as it was.
            embedded = _read(part_chain, values.copy, pointers.get(document, path))
            result = _port_embedded(part_chain, embedded, find_parts, salvage=False)
        except PortingError as error:
            outcomes.append(PartResult(pointer, part_chain.id, error=error))
        else:
            pointers.replace(document, path, result.stored)
            outcomes.append(PartResult(pointer, part_chain.id, result))
    return tuple(outcomes)


def _read(chain: "Chain", reader: Callable[[Any], Any], given: Any) -> Any:
    try:
        return reader(given)
    except InvalidValueError as error:
        raise PortingValidationError(chain.id, None, [error.violation]) from None


def _write(chain: "Chain", result: Result) -> str:
    try:
        if result.stored is not result.document or result.parts:
            # What surrounds a document counts towards the depth that the next read allows.
            values.check_depth(result.stored)
        return codec.dumps_checked(result.stored)
    except InvalidValueError as error:
        label = chain.stamp.label(result.from_version)
        raise PorterFailedError(chain.id, label, [error.violation]) from None
