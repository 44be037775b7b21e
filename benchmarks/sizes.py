"""The JavaScript that a page loads before it opens anything."""

import gzip
import json
from pathlib import Path

from e2e.harness import write_project

from . import projects
from .timing import header, row

_PACKAGES = Path(__file__).with_name("node_modules")
_SCHEMAS = {
    "geojson": _PACKAGES / "geojson-schema/GeoJSON.json",
    "vegalite": _PACKAGES / "vega-lite/build/vega-lite-schema.json",
}
_CHAIN = """
from portside import Chain, Envelope
chain = Chain.from_package(__name__, id={0!r}, stamp=Envelope({0!r}))
"""


def client_size(folder: Path) -> None:
    """the JavaScript of a bundle, with a schema that accepts anything and with real ones"""

    def bundle(*domains: str) -> Path:
        files = {}
        for id in domains:
            files[f"{id}/__init__.py"] = _CHAIN.format(id)
            schema = json.loads(_SCHEMAS[id].read_bytes()) if id in _SCHEMAS else {}
            files[f"{id}/schema.json"] = schema
        name = "_".join([*domains, "porters"])
        return projects.bundled(write_project(folder / name, name, files))

    def size(path: Path) -> str:
        return f"{len(gzip.compress(path.read_bytes())):,}"

    header("File", "Bytes, gzipped")
    for name in ("index.js", "dialog.js", "react.js", "zustand.js", "redux.js"):
        row(name, size(bundle("anything") / name))
    row("index.js for GeoJSON's schema", size(bundle("geojson") / "index.js"))
    row("index.js for Vega-Lite's schema", size(bundle("vegalite") / "index.js"))
    both = bundle("geojson", "vegalite")
    row("index.js for both", size(both / "index.js"))
    row("Vega-Lite's validator, on first use", *map(size, both.glob("validators/*")))
