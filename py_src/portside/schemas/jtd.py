"""JSON Type Definition (RFC 8927) to draft 7."""

from typing import Any, NamedTuple

from .. import pointers
from ..errors import ChainError
from .subschemas import DRAFT7, DefinitionNames, reject_endless_references, with_default

_LEAP_YEAR = r"(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)"
_DAY = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
_TIME = r"(?:[01]\d|2[0-3]):(?:[0-5]\d:[0-5]\d|59:60)(?:\.\d+)?"
# As lenient as Ajv, which most apps used to validate what they have stored.
_TIMESTAMP = (
    rf"^(?:\d{{4}}-(?:{_DAY})|{_LEAP_YEAR}-02-29)[Tt\s]{_TIME}(?:[Zz]|[+-]\d\d(?::?\d\d)?)$"
)

_TYPES: dict[str, dict[str, Any]] = {
    "boolean": {"type": "boolean"},
    "string": {"type": "string"},
    "timestamp": {"type": "string", "pattern": _TIMESTAMP},
    "float32": {"type": "number"},
    "float64": {"type": "number"},
}
for _bits in (8, 16, 32):
    _half = 2 ** (_bits - 1)
    _TYPES[f"int{_bits}"] = {"type": "integer", "minimum": -_half, "maximum": _half - 1}
    _TYPES[f"uint{_bits}"] = {"type": "integer", "minimum": 0, "maximum": 2 * _half - 1}

_PROPERTY_KEYWORDS = {"properties", "optionalProperties"}
Path = tuple[str, ...]


class _Context(NamedTuple):
    names: dict[str, str]
    """The name that each definition has in draft 7."""
    keeps_defaults: bool


def to_draft7(source: Any, *, defaults: bool = False) -> dict[str, Any]:
    definitions = _object(_object(source, ()).get("definitions", {}), ("definitions",))
    namer = DefinitionNames()
    names = {name: namer.new(name) for name in definitions}
    context = _Context(names, defaults)
    body = _schema({k: v for k, v in source.items() if k != "definitions"}, (), context)
    result = {"$schema": DRAFT7, **({"allOf": [body]} if "$ref" in body else body)}
    if definitions:
        result["definitions"] = {
            names[name]: _schema(schema, ("definitions", name), context)
            for name, schema in definitions.items()
        }
    reject_endless_references(result)
    return result


def _schema(schema: Any, path: Path, context: _Context) -> dict[str, Any]:
    form = _object(schema, path).keys() - {"nullable", "metadata"}
    metadata = _object(schema.get("metadata", {}), (*path, "metadata"))
    description = metadata.get("description")
    nullable = schema.get("nullable", False)
    _require(isinstance(nullable, bool), path, "nullable must be true or false")
    result = _form(schema, form, path, context)
    if nullable and "enum" in result:
        result = {"type": ["string", "null"], "enum": [*result["enum"], None]}
    elif nullable and "type" in result:
        result = {**result, "type": [result["type"], "null"]}
    elif nullable and result:
        result = {"anyOf": [{"type": "null"}, result]}
    if isinstance(description, str) and "$ref" not in result:
        result = {"description": description, **result}
    return with_default(result, metadata) if context.keeps_defaults else result


def _form(schema: Any, form: set[str], path: Path, context: _Context) -> dict[str, Any]:
    if not form:
        return {}
    if form == {"type"}:
        _require(str(schema["type"]) in _TYPES, path, f"type must be one of {', '.join(_TYPES)}")
        return dict(_TYPES[schema["type"]])
    if form == {"ref"}:
        known = isinstance(schema["ref"], str) and schema["ref"] in context.names
        _require(known, path, f"there is no definition {schema['ref']!r}")
        return {"$ref": f"#/definitions/{context.names[schema['ref']]}"}
    if form == {"enum"}:
        members = schema["enum"]
        strings = isinstance(members, list) and all(isinstance(m, str) for m in members)
        _require(
            strings and 0 < len(members) == len(set(members)), path, "enum lists unique strings"
        )
        return {"type": "string", "enum": list(members)}
    if form == {"elements"}:
        return {"type": "array", "items": _schema(schema["elements"], (*path, "elements"), context)}
    if form == {"values"}:
        value = _schema(schema["values"], (*path, "values"), context)
        return {"type": "object", "additionalProperties": value}
    if form == {"discriminator", "mapping"}:
        return _discriminator(schema, path, context)
    is_object = form & _PROPERTY_KEYWORDS and form <= {*_PROPERTY_KEYWORDS, "additionalProperties"}
    _require(bool(is_object), path, f"{', '.join(sorted(form))} is not one of JTD's forms")
    return _properties(schema, path, context)


def _properties(schema: dict[str, Any], path: Path, context: _Context) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    for keyword in ("properties", "optionalProperties"):
        for name, subschema in _object(schema.get(keyword, {}), (*path, keyword)).items():
            _require(name not in properties, path, f"{name!r} is both required and optional")
            properties[name] = _schema(subschema, (*path, keyword, name), context)
    is_open = schema.get("additionalProperties", False)
    _require(isinstance(is_open, bool), path, "additionalProperties must be true or false")
    return {
        "type": "object",
        "properties": properties,
        "required": list(schema.get("properties", ())),
        "additionalProperties": is_open,
    }


def _discriminator(schema: dict[str, Any], path: Path, context: _Context) -> dict[str, Any]:
    tag = schema["discriminator"]
    _require(isinstance(tag, str), path, "discriminator must be a string")
    variants = []
    for value, subschema in _object(schema["mapping"], (*path, "mapping")).items():
        where = (*path, "mapping", value)
        variant = _schema(subschema, where, context)
        is_object = "properties" in variant and variant["type"] == "object"
        _require(is_object, where, "a mapping's value has properties and is not nullable")
        _require(tag not in variant["properties"], where, f"{tag!r} is the discriminator")
        variant["properties"] = {tag: {"type": "string", "enum": [value]}, **variant["properties"]}
        variant["required"] = [tag, *variant["required"]]
        variants.append(variant)
    return {"anyOf": variants} if variants else {"not": {}}


def _object(value: Any, path: Path) -> dict[str, Any]:
    _require(isinstance(value, dict), path, "it must be an object")
    return dict(value)


def _require(condition: bool, path: Path, message: str) -> None:
    if not condition:
        where = pointers.join(path) or "the top level"
        raise ChainError(f"it is not a valid JTD schema at {where}: {message}")
