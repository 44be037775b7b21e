"""Show BSON values to porters as relaxed Extended JSON, and give each its type back."""

import json
import math
from typing import Any

import bson
from bson import json_util

from .errors import RejectedError

_OPTIONS = json_util.RELAXED_JSON_OPTIONS.with_options(
    datetime_conversion=bson.DatetimeConversion.DATETIME_AUTO
)


def to_json(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        return {name: to_json(item) for name, item in value.items()}
    if kind is list:
        return [to_json(item) for item in value]
    if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
        return value
    return json.loads(json_util.dumps(value, json_options=_OPTIONS))


def from_json(value: Any, previous: Any) -> Any:
    """Whatever `previous` held comes back as it was, even if a porter moved it."""
    known: dict[str, Any] = {}
    _collect(previous, known)
    return _restore(value, previous, known)


def _collect(value: Any, known: dict[str, Any]) -> None:
    """The values that their JSON alone would not give back."""
    if type(value) is dict and not _looks_extended(value):
        value = list(value.values())
    if type(value) is list:
        for item in value:
            _collect(item, known)
    elif value is not None and type(value) not in (str, int, float, bool):
        known[json.dumps(to_json(value))] = value


def _restore(value: Any, previous: Any, known: dict[str, Any]) -> Any:
    if type(value) is int:
        # A plain number may be 32 or 64 bits wide. One that stays in place keeps its width.
        if type(previous) is bson.Int64:
            return bson.Int64(value)
        return value if type(previous) is int else known.get(str(value), value)
    if type(value) is list:
        items = dict(enumerate(previous)) if type(previous) is list else {}
        return [_restore(item, items.get(index), known) for index, item in enumerate(value)]
    if type(value) is not dict:
        return value
    extended = _looks_extended(value)
    if extended and (spelled := json.dumps(value)) in known:
        return previous if to_json(previous) == value else known[spelled]
    fields = previous if type(previous) is dict else {}
    value = {name: _restore(item, fields.get(name), known) for name, item in value.items()}
    if not extended or _looks_extended(fields):  # The app's own object, such as a saved query.
        return value
    try:
        return json_util.object_hook(value, _OPTIONS)
    except (TypeError, ValueError, LookupError, ArithmeticError) as error:
        raise RejectedError(f"the document has Extended JSON that is not valid: {error}") from None


def _looks_extended(value: dict[str, Any]) -> bool:
    return any(name.startswith("$") for name in value)
