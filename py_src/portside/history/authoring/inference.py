"""Infer a schema from sample documents. It is meant to accept the app's further documents too."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

from genson import SchemaBuilder

from ... import values

_FIELD_NAME = re.compile(r"[$_@]*[^\W\d_]+([_:.-][^\W\d_]+)*_*|[a-z]+\d+[A-Z][A-Za-z]*")
_LATEST = "https://json-schema.org/draft/2020-12/schema"


class _Every(Enum):
    """In a path, these stand for any item of a list and any entry of a map."""

    ITEM = 1
    ENTRY = 2


Path = tuple[str | _Every, ...]


def infer_schemas(versions: Sequence[Sequence[Any]]) -> list[dict[str, Any]]:
    """A schema for the samples of each version. What is a map in one version is so in all."""
    versions = values.rounded([list(samples) for samples in versions])
    maps = set(_maps(versions, ()))
    schemas = list[dict[str, Any]]()
    for samples in reversed(versions):
        builder = SchemaBuilder(schema_uri=None)
        for sample in samples:
            builder.add_object(_folded(sample, (), maps))
        schema = _generalised(builder.to_schema())
        schemas.insert(0, _completed(schema, schemas[0]) if schemas else schema)
    return [{"$schema": _LATEST, **schema} for schema in schemas]


def _maps(versions: Sequence[Sequence[Any]], path: Path) -> Iterator[Path]:
    """The places at or below `path` whose objects are maps, given each version's values there."""
    objects = [[value for value in found if isinstance(value, dict)] for found in versions]
    is_map = any(_is_map([one for one in found if one], is_root=not path) for found in objects)
    if is_map:
        yield path
    inside: dict[str | _Every, list[list[Any]]] = {}
    for version, found in enumerate(versions):
        for value in found:
            for step, item in _children(value, is_map):
                if isinstance(item, dict | list):
                    inside.setdefault(step, [[] for _ in versions])[version].append(item)
    for step, children in inside.items():
        yield from _maps(children, (*path, step))


def _children(value: Any, is_map: bool) -> Iterator[tuple[str | _Every, Any]]:
    if isinstance(value, list):
        yield from ((_Every.ITEM, item) for item in value)
    elif isinstance(value, dict):
        yield from ((_Every.ENTRY if is_map else key, item) for key, item in value.items())


def _is_map(objects: list[dict[str, Any]], *, is_root: bool) -> bool:
    """Whether the keys of the objects at one place are data, and not the names of fields."""
    entries = [entry for one in objects for entry in one.items()]
    if not entries:
        return False
    keys = {key for key, _ in entries}
    kinds = {float if type(item) is int else type(item) for _, item in entries} - {type(None)}
    look_like_ids = sum(not _FIELD_NAME.fullmatch(key) for key in keys) >= 0.8 * len(keys)
    if look_like_ids or len(kinds) != 1:
        return look_like_ids
    are_paths = any("/" in key for key in keys) and all("/" in key or "." in key for key in keys)
    if not is_root and (are_paths or (kinds == {dict} and all(":" in key for key in keys))):
        return True  # The keys are names of files, or ids that start with a type.
    # Keys such as user names look like fields, so the values have to show it.
    shared = keys.intersection(*objects)
    if kinds != {dict}:
        is_mostly_unshared = len(keys) >= 3 and 2 * len(shared) < len(keys)
        return is_mostly_unshared and not is_root and (kinds != {str} or not shared)
    records = [(key, item) for key, item in entries if item is not None]
    if all(key in item.values() for key, item in records):
        return True  # Each holds its own key, as its id.
    fields = [set(item) for _, item in records]
    are_alike = 2 * len(set.intersection(*fields)) >= len(set.union(*fields)) > 0
    return are_alike and (shared != keys or len(keys) >= 5)


def _folded(value: Any, path: Path, maps: set[Path]) -> Any:
    """genson knows no maps, so it is shown each as an object with one list of all the entries."""
    if isinstance(value, list):
        return [_folded(item, (*path, _Every.ITEM), maps) for item in value]
    if not isinstance(value, dict):
        return value
    if path in maps:
        return {
            _Every.ENTRY: [_folded(item, (*path, _Every.ENTRY), maps) for item in value.values()]
        }
    return {key: _folded(item, (*path, key), maps) for key, item in value.items()}


def _generalised(schema: dict[str, Any]) -> dict[str, Any]:
    """Without what is true of the samples only by chance, and with the maps unfolded."""
    types = schema.get("type")
    if types == "null":
        return {}  # No sample shows what this holds when it is set.
    result = dict(schema)
    if types is not None:  # JavaScript has one type of number.
        named = ["number" if name == "integer" else name for name in _as_list(types)]
        result["type"] = named if isinstance(types, list) else named[0]
    if "anyOf" in schema:
        result["anyOf"] = [_generalised(branch) or branch for branch in schema["anyOf"]]
    if "items" in schema:
        result["items"] = _generalised(schema["items"])
    properties = {name: _generalised(rules) for name, rules in schema.get("properties", {}).items()}
    if _Every.ENTRY in properties:
        return {"type": "object", "additionalProperties": properties[_Every.ENTRY].get("items", {})}
    return {**result, "properties": properties} if properties else result


def _completed(schema: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Where a version's samples are all empty or null, it is taken to be like the next version.

    To allow anything there would make the step answer for values that no document ever had.
    """
    if not schema:
        return {"anyOf": [{"type": "null"}, later]} if later else {}
    if "anyOf" in schema:
        return {"anyOf": [_completed(branch, later) for branch in schema["anyOf"]]}
    result = dict(schema)
    for branch in later.get("anyOf", [later]):
        if "items" in branch and "array" in schema["type"]:
            inner = branch["items"]
            result["items"] = _completed(schema["items"], inner) if "items" in schema else inner
        if "additionalProperties" in branch.keys() & schema.keys():
            own, inner = schema["additionalProperties"], branch["additionalProperties"]
            result["additionalProperties"] = _completed(own, inner) if own else inner
        if "properties" in branch.keys() & schema.keys():
            fields, known = schema["properties"].items(), branch["properties"]
            result["properties"] = {n: _completed(s, known.get(n, {})) for n, s in fields}
    return result


def _as_list(types: str | list[str]) -> list[str]:
    return [types] if isinstance(types, str) else types
