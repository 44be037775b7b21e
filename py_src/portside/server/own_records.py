"""The records that Portside keeps in a user's database. Each says its format and version."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from .. import codec, values
from ..exact import read_float
from .stores.errors import StoreError
from .stores.store import Record, Unreadable

_Item = TypeVar("_Item")
_VERSIONS = {"originals": 2}
"""Any other kind of record is at version 1."""
_parse = partial(json.loads, parse_float=read_float)


def name_of(*names: Any) -> str:
    """A piece of a key that every store takes, whatever the names hold."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:32]


def header(kind: str) -> dict[str, Any]:
    return {"format": f"portside-{kind}", "version": _VERSIONS.get(kind, 1)}


def dumps(kind: str, **content: Any) -> str:
    return codec.dumps({**header(kind), **values.copy(content)})


def fitting(
    items: Sequence[_Item], write: Callable[[Sequence[_Item]], str], limit: int | None
) -> Iterator[tuple[Sequence[_Item], str]]:
    """Groups of items with their texts. Only the text of a single item can be over the limit."""
    text = write(items)
    # A driver may send the text with every quote and every non-ASCII character escaped.
    if len(items) == 1 or limit is None or len(json.dumps(text)) <= limit:
        yield items, text
    else:
        yield from fitting(items[: len(items) // 2], write, limit)
        yield from fitting(items[len(items) // 2 :], write, limit)


def loads(kind: str, record: Record, parse: Any = _parse) -> dict[str, Any]:
    try:
        value = None if isinstance(record.text, Unreadable) else parse(record.text)
    except Exception:  # Each store's parser has errors of its own.
        value = None
    if not isinstance(value, dict) or value.get("format") != f"portside-{kind}":
        raise StoreError(f"Portside's {kind} record {record.key} is damaged")
    if value.get("version") not in range(1, header(kind)["version"] + 1):
        raise StoreError(
            f"a newer Portside wrote the {kind} record {record.key}: upgrade to read it"
        )
    return value
