"""Notice when a job imports a module that has not been fetched. This runs inside Pyodide only.

Such a job gets no reply. It gets one of these needs:
- "more": add the manifest's `more` archives to this Python, and run the job again;
- "restart": the same, but in a new Python, since this one was stopped in the middle of a porter;
- "full": run the job in the full stage.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType

EXTRAS = "_portside_extras"
"""This folder of site-packages has the standard library's modules that are not needed to start."""

DEFERRED = "_portside_deferred.json"
"""For each module that the lean stage lacks, this says whether `more` has it."""

FOR_WORKER = "/tmp/answer"
"""The worker reads this file after each call, even if the call stopped Python."""

_SITE_PACKAGES = os.path.dirname(__file__)
# Portside imports its explainer late, through these packages' code, which keeps nothing half done.
_SAFE_TO_INTERRUPT = {__name__, "_portside_worker", "portside", "functools"}
_SAFE_TO_INTERRUPT |= {"importlib", "_frozen_importlib", "_frozen_importlib_external"}


class _NotFetchedError(BaseException):
    """This passes through Portside's own code only, which lets it reach `attempt`."""


class _Finder:
    def __init__(self) -> None:
        with open(f"{_SITE_PACKAGES}/{DEFERRED}", "rb") as file:
            self._is_in_more: dict[str, bool] = json.load(file)
        self._library = sys.path[: sys.path.index(_SITE_PACKAGES)]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name not in self._is_in_more:
            return None
        if name in sys.stdlib_module_names:
            path = self._library  # As in any Python, a dependency cannot take such a name.
        extras = os.path.join(_SITE_PACKAGES, EXTRAS, *name.split(".")[:-1])
        if spec := PathFinder.find_spec(name, path) or PathFinder.find_spec(name, [extras]):
            return spec
        if self._is_in_more[name] and _only_portside_is_running():
            raise _NotFetchedError(name)
        # A porter could catch any error and take another path, so Python stops here instead.
        with open(FOR_WORKER, "wb") as file:
            file.write(b"restart" if self._is_in_more[name] else b"full")
        os.abort()


def watch_imports() -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())


def attempt(job: Callable[[], str]) -> str:
    """What the job gives, or else the need "more"."""
    try:
        return job()
    except _NotFetchedError:
        return "more"


def _only_portside_is_running() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in _SAFE_TO_INTERRUPT or frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return True
