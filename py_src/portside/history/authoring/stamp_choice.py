"""Where a new domain keeps its version. It must never be a place that the app already uses."""

from dataclasses import dataclass
from typing import Any

from ... import pointers
from ...project import ProjectError
from ...schemas import Schema
from ...schemas.subschemas import DRAFT7
from ...stamps import Envelope, Field, Stamp
from ..state.fields import Fields, Rules

USUAL_POINTER = "/version"
SPARE_POINTER = "/schemaVersion"
REDUX_POINTER = "/_persist/version"
REDUX_DEFAULT = -1
"""redux-persist stores this version for an app that has never set one."""
_FREE_POINTERS = (USUAL_POINTER, SPARE_POINTER, "/portsideVersion")
_OF_OBJECTS = {"properties", "required", "additionalProperties", "patternProperties"}
_OF_NUMBERS = {"type", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}


@dataclass(frozen=True)
class StampChoice:
    stamp: Stamp
    version: int
    """The version that users' documents have."""
    advice: str | None = None
    admits_version: bool = True
    """False if the schema spells the version otherwise, which its author has to sort out."""


def choose_stamp(
    domain: str, live: Schema, pointer: str | None, version: int | None
) -> StampChoice:
    """With a `pointer` or a `version`, the user has said that the documents hold a stamp."""
    fields = Fields(live)
    is_object = fields.always(_is_object)
    if pointer is None and fields.mentions(pointers.split(REDUX_POINTER)):
        pointer = REDUX_POINTER
    if pointer == REDUX_POINTER and version in (None, REDUX_DEFAULT):
        advice = (
            f"The version is redux-persist's, and starts at its default of {REDUX_DEFAULT}. If the "
            "app has set `version: N`, delete the domain's folder and register it again with "
            "--version N."
        )
        return StampChoice(Field(pointer, labels=[REDUX_DEFAULT]), 0, advice)
    if pointer is None and version is None:
        return _unasked(domain, fields, is_object)
    if fields.always(lambda rules: "object" not in rules.get("type", "object")):
        return StampChoice(Envelope(domain), version or 0)
    if not is_object and not version and _names_other_types(fields):
        raise ProjectError(
            f"a document may be something else than an object, which has no room for {pointer}: "
            f"run `portside new {domain}` with --envelope {domain} instead"
        )
    return _field(fields, pointer or USUAL_POINTER, version or 0)


def _unasked(domain: str, fields: Fields, is_object: bool) -> StampChoice:
    if is_object and not any(map(_is_map, fields.rules_at(()))):
        pinned = _pinned_number(fields)
        if pinned is not None:
            is_required = fields.requires(pointers.split(USUAL_POINTER))
            advice = (
                f"The schema allows only {pinned} at {USUAL_POINTER}, so the domain starts at "
                f"version {pinned}."
            )
            stamp = Field(USUAL_POINTER, missing=None if is_required else pinned)
            return StampChoice(stamp, pinned, advice)
        if _looks_like_zustands(fields):
            # A stamp elsewhere is no safe choice here, because zustand would not store it.
            raise ProjectError(
                f"this looks like what zustand's persist stores, but {USUAL_POINTER} may also be "
                f"the app's own number. Run `portside new {domain}` again with --stamp "
                f"{USUAL_POINTER} if it is zustand's, and with --version N too if persist has "
                f"`version: N`. Otherwise pass --stamp {SPARE_POINTER}"
            )
        for pointer in _FREE_POINTERS:
            if not fields.mentions(pointers.split(pointer)):
                advice = (
                    f"The schema has its own {USUAL_POINTER}, so Portside keeps the version at "
                    f"{pointer}. If {USUAL_POINTER} says only which shape a document has, delete "
                    f"the domain's folder and register it again with --stamp {USUAL_POINTER}."
                )
                stamp = Field(pointer, missing=0)
                return StampChoice(stamp, 0, None if pointer == USUAL_POINTER else advice)
    advice = "A document has no free field for its version, so it is saved in an envelope."
    return StampChoice(Envelope(domain), 0, advice)


def _field(fields: Fields, pointer: str, version: int) -> StampChoice:
    path = pointers.split(pointer)
    # `missing` is never written, so a schema that requires the stamp cannot have it. Above version
    # 0, a document with no stamp is reported as such, and not as too old.
    stamp = Field(pointer, missing=None if version or fields.requires(path) else 0)
    described = [rules for rules in fields.rules_at(path) if rules.keys() & {"type", "enum"}]
    if not described or any(_allows(rules, version) for rules in described):
        return StampChoice(stamp, version)
    advice = (
        f"The schema does not allow {version} at {pointer}. If the app spells its versions "
        "otherwise, list them as the Field's labels in __init__.py, such as "
        'labels=["1.0"] or labels=[Range("3.57.0", below="4.0.0")].'
    )
    return StampChoice(stamp, version, advice, admits_version=False)


def _pinned_number(fields: Fields) -> int | None:
    """A field that can only be one whole number says nothing but the document's version."""
    described = fields.rules_at(pointers.split(USUAL_POINTER))
    allowed = [member for rules in described for member in rules.get("enum", ())]
    is_open = any("type" in rules and "enum" not in rules for rules in described)
    if is_open or not allowed or any(type(m) is not int or m != allowed[0] for m in allowed):
        return None
    return allowed[0] if allowed[0] >= 0 else None


def _looks_like_zustands(fields: Fields) -> bool:
    """zustand's `persist` stores just these two fields, and its `version` is the state's shape."""
    names = {name for rules in fields.rules_at(()) for name in rules.get("properties", ())}
    is_number = any(r.get("type") in ("integer", "number") for r in fields.rules_at(["version"]))
    may_be_object = any("object" in r.get("type", "object") for r in fields.rules_at(["state"]))
    return names == {"state", "version"} and is_number and may_be_object


def _allows(rules: Rules, value: Any) -> bool:
    plain = {word: rule for word, rule in rules.items() if word in _OF_NUMBERS}
    return Schema({"$schema": DRAFT7, **plain}).accepts(value)


def _is_object(rules: Rules) -> bool:
    """A schema that has no `type`, but speaks only of properties, is meant for objects."""
    if "type" in rules:
        return rules["type"] in ("object", ["object"])
    return bool(rules.keys() & _OF_OBJECTS) and "items" not in rules


def _names_other_types(fields: Fields) -> bool:
    return any("type" in rules and not _is_object(rules) for rules in fields.rules_at(()))


def _is_map(rules: Rules) -> bool:
    """The keys of a map are the user's, so any name could be one of them."""
    rest = rules.get("additionalProperties")
    has_entries = isinstance(rest, dict) and (rest or not rules.get("properties"))
    by_pattern = rules.get("patternProperties") and not rules.get("properties")
    return bool(has_entries or by_pattern or rules.get("propertyNames"))
