"""Read and write JSON with orjson, wherever that is sure to give the standard library's result.

Otherwise each function gives up, as it always does in the browser, which has no orjson.
"""

import importlib
import re
import sys
from functools import cache
from typing import Any

from .pointers import ABSENT

_WHITE_SPACE = b" \t\r\n"
_SHORT_EXPONENT = re.compile(rb"-(?<=[0-9]e-)[0-9](?![^,\]}])")
"""It starts at the minus sign, which is far rarer in a text than the letter e."""


def loads(text: str) -> Any:
    """The value, or ABSENT."""
    # orjson seldom writes a \u escape again, so the comparison below would fail. Searching for
    # one character first is much quicker.
    if (orjson := _orjson()) is None or ("\\" in text and "\\u" in text):
        return ABSENT
    try:
        data = text.encode()
        value = orjson.loads(data)
        written = orjson.dumps(value)
    except (ValueError, TypeError):
        return ABSENT
    # orjson rounds long numbers without a word. If it writes what it has read, it rounded none.
    if written == data or _squeezed(written) == _squeezed(data):
        return value
    return ABSENT


def dumps(value: Any, *, has_floats: bool = True) -> str | None:
    """The text of a value that is known to be plain JSON, or None."""
    if (orjson := _orjson()) is None:
        return None
    try:
        data: bytes = orjson.dumps(value, default=lambda exact: orjson.Fragment(exact.text))
    except TypeError:  # It met an integer past 64 bits or a lone surrogate.
        return None
    # It spells some small floats in its own way: 0.00001 and 1e-7, not 1e-05 and 1e-07.
    if has_floats and (b"0.0000" in data or _SHORT_EXPONENT.search(data)):
        return None
    return data.decode()


def rounded(value: Any) -> Any:
    """A copy of plain JSON with an ordinary float for each ExactNumber, or ABSENT."""
    if (orjson := _orjson()) is None:
        return ABSENT
    try:
        return orjson.loads(orjson.dumps(value, default=float))
    except TypeError:
        return ABSENT


def _squeezed(data: bytes) -> bytes:
    return data.translate(None, _WHITE_SPACE)


@cache
def _orjson() -> Any:
    if sys.platform == "emscripten":
        return None
    try:
        return importlib.import_module("orjson")
    except ImportError:  # The bundle's own wheel of the core does not depend on it.
        return None
