"""A live schema as TypeScript types that admit every valid document, and few others.

A rule that a type cannot say, such as a pattern or a `not`, is left to the validator.
"""

import json
from collections.abc import Iterable
from functools import cache
from math import prod
from typing import Any

from .. import pointers
from ..chain import Chain
from ..project.references import targets
from ..schemas.subschemas import DefinitionNames
from ..stamps import Field

Rules = dict[str, Any]
Kinds = frozenset[str]
"""The JSON types that a value may have. An integer is a number."""
Paths = tuple[tuple[str, ...], ...]
"""From a value to each field of the stamp."""

_KIND_OF = {dict: "object", list: "array", str: "string", int: "number", float: "number"}
_KIND_OF |= {bool: "boolean", type(None): "null"}
_EVERY_KIND = frozenset(_KIND_OF.values())
_SHAPING = {"enum", "properties", "required", "additionalProperties", "items", "minItems"}
# TypeScript finds these in every object, even in one that has no such property of its own.
_INHERITED = {"constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty"}
_INHERITED |= {"isPrototypeOf", "propertyIsEnumerable"}
_LONGEST_TUPLE = 20
_LONGEST_REPEATED_TEXT = 200
_WIDEST_INTERSECTION = 2000
"""TypeScript multiplies out an intersection of unions, and gives up on a large one."""


def document_types(chain: Chain) -> str:
    """Declares `Document`. `save` writes the stamp, so the app's documents need not have it."""
    stamp = chain.stamp.pointers if isinstance(chain.stamp, Field) else ()
    paths = tuple(tuple(pointers.split(pointer)) for pointer in stamp)
    must_hold_stamp = paths and chain.current_version != chain.stamp.missing
    kinds = frozenset({"object"}) if must_hold_stamp else _EVERY_KIND
    return _Writer(chain.schema.draft7).declarations(kinds, paths)


