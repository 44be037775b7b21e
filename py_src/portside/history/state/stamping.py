"""Make a live schema admit the stamp of a new version."""

from collections.abc import Sequence
from typing import Any

from ... import pointers, values
from ...errors import ChainError
from ...labels import Range
from ...project.references import reach, targets
from ...schemas import Schema
from ...stamps import Field


class StampAdmitter:
    """`source` is a copy of the schema that allows the stamp of `version`.

    A file that the schema refers to is never edited, because it may serve other domains too.
    """

    def __init__(self, schema: Schema, stamp: Field, version: int) -> None:
        self.source = values.copy(schema.source)
        self._jtd = schema.jtd
        # The schema must allow more than one value if the label is a range, or if a document's
        # children share its rules, because the children's stamps are never renewed.
        is_range = stamp.labels is not None and isinstance(stamp.labels[version], Range)
        self._is_loose = is_range or _holds_its_own_kind(schema)
        label = stamp.label(version)
        row = label if isinstance(label, tuple) else (label,)
        for pointer, value in zip(stamp.pointers, row, strict=True):
            admit = self._admit_jtd if schema.jtd else self._admit
            admit(self.source, pointers.split(pointer), value)

    def _admit(self, schema: Any, path: Sequence[str], value: Any) -> None:
        if not isinstance(schema, dict):
            return
        branches = [b for word in ("allOf", "anyOf", "oneOf") for b in schema.get(word, ())]
        if "$ref" in schema:
            branches.append(self._local_target(schema["$ref"]))
        for branch in branches:
            self._admit(branch, path, value)
        if branches and not schema.keys() & {"properties", "additionalProperties"}:
            return
        properties = schema.setdefault("properties", {})
        if path[1:]:
            self._admit(properties.setdefault(path[0], {"type": "object"}), path[1:], value)
        elif not self._accepts(old := properties.get(path[0]), value):
            if self._is_loose:
                properties[path[0]] = {"type": "string" if isinstance(value, str) else "number"}
                return
            words = {"description", "type"} if isinstance(old, dict) else set()
            kept = {word: old[word] for word in sorted(words) if word in old}
            is_draft4 = "draft-04" in self.source.get("$schema", "")
            new = kept | ({"enum": [value]} if is_draft4 else {"const": value})
            if not self._accepts(new, value):
                del new["type"]
            properties[path[0]] = new

    def _admit_jtd(self, schema: Any, path: Sequence[str], value: Any) -> None:
        if "ref" in schema:
            self._admit_jtd(self.source["definitions"][schema["ref"]], path, value)
        for variant in schema.get("mapping", {}).values():
            self._admit_jtd(variant, path, value)
        if not schema.keys() & {"properties", "optionalProperties"}:
            return
        is_required = path[0] in schema.get("properties", ())
        properties = schema.setdefault("properties" if is_required else "optionalProperties", {})
        if path[1:]:
            self._admit_jtd(properties.setdefault(path[0], {"properties": {}}), path[1:], value)
        elif not self._accepts(properties.get(path[0]), value):
            number = {"type": "uint32" if isinstance(value, int) else "float64"}
            text = {"type": "string"} if self._is_loose else {"enum": [value]}
            properties[path[0]] = text if isinstance(value, str) else number

    def _accepts(self, schema: Any, value: Any) -> bool:
        if not isinstance(schema, dict):
            return schema is True
        dialect = {"$schema": self.source["$schema"]} if "$schema" in self.source else {}
        try:
            alone = Schema(dialect | schema, jtd=self._jtd)
            alone.check()
        except ChainError:  # It refers to something else, which may serve other fields too.
            return False
        return not alone.errors(value)

    def _local_target(self, reference: str) -> Any:
        if not reference.startswith("#/"):
            return pointers.ABSENT
        return pointers.get(self.source, pointers.split(reference[1:]))


def _holds_its_own_kind(schema: Schema) -> bool:
    """Whether the rules of the document itself are those of something inside it too."""
    found = targets(schema.draft7)
    reached, waiting = reach(found), list[Any]([{"$ref": "#"}])
    for rules in waiting:
        if reference := rules.get("$ref"):
            if reference in reached[reference]:
                return True
            waiting.append(found[reference])
        waiting += (
            branch for word in ("allOf", "anyOf", "oneOf") for branch in rules.get(word, ())
        )
    return False
