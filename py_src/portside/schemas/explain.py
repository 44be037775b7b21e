"""Turn jsonschema's errors into short violations that point at the cause."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from jsonschema import Draft7Validator, ValidationError

from .. import pointers
from ..errors import Violation, quote, shorten

_MOST_VIOLATIONS = 20
_RULES = {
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
    validator = Draft7Validator(schema)

    def explain(document: Any) -> list[Violation]:
        try:
            errors = list(islice(_causes(validator.iter_errors(document)), _MOST_VIOLATIONS))
        except RecursionError:
            return [Violation("", "is nested too deeply to be validated against this schema")]
        found = (Violation(pointers.join(error.absolute_path), _message(error)) for error in errors)
        return list(dict.fromkeys(found))

    return explain


def _causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """For a union, the errors of the shape that the value was evidently meant to have."""
    for error in errors:
        branches: dict[Any, list[ValidationError]] = {}
        for cause in error.context or ():
            branches.setdefault(cause.relative_schema_path[0], []).append(cause)
        meant = [causes for causes in branches.values() if not any(map(_rules_out, causes))]
        right_type = [causes for causes in branches.values() if not any(map(_wrong_type, causes))]
        if meant or len(right_type) == 1:
            closest = min(meant or right_type, key=len)
            yield from _causes(closest)
        else:
            yield error


def _wrong_type(error: ValidationError) -> bool:
    return error.validator == "type" and not error.relative_path


def _rules_out(error: ValidationError) -> bool:
    wrong_tag = error.validator == "enum" and len(error.relative_path) <= 1
    return _wrong_type(error) or wrong_tag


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
            expected = _RULES[str(keyword)].format(rule)
    return f"{quote(value)} {expected}"


def _declares(schema: dict[str, Any], name: str) -> bool:
    patterns = schema.get("patternProperties", ())
    return name in schema.get("properties", ()) or any(re.search(p, name) for p in patterns)


def _properties(names: list[str]) -> str:
    return f"{'property' if len(names) == 1 else 'properties'} {_some(names)}"


def _some(items: list[Any]) -> str:
    return ", ".join(map(quote, items[:6])) + (", …" if len(items) > 6 else "")
