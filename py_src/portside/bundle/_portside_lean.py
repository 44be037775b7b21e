"""Notice when a job imports a module that has not been fetched. This runs inside Pyodide only.

Such a job gets no reply, whatever its porter does with the error. It gets one of these needs:
- "more": add the manifest's `more` archives to this Python, and run the job again;
- "restart": the same, but in a new Python, since the error may have left a module half set up;
- "full": run the job in the full stage.
"""

import json
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from traceback import walk_tb

EXTRAS = "_portside_extras"
"""This folder of site-packages has the standard library's modules that are not needed to start."""

DEFERRED = "_portside_deferred.json"
"""For each module that the lean stage lacks, this says whether `more` has it."""

_SITE_PACKAGES = os.path.dirname(__file__)
# Portside imports its explainer late, through these packages' code, which keeps nothing half done.
_SAFE_TO_INTERRUPT = {__name__, "portside", "functools", "importlib", "_frozen_importlib"}

_needs: list[str] = []


class _NotFetchedError(BaseException):
    """This is no ImportError, which a porter might catch to take another path."""


class _Finder:
    """This is the last finder, so it is asked only about modules that no other one has."""

    def __init__(self) -> None:
        with open(f"{_SITE_PACKAGES}/{DEFERRED}", "rb") as file:
            self._is_in_more: dict[str, bool] = json.load(file)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        folder = os.path.join(_SITE_PACKAGES, EXTRAS, *name.split(".")[:-1])
        if (spec := PathFinder.find_spec(name, [folder])) or name not in self._is_in_more:
            return spec
        # A porter's bare `except` could swallow the error, so the need is noted here.
        _needs.append("restart" if self._is_in_more[name] else "full")
        raise _NotFetchedError(name)


def watch_imports() -> None:
    sys.meta_path.append(_Finder())


def attempt(run: Callable[[str, str], str], request: str, text: str) -> str:
    """What `run` gives, or else a need."""
    try:
        answer = run(request, text)
    except BaseException as error:
        if not _needs:
            raise
        if _needs == ["restart"] and _interrupted_only_portside(error):
            _needs.clear()
            sys.path_importer_cache.clear()  # It remembers which files were absent.
            return "more"
    return max(_needs, key="full".__eq__) if _needs else answer


def _interrupted_only_portside(error: BaseException) -> bool:
    return isinstance(error, _NotFetchedError) and all(
        frame.f_globals["__name__"].partition(".")[0] in _SAFE_TO_INTERRUPT
        and frame.f_code.co_name != "<module>"
        for frame, _ in walk_tb(error.__traceback__)
    )
