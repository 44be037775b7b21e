"""Make a live schema admit the stamp of a new version."""

from collections.abc import Sequence
from typing import Any

from ... import pointers, values
from ...errors import ChainError
from ...schemas import Schema
from ...stamps import Field


class StampAdmitter:
    """Edits `source`, a copy of the schema's. Other files may serve other domains, so they stay."""

    def __init__(self, schema: Schema, stamp: Field, version: int) -> None:
        self.source = values.copy(schema.source)
        self.complete = True
        """False if the stamp is described in another file, which the author must edit."""
        self._jtd = schema.jtd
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
            self.complete &= "values" not in schema
            return
        is_required = path[0] in schema.get("properties", ())
        properties = schema.setdefault("properties" if is_required else "optionalProperties", {})
        if path[1:]:
            self._admit_jtd(properties.setdefault(path[0], {"properties": {}}), path[1:], value)
        elif not self._accepts(properties.get(path[0]), value):
            number = {"type": "uint32" if isinstance(value, int) else "float64"}
            properties[path[0]] = {"enum": [value]} if isinstance(value, str) else number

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
        target = pointers.ABSENT
        if reference.startswith("#/"):
            target = pointers.get(self.source, pointers.split(reference[1:]))
        self.complete &= target is not pointers.ABSENT
        return target
