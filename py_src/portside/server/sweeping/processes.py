"""Run ranges in worker processes, and carry on when a record hangs one or gets it killed."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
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

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._closed = threading.Event()

    def run(self, packed: Packed, places: list[Any]) -> Tally:
        given_up: dict[int, str] = {}
        deaths: Counter[int] = Counter()
        while not self._closed.is_set():
            try:
                worker = self._idle.pop()
            except IndexError:
                worker = _Worker()
            reply = worker.ask((packed, places, given_up), self._closed)
            if reply is not None:
                self._idle.append(worker)
                if isinstance(reply, str):
                    raise StoreError(f"a worker failed ({reply})")
                return reply
            # The range runs again. Records that the worker had written then count as current.
            mark, milliseconds = worker.board
            deaths[mark] += 1
            died = f"exit code {worker.exit_code}, perhaps for lack of memory"
            if mark in given_up or deaths[mark] > 2:
                raise StoreError(f"a worker failed ({died})")
            if mark and worker.hung:
                given_up[mark] = str(too_slow(milliseconds / 1000))
            elif mark and deaths[mark] == 2:  # The first time may not have been its fault.
                given_up[mark] = f"its worker died twice while porting it ({died})"
        raise StoreError("the sweep was stopped")

    def interrupt(self) -> None:
        """Make every call of `run` end at once."""
        self._closed.set()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()


class _Worker:
    def __init__(self) -> None:
        # A forked copy of an open SQLite connection would only believe that it holds its locks.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self.board: Any = context.RawArray("q", 2)
        self.hung = False
        self.exit_code: int | None = None
        self._process = context.Process(target=_serve, args=(theirs, self.board), daemon=True)
        with theirs:
            self._process.start()

    def ask(self, request: Any, closed: threading.Event) -> Tally | str | None:
        """The tally, or what the worker raised. None says that the process is gone."""
        seen, since = 0, time.monotonic()
        with suppress(EOFError, OSError):
            self._pipe.send(request)
            while not self.hung and not closed.is_set():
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
        self._process.kill()
        self._process.join()
        self.exit_code = self._process.exitcode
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
