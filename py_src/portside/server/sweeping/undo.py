"""Put back what a sweep replaced, in the records that nobody has edited since."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..digests import digest, first_format_digest
from ..documents import Documents
from ..originals import Original
from ..stores import tagged
from ..stores.errors import ConflictError
from ..stores.objects import ObjectStore
from ..stores.store import Record, Store, Write, batches
from . import findings
from .findings import Failure
from .runs import Runs
from .task import ATTEMPTS


@dataclass
class Undone:
    run_id: str
    restored: int = 0
    left: int = 0
    """Originals whose record was edited, deleted or restored since, or was never written."""
    failed: int = 0
    ok: bool = False
    """True if nothing failed, and this undo or an earlier one restored some of the run."""


def undo(
    documents: Documents,
    run_id: str | None = None,
    *,
    on_failure: Callable[[Failure], object] = lambda _: None,
    before_write: Callable[[], object] = lambda: None,
) -> Undone:
    """Undo a run, by default the latest. Doing it again changes nothing more."""
    store, runs = documents.store, Runs(documents)
    undone = Undone(runs.find(run_id))

    def restore(originals: list[Original], attempts: int) -> None:
        found = (pair for pair in _with_records(store, originals) if _is_as_written(store, *pair))
        undone.left += len(originals)
        again = []
        for batch in batches(found, lambda pair: pair[1]):
            undone.left -= len(batch)
            before_write()
            results = store.replace_many([_putting_back(*pair) for pair in batch])
            for (original, _), result in zip(batch, results, strict=True):
                if isinstance(result, Record):
                    undone.restored += 1
                elif isinstance(result, ConflictError) and attempts > 1:
                    again.append(original)
                else:
                    undone.failed += 1
                    on_failure(findings.failure(original.key, result))
        if again:
            restore(again, attempts - 1)

    for originals in runs.batches(undone.run_id):
        restore(originals, ATTEMPTS)
    if undone.restored:
        runs.mark(undone.run_id, "finished")  # The next sweep must not continue it.
        runs.mark(undone.run_id, "undone")
    undone.ok = not undone.failed and runs.has_reached(undone.run_id, "undone")
    return undone


def forget(documents: Documents, run_id: str) -> None:
    """Delete a run's originals for good."""
    runs = Runs(documents)
    runs.forget(runs.find(run_id))


def _with_records(store: Store, originals: list[Original]) -> Iterator[tuple[Original, Record]]:
    def name(place: Any) -> str:
        return store.pack({"place": place})  # A place may be a list, or an object.

    fields = any(each.old_fields or each.new_fields for each in originals)
    waiting = {name(each.place): each for each in originals}
    for record in store.fetch([each.place for each in originals], fields=fields):
        if original := waiting.pop(name(record.place), None):
            yield original, record
    for original in waiting.values():  # These were deleted, or have another place by now.
        for record in store.fetch([original.place], fields=fields):
            yield original, record


def _putting_back(original: Original, record: Record) -> Write:
    if not original.old_fields and not original.new_fields:
        return Write(record, original.content)
    others = {k: v for k, v in record.fields.items() if k not in original.new_fields}
    return Write(record, original.content, {**others, **original.old_fields})


def _is_as_written(store: Store, original: Original, record: Record) -> bool:
    exact = original.read_back or store.keeps_text
    same = digest(record.text, exact) == original.digest
    if not same and not exact and isinstance(original.content, str):
        same = first_format_digest(record.text, original.content) == original.digest
    # MongoDB packs a value as it stores it, so what was sent is what would have been read back.
    known = original.read_back or isinstance(store, ObjectStore)
    return same and all(
        _still(record.fields.get(name), written, known)
        for name, written in original.new_fields.items()
    )


def _still(now: Any, written: Any, known: bool) -> bool:
    """Unless the stored form is `known`, only JSON is compared: a store may round a time."""
    if isinstance(written, dict) and isinstance(now, dict):
        names = now.keys() == written.keys()
        return names and all(_still(now[name], written[name], known) for name in now)
    if known or isinstance(written, dict | list | str | int | float | None):
        now, written = tagged.tag_numbers(now), tagged.tag_numbers(written)
        return bool(now == written) or repr(now) == repr(written)  # NaN is not equal to itself.
    return True
