"""Spell in JSON the values that SQL drivers give for keys and columns."""

import base64
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from .errors import RejectedError

_TAG = "$portside"
_KINDS: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "bytes": (bytes, lambda data: base64.b64encode(data).decode(), base64.b64decode),
    "datetime": (datetime, str, datetime.fromisoformat),
    "date": (date, str, date.fromisoformat),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
}


def tag(value: Any) -> dict[str, list[str]]:
    for name, (kind, write, _) in _KINDS.items():
        if isinstance(value, kind):
            return {_TAG: [name, write(value)]}
    raise RejectedError(f"a value of type {type(value).__name__} cannot be kept for undoing")


def untag(value: dict[str, Any]) -> Any:
    match value:
        case {"$portside": [str(name), str(text)]} if name in _KINDS:
            return _KINDS[name][2](text)
    return value
