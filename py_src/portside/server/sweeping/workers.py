"""Run a task over many ranges: in this process, on every core, or on a Dask cluster."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import chain, islice
from typing import Any

from ...errors import shorten
from ..stores.credentials import describe, split_url
from ..stores.errors import StoreError, needs_extra
from .packing import Packed, for_cluster, for_pool
from .processes import Processes, run_for_cluster
from .tally import Tally
from .task import Task

Ranges = Iterator[list[Any]]

POOL_PAYS_AFTER_SECONDS = 2.0
"""Starting processes takes a while, so work that will be done by then stays in this one."""
NO_WORKERS_SECONDS = 30.0
"""How long a cluster may be without workers. One that scales on demand starts with none."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_locally(task: Task, ranges: Ranges, count: int, workers: int) -> Iterator[Tally]:
    """`count` is about how many ranges there are."""
    packed = for_pool(task) if workers > 1 else None
    started = 0.0
    for done, places in enumerate(ranges):
        # A slow record may be one that fills the memory, which only a worker can safely do.
        yield (tally := task(places, patience=POOL_PAYS_AFTER_SECONDS if packed else None))
        while tally.put_off and not packed:
            yield (tally := task(tally.put_off))
        started = started or time.monotonic()  # The first range also paid for the imports.
        remaining = done and (time.monotonic() - started) / done * (count - done - 1)
        if packed and (tally.put_off or remaining > POOL_PAYS_AFTER_SECONDS):
            yield from _run_on_pool(packed, filter(None, chain([tally.put_off], ranges)), workers)


def run_on_dask(task: Task, ranges: Ranges, scheduler: str) -> Iterator[Tally]:
    with needs_extra("dask"):
        from distributed import Client

    url = split_url(scheduler if "://" in scheduler else f"tcp://{scheduler}")
    packed = for_cluster(task)
    try:
        client = Client(scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise StoreError(f"the Dask scheduler {url.name}: {describe(error, url.secrets)}") from None
    last_seen = time.monotonic()

    def slots() -> int:
        nonlocal last_seen
        if threads := sum(client.nthreads().values()):  # type: ignore[no-untyped-call]
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > NO_WORKERS_SECONDS:
            waited = f"{NO_WORKERS_SECONDS:g} seconds"
            raise StoreError(f"the Dask cluster at {url.name} has had no workers for {waited}")
        return max(1, threads)

    with client:
        executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        yield from _run_on(partial(executor.submit, run_for_cluster, packed), ranges, slots)


def _run_on_pool(packed: Packed, ranges: Ranges, workers: int) -> Iterator[Tally]:
    processes, threads = Processes(), ThreadPoolExecutor(workers)

    def submit(places: list[Any]) -> Future[Tally]:
        return threads.submit(processes.run, packed, places)

    try:
        yield from _run_on(submit, ranges, lambda: workers)
    finally:
        processes.interrupt()
        threads.shutdown()
        processes.close()


def _run_on(
    submit: Callable[[list[Any]], Future[Tally]], ranges: Ranges, slots: Callable[[], int]
) -> Iterator[Tally]:
    """Only a few ranges are handed out ahead, so that memory stays constant."""
    running: set[Future[Tally]] = set()
    try:
        while True:
            running.update(map(submit, islice(ranges, max(0, 2 * slots() - len(running)))))
            if not running:
                return
            done, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            for tally in (future.result() for future in done):
                yield tally
                if tally.put_off:
                    running.add(submit(tally.put_off))
    except StoreError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {shorten(str(error), 200)}"
        raise StoreError(f"a worker failed ({reason})") from None
    finally:
        for future in running:
            future.cancel()
