"""Documents that differ from a given one in one place."""

from collections.abc import Callable, Iterator
from typing import Any

from ...pointers import ABSENT

Location = tuple[str | int, ...]

_MOST_SHRINKING_TRIES = 3000


def walk(value: Any, location: Location = ()) -> Iterator[tuple[Location, Any]]:
    """Every value in a document with its location. A container comes before what it holds."""
    yield location, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(item, (*location, key))


def with_value(document: Any, location: Location, value: Any) -> Any:
    """The document with `value` there, or with nothing there for ABSENT. The rest is shared."""
    if not location:
        return value
    copy, key = document.copy(), location[0]
    copy[key] = with_value(document[key], location[1:], value)
    if copy[key] is ABSENT:
        del copy[key]
    return copy


def simpler(document: Any) -> Iterator[Any]:
    """Documents with one value left out, emptied or made smaller. They need not be valid."""
    for location, value in walk(document):
        options = [ABSENT] if location else []
        if value and isinstance(value, str | dict | list | bool):
            options.append(type(value)())
        elif value and isinstance(value, int | float):
            nearer = (0, int(value / 2), int(value - value / abs(value)))
            options += [number for number in dict.fromkeys(nearer) if abs(number) < abs(value)]
        yield from (with_value(document, location, option) for option in options)


def shrink(document: Any, fails: Callable[[Any], bool]) -> Any:
    """The simplest variant found for which `fails` is still true."""
    tries = 0
    while True:
        for candidate in simpler(document):
            if (tries := tries + 1) > _MOST_SHRINKING_TRIES:
                return document
            if fails(candidate):
                document = candidate
                break
        else:
            return document
