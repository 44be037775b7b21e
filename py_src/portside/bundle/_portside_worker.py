"""What web/src/worker/python.ts calls. This runs inside Pyodide only.

A call's argument and its result are files. Pyodide's own way to call Python is not used, since
setting it up would be a third of the start.
"""

import gc
import importlib
import json
import site
import sys
from types import ModuleType

from _portside_lean import FOR_WORKER, attempt, watch_imports  # type: ignore[import-not-found]

_FROM_WORKER = "/tmp/request"


def prepare() -> None:
    """Do what is the same for every project. The browser keeps a snapshot of the result."""
    gc.disable()
    _import_dataclasses()
    importlib.import_module("portside.bridge")
    # Documents have no cycles, so collecting while one is parsed only costs time.
    gc.freeze()
    gc.set_threshold(1_000_000)
    gc.enable()


def start() -> None:
    """The project's archives have been unpacked by now."""
    from portside import bridge

    settings = json.loads(_read())
    if settings["lean"]:
        watch_imports()
    site.addsitedir(site.getsitepackages()[0])  # A dependency may come with a .pth file.
    bridge.start(settings["modules"])
    _write("")


def run() -> None:
    from portside import bridge

    line, _, text = _read().partition("\n")
    request = json.loads(line)
    _write(attempt(lambda: bridge.run(request, request.pop("text", text))))


def list_files() -> None:
    """For the bundle's check: import the given modules, and name the file of each loaded one."""
    for name in json.loads(_read()):
        importlib.import_module(name)
    specs = (getattr(module, "__spec__", None) for module in list(sys.modules.values()))
    _write(json.dumps([spec.origin for spec in specs if spec]))


class _ImportedWhenUsed(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


def _import_dataclasses() -> None:
    """It seldom uses `inspect`, which with its imports would be a quarter of the lean library."""
    if "inspect" not in sys.modules:
        sys.modules["inspect"] = _ImportedWhenUsed("inspect")
        importlib.import_module("dataclasses")
        del sys.modules["inspect"]


def _read() -> str:
    with open(_FROM_WORKER, "rb", buffering=0) as file:
        return file.readall().decode()


def _write(text: str) -> None:
    with open(FOR_WORKER, "wb") as file:
        file.write(text.encode())
