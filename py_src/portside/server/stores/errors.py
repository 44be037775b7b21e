"""What a store can raise. No message holds credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...errors import shorten


class StoreError(Exception):
    """The store cannot be reached or used as it was described."""


class RejectedError(StoreError):
    """The store would not take this one record, and may take others."""


class NotKeptError(StoreError):
    """An original could not be kept, so its record was not written. `__cause__` says why."""


class ConflictError(StoreError):
    """The record was edited or deleted since it was read. Nothing was written."""

    def __init__(self, key: Any) -> None:
        super().__init__(key)
        self.key = key

    def __str__(self) -> str:
        return f"the record {spell_key(self.key)} was changed by someone else: read it again"


def spell_key(key: Any) -> str:
    return "NULL" if key is None else shorten(str(key), 1000)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the imports of an optional driver."""
    try:
        yield
    except ImportError as error:
        raise StoreError(
            f"this needs Portside's {extra} extra, which is not installed ({error}): "
            f"pip install './path/to/portside[{extra}]'"
        ) from None
