"""How two schemas differ, in words. `a.b` is a field, `[]` an item and `{}` a map's value."""

import json
from collections.abc import Iterator
from typing import Any

from ...errors import shorten
from ...project.references import inline, targets
from ...schemas import Schema
from . import fingerprints

Rules = dict[str, Any]
Changes = Iterator[tuple[str, str]]

_EXPLAINED = {"description", "type", "enum", "properties", "required", "anyOf", "oneOf", "allOf"}
_NESTED = {"items": "[]", "additionalProperties": "{}"}


def schema_changes(old: Schema, new: Schema) -> list[str]:
    """Lines such as `view.scale: added, required (number)`, with printable characters only."""
    if fingerprints.of_schema(old.draft7) == fingerprints.of_schema(new.draft7):
        return []
    changes = _Differ(old, new).changes({"$ref": "#"}, {"$ref": "#"}, "")
    lines = [f"{path.removeprefix('.') or '(top level)'}: {words}" for path, words in changes]
    return [shorten(line, 300) for line in dict.fromkeys(lines)] or ["(top level): rules changed"]


class _Differ:
    def __init__(self, old: Schema, new: Schema) -> None:
        self._old, self._new = targets(inline(old.draft7)), targets(inline(new.draft7))
        self._followed: set[tuple[int, int]] = set()

    def changes(self, old: Rules, new: Rules, path: str) -> Changes:
        if "$ref" in old or "$ref" in new:
            old, new = (
                self._old.get(old.get("$ref", ""), old),
                self._new.get(new.get("$ref", ""), new),
            )
            if (id(old), id(new)) in self._followed:
                return
            self._followed.add((id(old), id(new)))
        if _type(old) != _type(new):
            yield path, f"retyped from {_type(old)} to {_type(new)}"
            if not _types(old) & _types(new) - {"null"}:
                return
        yield from _members(old, new, path)
        yield from self._fields(old, new, path)
        for keyword in ("anyOf", "oneOf", "allOf"):
            yield from self._variants(old.get(keyword, []), new.get(keyword, []), path)
        for keyword in sorted((old.keys() | new.keys()) - _EXPLAINED):
            before, after = old.get(keyword), new.get(keyword)
            if keyword in _NESTED and isinstance(before, dict) and isinstance(after, dict):
                yield from self.changes(before, after, path + _NESTED[keyword])
            elif before != after:
                yield path, f"{keyword} changed from {_spell(before)} to {_spell(after)}"

    def _fields(self, old: Rules, new: Rules, path: str) -> Changes:
        before, after = _properties(old), _properties(new)
        for name in before | after:
            where = f"{path}.{name}"
            was, is_now = _need(old, name), _need(new, name)
            if name not in after:
                yield where, f"removed (was {was})"
            elif name not in before:
                yield where, f"added, {is_now} ({_outline(after[name])})"
            else:
                if was != is_now:
                    yield where, f"now {is_now}"
                yield from self.changes(before[name], after[name], where)

    def _variants(self, old: list[Rules], new: list[Rules], path: str) -> Changes:
        before, after = _by_name(old), _by_name(new)
        for name in before | after:
            if name in before and name in after:
                tag = f"({name})" if "=" in name else ""
                yield from self.changes(before[name], after[name], path + tag)
            else:
                yield path, f"variant {name} {'added' if name in after else 'removed'}"


def _members(old: Rules, new: Rules, path: str) -> Changes:
    before, after = _enum(old), _enum(new)
    if before and not after:
        yield path, "no longer limited to an enum"
    elif after and not before:
        yield path, f"now limited to {', '.join(after)}"
    else:
        for verb, these, others in (("removed", before, after), ("added", after, before)):
            if members := [member for member in these if member not in others]:
                yield path, f"enum members {verb}: {', '.join(members)}"


def _by_name(variants: list[Rules]) -> dict[str, Rules]:
    """A variant goes by its tag, or else by its type."""
    named: dict[str, Rules] = {}
    for variant in variants:
        fields = sorted(variant.get("properties", {}).items())
        tags = [f"{n}={_spell(f['enum'][0])}" for n, f in fields if len(f.get("enum", ())) == 1]
        name = tags[0] if tags else _type(variant)
        named[f"{name} #{len(named) + 1}" if name in named else name] = variant
    return named


def _properties(schema: Rules) -> dict[str, Rules]:
    declared = schema.get("properties", {})
    return {**declared, **{name: {} for name in schema.get("required", ()) if name not in declared}}


def _need(schema: Rules, name: str) -> str:
    return "required" if name in schema.get("required", ()) else "optional"


def _types(schema: Rules) -> set[str]:
    if "type" in schema:
        return {schema["type"]} if isinstance(schema["type"], str) else set(schema["type"])
    if variants := schema.get("anyOf") or schema.get("oneOf"):
        return {name for variant in variants for name in _types(variant)}
    return {"enum" if "enum" in schema else "object" if "properties" in schema else "any"}


def _type(schema: Rules) -> str:
    return " or ".join(sorted(_types(schema), key=lambda name: (name == "null", name)))


def _outline(schema: Rules) -> str:
    return " or ".join(_enum(schema)) or _type(schema)


def _enum(schema: Rules) -> list[str]:
    return ["null" if member is None else _spell(member) for member in schema.get("enum", ())]


def _spell(value: Any) -> str:
    return "nothing" if value is None else shorten(json.dumps(value, ensure_ascii=False), 60)
