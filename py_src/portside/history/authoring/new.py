"""`portside new`: register a domain."""

import json
import keyword
import re
import shutil
from pathlib import Path
from typing import Any

from ... import pointers
from ...chain import Chain
from ...errors import ChainError
from ...folders import SCHEMA_NAMES, STEP_FOLDER
from ...project import Project, ProjectError
from ...project.fixtures import read_json
from ...project.references import inline
from ...schemas import Schema
from ...schemas.subschemas import DRAFT7
from ...stamps import Envelope, Field
from ..state.exports import exported_schemas
from ..state.files import Scaffold, write_json, write_text
from ..state.lock import read_lock, update_lock
from ..state.snapshot import LIVE, take_snapshot
from ..state.stamping import StampAdmitter
from .freezing import frozen_source

_PLACEHOLDER = {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"}
_JTD_ONLY = {"optionalProperties", "elements", "values", "mapping"}
_NO_RULES = {"$schema", "$id", "$comment", "title", "description"}
_DECLARATION = """\
from portside import Chain, {kind}

chain = Chain.from_package(
    __name__,
    id="{id}",
    stamp={kind}({arguments}),
{floor})
"""


def new(
    project: Project,
    domain: str,
    schema: Path | None = None,
    version: int = 0,
    *,
    stamp: str = "/version",
    envelope: str | None = None,
    jtd: bool = False,
) -> Scaffold:
    """Without a `schema` file, the domain gets the app's exported schema, or one to fill in."""
    folder = project.package_folder / _folder_name(domain)
    if any(state.id == domain for state in take_snapshot(project).require()):
        raise ProjectError(f"{domain} is registered: to change it, run `portside bump {domain}`")
    if folder.exists() or folder.with_suffix(".py").exists():
        raise ProjectError(f"{folder} is in the way of the domain {domain}")
    read_lock(project.root)  # Refuse a lock that cannot be updated before anything is written.
    try:
        Chain(id=domain, stamp=Field(stamp), schema=True, floor=version)
        live = _read_schema(project, domain, schema, jtd)
        is_given = live.source is not _PLACEHOLDER
        rules = inline(live.draft7)
        if envelope is None and "object" not in rules.get("type", "object"):
            envelope = domain  # Only an object can hold a stamp.
        if envelope is None:
            arguments, source, advice = _field(live, stamp, version)
        else:
            arguments, source, advice = json.dumps(Envelope(envelope).format), live.source, []
        declaration = _DECLARATION.format(
            kind="Field" if envelope is None else "Envelope",
            id=domain,
            arguments=arguments,
            floor=f"    floor={version},\n" if version else "",
        )
        written = [
            write_text(folder / "__init__.py", declaration),
            write_json(folder / SCHEMA_NAMES[live.jtd], source),
        ]
        snapshot = take_snapshot(project)
        states = snapshot.require(domain)
    except ChainError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise ProjectError(str(error)) from None
    update_lock(project, snapshot, states, lambda name: name != LIVE or not is_given)
    if not is_given:
        advice.append(f"Describe what the app stores in {folder.name}/{LIVE}.")
    return Scaffold(written, advice)


def _folder_name(domain: str) -> str:
    name = re.sub(r"[^a-z0-9]", "_", domain.lower())
    is_usable = name.isidentifier() and not keyword.iskeyword(name)
    return name if is_usable and not STEP_FOLDER.fullmatch(name) else f"domain_{name}"


def _read_schema(project: Project, domain: str, path: Path | None, jtd: bool) -> Schema:
    if path is None:
        source = exported_schemas(project).get(domain, _PLACEHOLDER)
    else:
        source, jtd = read_json(path), jtd or path.name.endswith(".jtd.json")
    if not jtd and isinstance(source, dict) and source.keys() & _JTD_ONLY:
        # As JSON Schema its keywords would be ignored, and anything would be valid.
        raise ProjectError(f"this is JSON Type Definition: run `portside new {domain}` with --jtd")
    schema = Schema(source, jtd=jtd)
    try:
        schema.check()
    except ChainError:
        if path is None or jtd:
            raise
        path = path.resolve()  # It may refer to the files around it, which stay behind.
        return Schema(frozen_source(Schema.from_file(path, Path(path.anchor))))
    says_something = not jtd and isinstance(source, dict) and source.keys() - _NO_RULES
    if says_something and inline(schema.draft7).keys() <= _NO_RULES:
        raise ProjectError(
            "this has no rule at its top level, so anything would be valid: give the schema of "
            "one document, not a document itself or a collection of schemas"
        )
    return schema


def _field(live: Schema, pointer: str, version: int) -> tuple[str, Any, list[str]]:
    """The Field's arguments, the schema to write, and advice."""
    rules, is_required = inline(live.draft7), True
    for token in pointers.split(pointer):
        is_required &= token in rules.get("required", ())
        rules = rules.get("properties", {}).get(token, {})
    # `missing` is never written, so a schema that requires the stamp cannot have it.
    arguments = json.dumps(pointer) + ("" if is_required else ", missing=0")
    if '"$ref"' not in json.dumps(rules) and Schema({"$schema": DRAFT7, **rules}).errors(version):
        advice = (
            f"The schema does not allow {version} at {pointer}. If the app spells its versions "
            "otherwise, set floor= and the Field's labels= in __init__.py."
        )
        return arguments, live.source, [advice]
    source = StampAdmitter(live, Field(pointer), version).source if version else live.source
    return arguments, source, []
