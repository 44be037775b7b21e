"""Write a schema so that it stands alone, and no later edit of another file can change it."""

from collections import Counter
from pathlib import Path
from typing import Any

from ...errors import ChainError
from ...folders import SCHEMA_NAMES
from ...project.references import reach, targets
from ...schemas import Schema
from ...schemas.subschemas import DRAFT7, map_subschemas
from ..state.files import write_bytes, write_json


def freeze(folder: Path, schema: Schema, file: Path | None = None) -> Path:
    """`file` is where the schema was read from. Its layout is kept, so git sees a plain copy."""
    path, source = folder / SCHEMA_NAMES[schema.jtd], frozen_source(schema)
    (folder / SCHEMA_NAMES[not schema.jtd]).unlink(missing_ok=True)
    if file is not None and source is schema.source:
        return write_bytes(path, file.read_bytes())
    return write_json(path, source)


def frozen_source(schema: Schema) -> Any:
    """The schema as it was written or, if it refers to other files, in draft 7 with their rules."""
    try:
        Schema(schema.source, jtd=schema.jtd).check()
    except ChainError:
        return _with_only_shared_definitions(schema.draft7)
    return schema.source


def _with_only_shared_definitions(draft7: dict[str, Any]) -> dict[str, Any]:
    """A definition that is used once reads better in its place, and takes no more room there."""
    found, uses = targets(draft7), Counter[str]()

    def count(rules: dict[str, Any]) -> None:
        uses.update([rules["$ref"]] if "$ref" in rules else [])
        map_subschemas(rules, count)

    for target in found.values():
        count(target)
    shared = [name for name, reached in reach(found).items() if uses[name] > 1 or name in reached]

    def expand(rules: dict[str, Any]) -> dict[str, Any]:
        if "$ref" not in rules:
            return map_subschemas(rules, expand)
        return rules if rules["$ref"] in shared else expand(found[rules["$ref"]])

    kept = {name.rpartition("/")[2]: expand(found[name]) for name in shared if name != "#"}
    return {"$schema": DRAFT7, **expand(found["#"]), **({"definitions": kept} if kept else {})}
