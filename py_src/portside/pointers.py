"""JSON Pointers (RFC 6901)."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

ABSENT: Any = object()

_POINTER = re.compile(r"(?:/(?:[^/~]|~[01])*)*")
_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")


def split(pointer: str) -> tuple[str, ...]:
    if not isinstance(pointer, str) or (tokens := _tokens(pointer)) is None:
        raise ValueError(f'{pointer!r} is not a JSON Pointer, such as "/content/version"')
    return tokens


@lru_cache
def _tokens(pointer: str) -> tuple[str, ...] | None:
    if not _POINTER.fullmatch(pointer):
        return None
    return tuple(token.replace("~1", "/").replace("~0", "~") for token in pointer.split("/")[1:])


def join(tokens: Iterable[str | int]) -> str:
    return "".join("/" + str(token).replace("~", "~0").replace("/", "~1") for token in tokens)


def get(value: Any, tokens: Iterable[str]) -> Any:
    """The value there, or ABSENT."""
    for token in tokens:
        if isinstance(value, dict):
            value = value.get(token, ABSENT)
        elif isinstance(value, list) and _INDEX.fullmatch(token) and int(token) < len(value):
            value = value[int(token)]
        else:
            return ABSENT
    return value


def replace(root: Any, tokens: Sequence[str], value: Any) -> Any:
    """Replace an existing value in place, and return the root: `value` if `tokens` is empty."""
    if not tokens:
        return value
    parent = get(root, tokens[:-1])
    parent[int(tokens[-1]) if isinstance(parent, list) else tokens[-1]] = value
    return root
