"""Run a task over many ranges: in this process, on every core, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice
from typing import Any

from ...errors import shorten
from ..stores.credentials import describe, split_url
from ..stores.errors import StoreError, needs_extra
from .packing import Packed, for_cluster, for_pool, run_range
from .tally import Tally
from .task import Task

Ranges = Iterator[list[Any]]

POOL_PAYS_AFTER_SECONDS = 2.0
"""Starting processes takes a while, so work that will be done by then stays in this one."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_locally(task: Task, ranges: Ranges, count: int, workers: int) -> Iterator[Tally]:
    """`count` is about how many ranges there are."""
    for done, places in enumerate(ranges):
        yield task(places)
        if done == 0:
            started = time.monotonic()  # The first range also paid for imports and connections.
        elif workers > 1:
            remaining = (time.monotonic() - started) / done * (count - done - 1)
            if remaining > POOL_PAYS_AFTER_SECONDS and (packed := for_pool(task)):
                yield from _run_on_pool(packed, ranges, workers)


def run_on_dask(task: Task, ranges: Ranges, scheduler: str) -> Iterator[Tally]:
    with needs_extra("dask"):
        from distributed import Client

    name, secrets = split_url(scheduler if "://" in scheduler else f"tcp://{scheduler}")
    packed = for_cluster(task)
    try:
        client = Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise StoreError(f"the Dask scheduler {name}: {describe(error, secrets)}") from None
    with client:
        executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]

        def slots() -> int:
            return max(1, sum(client.nthreads().values()))  # type: ignore[no-untyped-call]

        yield from _run_on(executor, packed, ranges, slots)


def _run_on_pool(packed: Packed, ranges: Ranges, workers: int) -> Iterator[Tally]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Not forked: a copy of an open SQLite connection only believes that it holds its locks.
    with ProcessPoolExecutor(workers, get_context("spawn"), _start_worker) as executor:
        yield from _run_on(executor, packed, ranges, lambda: workers)


def _run_on(
    executor: Executor, packed: Packed, ranges: Ranges, slots: Callable[[], int]
) -> Iterator[Tally]:
    """Only a few ranges are handed out ahead, so that memory stays constant."""
    running: set[Future[Tally]] = set()
    try:
        while True:
            for places in islice(ranges, max(0, 2 * slots() - len(running))):
                running.add(executor.submit(run_range, packed, places))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    except StoreError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {shorten(str(error), 200)}"
        raise StoreError(f"a worker failed ({reason})") from None
    finally:
        for future in running:
            future.cancel()


def _start_worker() -> None:
    from multiprocessing import parent_process

    def exit_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()  # Even after its kill -9.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # A porter's print() must not end up in the report.
