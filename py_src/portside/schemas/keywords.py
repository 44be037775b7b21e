"""One level of a schema, from the words of its dialect to those of draft 7."""

from typing import Any

from ..errors import ChainError
from .dialects import BOUNDS, Dialect

_NOT_IN_DRAFT7 = {
    *("$ref", "$recursiveRef", "prefixItems", "minContains", "maxContains", "dependencies"),
    *("dependentRequired", "dependentSchemas", "unevaluatedProperties", "unevaluatedItems"),
}
_DEPENDENCIES = ("dependencies", "dependentRequired", "dependentSchemas")
_FOR_EVERY_TYPE = {"$ref", "allOf", "anyOf", "oneOf", "not", "if"}


def rules_of(schema: dict[str, Any], dialect: Dialect) -> dict[str, Any]:
    """The keywords that count in `dialect`, with tuples and bounds in draft 7's spelling."""
    if "$ref" in schema and dialect.ignores_beside_reference:
        return {"$ref": schema["$ref"]}
    rules = {word: value for word, value in schema.items() if word in dialect.keywords}
    _refuse_what_draft7_cannot_say(rules)
    for flag, bound in BOUNDS.items():
        if isinstance(rules.get(flag), bool) and rules.pop(flag) and bound in rules:
            rules[flag] = rules.pop(bound)
    if "prefixItems" in rules:
        if "items" in rules:
            rules["additionalItems"] = rules["items"]
        rules["items"] = rules["prefixItems"]
    elif isinstance(rules.get("items"), list) and rules["items"] and "additionalItems" in schema:
        rules["additionalItems"] = schema["additionalItems"]
    return rules


def draft7_keywords(rules: dict[str, Any]) -> dict[str, Any]:
    """Its subschemas are still in their dialect. References and `unevaluated…` are left out."""
    result = {word: value for word, value in rules.items() if word not in _NOT_IN_DRAFT7}
    also: list[Any] = []
    if rules.get("minContains") == 0:
        result.pop("contains", None)
    if result.get("items") == []:
        result["items"] = result.pop("additionalItems", True)
    for name, rule in dependencies(rules):
        also.append({"anyOf": [{"not": has_property(name)}, rule]})
    if "const" in result:
        only = {"enum": [result.pop("const")]}
        also.append(only) if "enum" in result else result.update(only)
    if result.get("enum") == []:
        del result["enum"]
        also.append(False)
    if also:
        result["allOf"] = [*result.get("allOf", ()), *also]
    return result


def dependencies(rules: dict[str, Any]) -> list[tuple[str, Any]]:
    """Property names, each with the schema that an object must match if it has that property."""
    return [
        (name, {"required": rule} if isinstance(rule, list) else rule)
        for keyword in _DEPENDENCIES
        for name, rule in rules.get(keyword, {}).items()
    ]


def has_property(name: str) -> dict[str, Any]:
    return {"type": "object", "required": [name]}


def or_null(draft7: dict[str, Any]) -> dict[str, Any]:
    """OpenAPI's `nullable`, as exporters mean it: null is valid whatever else the schema says."""
    if draft7.keys() & _FOR_EVERY_TYPE:
        return {"anyOf": [{"type": "null"}, draft7]}
    result = dict(draft7)
    if "type" in result:
        types = [result["type"]] if isinstance(result["type"], str) else result["type"]
        result["type"] = list(dict.fromkeys([*types, "null"]))
    if "enum" in result and None not in result["enum"]:
        result["enum"] = [*result["enum"], None]
    return result


def _refuse_what_draft7_cannot_say(rules: dict[str, Any]) -> None:
    if "$dynamicRef" in rules:
        raise ChainError("$dynamicRef is not supported: use $ref")
    if "contains" in rules and (rules.get("minContains", 1) > 1 or "maxContains" in rules):
        keyword = "maxContains" if "maxContains" in rules else "minContains"
        raise ChainError(f"{keyword} is not supported: use contains alone, and count in the app")
