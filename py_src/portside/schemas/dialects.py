"""Which draft a JSON Schema is written in, and whether it keeps that draft's rules."""

from collections.abc import Iterable
from typing import Any, Literal

from referencing import Specification
from referencing.jsonschema import specification_with

from .. import pointers
from ..errors import ChainError, shorten
from .subschemas import DRAFT7

Dialect = Literal[4, 7, 2020]
URIS: dict[Dialect, str] = {
    4: "http://json-schema.org/draft-04/schema#",
    7: DRAFT7,
    2020: "https://json-schema.org/draft/2020-12/schema",
}


def specification_of(dialect: Dialect) -> Specification[Any]:
    """`referencing` takes all of `dependencies` for schemas or for lists, as the first one is."""
    stock = specification_with(URIS[dialect])

    def subresources_of(schema: Any) -> Iterable[Any]:
        if dialect != 2020 and isinstance(schema, dict) and "dependencies" in schema:
            rules = schema["dependencies"].items()
            schema = {**schema, "dependencies": {k: v for k, v in rules if isinstance(v, dict)}}
        return stock.subresources_of(schema)

    return Specification(  # type: ignore[call-arg]
        name=stock.name,
        id_of=stock.id_of,
        subresources_of=subresources_of,
        maybe_in_subresource=stock.maybe_in_subresource,
        anchors_in=lambda _, schema: stock.anchors_in(schema),
    )


def dialect_of(schema: Any, default: Dialect) -> Dialect:
    if not isinstance(schema, dict) or "$schema" not in schema:
        return default
    for dialect, uri in URIS.items():
        if (
            str(schema["$schema"]).rstrip("#").partition(":")[2]
            == uri.rstrip("#").partition(":")[2]
        ):
            return dialect
    raise ChainError(f"$schema {schema['$schema']!r} is not supported: use draft 4, 7 or 2020-12")


def _without_empty_tuples(value: Any) -> Any:
    """The metaschemas forbid an empty tuple, but Zod writes one and its meaning is plain."""
    if isinstance(value, list):
        return [_without_empty_tuples(item) for item in value]
    if not isinstance(value, dict):
        return value
    empty = [word for word in ("items", "prefixItems") if value.get(word) == []]
    left_out = empty if value.get("type") == "array" else ()
    return {
        word: _without_empty_tuples(rule) for word, rule in value.items() if word not in left_out
    }


def check_against_metaschema(schema: Any, dialect: Dialect) -> None:
    if isinstance(schema, dict):
        schema = {**_without_empty_tuples(schema), "$schema": URIS[dialect]}
        try:
            import jsonschema_rs

            if jsonschema_rs.meta.is_valid(schema):
                return
        except (ImportError, ValueError):
            pass
    import jsonschema

    validator = jsonschema.validators.validator_for({"$schema": URIS[dialect]})
    error = jsonschema.exceptions.best_match(validator(validator.META_SCHEMA).iter_errors(schema))
    if error is not None:
        where = pointers.join(error.absolute_path) or "the top level"
        raise ChainError(f"it is not a valid schema at {where}: {shorten(error.message, 160)}")
