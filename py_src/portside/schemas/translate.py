"""JSON Schema of draft 4, 7 or 2020-12 to self-contained draft 7."""

from collections.abc import Callable
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from .. import values
from ..errors import ChainError, InvalidValueError
from .dialects import URIS, Dialect, check_against_metaschema, dialect_of, specification_of
from .subschemas import DRAFT7, DefinitionNames, map_subschemas, reject_endless_references

_BASE = "file:///"

_SHARED = {
    *("description", "type", "enum", "allOf", "anyOf", "oneOf", "not"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "items", "minItems", "maxItems", "uniqueItems"),
    *("properties", "patternProperties", "additionalProperties", "required"),
    *("minProperties", "maxProperties"),
}
_SINCE_7 = {"const", "contains", "propertyNames", "if", "then", "else"}
_KEPT: dict[Dialect, set[str]] = {
    4: _SHARED | {"additionalItems"},
    7: _SHARED | _SINCE_7 | {"additionalItems"},
    2020: _SHARED | _SINCE_7,
}
_ALTERNATIVES = {
    "unevaluatedProperties": "list the properties in one place, with additionalProperties",
    "unevaluatedItems": "use prefixItems with items",
    "$dynamicRef": "use $ref",
    "minContains": "use contains alone, and count in the app",
    "maxContains": "use contains alone, and count in the app",
    "multipleOf": "fractions round differently in each runtime, so store whole units",
}


def to_draft7(source: Any, name: str, read_file: Callable[[str], Any]) -> dict[str, Any]:
    try:
        source = values.copy(source)
    except InvalidValueError as error:
        raise ChainError(f"it is not JSON {error}") from None
    translated = _Translator(source, read_file).translate(name)
    reject_endless_references(translated)
    return translated


class _Translator:
    """Every reference's target is moved to the top-level `definitions`."""

    def __init__(self, source: Any, read_file: Callable[[str], Any]) -> None:
        self._source = source
        self._read_file = read_file
        self._dialect = dialect_of(source, default=2020)
        self._specification = specification_of(self._dialect)
        self._references = {id(source): "#"}
        # Translated one after another: a long line of references would exhaust the stack.
        self._targets: list[tuple[str, Any]] = []
        self._names = DefinitionNames()

    def translate(self, name: str) -> dict[str, Any]:
        check_against_metaschema(self._source, self._dialect)
        root, uri = self._specification.create_resource(self._source), _BASE + quote(name)
        registry: Registry[Any] = Registry(retrieve=cache(self._retrieve))  # type: ignore[call-arg]
        try:
            resolver = registry.with_resource(uri, root).crawl().resolver(uri)
        except ValueError as error:
            raise ChainError(f"it has an $id that is not a URI: {error}") from None
        body = self._subschema(self._source, resolver)
        if "$ref" in body:
            body = {"allOf": [body]}  # Draft 7 ignores whatever stands beside a reference.
        definitions = {
            definition: self._schema(target.contents, target.resolver)
            for definition, target in self._targets  # The list grows as they are translated.
        }
        return {"$schema": DRAFT7, **body, **({"definitions": definitions} if definitions else {})}

    def _retrieve(self, uri: str) -> Resource[Any]:
        if not uri.startswith(_BASE):
            raise ChainError(f"nothing is fetched, so copy {uri} into the package")
        contents = self._read_file(unquote(uri.removeprefix(_BASE)))
        self._require_same_dialect(contents)
        check_against_metaschema(contents, self._dialect)
        return self._specification.create_resource(contents)

    def _require_same_dialect(self, schema: Any) -> None:
        if dialect_of(schema, default=self._dialect) != self._dialect:
            raise ChainError(f"$schema must be the same throughout: use {URIS[self._dialect]}")

    def _subschema(self, schema: Any, resolver: Any) -> dict[str, Any]:
        if isinstance(schema, dict):
            resolver = resolver.in_subresource(self._specification.create_resource(schema))
        return self._schema(schema, resolver)

    def _schema(self, schema: Any, resolver: Any) -> dict[str, Any]:
        if isinstance(schema, bool):
            return {} if schema else {"not": {}}
        self._require_same_dialect(schema)
        if "$ref" in schema and self._dialect != 2020:
            return self._reference(schema["$ref"], resolver)
        keywords = _draft7_keywords(schema, self._dialect)
        result = map_subschemas(keywords, lambda subschema: self._subschema(subschema, resolver))
        if "$ref" not in schema:
            return result
        reference = self._reference(schema["$ref"], resolver)
        if result.keys() <= {"description"}:
            return reference
        return {**result, "allOf": [reference, *result.get("allOf", ())]}

    def _reference(self, reference: str, resolver: Any) -> dict[str, Any]:
        try:
            target = resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError, AttributeError) as error:
            cause: BaseException | None = error
            while cause is not None and not isinstance(cause, ChainError):
                cause = cause.__cause__
            raise ChainError(f"$ref {reference!r}: {cause or 'there is nothing there'}") from None
        if isinstance(target.contents, bool):
            return self._schema(target.contents, resolver)
        if id(target.contents) not in self._references:
            # The metaschema does not look under unknown keywords, where a target may be.
            check_against_metaschema(target.contents, self._dialect)
            name = self._names.new(unquote(reference).rpartition("/")[2].removesuffix(".json"))
            self._references[id(target.contents)] = f"#/definitions/{name}"
            self._targets.append((name, target))
        return {"$ref": self._references[id(target.contents)]}


def _draft7_keywords(schema: dict[str, Any], dialect: Dialect) -> dict[str, Any]:
    """One level of a schema in draft 7's words. Its subschemas are still in `dialect`."""
    for keyword in _unportable_keywords(schema, dialect):
        raise ChainError(f"{keyword} is not supported: {_ALTERNATIVES[keyword]}")
    result = {word: value for word, value in schema.items() if word in _KEPT[dialect]}
    also: list[Any] = []
    if dialect == 4:
        for bound, flag in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
            if result.pop(flag, False):
                result[flag] = result.pop(bound)
    if dialect == 2020:
        if "prefixItems" in schema:
            result["additionalItems"] = schema.get("items", True)
            result["items"] = schema["prefixItems"]
        if schema.get("minContains") == 0:
            result.pop("contains", None)
    if result.get("items") == []:
        result["items"] = result.pop("additionalItems", True)
    dependencies = (
        ("dependentRequired", "dependentSchemas") if dialect == 2020 else ("dependencies",)
    )
    for keyword in dependencies:
        for name, rule in schema.get(keyword, {}).items():
            consequence = {"required": rule} if isinstance(rule, list) else rule
            also.append({"anyOf": [{"not": {"type": "object", "required": [name]}}, consequence]})
    if "const" in result:
        only = {"enum": [result.pop("const")]}
        also.append(only) if "enum" in result else result.update(only)
    if result.get("enum") == []:
        del result["enum"]
        also.append(False)
    if also:
        result["allOf"] = [*result.get("allOf", ()), *also]
    return result


def _unportable_keywords(schema: dict[str, Any], dialect: Dialect) -> list[str]:
    found = ["multipleOf"] if schema.get("multipleOf", 1) % 1 else []
    if dialect == 2020:
        never = ("unevaluatedProperties", "unevaluatedItems", "$dynamicRef")
        found += [keyword for keyword in never if keyword in schema]
        if "contains" in schema and schema.get("minContains", 1) > 1:
            found.append("minContains")
        if "contains" in schema and "maxContains" in schema:
            found.append("maxContains")
    return found
