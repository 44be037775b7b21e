"""Numbers that a 64-bit float would change, such as 12345678901234567.89 and 1e-400."""

from typing import Any, ClassVar, Self

_SAFE_LENGTH = 16
"""A float keeps any 15 digits, and the text of one has a point or an exponent as well."""
_SMALLEST_SAFE = 1e-307
"""Closer to zero than this, floats have fewer digits."""


class ExactNumber(float):
    """The nearest float, together with the text that it was read from and will be written as.

    Porters and validators see a float. Moving or copying it keeps the text, and arithmetic gives
    an ordinary float, so a number loses digits only when a porter changes it.
    """

    __slots__ = ("text",)
    text: str
    in_use: ClassVar[bool] = False
    """Most processes never meet such a number, and so never have to search a value for one."""

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        ExactNumber.in_use = True
        return number

    def __reduce__(self) -> tuple[Any, ...]:
        return ExactNumber, (self.text,)


def read_float(text: str) -> float:
    """The value of a JSON number that has a fraction or an exponent."""
    number = float(text)
    if len(text) <= _SAFE_LENGTH and abs(number) > _SMALLEST_SAFE:
        return number
    written = repr(number)
    # Both texts round to one float, so if their digits are the same, their values are too.
    if written == text or _digits(written) == _digits(text):
        return number
    return ExactNumber(text)


def _digits(text: str) -> str:
    return text.lower().partition("e")[0].replace(".", "").strip("-0")
