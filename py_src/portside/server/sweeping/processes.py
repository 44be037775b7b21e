"""Run ranges in worker processes, and carry on when a record hangs one or gets it killed."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from ...errors import shorten
from ..stores.errors import StoreError
from .packing import Packed, unpack
from .tally import Tally
from .watch import too_slow

_IDLE_SECONDS = 30
"""A worker ends by itself after this long without work, because nobody stops those on a cluster."""


class Processes:
    """Threads may share this. Each call of `run` has a process to itself."""

    def __init__(self, most: int = 1) -> None:
        self.most = most
        self.idle: list[_Worker] = []
        self._stopped = threading.Event()

    def start(self, count: int, *, may_fork: bool = False) -> None:
        """Forking is far quicker, but only safe before this process has opened any database.

        A forked copy of an open SQLite connection would only believe that it holds its locks.
        """
        forks = may_fork and sys.platform == "linux" and threading.active_count() == 1
        self.idle += [_Worker("fork" if forks else "spawn") for _ in range(count)]

    @contextmanager
    def submitting(self, packed: Packed) -> Iterator[Callable[[list[Any]], Future[Tally]]]:
        """Leaving this context ends the ranges that are still running."""
        threads = ThreadPoolExecutor(self.most)
        try:
            yield lambda places: threads.submit(self.run, packed, places)
        finally:
            self._stopped.set()
            threads.shutdown()
            self._stopped.clear()

    def run(self, packed: Packed, places: list[Any]) -> Tally:
        given_up: dict[int, str] = {}
        deaths: Counter[int] = Counter()
        while not self._stopped.is_set():
            worker = self._take()
            reply = worker.ask((packed, places, given_up), self._stopped)
            if reply is not None:
                self.idle.append(worker)
                if isinstance(reply, str):
                    raise StoreError(f"a worker failed ({reply})")
                return reply
            # The range runs again. Records that the worker had written then count as current.
            mark, milliseconds = worker.board
            deaths[mark] += 1
            died = f"exit code {worker.process.exitcode}, perhaps for lack of memory"
            if mark in given_up or deaths[mark] > 2:
                raise StoreError(f"a worker failed ({died})")
            if mark and worker.hung:
                given_up[mark] = str(too_slow(milliseconds / 1000))
            elif mark and deaths[mark] == 2:  # The first time may not have been its fault.
                given_up[mark] = f"its worker died twice while porting it ({died})"
        raise StoreError("the sweep was stopped")

    def can_run(self, packed: Packed) -> bool:
        """A worker cannot import a hook that was typed at a prompt, for example."""
        try:
            self.run(packed, [])
        except StoreError:
            return False
        return True

    def close(self) -> None:
        while self.idle:
            self.idle.pop().kill()

    def _take(self) -> "_Worker":
        with suppress(IndexError):
            while not (worker := self.idle.pop()).process.is_alive():
                worker.kill()  # It ended while it was idle, which is no record's fault.
            return worker
        return _Worker("spawn")


class _Worker:
    def __init__(self, start_method: str) -> None:
        context: Any = multiprocessing.get_context(start_method)
        self._pipe, theirs = context.Pipe()
        self.board = context.RawArray("q", 2)
        self.hung = False
        self.process = context.Process(target=_serve, args=(theirs, self.board), daemon=True)
        with theirs:
            self.process.start()

    def ask(self, request: Any, stopped: threading.Event) -> Tally | str | None:
        """The tally, or what the worker raised. None says that the process is gone."""
        seen, since = 0, time.monotonic()
        with suppress(EOFError, OSError):
            self._pipe.send(request)
            while not self.hung and not stopped.is_set():
                if self._pipe.poll(0.1):
                    return self._pipe.recv()  # type: ignore[no-any-return]
                mark, milliseconds = self.board
                if mark != seen:
                    seen, since = mark, time.monotonic()
                # The worker interrupts itself on time, unless it is in code that cannot be.
                self.hung = bool(mark) and time.monotonic() - since > milliseconds / 1000 + 3
        self.kill()
        return None

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()


_on_this_machine = Processes()


def run_for_cluster(packed: Packed, places: list[Any]) -> Tally:
    """A Dask worker runs tasks in threads, which cannot be stopped. So it starts a process too."""
    # Python forbids a daemon to have children, which could be orphaned. Ours exit with it.
    multiprocessing.current_process().daemon = False
    return _on_this_machine.run(packed, places)


def _serve(pipe: Any, board: Any) -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()  # Even after its kill -9.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # A porter's print() must not end up in the report.
    with suppress(EOFError, BrokenPipeError):
        while pipe.poll(_IDLE_SECONDS):
            packed, places, given_up = pipe.recv()
            try:
                pipe.send(unpack(packed.data)(places, board=board, given_up=given_up))
            except Exception as error:
                pipe.send(f"{type(error).__name__}: {shorten(str(error), 200)}")
