"""Interrupt the work on a record that takes too long, so that the records after it get theirs."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

TIME_LIMIT = 10.0


class Overdue(BaseException):
    """This is not an Exception, because a porter or the runner would catch that and go on."""


def too_slow(seconds: float) -> Overdue:
    return Overdue(
        f"porting it did not end within {round(seconds, 1):g} seconds: "
        "mend the porter, hook or pattern, or raise --time-limit"
    )


class Watch:
    """One timer serves a whole range of records, since setting one for each would be slow."""

    def __init__(self, seconds: float, board: Any = None) -> None:
        self._seconds, self._deadline = seconds, inf
        self._interrupted = False
        self._board = board
        """A worker shows its parent the current record's mark and milliseconds here."""

    def start(self, mark: int, size: int) -> float:
        """The seconds that this record may take. It gets one more for each megabyte."""
        seconds = self._seconds + size / 2**20
        if self._board is not None:
            self._board[:] = mark, int(min(seconds, 1e9) * 1000)
        self._deadline, self._interrupted = time.monotonic() + seconds, False
        return seconds

    def raise_if_interrupted(self) -> None:
        """A porter's bare `except` can catch Overdue, and go on to a result that is half made."""
        if self._interrupted:
            raise Overdue

    def stop(self) -> None:
        self._deadline = inf
        if self._board is not None:
            self._board[0] = 0

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Within this context, Overdue is raised in this thread when a record is past its time."""
        tick = min(max(self._seconds / 4, 0.05), 1.0)
        has_signals = (
            sys.platform != "win32" and threading.current_thread() is threading.main_thread()
        )
        with self._by_signal(tick) if has_signals else self._by_thread(tick):
            yield

    def _must_interrupt(self) -> bool:
        if is_late := time.monotonic() > self._deadline:
            self._interrupted = True
        return is_late

    @contextmanager
    def _by_signal(self, tick: float) -> Iterator[None]:
        """A signal also interrupts a sleep or a regular expression."""

        def check(*_: object) -> None:
            if self._must_interrupt():
                raise Overdue

        started, handler = time.monotonic(), signal.signal(signal.SIGALRM, check)
        delay, interval = signal.setitimer(signal.ITIMER_REAL, tick, tick)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
            if delay:  # The app had an alarm of its own.
                remaining = max(delay - (time.monotonic() - started), 0.001)
                signal.setitimer(signal.ITIMER_REAL, remaining, interval)

    @contextmanager
    def _by_thread(self, tick: float) -> Iterator[None]:
        """This interrupts Python code only."""
        watched, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

        def check() -> None:
            while not done.wait(tick):
                if self._must_interrupt():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(Overdue))

        threading.Thread(target=check, daemon=True).start()
        try:
            yield
        finally:
            done.set()
