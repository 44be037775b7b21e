"""Infer a schema from sample documents. It is meant to accept the app's further documents too."""

import json
import re
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

from genson import SchemaBuilder

from ... import values

_FIELD_NAME = re.compile(r"[$_@]*[^\W\d_]+([_:.-][^\W\d_]+)*_*|[a-z]+\d+[A-Z][A-Za-z]*")
_LATEST = "https://json-schema.org/draft/2020-12/schema"


class _Every(Enum):
    """In a path, these stand for any item of a list, any entry of a map, and any node of a tree."""

    ITEM = 1
    ENTRY = 2
    NODE = 3


Path = tuple[str | _Every, ...]
Collections = dict[Path, _Every]
"""The places that hold a map (ENTRY) or a tree (NODE)."""


def infer_schemas(versions: Sequence[Sequence[Any]]) -> list[dict[str, Any]]:
    """A schema for the samples of each version. A map or a tree in one version is so in all."""
    versions = values.rounded([list(samples) for samples in versions])
    collections = dict(_collections(versions, ()))
    schemas, later, trees = list[dict[str, Any]](), dict[str, Any](), dict[str, Any]()
    for samples in reversed(versions):
        builder = SchemaBuilder(schema_uri=None)
        for sample in samples:
            builder.add_object(_folded(sample, (), collections))
        schema = _generalised(builder.to_schema(), (), trees)
        later = _completed(schema, later) if schemas else schema
        used = _used_trees(later, trees)
        schemas.insert(0, {"$schema": _LATEST, **later, **({"$defs": used} if used else {})})
    return schemas


def _collections(versions: Sequence[Sequence[Any]], path: Path) -> Iterator[tuple[Path, _Every]]:
    """The maps and trees at or below `path`, given each version's values there."""
    objects = [[value for value in found if isinstance(value, dict)] for found in versions]
    # The items of a list are a tree if they have a list of the same name, such as `children`.
    is_in_a_list = path[-1:] == (_Every.ITEM,) and isinstance(path[-2:][0], str)
    if is_in_a_list and any(isinstance(o.get(path[-2]), list) for some in objects for o in some):
        yield path, _Every.NODE
        nodes = [[node for one in some for node in _nodes(one, path[-2])] for some in objects]
        yield from _collections(nodes, (*path, _Every.NODE))
        return
    is_map = any(_is_map([one for one in found if one], is_root=not path) for found in objects)
    if is_map:
        yield path, _Every.ENTRY
    inside: dict[str | _Every, list[list[Any]]] = {}
    for version, found in enumerate(versions):
        for value in found:
            for step, item in _children(value, is_map):
                if isinstance(item, dict | list):
                    inside.setdefault(step, [[] for _ in versions])[version].append(item)
    for step, children in inside.items():
        yield from _collections(children, (*path, step))


def _nodes(top: dict[Any, Any], field: str | _Every) -> Iterator[dict[Any, Any]]:
    """Each node of a tree, without the nodes below it."""
    waiting = [top]
    for node in waiting:
        if isinstance(children := node.get(field), list):
            waiting += (child for child in children if isinstance(child, dict))
            yield node | {field: [child for child in children if not isinstance(child, dict)]}
        else:
            yield node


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


def _folded(value: Any, path: Path, collections: Collections) -> Any:
    """genson knows no maps or trees, so each is shown as one list of all its entries or nodes."""
    if isinstance(value, list):
        return [_folded(item, (*path, _Every.ITEM), collections) for item in value]
    if not isinstance(value, dict):
        return value
    if step := collections.get(path):
        items = value.values() if step is _Every.ENTRY else _nodes(value, path[-2])
        return {step: [_folded(item, (*path, step), collections) for item in items]}
    return {key: _folded(item, (*path, key), collections) for key, item in value.items()}


def _generalised(schema: dict[Any, Any], names: tuple[str, ...], trees: dict[str, Any]) -> Any:
    """Take out what is true of the samples only by chance, and unfold the maps and trees.

    `names` are the fields that lead to the schema. The definition of each tree is put in `trees`.
    """
    types, properties = schema.get("type"), schema.get("properties", {})
    if types == "null":
        return {}  # No sample shows what this holds when it is set.
    if _Every.ENTRY in properties:
        entry = _generalised(properties[_Every.ENTRY].get("items", {}), (*names, "entry"), trees)
        return {"type": "object", "additionalProperties": entry}
    if _Every.NODE in properties:
        return _tree(_generalised(properties[_Every.NODE]["items"], names, trees), names, trees)
    result = dict(schema)
    if types is not None:  # JavaScript has one type of number.
        named = ["number" if name == "integer" else name for name in _as_list(types)]
        result["type"] = named if isinstance(types, list) else named[0]
    if "anyOf" in schema:
        result["anyOf"] = [_generalised(one, names, trees) or one for one in schema["anyOf"]]
    if "items" in schema:
        result["items"] = _generalised(schema["items"], names, trees)
    if properties:
        fields = properties.items()
        result["properties"] = {n: _generalised(one, (*names, n), trees) for n, one in fields}
    return result


def _tree(node: dict[str, Any], names: tuple[str, ...], trees: dict[str, Any]) -> dict[str, Any]:
    """Define a node whose children are nodes again, and return the reference to it."""
    name = ".".join(re.sub(r"[^A-Za-z0-9]", lambda c: f"_{ord(c[0]):x}", part) for part in names)
    reference, trees[name] = {"$ref": f"#/$defs/{name}"}, node
    children = node.get("properties", {}).get(names[-1], {})
    for branch in children.get("anyOf", [children]):
        if "array" in branch.get("type", ()):
            others = branch.get("items")
            branch["items"] = {"anyOf": [reference, others]} if others else reference
    return reference


def _used_trees(schema: dict[str, Any], trees: dict[str, Any]) -> dict[str, Any]:
    used, waiting = dict[str, Any](), [schema]
    for rules in waiting:
        for name in re.findall(r'"\$ref": "#/\$defs/([\w.]*)"', json.dumps(rules)):
            if name not in used:
                used[name] = trees[name]
                waiting.append(trees[name])
    return used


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
        if "items" in branch and "array" in schema.get("type", ()):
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
