"""Run a task over many ranges: in this process, on every core, or on a Dask cluster."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from typing import Any

from ...errors import shorten
from ..stores.credentials import describe, split_url
from ..stores.errors import StoreError, needs_extra
from .packing import for_cluster, for_pool
from .processes import Processes, run_for_cluster
from .tally import Tally
from .task import Task

Ranges = Iterator[list[Any]]

POOL_PAYS_AFTER_SECONDS = 2.0
"""Starting processes takes a while, so work that will be done by then is left to one of them."""
NO_WORKERS_SECONDS = 30.0
"""How long a cluster may be without workers. One that scales on demand starts with none."""


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_here(task: Task, ranges: Ranges) -> Iterator[Tally]:
    for places in ranges:
        while places:
            yield (tally := task(places))
            places = tally.put_off


def run_on_pool(task: Task, ranges: Ranges, count: int, pool: Processes) -> Iterator[Tally]:
    """`count` is about how many ranges there are. What no worker can run stays in this process."""
    packed, has_a_head_start = for_pool(task), bool(pool.idle)
    if packed and not has_a_head_start:
        pool.start(min(pool.most, count))
    if not packed or not pool.can_run(packed):
        yield from run_here(task, ranges)
        return
    # A worker that was already running takes one range at a time, until more of them would pay.
    alone, started, done = has_a_head_start, time.monotonic(), 0

    def at_once() -> int:
        nonlocal alone
        seconds = time.monotonic() - started
        remaining = seconds / (done - 1) * (count - done) if done > 1 else seconds
        alone = alone and remaining < POOL_PAYS_AFTER_SECONDS
        return 1 if alone else 2 * pool.most

    with pool.submitting(packed) as submit:
        for done, tally in enumerate(_run_on(submit, ranges, at_once), 1):
            if done == 1:
                started = time.monotonic()  # The first range also paid for the imports.
            yield tally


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

    def at_once() -> int:
        nonlocal last_seen
        if threads := sum(client.nthreads().values()):  # type: ignore[no-untyped-call]
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > NO_WORKERS_SECONDS:
            waited = f"{NO_WORKERS_SECONDS:g} seconds"
            raise StoreError(f"the Dask cluster at {url.name} has had no workers for {waited}")
        return 2 * max(1, threads)

    with client:
        executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        yield from _run_on(partial(executor.submit, run_for_cluster, packed), ranges, at_once)


def _run_on(
    submit: Callable[[list[Any]], Future[Tally]], ranges: Ranges, at_once: Callable[[], int]
) -> Iterator[Tally]:
    """Only a few ranges are handed out at once, so that memory stays constant."""
    running: list[Future[Tally]] = []
    try:
        while True:
            running += map(submit, islice(ranges, max(0, at_once() - len(running))))
            if not running:
                return
            wait(running, timeout=1, return_when=FIRST_COMPLETED)
            for future in [each for each in running if each.done()]:
                running.remove(future)
                yield (tally := future.result())
                if tally.put_off:
                    running.append(submit(tally.put_off))
    except StoreError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {shorten(str(error), 200)}"
        raise StoreError(f"a worker failed ({reason})") from None
    finally:
        for future in running:
            future.cancel()
