"""The fields that `unchanged` steps added, which an older release must not be handed.

An open schema accepts a field that it does not know, but the older app may drop it with its next
save. web/src/porting/additions.ts reads what this module writes.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

JsonSchema = dict[str, Any]
Place = list[list[JsonSchema]]
"""One place in a document: for each version, every subschema that may describe it."""


def additions(schemas: Sequence[JsonSchema], first_version: int) -> list[dict[str, Any]]:
    """`schemas` are the draft 7 schemas of consecutive versions, from `first_version` on."""
    places: list[Place] = []
    indexes: dict[tuple[frozenset[int], ...], int] = {}

    def index_of(subschemas: Iterable[Iterable[Any]]) -> int:
        place = [_expand(some, root) for some, root in zip(subschemas, schemas, strict=True)]
        identity = tuple(frozenset(map(id, some)) for some in place)
        if identity not in indexes:
            indexes[identity] = len(places)
            places.append(place)
        return indexes[identity]

    index_of([root] for root in schemas)
    described: list[dict[str, Any]] = []
    for place in places:  # The list grows as further places are found.
        added = {
            name: first_version + later
            for later in range(1, len(place))
            for name in _new_fields(place[later - 1], place[later])
        }
        names = sorted({name for schema in place[-1] for name in schema.get("properties", ())})
        fields = {
            name: [added.get(name, 0), index_of(_inside(some, name) for some in place)]
            for name in names
        }
        described.append({"fields": fields, "others": index_of(map(_inside, place))})
    return _without_dead_ends(described)


def _expand(subschemas: Iterable[Any], root: JsonSchema) -> list[JsonSchema]:
    """The subschemas with all those that they refer to or combine."""
    found: dict[int, JsonSchema] = {}
    waiting = list(subschemas)
    while waiting:
        schema = waiting.pop()
        if not isinstance(schema, dict) or id(schema) in found:
            continue
        found[id(schema)] = schema
        if reference := schema.get("$ref"):
            name = reference.removeprefix("#/definitions/")
            waiting.append(root if reference == "#" else root["definitions"][name])
        for keyword in ("allOf", "anyOf", "oneOf"):
            waiting += schema.get(keyword, ())
        waiting += (schema.get("then"), schema.get("else"))
    return list(found.values())


def _inside(subschemas: list[JsonSchema], name: str | None = None) -> Iterator[Any]:
    """What may describe the field `name`, or without a name any other field or item."""
    for schema in subschemas:
        if name in schema.get("properties", ()):
            yield schema["properties"][name]
            continue
        yield schema.get("additionalProperties")
        yield from schema.get("patternProperties", {}).values()
        if name is None:
            items = schema.get("items")
            yield from items if isinstance(items, list) else [items]
            yield schema.get("additionalItems")


def _new_fields(before: list[JsonSchema], after: list[JsonSchema]) -> set[str]:
    """Each branch of a tagged union is compared with itself, and a new one with all the others."""
    old = _fields_by_tag(before)
    anywhere = set().union(*old.values())
    return {
        name
        for tag, names in _fields_by_tag(after).items()
        for name in names - old.get(tag, anywhere)
    }


def _fields_by_tag(subschemas: list[JsonSchema]) -> dict[str, set[str]]:
    fields: dict[str, set[str]] = defaultdict(set)
    for schema in subschemas:
        properties = schema.get("properties", {})
        tags = {
            name: rules["enum"]
            for name, rules in properties.items()
            if name in schema.get("required", ()) and len(rules.get("enum", ())) == 1
        }
        if properties:
            fields[json.dumps(tags, sort_keys=True)] |= properties.keys()
    return fields


def _without_dead_ends(places: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Only the places from which an added field can be reached, numbered afresh."""
    parents = defaultdict(set)
    waiting = []
    for index, place in enumerate(places):
        parents[place["others"]].add(index)
        for version, inside in place["fields"].values():
            parents[inside].add(index)
            if version:
                waiting.append(index)
    useful: set[int] = set()
    while waiting:
        if (index := waiting.pop()) not in useful:
            useful.add(index)
            waiting += parents[index]
    numbers = {index: number for number, index in enumerate(sorted(useful))}

    def renumbered(place: dict[str, Any]) -> dict[str, Any]:
        fields = {
            name: [version, numbers[inside]] if inside in numbers else [version]
            for name, (version, inside) in place["fields"].items()
            if version or inside in numbers
        }
        others = {"others": numbers[place["others"]]} if place["others"] in numbers else {}
        return {"fields": fields, **others}

    return [renumbered(places[index]) for index in numbers]
