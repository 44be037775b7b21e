"""Stop a porter that never ends, so that a check fails where it would hang."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from .project import ProjectError

SECONDS = 10.0
"""Of processor time, so that a busy machine fails nothing."""


class EndlessPorterError(ProjectError):
    exit_status = 1


class _Expired(BaseException):
    """Not an Exception, which the porter or the runner would catch and go on from."""


@contextmanager
def time_limit(document: object) -> Iterator[None]:
    """Around the work on one document. It needs signals: not on Windows, and not in a thread."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def expire(_: int, frame: FrameType | None) -> None:
        porters = [f for f in traceback.extract_stack(frame) if f.name == "port"]
        raise _Expired(f" ({porters[-1].filename}:{porters[-1].lineno})" if porters else "")

    previous = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        yield
    except _Expired as where:
        raise EndlessPorterError(
            f"porting {document} did not end within {SECONDS:g} seconds{where}"
        ) from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
