"""Run one porter, and trust nothing that it returns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import pointers, values
from .errors import InvalidValueError, PorterFailedError, PortingRefusedError, Violation, shorten
from .issues import Issue, Report
from .pointers import ABSENT

if TYPE_CHECKING:
    from .chain import Chain


def hop(chain: "Chain", version: int, document: Any) -> tuple[Any, list[Issue]]:
    """Port a valid document of `version`, which the porter may change, to the next version."""
    step = chain.step(version)
    label = chain.stamp.label(version)
    report = Report()
    identity = _identity(chain, document) if chain.identity else {}
    given, was_null = id(document), document is None
    document = call_porter(chain.id, label, step.port, document, report)
    if document is None and not was_null:
        raise PorterFailedError(chain.id, label, [Violation("", "it returned None")])
    if id(document) != given and type(document) in (dict, list):
        # The porter may have returned a constant, and `own` checks only what is inside it.
        document = document.copy()
    try:
        document = values.own(document)
        chain.stamp.write(document, version + 1, newest=chain.current_version)
    except InvalidValueError as error:
        raise PorterFailedError(chain.id, label, [error.violation]) from None

    violations = chain.schema_of(version + 1).errors(document)
    for pointer, before in identity.items():
        after = pointers.get(document, pointers.split(pointer))
        if after is ABSENT or not _is_kept(before, after):
            violations.append(Violation(pointer, "is an identity field, which must not change"))
    if report.issues and step.quality == "lossless":
        violations += [
            Violation(
                issue.path or "", f"a lossless step reported the {issue.severity} {issue.code}"
            )
            for issue in report.issues
            if issue.severity != "info"
        ]
    if violations:
        raise PorterFailedError(chain.id, label, violations)
    return document, report.issues


def call_porter(domain: str, label: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """Turn whatever a porter or a move raises into a PortingError. A move has no label."""
    try:
        return function(*arguments)
    except PortingRefusedError as refusal:
        refusal.domain, refusal.from_version = domain, label
        try:
            refusal.code, refusal.details = str(refusal.code), values.copy(refusal.details)
        except InvalidValueError as error:
            violation = Violation("", f"it refused with details that are not JSON ({error})")
            raise PorterFailedError(domain, label, [violation]) from refusal
        raise
    except (Exception, SystemExit) as error:
        violation = Violation("", f"it raised {type(error).__name__}: {shorten(str(error), 80)}")
        raise PorterFailedError(domain, label, [violation]) from error


def _is_kept(before: Any, after: Any) -> bool:
    """Two numbers that round to one float are still two identities."""
    return values.same(before, after) and values.exact_texts(before) == values.exact_texts(after)


def _identity(chain: "Chain", document: Any) -> dict[str, Any]:
    found = {pointer: pointers.get(document, pointers.split(pointer)) for pointer in chain.identity}
    return {pointer: values.copy(value) for pointer, value in found.items() if value is not ABSENT}
