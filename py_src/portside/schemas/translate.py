"""JSON Schema of any supported dialect to self-contained draft 7."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from .. import values
from ..errors import ChainError, InvalidValueError
from . import unevaluated
from .dialects import Dialect, check_against_metaschema, declared_dialect, dialect_of
from .files import SchemaFiles
from .keywords import dependencies, draft7_keywords, has_property, or_null, rules_of
from .subschemas import (
    DRAFT7,
    DefinitionNames,
    map_subschemas,
    references_in,
    reject_endless_references,
    with_default,
)
from .unevaluated import Applied, Draft7

_UNEVALUATED = {
    "unevaluatedProperties": unevaluated.for_properties,
    "unevaluatedItems": unevaluated.for_items,
}


def to_draft7(
    source: Any, name: str, root: Path | None, *, nullable: bool = True, defaults: bool = False
) -> Draft7:
    """The schema may refer to files under `root`. The flags say which of those keywords count."""
    try:
        source = values.copy(source)
    except InvalidValueError as error:
        raise ChainError(f"it is not JSON {error}") from None
    files = SchemaFiles(name, source, root)
    translated = _Translator(source, files, nullable, defaults).translate()
    reject_endless_references(translated)
    return translated


class _Place(NamedTuple):
    """A schema, with what is needed to read it."""

    schema: Any
    dialect: Dialect
    resolver: Any

    def inside(self, subschema: Any) -> "_Place":
        resource = self.dialect.specification.create_resource(subschema)
        return _Place(subschema, self.dialect, self.resolver.in_subresource(resource))


class _Translator:
    """Every reference's target is moved to the top-level `definitions`."""

    def __init__(self, source: Any, files: SchemaFiles, nullable: bool, defaults: bool) -> None:
        self._source, self._files = source, files
        self._nullable, self._defaults = nullable, defaults
        self._dialect = dialect_of(source)
        self._other_dialects: dict[int, Dialect] = {}
        """By `id`, for each object in a file that declares another dialect than the source's."""
        self._references = {id(source): "#"}
        # Translated one after another: a long line of references would exhaust the stack.
        self._targets: list[tuple[str, _Place]] = []
        self._names = DefinitionNames()
        self._translating = "#"
        self._retested: list[tuple[str, Draft7]] = []
        """Branches that an `unevaluated…` keyword tests again, and the target that holds each."""

    def translate(self) -> Draft7:
        check_against_metaschema(self._source, self._dialect)
        root, uri = self._dialect.specification.create_resource(self._source), self._files.uri
        registry: Registry[Any] = Registry(retrieve=cache(self._retrieve))  # type: ignore[call-arg]
        try:
            resolver = registry.with_resource(uri, root).crawl().resolver(uri)
        except ValueError as error:
            raise ChainError(f"it has an $id that is not a URI: {error}") from None
        self._root = _Place(None, self._dialect, resolver).inside(self._source)
        translated = {"#": self._schema(self._root)}
        for reference, target in self._targets:  # The list grows as they are translated.
            self._translating = reference
            translated[reference] = self._schema(target)
        self._reject_recursive_retests(translated)
        body = translated.pop("#")
        if "$ref" in body:
            body = {"allOf": [body]}  # Draft 7 ignores whatever stands beside a reference.
        definitions = {name.rpartition("/")[2]: schema for name, schema in translated.items()}
        return {"$schema": DRAFT7, **body, **({"definitions": definitions} if definitions else {})}

    def _retrieve(self, uri: str) -> Resource[Any]:
        contents = self._files.read(uri)
        dialect = declared_dialect(contents) or self._dialect
        check_against_metaschema(contents, dialect)
        if dialect != self._dialect:
            self._other_dialects |= dict.fromkeys(map(id, _objects(contents)), dialect)
        return dialect.specification.create_resource(contents)

    def _schema(self, place: _Place) -> Draft7:
        if isinstance(place.schema, bool):
            return {} if place.schema else {"not": {}}
        if (declared_dialect(place.schema) or place.dialect).uri != place.dialect.uri:
            raise ChainError(f"$schema must be the same throughout a file: use {place.dialect.uri}")
        rules = rules_of(place.schema, place.dialect)
        result = map_subschemas(draft7_keywords(rules), lambda s: self._schema(place.inside(s)))
        for keyword in [keyword for keyword in _UNEVALUATED if keyword in rules]:
            for closing in self._closing(keyword, place):
                _add(result, closing)
        references = [self._reference(*target) for target in self._targets_of(rules, place)]
        if len(references) == 1 and result.keys() <= {"description"}:
            result = references[0]
        elif references:
            result["allOf"] = [*references, *result.get("allOf", ())]
        if self._nullable and any(map(_is_nullable, rules.get("oneOf", ()))):
            # Null must not fail because a second branch allows it too.
            _add(result, or_null({"oneOf": result.pop("oneOf")}))
        if self._nullable and _is_nullable(place.schema):
            result = or_null(result)
        return with_default(result, place.schema) if self._defaults else result

    def _targets_of(self, rules: dict[str, Any], place: _Place) -> Iterator[tuple[str, _Place]]:
        if "$ref" in rules:
            yield rules["$ref"], self._lookup(rules["$ref"], place)
        if "$recursiveRef" in rules:
            target = self._lookup(rules["$recursiveRef"], place)
            if _is_recursive_anchor(target) and not _is_recursive_anchor(self._root):
                raise ChainError(
                    "$recursiveRef is not supported where its target depends on the way that "
                    "leads to it: use $ref"
                )
            yield rules["$recursiveRef"], self._root if _is_recursive_anchor(target) else target

    def _lookup(self, reference: str, place: _Place) -> _Place:
        try:
            target = place.resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError, AttributeError) as error:
            cause: BaseException | None = error
            while cause is not None and not isinstance(cause, ChainError):
                cause = cause.__cause__
            cause = cause or ChainError("there is nothing there")
            raise type(cause)(f"$ref {reference!r}: {cause}") from None
        dialect = self._other_dialects.get(id(target.contents), self._dialect)
        if id(target.contents) not in self._references and not isinstance(target.contents, bool):
            # The metaschema does not look under unknown keywords, where a target may be.
            check_against_metaschema(target.contents, dialect)
        return _Place(target.contents, dialect, target.resolver)

    def _reference(self, written: str, target: _Place) -> Draft7:
        if isinstance(target.schema, bool):
            return self._schema(target)
        if id(target.schema) not in self._references:
            name = self._names.new(unquote(written).rpartition("/")[2].removesuffix(".json"))
            self._references[id(target.schema)] = f"#/definitions/{name}"
            self._targets.append((f"#/definitions/{name}", target))
        return {"$ref": self._references[id(target.schema)]}

    def _closing(self, keyword: str, place: _Place) -> list[Draft7]:
        rule = place.schema[keyword]
        rest = False if rule is False else self._schema(place.inside(rule))
        if rest == {}:
            return []
        own, *others = self._applied(place, list, ())
        own = own._replace(rules={word: r for word, r in own.rules.items() if word != keyword})
        return _UNEVALUATED[keyword]([own, *others], rest)

    def _applied(
        self, place: _Place, conditions: Callable[[], list[Draft7]], trail: tuple[int, ...]
    ) -> Iterator[Applied]:
        """This schema, and all that apply to the same value through it."""
        if isinstance(place.schema, bool) or id(place.schema) in trail:
            return  # A reference that leads back to itself is refused later.
        rules, trail = rules_of(place.schema, place.dialect), (*trail, id(place.schema))

        def translated(subschema: Any) -> Draft7:
            result = self._schema(place.inside(subschema))
            self._retested.append((self._translating, result))
            return result

        def only_if(subschema: Any, condition: Any) -> Iterator[Applied]:
            more = cache(lambda: [*conditions(), translated(condition)])
            return self._applied(place.inside(subschema), more, trail)

        counts_contains = "contains" in rules and "prefixItems" in place.dialect.keywords
        contains = cache(partial(translated, rules["contains"])) if counts_contains else None
        yield Applied(rules, conditions, contains)
        for _, target in self._targets_of(rules, place):
            yield from self._applied(target, conditions, trail)
        for branch in rules.get("allOf", ()):
            yield from self._applied(place.inside(branch), conditions, trail)
        for branch in (*rules.get("anyOf", ()), *rules.get("oneOf", ())):
            yield from only_if(branch, branch)
        if "if" in rules:
            yield from only_if(rules["if"], rules["if"])
            yield from only_if(rules.get("then", True), rules["if"])
            yield from only_if(rules.get("else", True), {"not": rules["if"]})
        for name, rule in dependencies(rules):
            yield from only_if(rule, has_property(name))

    def _reject_recursive_retests(self, translated: dict[str, Draft7]) -> None:
        """In a tree, testing a branch twice would double the time with each level."""
        direct = cache(lambda reference: references_in(translated[reference]))
        for holder, branch in self._retested:
            seen = references_in(branch)
            waiting = list(seen)
            while waiting:
                new = direct(waiting.pop()) - seen
                seen |= new
                waiting += new
            if holder in seen:
                raise ChainError(
                    "unevaluatedProperties and unevaluatedItems are not supported over branches "
                    "that refer back to them: close each branch"
                )


def _add(schema: Draft7, closing: Draft7) -> None:
    """Where it can, this gives the plain closed object that types and messages show best."""
    if "additionalProperties" not in closing:
        schema["allOf"] = [*schema.get("allOf", ()), closing]
        return
    for keyword in closing.keys() & {"properties", "patternProperties"}:
        closing[keyword] |= schema.get(keyword, {})
    schema.update(closing)


def _is_nullable(schema: Any) -> bool:
    return isinstance(schema, dict) and schema.get("nullable") is True


def _is_recursive_anchor(place: _Place) -> bool:
    return isinstance(place.schema, dict) and place.schema.get("$recursiveAnchor") is True


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _objects(item)
