"""Python imports this as it starts inside Pyodide, never on the host.

Pyodide's start imports an event loop and a package installer, which are a third of its time and
which no port uses. It gets stand-ins instead, until `end_start_up` takes them away, so that a
porter that imports one of these modules gets the real one. This fits the pinned Pyodide only, and
each bundle's fixtures run on it.
"""

import gc
import site
import sys
from pathlib import Path

_STAND_INS: dict[str, dict[str, object]] = {
    "asyncio": {},
    "pyodide.webloop": {"_initialize_event_loop": lambda: None},
    "pyodide._package_loader": {
        "SITE_PACKAGES": Path(site.getsitepackages()[0]),
        "DSO_DIR": Path("/usr/lib"),
        "init_loaded_packages": lambda: None,
    },
}

gc.disable()
for _name, _attributes in _STAND_INS.items():
    sys.modules[_name] = type(sys)(_name)
    vars(sys.modules[_name]).update(_attributes)


def end_start_up() -> None:
    for name in _STAND_INS:
        del sys.modules[name]
    # Documents have no cycles, so collecting while one is parsed only costs time.
    gc.freeze()
    gc.set_threshold(1_000_000)
    gc.enable()
