"""Numbers that a 64-bit float would change, such as 12345678901234567.89 and 1e-400."""

from typing import Any, ClassVar, Self

_SAFE_LENGTH = 16
"""A float keeps any 15 digits, and the text of one has a point or an exponent as well."""
_SMALLEST_SAFE, _LARGEST_SAFE = 1e-307, 1e308
"""Closer to zero, floats have fewer digits. Further from it, they soon become infinite."""


class ExactNumber(float):
    """The nearest float, together with the text that it was read from and will be written as.

    Porters and validators see a float. Moving or copying it keeps the text, and arithmetic gives
    an ordinary float, so a number loses digits only when a porter changes it.
    """

    __slots__ = ("text",)
    text: str
    alive: ClassVar[set[int]] = set()
    """The id of each one that exists. While there is none, no value has to be searched for one."""

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        cls.alive.add(id(number))
        return number

    def __del__(self) -> None:
        self.alive.discard(id(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return ExactNumber, (self.text,)


def read_float(text: str) -> float:
    """The value of a JSON number that has a fraction or an exponent."""
    number = float(text)
    if len(text) <= _SAFE_LENGTH and _SMALLEST_SAFE < abs(number) < _LARGEST_SAFE:
        return number
    written = repr(number)
    # Both texts round to one float, so if their digits are the same, their values are too.
    if written == text or _digits(written) == _digits(text):
        return number
    return ExactNumber(text)


def _digits(text: str) -> str:
    return text.lower().partition("e")[0].replace(".", "").strip("-0")