class _Writer:
    def __init__(self, draft7: Rules) -> None:
        self._targets = targets(draft7)
        self._names = DefinitionNames()
        self._named: dict[tuple[str, Kinds, Paths], str] = {}
        self._waiting: list[tuple[str, Rules, Kinds, Paths]] = []
        self._aliases: list[str] = []
        self._target_kinds = cache(lambda reference: self._kinds(self._targets[reference]))
        self._target_width = cache(lambda reference: self._width(self._targets[reference]))

    def declarations(self, kinds: Kinds, paths: Paths) -> str:
        self._reference("#", kinds, paths)
        declared = [
            f"{_comment(schema)}export type {name} = {self._type(schema, kinds, paths)};\n"
            for name, schema, kinds, paths in self._waiting  # The list grows as they are written.
        ]
        return "".join([*declared, *self._aliases])

    def _type(self, schema: Rules | bool, kinds: Kinds = _EVERY_KIND, paths: Paths = ()) -> str:
        """`kinds` are those that the schemas around this one still allow."""
        if isinstance(schema, bool):
            return "unknown" if schema else "never"
        kinds &= self._kinds(schema)
        if not kinds:
            return "never"
        if "$ref" in schema:
            return self._reference(schema["$ref"], kinds, paths)
        if "enum" in schema:
            return _union(_literal(m) for m in schema["enum"] if _KIND_OF[type(m)] in kinds)
        if len(kinds) > 1 and len(_unions(schema)) + bool(schema.keys() & _SHAPING) > 1:
            # Each kind by itself, or the intersection would have members such as `string & []`.
            return _union(self._type(schema, frozenset({kind}), paths) for kind in sorted(kinds))
        own = self._own_type(schema, kinds, paths)
        bare = self._own_type({}, kinds, ())
        parts, width = [own], len(kinds)
        for branches in _unions(schema):
            members = [self._type(branch, kinds, paths) for branch in branches]
            wider = width * sum(map(self._width, branches))
            if bare not in members and (parts == [bare] or wider <= _WIDEST_INTERSECTION):
                parts, width = [*parts, _union(members)], wider
        return _joined(" & ", [part for part in parts if part != bare] or [bare])

    def _own_type(self, schema: Rules, kinds: Kinds, paths: Paths) -> str:
        if kinds == _EVERY_KIND and not schema.keys() & _SHAPING:
            return "unknown"
        shaped = {
            "object": lambda: self._object(schema, paths),
            "array": lambda: self._array(schema),
        }
        return _union(shaped[kind]() if kind in shaped else kind for kind in sorted(kinds))

    def _object(self, schema: Rules, paths: Paths) -> str:
        rest = schema.get("additionalProperties", True)
        others = [
            self._type(rules) for rules in (rest, *schema.get("patternProperties", {}).values())
        ]
        is_map = _union(others) not in ("unknown", "never")
        required = schema.get("required", ())
        members, types = [], []
        for name in {**schema.get("properties", {}), **dict.fromkeys(required)}:
            rules = schema.get("properties", {}).get(name)
            inside = tuple(path[1:] for path in paths if path[0] == name and path[1:])
            text = _union(others) if rules is None else self._type(rules, paths=inside)
            if is_map and len(text) > _LONGEST_REPEATED_TEXT:
                text = self._alias(text)  # It is written twice, which would double at each level.
            is_optional = name not in required or (name,) in paths
            if is_optional and name in _INHERITED:
                text = _union([text, f'globalThis.Object["{name}"]'])
            members.append(f"{_comment(rules or {})}{json.dumps(name)}{'?' * is_optional}: {text};")
            types += [text, *["undefined"] * is_optional]
        if _union(others) != "never" or not members:
            # An index signature covers the named properties too.
            members.append(f"[key: string]: {_union([*others, *types])};")
        return "{\n  " + "\n".join(members).replace("\n", "\n  ") + "\n}"

    def _array(self, schema: Rules) -> str:
        first, rest = [], schema.get("items", True)
        if isinstance(rest, list):
            first, rest = rest, schema.get("additionalItems", True)
        least, most = int(schema.get("minItems", 0)), schema.get("maxItems")
        items, others = [self._type(rules) for rules in first], self._type(rest)
        if not first and not 0 < least <= _LONGEST_TUPLE:
            return f"{others}[]"
        is_short = most is not None and most <= max(len(items), _LONGEST_TUPLE)
        length = int(most or 0) if is_short else max(len(items), min(least, _LONGEST_TUPLE))
        # Each long item gets a name, or TypeScript would take some recursive tuples for endless.
        *items, others = (
            self._alias(text) if text.endswith(("]", ")", "}")) else text
            for text in (*items, others)
        )
        if others != "never":
            items += [others] * (length - len(items))
        slots = [text + "?" * (index >= least) for index, text in enumerate(items[:length])]
        if not is_short and others != "never":
            slots.append(f"...{others}[]")
        return f"[{', '.join(slots)}]"

    def _reference(self, reference: str, kinds: Kinds, paths: Paths) -> str:
        """A target that is used with other kinds, or holds the stamp, gets a further name."""
        key = (reference, kinds & self._target_kinds(reference), paths)
        if key not in self._named:
            self._named[key] = self._name(reference.rpartition("/")[2].strip("#") or "Document")
            self._waiting.append((self._named[key], self._targets[reference], *key[1:]))
        return self._named[key]

    def _alias(self, text: str) -> str:
        name = self._name("Part")
        self._aliases.append(f"type {name} = {text};\n")
        return name

    def _name(self, wish: str) -> str:
        # No word of the language starts with a capital.
        return self._names.new(wish[0].upper() + wish[1:] if wish[0].isalpha() else f"Type{wish}")

    def _kinds(self, schema: Rules) -> Kinds:
        if "$ref" in schema:
            return self._target_kinds(schema["$ref"])
        named = schema.get("type", _EVERY_KIND)
        named = [named] if isinstance(named, str) else named
        kinds = frozenset("number" if name == "integer" else name for name in named)
        if "enum" in schema:
            kinds &= {_KIND_OF[type(member)] for member in schema["enum"]}
        for branches in _unions(schema):
            kinds &= {kind for branch in branches for kind in self._kinds(branch)}
        return frozenset() if schema.get("not") == {} else kinds

    def _width(self, schema: Rules) -> int:
        """At most how many members the type has as a union."""
        if "$ref" in schema:
            return self._target_width(schema["$ref"])
        if "enum" in schema:
            return len(schema["enum"])
        own = len(self._kinds(schema)) if schema.keys() & {"type", *_SHAPING} else 1
        return own * prod(sum(map(self._width, branches)) for branches in _unions(schema))


def _unions(schema: Rules) -> list[list[Rules]]:
    """A valid value matches a branch of each of these."""
    unions = [schema[keyword] for keyword in ("anyOf", "oneOf") if keyword in schema]
    return [*([part] for part in schema.get("allOf", ())), *unions]


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        members = [f"{json.dumps(name)}: {_literal(item)}" for name, item in value.items()]
        return f"{{ {'; '.join(members) or '[key: string]: never'} }}"
    return json.dumps(value)


def _union(types: Iterable[str]) -> str:
    members = [text for text in dict.fromkeys(types) if text != "never"]
    return "unknown" if "unknown" in members else _joined(" | ", members or ["never"])


def _joined(operator: str, types: list[str]) -> str:
    return f"({operator.join(types)})" if len(types) > 1 else types[0]


def _comment(schema: Rules) -> str:
    text = schema.get("description", "").replace("*/", "*\\/")
    # A lone surrogate could not be written to the file.
    return f"/** {text.encode(errors='replace').decode()} */\n" if text else ""
