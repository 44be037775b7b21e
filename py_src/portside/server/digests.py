"""Tell whether a document is still the one that a sweep wrote, without keeping that one too."""

import hashlib
import json
from collections.abc import Container
from decimal import Context, Decimal
from typing import Any

from .stores.store import Unreadable

_SHORT = Context(prec=28, traps=[])


def digest(text: str | bytes | Unreadable, exact: bool, rounding: Container[Decimal] = ()) -> str:
    """Unless `exact`, the same for texts that differ in key order or in how numbers are spelled."""
    if isinstance(text, Unreadable):
        return ""

    def spell(number: Decimal) -> dict[str, str]:
        short = _SHORT.add(_SHORT.normalize(number), 0)
        if short == number or number in rounding:
            return {"": str(short)}
        sign, digits, _ = number.as_tuple()
        return {"": f"{sign} {''.join(map(str, digits)).rstrip('0')} {number.adjusted()}"}

    if not exact:
        try:
            value = json.loads(text, parse_int=Decimal, parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError):
            return ""
        text = json.dumps(value, sort_keys=True, default=spell)
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return hashlib.sha256(data).hexdigest()[:32]


def first_format_digest(text: str | bytes | Unreadable, original: str | bytes) -> str:
    """Version 1 of the originals rounded numbers to 28 digits, which can hide an edit.

    So a longer number is rounded only if the original has that very number.
    """
    numbers: set[Decimal] = set()

    def note(spelling: str) -> Any:
        numbers.add(Decimal(spelling))

    json.loads(original, parse_int=note, parse_float=note)
    return digest(text, False, numbers)
