"""Put back what a sweep replaced, in the records that nobody has edited since."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..documents import Documents
from ..stores.errors import ConflictError
from ..stores.store import Record, Store, Write
from . import findings
from .findings import Failure
from .originals import Original, Originals, digest
from .task import ATTEMPTS


@dataclass
class Undone:
    run_id: str
    restored: int = 0
    left: int = 0
    """Originals whose record was edited, deleted or restored since, or was never written."""
    failed: int = 0


def undo(
    documents: Documents,
    run_id: str | None = None,
    *,
    on_failure: Callable[[Failure], object] = lambda _: None,
) -> Undone:
    """Undo a run, by default the latest. Doing it again changes nothing more."""
    originals = Originals(documents)
    undone = Undone(originals.find(run_id))
    for batch in originals.batches(undone.run_id):
        for attempts_left in reversed(range(ATTEMPTS)):
            batch, errors = _restore(documents.store, batch, undone, retry=attempts_left > 0)
            undone.failed += len(errors)
            for key, error in errors:
                on_failure(findings.failure(key, error))
            if not batch:
                break
    return undone


def forget(documents: Documents, run_id: str) -> None:
    """Delete a run's originals for good."""
    originals = Originals(documents)
    originals.forget(originals.find(run_id))


def _restore(
    store: Store, batch: list[Original], undone: Undone, retry: bool
) -> tuple[list[Original], list[tuple[Any, Exception]]]:
    """The originals to try again, and the errors of those that failed."""

    def name(place: Any) -> str:
        return store.pack({"place": place})  # A place may be a list, or an object.

    found = {name(record.place): record for record in store.fetch([each.place for each in batch])}
    tried, writes = [], []
    for original in batch:
        record = found.get(name(original.place)) or next(store.fetch([original.place]), None)
        if record is None or not _is_as_written(record, original, store.keeps_text):
            undone.left += 1
            continue
        kept = {k: v for k, v in record.fields.items() if k not in original.new_fields}
        tried.append(original)
        writes.append(Write(record, original.text, {**kept, **original.old_fields}))
    again = []
    errors: list[tuple[Any, Exception]] = []
    for original, error in zip(tried, store.replace_many(writes), strict=True):
        if error is None:
            undone.restored += 1
        elif isinstance(error, ConflictError) and retry:
            again.append(original)
        else:
            errors.append((original.key, error))
    return again, errors


def _is_as_written(record: Record, original: Original, exact: bool) -> bool:
    return digest(record.text, exact) == original.digest and all(
        _still(record.fields.get(name), written) for name, written in original.new_fields.items()
    )


def _still(now: Any, written: Any) -> bool:
    """Only JSON values are compared: a store rounds a time, or gives it back as text."""
    if isinstance(written, dict) and isinstance(now, dict):
        return now.keys() == written.keys() and all(_still(now[k], written[k]) for k in now)
    return bool(now == written) or not isinstance(written, dict | list | str | int | float | None)
