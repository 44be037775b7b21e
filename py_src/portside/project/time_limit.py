"""Stop a porter that never ends, so that a command fails where it would hang."""

import ctypes
import faulthandler
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from .errors import EndlessPorterError

SECONDS = 10.0
"""Of processor time, so that a busy machine fails nothing."""

_REPEAT_SECONDS = 0.05
_LAST_RESORT_SECONDS = 90
_STANDARD_ERROR = 2
_T = TypeVar("_T")


class _Expired(BaseException):
    """This is not an Exception, which the porter or `hop` would catch and go on from."""


def within_time_limit(work: Callable[[], _T], name: object) -> _T:
    """Call `work`, which ports the document called `name`, and interrupt it if it does not end."""
    places: list[str] = []
    has_signals = hasattr(signal, "setitimer") and sys.platform != "win32"
    is_main = threading.current_thread() is threading.main_thread()
    alarm = _signal_alarm if has_signals and is_main else _thread_alarm
    thread = threading.get_ident()

    def note_place() -> None:
        stack = traceback.extract_stack(sys._current_frames()[thread])
        places.extend(f" ({f.filename}:{f.lineno})" for f in stack if f.name in ("port", "move"))
        places.append("")

    # Some porters cannot be interrupted, such as one that sleeps or is stuck in compiled code.
    # Python then prints where the porter is, and ends the process with status 1.
    faulthandler.dump_traceback_later(_LAST_RESORT_SECONDS, exit=True, file=_STANDARD_ERROR)
    try:
        with alarm(note_place):
            result = work()
    except _Expired:
        pass
    finally:
        faulthandler.cancel_dump_traceback_later()
    if places:  # This is also true if the porter caught the interruption and returned.
        raise EndlessPorterError(
            f"porting {name} did not end within {SECONDS:g} seconds{places[0]}"
        )
    return result


@contextmanager
def _signal_alarm(on_expiry: Callable[[], None]) -> Iterator[None]:
    """A signal is the better alarm, because it also interrupts a regular expression."""

    def expire(*_: object) -> None:
        on_expiry()
        raise _Expired

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, SECONDS, _REPEAT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@contextmanager
def _thread_alarm(on_expiry: Callable[[], None]) -> Iterator[None]:
    """Windows has no timer signal, and only the main thread can receive one elsewhere."""
    thread, ended = ctypes.c_ulong(threading.get_ident()), threading.Event()
    deadline = time.process_time() + SECONDS

    def watch() -> None:
        while not ended.wait(_REPEAT_SECONDS):
            if time.process_time() > deadline:
                on_expiry()
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Expired))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
