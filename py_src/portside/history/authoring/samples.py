"""Sort the sample documents of `new --infer` by their versions, and give each version a schema."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from ... import pointers, values
from ...errors import InvalidValueError, quote
from ...pointers import ABSENT
from ...project import ProjectError
from ...project.fixtures import read_json
from ...stamps import Envelope, Field, Stamp
from .inference import infer_schemas
from .stamp_choice import REDUX_POINTER, USUAL_POINTER

Documents = dict[str, Any]
"""By the name that each would have as a fixture."""

_HIGHEST_LIKELY_VERSION = 100
_DIGITS = re.compile(r"[0-9]+")


@dataclass(frozen=True)
class Samples:
    stamp: Stamp | None
    """None if the samples do not say their version."""
    floor: int
    documents: list[Documents]
    """Those of each version, from `floor` on."""
    schemas: list[Any]


def read_samples(
    files: Sequence[Path], pointer: str | None, envelope: str | None, *, is_stamped: bool
) -> Samples:
    """Unless the user has said that the samples have a stamp, they must show it."""
    stored = _read(files)
    if envelope is not None:
        return _in_envelopes(stored, Envelope(envelope))
    if pointer is None and all(_has(document, REDUX_POINTER) for document in stored.values()):
        pointer = REDUX_POINTER
    elif pointer is None and is_stamped:
        pointer = USUAL_POINTER
    path = pointers.split(pointer or USUAL_POINTER)
    found = [pointers.get(document, path) for document in stored.values()]
    labels = [label for label in found if label is not ABSENT]
    if labels and pointer:
        return _by_field(stored, pointer, labels)
    if _are_consecutive(labels) and max(labels) <= _HIGHEST_LIKELY_VERSION:
        samples = _by_field(stored, USUAL_POINTER, labels)
        # A number that changes while the shape does not is the app's own, such as a revision.
        is_objects = all(isinstance(document, dict) for document in stored.values())
        if is_objects and all(older != newer for older, newer in pairwise(samples.schemas)):
            return samples
    return Samples(None, 0, [stored], infer_schemas([list(stored.values())]))


def _has(document: Any, pointer: str) -> bool:
    return pointers.get(document, pointers.split(pointer)) is not ABSENT


def _read(files: Sequence[Path]) -> Documents:
    stored: Documents = {}
    for file in files:
        name = re.sub(r"[^a-z0-9_]+", "-", file.stem.lower()).strip("-") or "sample"
        if name in stored:
            name += f"--{len(stored) + 1}"
        stored[name] = read_json(file)
    return stored


def _in_envelopes(stored: Documents, stamp: Envelope) -> Samples:
    try:
        claims = {name: stamp.read(value, 0) for name, value in stored.items()}
    except InvalidValueError as error:
        raise ProjectError(f"a sample's envelope is not valid {error}") from None
    if any(claim.document is ABSENT for claim in claims.values()):
        raise ProjectError("a sample's envelope has no data")
    versions = {name: claim.version for name, claim in claims.items()}
    if not _are_consecutive(list(versions.values())):
        seen = ", ".join(map(str, sorted(set(versions.values()))))
        raise ProjectError(f"the samples have the versions {seen}: add one for each between them")
    documents = {name: claim.document for name, claim in claims.items()}
    return _grouped(stamp, documents, versions, lambda document: document)


def _by_field(stored: Documents, pointer: str, labels: list[Any]) -> Samples:
    has_unstamped = len(labels) < len(stored)
    if _are_consecutive(labels):
        stamp = Field(pointer, missing=max(min(labels) - 1, 0) if has_unstamped else None)
    else:
        for label in labels:
            if not isinstance(label, str | int | float) or isinstance(label, bool):
                raise ProjectError(
                    f"a sample has {quote(label)} at {pointer}, which cannot be a version"
                )
        ordered = sorted(set(labels), key=_numbers)
        if has_unstamped:  # They need a label too, although it is never written.
            ordered.insert(0, _DIGITS.sub("0", ordered[0]) if isinstance(ordered[0], str) else 0)
        stamp = Field(pointer, missing=0 if has_unstamped else None, labels=ordered)
    versions = {name: stamp.read(document, 0).version for name, document in stored.items()}
    *parents, last = pointers.split(pointer)

    def without_stamp(document: Any) -> Any:
        document = values.copy(document)
        if isinstance(holder := pointers.get(document, parents), dict):
            holder.pop(last, None)
        return document

    return _grouped(stamp, stored, versions, without_stamp)


def _grouped(
    stamp: Stamp, documents: Documents, versions: dict[str, int], shape_of: Callable[[Any], Any]
) -> Samples:
    floor = min(versions.values())
    groups: list[Documents] = [{} for _ in range(floor, max(versions.values()) + 1)]
    for name, document in documents.items():
        groups[versions[name] - floor][name] = document
    schemas = infer_schemas([list(map(shape_of, group.values())) for group in groups])
    return Samples(stamp, floor, groups, schemas)


def _are_consecutive(labels: list[Any]) -> bool:
    if not labels or not all(type(label) is int and label >= 0 for label in labels):
        return False
    return len(set(labels)) == int(max(labels) - min(labels)) + 1


def _numbers(label: Any) -> list[float]:
    return (
        [float(digits) for digits in _DIGITS.findall(label)] if isinstance(label, str) else [label]
    )
