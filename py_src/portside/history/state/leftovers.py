"""Values that earlier steps left in an open object, under a name that is now used again.

The old schema of the new step no longer mentions them, but users' documents still hold them.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...chain import Chain
from ...errors import PortingError
from ...pointers import ABSENT
from ...project import run_step
from ...schemas import Schema
from .diff import schema_diff
from .exercise import Exercise, values_at
from .pairing import Path
from .shapes import Shape


@dataclass(frozen=True)
class Leftover:
    path: Path
    shape: Shape
    """What the field could hold before it was removed."""
    document: Any
    """One that has such a value when it reaches the new step."""


def leftovers(chain: Chain, version: int, new: Schema) -> Iterator[Leftover]:
    """For the step from `version` to the schema `new`. The chain need not have that step yet."""
    changes = schema_diff(chain.schema_of(version), new)
    added = [change for change in changes if change.kind == "field-added"]
    for earlier in range(chain.min_supported_version, version) if added else ():
        schemas = chain.schema_of(earlier), chain.schema_of(earlier + 1)
        exercise = Exercise(*schemas, chain.stamp, earlier)
        for removed in exercise.changes:
            paths = [change.path for change in added if change.pointer == removed.pointer]
            if removed.kind != "field-removed" or removed.breaks or not removed.old or not paths:
                continue
            if (example := exercise.example(removed)) is not ABSENT:
                with suppress(PortingError):
                    document = ported(chain, example, earlier, version)
                    yield from (
                        Leftover(path, removed.old, document)
                        for path in paths
                        if values_at(document, path)
                    )


def ported(chain: Chain, document: Any, version: int, wanted: int) -> Any:
    """A document of `version` as it is at a later one. Raises PortingError."""
    for passed in range(version, wanted):
        document = run_step(chain, passed, document).document
    return document
