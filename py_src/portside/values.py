"""Make sure that a Python value is plain JSON, and that nobody else holds a piece of it."""

import gc
import json
import marshal
import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

from . import pointers, quick_json
from .errors import InvalidValueError, shorten
from .exact import ExactNumber

Document: TypeAlias = dict[str, Any]

MAX_DEPTH = 128
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_LARGEST = sys.float_info.max
_AT_ONCE = 500
"""Containers that are checked together: few enough to stay in the processor's cache."""
_NUMBERS = frozenset((int, float))
_BUILT_INS = type, str, dict, list, float, int, bool


def copy(value: Any) -> Any:
    """A private copy in plain types. Raises InvalidValueError for what JSON cannot hold."""
    if _is_plain_and_unshared(value):
        with suppress(ValueError):  # Marshal refuses an ExactNumber.
            return marshal.loads(marshal.dumps(value))
    return _copy(value, ())


def own(value: Any) -> Any:
    """Like `copy`, but quick for the usual value: plain, and with no piece shared.

    A porter that puts one list in two places, or a module's constant in the document, would
    otherwise let the next porter change both places, or every later document.
    """
    return value if _is_plain_and_unshared(value) else _copy(value, ())


def check_depth(value: Any) -> None:
    """Check only the nesting, of a value that is known to be plain JSON."""
    levels = _levels(value, is_plain=not ExactNumber.alive)
    deepest = next(islice(levels, MAX_DEPTH, None), ())
    if deepest and any(isinstance(item, dict | list) for item in deepest):
        _copy(value, ())  # This slower walk raises an error that says where.


def holds_exact_number(value: Any) -> bool:
    if not ExactNumber.alive:
        return False
    return any(ExactNumber in map(type, level) for level in _levels(value))


def exact_texts(value: Any) -> list[str]:
    """The text of each ExactNumber in the value, sorted."""
    levels = _levels(value) if ExactNumber.alive else ()
    return sorted(item.text for level in levels for item in level if type(item) is ExactNumber)


def holds_only(value: Any, types: frozenset[type]) -> bool:
    return all(types.issuperset(map(type, level)) for level in _levels(value))


def rounded(value: Any) -> Any:
    """The value with an ordinary float for each ExactNumber, for libraries that refuse those."""
    if not holds_exact_number(value):
        return value
    plain = quick_json.rounded(value)
    return json.loads(json.dumps(value)) if plain is pointers.ABSENT else plain


def same(left: Any, right: Any) -> bool:
    """Equality that ignores key order and, unlike `==`, tells true, 1 and 1.0 apart."""
    if type(left) in (str, int):
        return type(left) is type(right) and left == right
    return json.dumps(left, sort_keys=True) == json.dumps(right, sort_keys=True)


def _levels(value: Any, *, is_plain: bool = False) -> Iterator[list[Any]]:
    """The value, then all its children, then all of theirs, and so on."""
    level = [value]
    while level:
        yield level
        if not is_plain:  # The collector would go on from any other object into its class.
            level = [item for item in level if type(item) in (dict, list, tuple)]
        level = gc.get_referents(*level)


def _copy(value: Any, path: tuple[str | int, ...]) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str.__str__(value)  # The text of an enum member, not its name.
    if isinstance(value, int | float):
        if not -_LARGEST <= value <= _LARGEST:
            problem = "is NaN" if value != value else "is too large a number"
            raise InvalidValueError(pointers.join(path), f"{problem}, which JSON cannot hold")
        if type(value) is ExactNumber:
            return value
        return int(value) if isinstance(value, int) else float(value)
    if not isinstance(value, dict | list | tuple):
        raise InvalidValueError(pointers.join(path), f"is a {type(value).__name__}, not JSON")
    if len(path) >= MAX_DEPTH:
        raise InvalidValueError(pointers.join(path[:8]), TOO_DEEP)
    if not isinstance(value, dict):
        return [_copy(item, (*path, index)) for index, item in enumerate(value)]
    for key in value:
        if not isinstance(key, str):
            message = f"has the key {shorten(repr(key))}, which is not a string"
            raise InvalidValueError(pointers.join(path), message)
    return {str.__str__(key): _copy(item, (*path, key)) for key, item in value.items()}


def _is_plain_and_unshared(value: Any) -> bool:
    """Check a level at a time, mostly in C. Any doubt is a no, which only costs a copy."""
    return type(value) in (dict, list) and _hold_plain_and_unshared([value], 1)


def _hold_plain_and_unshared(containers: list[Any], depth: int) -> bool:
    while len(containers) <= _AT_ONCE:
        level = _next_level(containers)
        if not level:
            return level is not None
        if depth == MAX_DEPTH or sum(map(sys.getrefcount, level)) > _UNSHARED * len(level):
            return False
        containers, depth = level, depth + 1
    for start in range(0, len(containers), _AT_ONCE):
        if not _hold_plain_and_unshared(containers[start : start + _AT_ONCE], depth):
            return False
    return True


def _next_level(containers: list[Any]) -> list[Any] | None:
    """The containers inside these ones, or None if anything inside is not plain JSON."""
    children = gc.get_referents(*containers)
    # The collector lists a dict's keys, as well as its values, unless all are plain strings.
    if len(children) != sum(map(len, containers)):
        return None
    if children and type(children[-1]) in _NUMBERS and _are_finite_numbers(children):
        return []
    # Most of a port's time is spent in this loop, and local names are quicker than built-in ones.
    type_of, text, mapping, sequence, fraction, integer, flag = _BUILT_INS
    level = []
    for child in children:
        kind = type_of(child)
        if kind is text:
            continue
        if kind is mapping or kind is sequence:
            level.append(child)
        elif kind is fraction:
            if child - child:  # NaN for NaN and the infinities, else zero.
                return None
        elif kind is integer:
            if child.bit_length() > 1000:
                return None
        elif kind is flag or child is None:
            continue
        elif kind is not ExactNumber or child - child:
            return None
    return level


def _are_finite_numbers(children: list[Any]) -> bool:
    """For series and matrices, whose last level has most of the values."""
    try:
        total = sum(children, 0.0)
    except Exception:
        return False
    # NumPy's numbers change the type of the sum, and one of a Python class refers to that class.
    return type(total) is float and math.isfinite(total) and not gc.get_referents(*children)


def _references_to_an_only_child() -> int:
    parent: list[list[Any]] = [[]]
    level = [*parent]
    return max(map(sys.getrefcount, level))


_UNSHARED = _references_to_an_only_child()
