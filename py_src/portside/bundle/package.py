"""The npm package around the assets: the client, its types, the adapters and package.json."""

import json
import shutil
from pathlib import Path
from typing import Any

from ..chain import Chain
from ..project import Project
from ..project.cache import cached, digest
from ..project.node import Node
from .additions import additions
from .page_validator import page_validator
from .typescript import document_types

FORMAT = {"format": "portside-bundle", "version": 1}
_WORKER = "PORTSIDE_WORKER_FILE"
# Any version: a range would stop `npm install` in an app that does not even use that adapter.
_PEERS = dict.fromkeys(("react", "redux-persist", "vite", "zustand"), "*")


def build_client(project: Project, node: Node) -> Path:
    """A folder with index.js, its types and its validators, which depend on no porter's code."""
    domains = [_describe(chain) for chain in project.chains.values()]
    moves = [
        {"id": m.id, "reads": m.move.reads, "writes": m.move.writes, "consults": m.move.consults}
        for m in project.moves
    ]

    def make(folder: Path) -> None:
        request = {"sources": node.sources, "worker": _WORKER, "domains": domains, "moves": moves}
        for name, text in node.run("client", request, "building index.js").items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(text.encode())

    return cached(node.sources / "clients" / digest(json.dumps([domains, moves])), make)


def write_package(
    folder: Path, project: Project, node: Node, client: Path, worker: str, first_port: list[str]
) -> None:
    """`first_port` names the assets that a service worker needs to port a draft offline."""
    shutil.copytree(node.built / "package", folder, dirs_exist_ok=True)
    shutil.copytree(client, folder, dirs_exist_ok=True)
    index = (client / "index.js").read_bytes().replace(_WORKER.encode(), worker.encode())
    (folder / "index.js").write_bytes(index)

    exports: dict[str, Any] = {}
    for name in sorted(path.stem for path in folder.glob("*.js")):
        entry = {"types": f"./{name}.d.ts", "default": f"./{name}.js"}
        exports |= {"." if name == "index" else f"./{name}": entry, f"./{name}.js": entry}
    manifest = {
        "name": project.package.lower().replace("_", "-").strip("-"),
        "version": "0.0.0",
        "description": "Porters for the browser. Made by `portside bundle`: do not edit.",
        "private": True,
        "type": "module",
        "sideEffects": False,
        "types": "./index.d.ts",
        "exports": {**exports, "./assets/*": "./assets/*", "./package.json": "./package.json"},
        "peerDependencies": _PEERS,
        "peerDependenciesMeta": {name: {"optional": True} for name in _PEERS},
        "portside": {**FORMAT, "package": project.package, "firstPort": sorted(first_port)},
    }
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")


def _describe(chain: Chain) -> dict[str, Any]:
    first = _unchanged_from(chain)
    schemas = [chain.schema_of(n).draft7 for n in range(first, chain.current_version + 1)]
    definition = {
        "id": chain.id,
        "stamp": chain.stamp.to_json(),
        "floor": chain.min_supported_version,
        "current": chain.current_version,
        "unchangedFrom": first,
        "additions": additions(schemas, first) if len(schemas) > 1 else [],
    }
    return {
        "id": chain.id,
        "definition": definition,
        "validator": page_validator(chain.schema.portable),
        "types": document_types(chain),
    }


def _unchanged_from(chain: Chain) -> int:
    """The lowest version that needs no porter, so that the page can upgrade it without Python."""
    version = chain.current_version
    while version > chain.min_supported_version and chain.step(version - 1).is_unchanged:
        version -= 1
    return version
