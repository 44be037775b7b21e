"""Turn jsonschema's errors into short violations that point at the cause."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import partial
from itertools import islice
from typing import Any

from jsonschema import Draft7Validator, ValidationError
from jsonschema.validators import extend

from .. import pointers
from ..errors import Violation, quote, shorten
from .comparisons import is_multiple, repeats

_MOST_VIOLATIONS = 20
MESSAGES = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "minProperties": "must have at least {} properties",
    "maxProperties": "must have at most {} properties",
    "uniqueItems": "must not repeat an item",
    "additionalItems": "has too many items",
    "contains": "lacks an item that it must contain",
    "not": "is not allowed here",
    "anyOf": "must match one of the allowed shapes",
    "oneOf": "must match exactly one of the allowed shapes",
}


def explainer(schema: dict[str, Any]) -> Callable[[Any], list[Violation]]:
    # With `$schema`, a reference to the root would go back to the stock keywords.
    validator = Validator({word: rule for word, rule in schema.items() if word != "$schema"})

    def explain(document: Any) -> list[Violation]:
        try:
            errors = list(islice(_causes(validator.iter_errors(document)), _MOST_VIOLATIONS))
        except RecursionError:
            return [Violation("", "is nested too deeply to be validated against this schema")]
        found = (Violation(pointers.join(error.absolute_path), _message(error)) for error in errors)
        return list(dict.fromkeys(found))

    return explain


class _Distance(IntEnum):
    """How clearly an error says that the value was meant for another branch of a union."""

    NONE = 0
    CHOICE = 1
    TAG = 2
    TYPE = 3


def _distance(error: ValidationError) -> _Distance:
    if error.validator == "type" and not error.relative_path:
        return _Distance.TYPE
    if error.validator == "enum" and len(error.relative_path) <= 1:
        return _Distance.TAG if len(_choices(error)) == 1 else _Distance.CHOICE
    return _Distance.NONE


def _choices(error: Any) -> list[Any]:
    return list(error.validator_value)


def _union(
    validator: Any, branches: list[Any], value: Any, _schema: Any, *, exclusive: bool
) -> Iterator[ValidationError]:
    """jsonschema's own lists every error of every branch, which is exponential in a tree."""
    matches, context = 0, list[ValidationError]()
    for index, branch in enumerate(branches):
        errors = []
        for error in validator.descend(value, branch, schema_path=index):
            errors.append(error)
            if _distance(error) or len(errors) == _MOST_VIOLATIONS:
                break
        if not errors and not exclusive:
            return
        matches += not errors
        context += errors
    if matches != 1:
        yield ValidationError("", context=() if matches else context)


def _unique_items(
    _validator: Any, required: bool, value: Any, _schema: Any
) -> Iterator[ValidationError]:
    """jsonschema's own compares every pair of objects, and passes [[1], [true], [1]]."""
    if required and isinstance(value, list) and repeats(value):
        yield ValidationError("")


def _multiple_of(validator: Any, divisor: float, value: Any, _: Any) -> Iterator[ValidationError]:
    """jsonschema's own divides in binary, where 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and not is_multiple(value, divisor):
        yield ValidationError("")


Validator = extend(  # type: ignore[no-untyped-call]
    Draft7Validator,
    {
        "anyOf": partial(_union, exclusive=False),
        "oneOf": partial(_union, exclusive=True),
        "uniqueItems": _unique_items,
        "multipleOf": _multiple_of,
    },
)


def _causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """For a union, the errors of the shape that the value was evidently meant to have."""
    for error in errors:
        branches = list(_branches(error))
        nearest = min((_distance(causes[-1]) for causes in branches), default=None)
        meant = [causes for causes in branches if _distance(causes[-1]) == nearest]
        if nearest is None or nearest is _Distance.TYPE:
            yield error
        elif nearest is _Distance.NONE:
            closest = min(meant, key=len)
            yield from _causes(closest)
        else:
            yield _unknown_choice([cause for causes in branches for cause in causes], meant)


def _branches(union: ValidationError) -> Iterator[list[ValidationError]]:
    """The errors of each branch. A branch that fails only as a union counts as its own branches."""
    branches: dict[Any, list[ValidationError]] = {}
    for cause in union.context or ():
        branches.setdefault(cause.relative_schema_path[0], []).append(cause)
    for causes in branches.values():
        if len(causes) == 1 and causes[0].context and not causes[0].relative_path:
            yield from _branches(causes[0])
        else:
            yield causes


def _unknown_choice(
    context: list[ValidationError], meant: list[list[ValidationError]]
) -> ValidationError:
    """One error that lists what all the branches allow at the place where the nearest failed."""
    tags = Counter(tuple(cause.relative_path) for cause in context if cause.validator == "enum")
    # The branches that a tag rules out all fail at the tag, so the odd one out was meant.
    error = min((causes[-1] for causes in meant), key=lambda e: tags[tuple(e.relative_path)])
    alike = [e for e in context if e.validator == "enum" and e.relative_path == error.relative_path]
    error.validator_value = [choice for cause in alike for choice in _choices(cause)]
    return error


def _message(error: ValidationError) -> str:
    # jsonschema's own messages hold the whole value, which may be large and private.
    rule: Any = error.validator_value
    schema: Any = error.schema
    value: Any = error.instance
    match error.validator:
        case "required":
            return f"lacks the required {_properties([name for name in rule if name not in value])}"
        case "additionalProperties":
            unexpected = [name for name in value if not _declares(schema, name)]
            return f"has the unexpected {_properties(unexpected)}"
        case "type":
            expected = f"must be of type {rule if isinstance(rule, str) else ' or '.join(rule)}"
        case "enum":
            expected = f"must be {'one of ' * (len(rule) > 1)}{_some(rule)}"
        case "pattern":
            expected = f"must match the pattern {shorten(schema['$comment'], 80)}"
        case keyword:
            expected = MESSAGES[str(keyword)].format(rule)
    return f"{quote(value)} {expected}"


def _declares(schema: dict[str, Any], name: str) -> bool:
    patterns = schema.get("patternProperties", ())
    return name in schema.get("properties", ()) or any(re.search(p, name) for p in patterns)


def _properties(names: list[str]) -> str:
    return f"{'property' if len(names) == 1 else 'properties'} {_some(names)}"


def _some(items: list[Any]) -> str:
    return ", ".join(map(quote, items[:6])) + (", …" if len(items) > 6 else "")
