"""Put the targets of a draft 7 schema's references in their places."""

from typing import Any

from ..schemas.subschemas import DRAFT7, map_subschemas

_DEFINITIONS = "#/definitions/"


def targets(draft7: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """What each reference stands for. "#" is the schema itself."""
    root = {word: value for word, value in draft7.items() if word not in ("$schema", "definitions")}
    named = {_DEFINITIONS + name: target for name, target in draft7.get("definitions", {}).items()}
    return {"#": root, **named}


def inline(draft7: dict[str, Any]) -> dict[str, Any]:
    """Only the references that lead back to themselves stay, since they have no end."""
    found = targets(draft7)
    reached = reach(found)
    expanded: dict[str, dict[str, Any]] = {}

    def target(reference: str) -> dict[str, Any]:
        if reference not in expanded:
            expanded[reference] = expand(found[reference])
        return expanded[reference]

    def expand(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            reference = schema["$ref"]
            return schema if reference in reached[reference] else target(reference)
        result = map_subschemas(schema, expand)
        only = result["allOf"] if result.keys() - {"description"} == {"allOf"} else []
        return only[0] if len(only) == 1 and "$ref" not in only[0] else result

    kept = {
        reference.removeprefix(_DEFINITIONS): target(reference)
        for reference in sorted(reached["#"] - {"#"})
        if reference in reached[reference]
    }
    return {"$schema": DRAFT7, **target("#"), **({"definitions": kept} if kept else {})}


def reach(found: dict[str, dict[str, Any]]) -> dict[str, set[str]]:
    """The references that each target leads to, directly or not."""
    direct = {reference: _references(target) for reference, target in found.items()}
    reached = {}
    for start, first in direct.items():
        seen, waiting = set(first), list(first)
        while waiting:
            new = direct[waiting.pop()] - seen
            seen |= new
            waiting += new
        reached[start] = seen
    return reached


def _references(schema: dict[str, Any]) -> set[str]:
    found = {schema["$ref"]} if "$ref" in schema else set()
    map_subschemas(schema, lambda subschema: found.update(_references(subschema)))
    return found
