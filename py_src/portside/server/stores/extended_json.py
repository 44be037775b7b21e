"""Show BSON values to porters as relaxed Extended JSON, and give each its type back."""

import json
import math
from typing import Any

import bson
from bson import json_util
from bson.raw_bson import RawBSONDocument

from .errors import RejectedError

_OPTIONS = json_util.RELAXED_JSON_OPTIONS.with_options(
    datetime_conversion=bson.DatetimeConversion.DATETIME_AUTO
)
# These are the keys of each object that can stand for a BSON value. Any other is the app's own.
_NUMBERS = "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal"
_OTHERS = "$oid", "$date", "$uuid", "$binary", "$timestamp", "$regularExpression", "$code"
_WRAPPERS = {frozenset([key]) for key in (*_NUMBERS, *_OTHERS, "$minKey", "$maxKey")}
_WRAPPERS.add(frozenset(["$code", "$scope"]))


def to_json(value: Any) -> Any:
    kind = type(value)
    if kind is dict or kind is RawBSONDocument:
        return {name: to_json(item) for name, item in value.items()}
    if kind is list:
        return [to_json(item) for item in value]
    if value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value)):
        return value
    return json.loads(json_util.dumps(value, json_options=_OPTIONS))


def from_json(value: Any, previous: Any) -> Any:
    """Whatever `previous` held comes back as it was, even if a porter moved it."""
    return _Previous(previous).restore(value, previous)


class _Previous:
    """What a record held that its JSON alone would not give back."""

    def __init__(self, value: Any) -> None:
        self._native: dict[str, Any] = {}
        """The values that are not JSON, by their spelling."""
        self._native_keys: set[frozenset[str]] = set()
        self._own: set[str] = set()
        """The spellings of the app's own objects that only look like Extended JSON."""
        self._own_keys: set[frozenset[str]] = set()
        self._collect(value)

    def _collect(self, value: Any) -> None:
        if type(value) is dict:
            if _is_wrapper(value):
                self._own.add(_spell(to_json(value)))
                self._own_keys.add(frozenset(value))
            value = list(value.values())
        if type(value) is list:
            for item in value:
                self._collect(item)
        elif type(shown := to_json(value)) is not type(value):
            self._native[_spell(shown)] = value
            if type(shown) is dict:
                self._native_keys.add(frozenset(shown))

    def restore(self, value: Any, previous: Any) -> Any:
        """`previous` is what stood in the place of `value`."""
        if type(value) is int:
            # A plain number may be 32 or 64 bits wide. One that stays in place keeps its width.
            if type(previous) is bson.Int64:
                return bson.Int64(value)
            return value if type(previous) is int else self._native.get(str(value), value)
        if type(value) is list:
            items = dict(enumerate(previous)) if type(previous) is list else {}
            return [self.restore(item, items.get(index)) for index, item in enumerate(value)]
        if type(value) is not dict:
            return value
        fields = previous if type(previous) is dict else {}
        restored = {name: self.restore(item, fields.get(name)) for name, item in value.items()}
        if not _is_wrapper(value):
            return restored
        spelled, keys = _spell(value), frozenset(value)
        if spelled in self._native:
            if to_json(previous) == value:
                return previous
            if spelled in self._own:
                raise RejectedError(f"a moved {min(keys)} could be a BSON value or a plain object")
            return self._native[spelled]
        only_own = keys in self._own_keys and keys not in self._native_keys
        if spelled in self._own or only_own or keys == fields.keys():
            return restored
        try:
            return json_util.object_hook(restored, _OPTIONS)
        except (bson.errors.BSONError, TypeError, ValueError, LookupError, ArithmeticError):
            return restored  # It is not Extended JSON, so it can only be the app's own.


def _is_wrapper(value: dict[str, Any]) -> bool:
    return len(value) <= 2 and frozenset(value) in _WRAPPERS


def _spell(value: Any) -> str:
    return json.dumps(value, sort_keys=True)
