"""Spell in JSON the values that SQL drivers give for keys and columns."""

import base64
import ipaddress as ip
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from ... import values
from ...exact import ExactNumber
from .errors import RejectedError

_TAG = "$portside"
_MICROSECOND = timedelta(microseconds=1)
# A subclass comes before its base, such as a datetime before a date.
_KINDS: dict[str, tuple[Any, Callable[[Any], str], Callable[[str], Any]]] = {
    "bytes": (bytes, lambda data: base64.b64encode(data).decode(), base64.b64decode),
    "datetime": (datetime, str, datetime.fromisoformat),
    "date": (date, str, date.fromisoformat),
    "time": (time, str, time.fromisoformat),
    "interval": (
        timedelta,
        lambda span: str(span // _MICROSECOND),
        lambda n: int(n) * _MICROSECOND,
    ),
    "interface": (ip.IPv4Interface | ip.IPv6Interface, str, ip.ip_interface),
    "address": (ip.IPv4Address | ip.IPv6Address, str, ip.ip_address),
    "network": (ip.IPv4Network | ip.IPv6Network, str, ip.ip_network),
    "decimal": (Decimal, str, Decimal),
    "number": (ExactNumber, lambda number: number.text, ExactNumber),
    "uuid": (UUID, str, UUID),
}


def tag(value: Any) -> dict[str, list[str]]:
    for name, (kind, write, _) in _KINDS.items():
        if isinstance(value, kind):
            return {_TAG: [name, write(value)]}
    raise RejectedError(f"a value of type {type(value).__name__} cannot be kept for undoing")


def tag_numbers(value: Any) -> Any:
    """`json.dumps` takes an ExactNumber for a float, and would round it without asking `tag`."""
    if not values.holds_exact_number(value):
        return value
    if isinstance(value, dict):
        return {name: tag_numbers(item) for name, item in value.items()}
    return tag(value) if isinstance(value, ExactNumber) else list(map(tag_numbers, value))


def untag(value: dict[str, Any]) -> Any:
    match value:
        case {"$portside": [str(name), str(text)]} if name in _KINDS:
            return _KINDS[name][2](text)
    return value
