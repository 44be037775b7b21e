"""Make an invalid document valid by leaving things out. It is imported only when asked for."""

from collections.abc import Iterable, Sequence
from typing import Any

from .. import pointers
from ..errors import InvalidValueError, quote
from ..issues import Issue
from ..schemas import Schema
from .pruning import Fault, Pruner, Removal
from .rules import Rulebook

_CANNOT = "so the document cannot be salvaged"


def salvage(document: Any, schema: Schema, protected: Iterable[str]) -> list[Issue]:
    """Remove, in place, the least that makes a document valid, and report each removal.

    The values at the `protected` pointers stay. Raises InvalidValueError if removing cannot help.
    """
    paths = [pointers.split(pointer) for pointer in protected]
    present = [path for path in paths if pointers.get(document, path) is not pointers.ABSENT]
    schemas = [schema.portable, *(_requiring(document, path) for path in present)]
    try:
        outcome = Pruner().prune(document, Rulebook(schema.portable).rules(schemas))
    except RecursionError:
        raise InvalidValueError("", f"is nested too deeply for this schema, {_CANNOT}") from None
    if isinstance(outcome, Fault):
        message = f"{outcome.message}. Leaving something out does not mend that, {_CANNOT}"
        raise InvalidValueError(pointers.join(outcome.path), message)
    if outcome.removals:
        document.clear()
        (document.update if isinstance(document, dict) else document.extend)(outcome.value)
    return [_issue(removal) for removal in outcome.removals]


def _requiring(value: Any, path: Sequence[str]) -> dict[str, Any]:
    """A schema that is broken by removing what is at `path`, or by moving it to another index."""
    if not path:
        return {}
    inner = _requiring(pointers.get(value, path[:1]), path[1:])
    if isinstance(value, dict):
        return {"required": [path[0]], "properties": {path[0]: inner}}
    return {"items": [*[{}] * int(path[0]), inner], "minItems": int(path[0]) + 1}


def _issue(removal: Removal) -> Issue:
    details = {
        "value": quote(removal.value),
        "cause": pointers.join(removal.path + removal.fault.path),
        "reason": removal.fault.message,
    }
    return Issue("error", "salvage-removed", path=pointers.join(removal.path), details=details)
