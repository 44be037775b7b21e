"""Tables that the app no longer uses, retained so that each owner can import its records."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict

from . import own_records
from .own_records import name_of
from .stores.store import Store

SCOPES = "scopes"
"""The sibling store that holds retained sources, checkpoints and collections."""
_ROWS_IN_A_RECORD = 100
_OWNER_FIELD = "owner_id"


class LegacySource(TypedDict):
    version: Any
    records: list[dict[str, Any]]


def retain_legacy(
    store: Store,
    source: str,
    version: Any,
    records: Iterable[Mapping[str, Any]],
    *,
    project_field: str = "project_id",
    owner_field: str = _OWNER_FIELD,
) -> bool:
    """Keep a copy of a table's rows before it is dropped. False if the source is already kept."""
    own = store.sibling(SCOPES)
    own.ensure()
    if own.read(_source_key(source)):
        return False
    by_project = defaultdict(list)
    # With a wrong name, rows would for ever be nobody's or everybody's. A table may have no owners.
    unseen = {project_field, owner_field} - {_OWNER_FIELD}
    for record in map(dict, records):
        unseen -= record.keys()
        by_project[name_of(_as_name(record.get(project_field)))].append(record)
    if by_project and unseen:
        raise ValueError(
            f"no record of {source!r} has the field {min(unseen)!r}: "
            "name its columns with project_field= and owner_field="
        )
    # The source is named last, so that an attempt that was cut short is never read.
    attempt = uuid.uuid4().hex
    for project, rows in by_project.items():
        for number, text in enumerate(_texts(rows, own.largest_text)):
            own.create(f"legacy.{attempt}.{project}.{number:012}", text)
    text = own_records.dumps(
        "legacy", source=source, schema=version, attempt=attempt, owner_field=owner_field
    )
    return own.create(_source_key(source), text) is not None


def read_legacy(own: Store, source: str, project: str, owner: str) -> LegacySource | None:
    record = own.read(_source_key(source))
    if record is None:
        return None
    retained = own_records.loads("legacy", record)
    keys = own.keys(f"legacy.{retained['attempt']}.{name_of(project)}.")
    records = [
        row
        for chunk in filter(None, map(own.read, keys))
        for row in own_records.loads("legacy-rows", chunk)["rows"]
        if _as_name(row.get(retained["owner_field"])) in (None, owner)
    ]
    return {"version": retained["schema"], "records": records}


def _texts(rows: list[dict[str, Any]], limit: int | None) -> Iterator[str]:
    def write(some: Sequence[dict[str, Any]]) -> str:
        return own_records.dumps("legacy-rows", rows=some)

    for start in range(0, len(rows), _ROWS_IN_A_RECORD):
        for _, text in own_records.fitting(rows[start : start + _ROWS_IN_A_RECORD], write, limit):
            yield text


def _source_key(source: str) -> str:
    return f"legacy.{name_of(source)}"


def _as_name(value: Any) -> str | None:
    """Old tables often have integer ids."""
    return None if value is None else str(value)
