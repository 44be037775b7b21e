"""Fingerprints that Portside 0.1.0 wrote in locks and amendments, and that are still true.

It ignored OpenAPI's `nullable`, so its fingerprint of a schema that has one differs from today's.
"""

from contextlib import suppress

from ...errors import ChainError
from ...folders import STEP_FOLDER
from . import fingerprints
from .snapshot import LIVE, DomainState


def renewed(state: DomainState | None, name: str, recorded: str | None) -> str | None:
    """Today's fingerprint of the file if `recorded` is its earlier one, or else `recorded`."""
    if state is None or state.chain is None or state.files.get(name, recorded) == recorded:
        return recorded
    step = STEP_FOLDER.fullmatch(name.removesuffix(f"/{LIVE}"))
    if name == LIVE or step:
        with suppress(ChainError, LookupError):
            schema = state.chain.schema_of(int(step[1]) if step else state.current)
            if recorded == fingerprints.of_schema(schema.draft7_ignoring_nullable):
                return state.files[name]
    return recorded
