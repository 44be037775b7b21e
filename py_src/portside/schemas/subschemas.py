"""Where draft 7 holds schemas inside a schema."""

import re
from collections.abc import Callable
from typing import Any

from ..errors import ChainError

DRAFT7 = "http://json-schema.org/draft-07/schema#"

_ONE = {"additionalItems", "additionalProperties", "contains", "propertyNames"}
_ONE |= {"if", "then", "else", "not", "items"}
_SEVERAL = {"allOf", "anyOf", "oneOf", "items"}
_NAMED = {"properties", "patternProperties", "definitions"}


def map_subschemas(schema: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """A copy with `change` applied to each direct subschema, and never to data such as an enum."""

    def visit(keyword: str, value: Any) -> Any:
        if keyword in _NAMED:
            return {name: change(subschema) for name, subschema in value.items()}
        if keyword in _SEVERAL and isinstance(value, list):
            return [change(subschema) for subschema in value]
        if keyword.startswith("additional") and isinstance(value, bool):
            return value
        return change(value) if keyword in _ONE else value

    return {keyword: visit(keyword, value) for keyword, value in schema.items()}


def with_default(schema: dict[str, Any], annotations: dict[str, Any]) -> dict[str, Any]:
    """The schema with the `default` of `annotations`, if there is one."""
    if "default" not in annotations:
        return schema
    rules = {"allOf": [schema]} if "$ref" in schema else schema
    return {"default": annotations["default"], **rules}


def references_in(schema: dict[str, Any]) -> set[str]:
    found = {schema["$ref"]} if "$ref" in schema else set()
    map_subschemas(schema, lambda subschema: found.update(references_in(subschema)))
    return found


def reject_endless_references(root: dict[str, Any]) -> None:
    """A `$ref` that returns to itself without moving into the document hangs every validator."""
    targets = {f"#/definitions/{name}": s for name, s in root.get("definitions", {}).items()}
    targets["#"] = root
    finished: set[str] = set()

    def follow(schema: dict[str, Any], trail: tuple[str, ...]) -> None:
        reference = schema.get("$ref")
        if reference in trail:
            raise ChainError(f"the reference {reference} leads back to itself without end")
        if reference and reference not in finished:
            follow(targets[reference], (*trail, reference))
            finished.add(reference)
        for keyword in ("allOf", "anyOf", "oneOf"):
            for subschema in schema.get(keyword, ()):
                follow(subschema, trail)
        for keyword in ("not", "if", "then", "else"):
            if keyword in schema:
                follow(schema[keyword], trail)

    for target in targets:
        follow({"$ref": target}, ())


class DefinitionNames:
    """Names for `definitions` that need no escaping in a reference or in generated code."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, wish: str) -> str:
        base = name = re.sub(r"[^A-Za-z0-9]+", "_", wish).strip("_") or "definition"
        number = 1
        while name.lower() in self._taken:
            number += 1
            name = f"{base}{number}"
        self._taken.add(name.lower())
        return name
