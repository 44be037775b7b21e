"""A porter project for Jupyter notebooks, 3.0 to 4.5, with the installed nbformat's schemas."""

import json
from importlib.resources import files
from pathlib import Path

import nbformat

from tests.core.helpers import write_files

DOMAIN = "notebook"
LABELS = [(3, 0), *((4, minor) for minor in range(6))]
_PORTERS = ["flatten_worksheets", *["unchanged"] * 4, "number_cells"]
_PYPROJECT = """
[project]
name = "notebook-porters"
version = "1.0"

[tool.portside]
package = "notebook_porters"
"""
_CHAIN = f"""
from portside import Chain, Field

stamp = Field("/nbformat", "/nbformat_minor", labels={LABELS})
chain = Chain.from_package(__name__, id={DOMAIN!r}, stamp=stamp)
"""


def write_project(folder):
    """Write the project into a folder, and return that. Its one domain is `DOMAIN`."""
    package = {
        "__init__.py": "",
        "porters.py": Path(__file__).with_name("porters.py").read_bytes(),
        "notebook/__init__.py": _CHAIN,
        "notebook/schema.json": _schema(*LABELS[-1]),
    }
    for version, name in enumerate(_PORTERS):
        package[f"notebook/v{version}/schema.json"] = _schema(*LABELS[version])
        package[f"notebook/v{version}/port.py"] = f"from ...porters import {name} as port\n"
    write_files(folder, {"pyproject.toml": _PYPROJECT})
    write_files(folder / "notebook_porters", package)
    return folder


def _schema(major, minor):
    name = "nbformat.v3.schema.json" if major == 3 else f"nbformat.v4.{minor}.schema.json"
    return (files("nbformat") / f"v{major}" / name).read_bytes()


def upgraded_by_nbformat(text):
    return comparable(nbformat.v4.upgrade(nbformat.reads(text, nbformat.NO_CONVERT)))


def comparable(notebook):
    """As nbformat would write it, with text split into lines, and without its random cell ids."""
    written = json.loads(nbformat.v4.writes(nbformat.v4.reads(json.dumps(notebook))))
    for cell in written["cells"]:
        del cell["id"]
    return written
