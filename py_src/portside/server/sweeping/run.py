"""One pass over a store."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from ...errors import ChainError
from ..documents import Documents
from ..stores.errors import StoreError
from .findings import Failure, part_domains
from .originals import Originals, new_run_id
from .summary import Summary
from .tally import Tally
from .task import Task
from .workers import run_locally, run_on_dask

_SMALLEST_RANGE, _LARGEST_RANGE = 25, 1000
_RANGES_FOR_EACH_WORKER = 16


def sweep(
    documents: Documents,
    *,
    write: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
    on_failure: Callable[[Failure], object] = lambda _: None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Summary:
    """Port every record and its parts. Unless `write`, nothing in the store changes."""
    documents = _with_parts(documents)
    total = documents.store.count()
    originals = Originals(documents) if write else None
    run_id = originals.start() if originals else new_run_id()
    task = Task(documents, run_id if write else None)

    share = total if workers == 1 and not scheduler else total // workers // _RANGES_FOR_EACH_WORKER
    size = min(max(share, _SMALLEST_RANGE), _LARGEST_RANGE)
    ranges = _ranges(documents.store.places(), size)
    tallies = (
        run_on_dask(task, ranges, scheduler)
        if scheduler
        else run_locally(task, ranges, total // size + 1, workers)
    )
    tally, undoable = Tally(), False
    try:
        with closing(tallies):  # type: ignore[type-var]
            for counted in tallies:
                tally.add(counted)
                for failure in counted.failures:
                    on_failure(failure)
                on_progress(tally.records.total(), total)
                if tally.stopped:
                    break
        if originals:
            undoable = run_id in originals.runs() if tally.stopped else originals.finish(run_id)
    except StoreError as error:
        if not tally.records:
            raise
        tally.stopped = tally.stopped or str(error)
    finished_at = datetime.now(UTC).isoformat(timespec="seconds")
    return Summary(documents, tally, run_id, finished_at, write, undoable)


def _with_parts(documents: Documents) -> Documents:
    """With the chain of every part, and no others, as each is sent to the workers."""
    chain, chains = documents.chain, documents.parts or {}
    if not chain.parts:
        return replace(documents, parts=None)
    needed = part_domains(chain, {**chains, chain.id: chain})
    for name in needed:
        if name not in chains:
            raise ChainError(f"{chain.id}: a sweep ports parts too, so parts= needs {name}")
    return replace(documents, parts={name: chains[name] for name in needed})


def _ranges(places: Iterator[Any], size: int) -> Iterator[list[Any]]:
    return iter(lambda: list(islice(places, size)), [])
