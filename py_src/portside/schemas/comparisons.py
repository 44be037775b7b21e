"""How every Python validator compares values. web/tools/validating.ts does the same in the page."""

from typing import Any


def comparable(value: Any) -> Any:
    """Something hashable that is equal for equal JSON: 1.0 is 1, but true is not."""
    if isinstance(value, dict):
        return frozenset((name, comparable(item)) for name, item in value.items())
    if isinstance(value, list):
        return tuple(map(comparable, value))
    return (bool, value) if isinstance(value, bool) else value


def repeats(items: list[Any]) -> bool:
    return len(set(map(comparable, items))) < len(items)


def is_multiple(number: float, divisor: float) -> bool:
    """A fraction counts by its decimal value, so 19.99 is a multiple of 0.01."""
    if divisor % 1 == 0:
        return number % int(divisor) == 0
    (digits, exponent), (unit, unit_exponent) = _decimal(number), _decimal(divisor)
    lowest = min(exponent, unit_exponent)
    return not digits * 10 ** (exponent - lowest) % (unit * 10 ** (unit_exponent - lowest))


def _decimal(number: float) -> tuple[int, int]:
    """19.99 is (1999, -2). The `decimal` module would be a further download for the browser."""
    mantissa, _, exponent = repr(number).partition("e")
    whole, _, fraction = mantissa.partition(".")
    return int(whole + fraction), int(exponent or 0) - len(fraction)
