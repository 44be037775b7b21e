"""Respell a draft 7 schema around the places where validators disagree."""

import math
from typing import Any

from .patterns import portable_pattern
from .subschemas import map_subschemas


def to_portable(schema: dict[str, Any]) -> dict[str, Any]:
    result = map_subschemas(schema, to_portable)
    result.pop("description", None)
    if "pattern" in result:
        result["$comment"] = result["pattern"]  # For messages, which quote what the author wrote.
        result["pattern"] = portable_pattern(result["pattern"])
    if "multipleOf" in result and result["multipleOf"] % 1 == 0:
        result["multipleOf"] = int(result["multipleOf"])
    # Ajv skips what follows a tuple that the array does not reach, and may pass an empty array.
    if "contains" in result:
        result.setdefault("allOf", []).append({"minItems": 1, "contains": result.pop("contains")})
    if "uniqueItems" in result and isinstance(result.get("items"), list):
        result.setdefault("allOf", []).append({"uniqueItems": result.pop("uniqueItems")})
    by_pattern = list(result.pop("patternProperties", {}).items())
    if "__proto__" in result.get("properties", ()):  # Ajv skips a property of this name.
        by_pattern.append(("^__proto__$", result["properties"].pop("__proto__")))
    for pattern, subschema in by_pattern:
        rules = result.setdefault("patternProperties", {})
        key = portable_pattern(pattern)
        rules[key] = {"allOf": [rules[key], subschema]} if key in rules else subschema
    if "properties" in result:
        # Tags first, or each branch of a recursive union would walk the whole tree before failing.
        result["properties"] = dict(sorted(result["properties"].items(), key=_choices))
    return result


def _choices(named: tuple[str, dict[str, Any]]) -> float:
    return len(named[1]["enum"]) if "enum" in named[1] else math.inf
