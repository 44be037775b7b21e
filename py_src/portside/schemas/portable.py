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
    for pattern, subschema in result.pop("patternProperties", {}).items():
        rules = result.setdefault("patternProperties", {})
        key = portable_pattern(pattern)
        rules[key] = {"allOf": [rules[key], subschema]} if key in rules else subschema
    if "properties" in result:
        # Tags first, or each branch of a recursive union would walk the whole tree before failing.
        result["properties"] = dict(sorted(result["properties"].items(), key=_choices))
    return result


def _choices(named: tuple[str, dict[str, Any]]) -> float:
    return len(named[1]["enum"]) if "enum" in named[1] else math.inf
