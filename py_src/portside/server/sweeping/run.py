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
from ..stores.folder import FolderStore
from .census import Census
from .findings import Failure, part_domains
from .processes import Processes
from .runs import Runs, new_run_id
from .summary import Summary
from .tally import Tally
from .task import Task
from .watch import TIME_LIMIT
from .workers import run_here, run_on_dask, run_on_pool

_SMALLEST_RANGE, _LARGEST_RANGE = 25, 1000
_RANGES_FOR_EACH_WORKER = 16


def sweep(
    documents: Documents,
    *,
    write: bool = False,
    workers: int | Processes = 1,
    scheduler: str | None = None,
    time_limit: float = TIME_LIMIT,
    on_failure: Callable[[Failure], object] = lambda _: None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> Summary:
    """Port every record and its parts. Unless `write`, nothing in the store changes.

    With the default of one worker, the porters run in this process.
    """
    pool = workers if isinstance(workers, Processes) else Processes(workers)
    documents = _with_parts(documents)
    store, runs = documents.store, Runs(documents)
    total = store.count()
    run_id = runs.start() if write else new_run_id()
    task = Task(documents, run_id if write else None, time_limit)
    tally, census = Tally(), Census(store)

    def visit(places: Iterator[Any], count: int) -> None:
        alone = pool.most == 1 and not scheduler
        share = count if alone else count // pool.most // _RANGES_FOR_EACH_WORKER
        size = min(max(share, _SMALLEST_RANGE), _LARGEST_RANGE)
        ranges = iter(lambda: list(islice(places, size)), [])
        if scheduler:
            tallies = run_on_dask(task, ranges, scheduler)
        elif workers == 1:
            tallies = run_here(task, ranges)
        else:
            tallies = run_on_pool(task, ranges, count // size + 1, pool)
        with closing(tallies):  # type: ignore[type-var]
            for counted in tallies:
                tally.add(counted)
                census.add(counted.seen)
                for failure in counted.failures:
                    on_failure(failure)
                on_progress(tally.records.total(), total)
                if tally.stopped:
                    return

    undoable = False
    with closing(task), closing(census), closing(pool):
        try:
            visit(store.places(), total)
            if not tally.stopped and (missed := census.find_missed()):
                visit(census.missed(), missed)
                if not tally.stopped and (unreachable := census.count_unreachable()):
                    tally.stopped = f"the store lists {unreachable} records that cannot be read"
        except StoreError as error:
            if not tally.records:
                raise
            tally.stopped = tally.stopped or str(error)
    if not tally.records:
        if tally.stopped:
            raise StoreError(tally.stopped)
        if isinstance(store, FolderStore):  # Unlike an empty table, it may hold records unseen.
            tally.stopped = f"no file matches {store.pattern}: choose others with --pattern"
    try:
        if (undoable := write and runs.has_originals(run_id)) and not tally.stopped:
            runs.mark(run_id, "finished")
    except StoreError as error:
        tally.stopped = tally.stopped or str(error)
    finished_at = datetime.now(UTC).isoformat(timespec="seconds")
    return Summary(documents, tally, run_id, finished_at, write, undoable)


def _with_parts(documents: Documents) -> Documents:
    """The documents with the chain of every part and no others, as each is sent to the workers."""
    chain, chains = documents.chain, documents.parts or {}
    if not chain.parts:
        return replace(documents, parts=None)
    needed = part_domains(chain, {**chains, chain.id: chain})
    for name in needed:
        if name not in chains:
            raise ChainError(f"{chain.id}: a sweep ports parts too, so parts= needs {name}")
    return replace(documents, parts={name: chains[name] for name in needed})
