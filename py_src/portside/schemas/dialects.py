"""Which dialect a JSON Schema is written in, and whether it keeps that dialect's rules."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from referencing import Specification
from referencing.jsonschema import specification_with

from .. import pointers
from ..errors import ChainError, shorten
from .subschemas import DRAFT7

BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}
"""Draft 4 and OpenAPI 3.0 write the first as true or false, and the number in the second."""


@dataclass(frozen=True)
class Dialect:
    uri: str
    keywords: frozenset[str]
    """The keywords that can change a verdict. Any other is an annotation."""
    ignores_beside_reference: bool = False
    takes_older_spellings: bool = False

    @cached_property
    def specification(self) -> Specification[Any]:
        """Tells `referencing` where the dialect keeps subschemas, which may have an `$id`."""
        stock = specification_with(self.uri)

        def subresources_of(schema: Any) -> Iterable[Any]:
            if not isinstance(schema, dict):
                return
            # The stock rules take all of `dependencies` for schemas or for lists, as the first one
            # is, and those of 2020-12 know no list in `items`.
            schema = dict(schema)
            if isinstance(schema.get("items"), list):
                yield from schema.pop("items")
            if "dependencies" in self.keywords:
                rules = schema.pop("dependencies", {}).values()
                yield from (rule for rule in rules if isinstance(rule, dict))
            yield from stock.subresources_of(schema)

        return Specification(  # type: ignore[call-arg]
            name=stock.name,
            id_of=lambda schema: stock.id_of(schema) if isinstance(schema, dict) else None,
            subresources_of=subresources_of,
            maybe_in_subresource=stock.maybe_in_subresource,
            anchors_in=lambda _, schema: stock.anchors_in(schema),
        )


_SHARED = frozenset(
    {
        *("$ref", "description", "type", "enum", "allOf", "anyOf", "oneOf", "not"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
        *("minLength", "maxLength", "pattern", "items", "minItems", "maxItems", "uniqueItems"),
        *("properties", "patternProperties", "additionalProperties", "required"),
        *("minProperties", "maxProperties"),
    }
)
_IN_4 = _SHARED | {"additionalItems", "dependencies"}
_SINCE_6 = {"const", "contains", "propertyNames"}
_SINCE_7 = _SINCE_6 | {"if", "then", "else"}
_SINCE_2019 = _SINCE_7 | {
    *("dependentRequired", "dependentSchemas", "minContains", "maxContains"),
    *("unevaluatedProperties", "unevaluatedItems"),
}
_DECLARED = {
    "4": Dialect("http://json-schema.org/draft-04/schema#", _IN_4, True),
    "6": Dialect("http://json-schema.org/draft-06/schema#", _IN_4 | _SINCE_6, True),
    "7": Dialect(DRAFT7, _IN_4 | _SINCE_7, True),
    "2019-09": Dialect(
        "https://json-schema.org/draft/2019-09/schema",
        _SHARED | _SINCE_2019 | {"additionalItems", "$recursiveRef"},
    ),
    "2020-12": Dialect(
        "https://json-schema.org/draft/2020-12/schema",
        _SHARED | _SINCE_2019 | {"prefixItems", "$dynamicRef"},
    ),
}
_LATEST = _DECLARED["2020-12"]
_UNDECLARED = replace(_LATEST, takes_older_spellings=True)
_UNDECLARED_AND_OLDER = replace(_UNDECLARED, keywords=_LATEST.keywords | {"dependencies"})
_ANY_DRAFT = "//json-schema.org/schema"


def declared_dialect(schema: Any) -> Dialect | None:
    if not isinstance(schema, dict) or "$schema" not in schema:
        return None
    address = _address(str(schema["$schema"]))
    for dialect in _DECLARED.values():
        if address == _address(dialect.uri):
            return dialect
    if address == _ANY_DRAFT:
        return None
    raise ChainError(
        f"$schema {schema['$schema']!r} is not supported: use one of the drafts "
        + ", ".join(_DECLARED)
    )


def dialect_of(schema: Any) -> Dialect:
    """Without `$schema` it is 2020-12, but an older spelling that 2020-12 forbids is read too."""
    if declared := declared_dialect(schema):
        return declared
    # 2020-12 ignores `dependencies`, so it counts only where the schema shows that it is older.
    is_latest = _respelled(schema, _LATEST) == _respelled(schema, _UNDECLARED)
    return _UNDECLARED if is_latest or not _fault(schema, _LATEST) else _UNDECLARED_AND_OLDER


def check_against_metaschema(schema: Any, dialect: Dialect) -> None:
    if fault := _fault(schema, dialect):
        raise ChainError(f"it is not a valid schema at {fault}")


def _address(uri: str) -> str:
    return uri.rstrip("#").partition(":")[2]


def _fault(schema: Any, dialect: Dialect) -> str | None:
    if isinstance(schema, dict):
        schema = {**_respelled(schema, dialect), "$schema": dialect.uri}
        try:
            import jsonschema_rs

            if jsonschema_rs.meta.is_valid(schema):
                return None
        except (ImportError, ValueError):
            pass
    import jsonschema

    validator = jsonschema.validators.validator_for({"$schema": dialect.uri})
    error = jsonschema.exceptions.best_match(validator(validator.META_SCHEMA).iter_errors(schema))
    if error is None:
        return None
    return f"{pointers.join(error.absolute_path) or 'the top level'}: {shorten(error.message, 160)}"


def _respelled(value: Any, dialect: Dialect) -> Any:
    """A copy for the metaschema alone, without the spellings that we read and it forbids."""
    if isinstance(value, list):
        return [_respelled(item, dialect) for item in value]
    if not isinstance(value, dict):
        return value
    result = {word: _respelled(rule, dialect) for word, rule in value.items()}
    for word in ("items", "prefixItems"):
        if result.get(word) == [] and result.get("type") == "array":  # Zod's empty tuple.
            del result[word]
    if dialect.takes_older_spellings:
        if isinstance(result.get("items"), list) and "prefixItems" not in result:
            result["prefixItems"] = result["items"]
            result["items"] = result.pop("additionalItems", True)
        for flag in BOUNDS:
            if isinstance(result.get(flag), bool):
                del result[flag]
    return result
