"""`portside types`: a TypedDict for each version, in stubs, so that no porter runs any of it."""

import json
import warnings
from pathlib import Path
from typing import Any

from ... import pointers
from ...chain import Chain
from ...project import Project, ProjectError
from ...project.references import targets
from ...schemas.subschemas import map_subschemas
from ...stamps import Field
from ..state.files import write_text
from ..state.snapshot import DomainState, take_snapshot

_HEADER = "# Written by `portside types`. Import it under `if TYPE_CHECKING:`."


def write_types(project: Project, domain: str | None = None) -> list[Path]:
    """In each domain's folder, `types/vN.pyi` defines `VN`."""
    written = []
    for state in take_snapshot(project).require(domain):
        if state.chain is None or state.folder is None:
            continue
        for version in range(state.floor, state.current + 1):
            written.append(write_text(stub_path(state, version), _stub(state.chain, version)))
        write_text(state.path("types/__init__.pyi"), f"{_HEADER}\n")
    return written


def stub_path(state: DomainState, version: int) -> Path:
    return state.path(f"types/v{version}.pyi")


def _stub(chain: Chain, version: int) -> str:
    import datamodel_code_generator as generator

    schema = _without_descriptions(chain.schema_of(version).draft7)
    found = targets(schema) | {"#": schema}
    for pointer in chain.stamp.pointers if isinstance(chain.stamp, Field) else ():
        _loosen_stamp(schema, pointers.split(pointer), found)
    try:
        # It warns of each rule that a type cannot express.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            source = generator.generate(
                json.dumps(schema),
                input_file_type=generator.InputFileType.JsonSchema,
                output_model_type=generator.DataModelType.TypingTypedDict,
                target_python_version=generator.PythonVersion.PY_311,
                class_name=f"V{version}",
                custom_file_header=_HEADER,
                use_closed_typed_dict=False,
                use_double_quotes=True,
                formatters=[generator.Formatter.BUILTIN],
            )
    except generator.Error as error:
        raise ProjectError(f"{chain.id}: no types for version {version}: {error}") from None
    return f"{str(source).rstrip()}\n"


def _without_descriptions(schema: dict[str, Any]) -> dict[str, Any]:
    result = map_subschemas(schema, _without_descriptions)
    result.pop("description", None)
    return result


def _loosen_stamp(schema: dict[str, Any], path: tuple[str, ...], found: dict[str, Any]) -> None:
    """The runner writes the stamp, so a porter may leave it out."""
    if "$ref" in schema:
        _loosen_stamp(found[schema["$ref"]], path, found)
    for keyword in ("allOf", "anyOf", "oneOf"):
        for branch in schema.get(keyword, ()):
            _loosen_stamp(branch, path, found)
    if path[1:]:
        _loosen_stamp(schema.get("properties", {}).get(path[0], {}), path[1:], found)
    elif "required" in schema:
        schema["required"] = [name for name in schema["required"] if name != path[0]]
