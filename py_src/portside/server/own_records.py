"""The records that Portside keeps in a user's database. Each says its format and version."""

import hashlib
import json
from typing import Any

from .. import codec, values
from .stores.errors import StoreError
from .stores.store import Record, Unreadable

_VERSION = 1


def name_of(*names: Any) -> str:
    """A piece of a key that every store takes, whatever the names hold."""
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:32]


def header(kind: str) -> dict[str, Any]:
    return {"format": f"portside-{kind}", "version": _VERSION}


def dumps(kind: str, **content: Any) -> str:
    return codec.dumps({**header(kind), **values.copy(content)})


def loads(kind: str, record: Record, parse: Any = json.loads) -> dict[str, Any]:
    try:
        value = None if isinstance(record.text, Unreadable) else parse(record.text)
    except Exception:  # Each store's parser has errors of its own.
        value = None
    if not isinstance(value, dict) or value.get("format") != f"portside-{kind}":
        raise StoreError(f"Portside's {kind} record {record.key} is damaged")
    if value.get("version") != _VERSION:
        raise StoreError(
            f"a newer Portside wrote the {kind} record {record.key}: upgrade to read it"
        )
    return value
