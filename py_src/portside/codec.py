"""JSON text to values and back. One codec, so that every runtime writes the same text."""

import json
import re
from typing import Any

from . import quick_json, values
from .errors import InvalidValueError
from .exact import ExactNumber, read_float
from .pointers import ABSENT

MAX_BYTES = 64 * 2**20
_TOO_LARGE = "is larger than the limit of 64 MiB"

# Values are checked by `values` before they get here, so they have no cycles.
_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
)
# NaN and the infinities become ExactNumbers, as 1e999 does, which is how `loads` notices them.
_DECODER = json.JSONDecoder(parse_float=read_float, parse_constant=ExactNumber)
_TEN_DIGITS = re.compile("[0-9]{10}")


def decode(data: str | bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16 or UTF-32."""
    if isinstance(data, str):
        return data
    if not isinstance(data, bytes | bytearray):
        raise TypeError(f"JSON text is str or bytes, not {type(data).__name__}")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        message = f"is not {error.encoding} text: {error.reason} at byte {error.start}"
        raise InvalidValueError("", message) from error


def loads(text: str) -> Any:
    _check_size(text)
    if (value := quick_json.loads(text)) is not ABSENT:
        values.check_depth(value)
        return value
    try:
        value = _DECODER.decode(text.removeprefix("\ufeff"))
    except RecursionError:
        raise InvalidValueError("", values.TOO_DEEP) from None
    except json.JSONDecodeError as error:
        # The error is not kept as the cause, because it holds the user's whole text.
        raise InvalidValueError("", _describe(error)) from None
    except ValueError:
        raise InvalidValueError("", "has too large a number, which JSON cannot hold") from None
    # An integer that is too large has over 300 digits, so every 30th character shows ten of them.
    if ExactNumber.alive or _TEN_DIGITS.search(text[::30]):
        return values.own(value)
    values.check_depth(value)
    return value


def dumps(value: Any) -> str:
    text = _encode_exactly(value) if values.holds_exact_number(value) else _ENCODER.encode(value)
    try:
        _ = text.isascii() or text.encode()
    except UnicodeEncodeError:
        # Escapes lone surrogates, which no file or database can hold, as JSON.stringify does.
        text = text.encode("utf-8", "backslashreplace").decode()
    _check_size(text)
    return text


def dumps_checked(value: Any) -> str:
    """The same text as `dumps`, sooner, for a value that `loads` or `values` has vouched for."""
    if (text := quick_json.dumps(value)) is None:
        return dumps(value)
    _check_size(text)
    return text


def _encode_exactly(value: Any) -> str:
    """The standard encoder writes every float in its own way, and has no hook to change that."""
    if isinstance(value, dict):
        members = (f"{_ENCODER.encode(key)}:{_encode_exactly(item)}" for key, item in value.items())
        return "{" + ",".join(members) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_encode_exactly, value)) + "]"
    return value.text if isinstance(value, ExactNumber) else _ENCODER.encode(value)


def _check_size(text: str) -> None:
    if len(text) > MAX_BYTES or (
        len(text) * 4 > MAX_BYTES and len(text.encode("utf-8", "surrogatepass")) > MAX_BYTES
    ):
        raise InvalidValueError("", _TOO_LARGE)


def _describe(error: json.JSONDecodeError) -> str:
    text = error.doc.rstrip()
    if not text:
        return "is empty, not JSON"
    if error.pos >= len(text) or error.msg.startswith("Unterminated"):
        return f"is not complete JSON: it is cut off after {len(text)} characters"
    return f"is not JSON: {error.msg} (line {error.lineno}, column {error.colno})"
