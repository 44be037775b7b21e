"""Small chains and projects."""

import json
import textwrap

from portside import Chain, Field, Step, porter

OBJECT = {"type": "object"}
KEEP = """
from portside import porter

@porter(quality="lossless")
def port(doc, report):
    return doc
"""


def step(change=None, quality="lossless", schema=OBJECT):
    """A step whose porter calls `change`, and keeps the document unless that returns another."""

    @porter(quality=quality)
    def port(doc, report):
        result = change(doc, report) if change else None
        return doc if result is None else result

    return Step(schema, port)


def chain_of(*steps, **options):
    defaults = {"id": "note", "stamp": Field("/version", missing=0), "schema": OBJECT}
    return Chain(steps=steps, **{**defaults, **options})


def write_files(folder, files):
    """A value is text, bytes, or anything else as JSON."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            text = textwrap.dedent(content) if isinstance(content, str) else json.dumps(content)
            content = text.encode()
        path.write_bytes(content)


def domain_files(id, versions=(0,), options="", stamp='Field("/version", missing=0)'):
    files = {
        "__init__.py": "from portside import *\n"
        f"chain = Chain.from_package(__name__, id={id!r}, stamp={stamp}, {options})",
        "schema.json": OBJECT,
    }
    for version in versions:
        files |= {f"v{version}/schema.json": OBJECT, f"v{version}/port.py": KEEP}
    return {f"core_porters/{id}/{name}": content for name, content in files.items()}


def write_project(folder, files):
    """A file whose content is None is left out."""
    base = {
        "pyproject.toml": '[tool.portside]\npackage = "core_porters"',
        "core_porters/__init__.py": "",
    }
    write_files(folder, {name: text for name, text in (base | files).items() if text is not None})
    return folder
