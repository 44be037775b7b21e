"""The stock recipe's files: Pyodide as published, micropip, jsonschema and a wheel of source."""

import json
import shutil
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement
from portside.bundle.archives import make_wheel
from portside.bundle.assets import Assets
from portside.bundle.dependencies import Downloader
from portside.bundle.toolchain import Toolchain
from portside.project.node import Node

from .projects import porter_source
from .shapes import CURRENT, SHAPES

_PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_RUNNER = f"""
import functools, importlib, json, pathlib, jsonschema

@functools.cache
def validator(domain, version):
    path = pathlib.Path(__file__).with_name(f"{{domain}}-{{version}}.json")
    return jsonschema.Draft202012Validator(json.loads(path.read_text()))

def port_text(domain, text):
    doc = json.loads(text)
    validator(domain, doc["version"]).validate(doc)
    for version in range(doc["version"], {CURRENT}):
        doc = importlib.import_module(f"stock_porters.v{{version}}").port(doc, None)
        doc["version"] = version + 1
        validator(domain, version + 1).validate(doc)
    return json.dumps(doc, ensure_ascii=False, separators=(",", ":"))
"""


@cache
def stock_files(folder: Path) -> Path:
    def quiet(_: str) -> None: ...

    node = Node(quiet)
    downloader = Downloader(Toolchain(node, quiet).target, quiet)
    paths = [
        downloader.resolve([Requirement("micropip")])["micropip"],
        *downloader.resolve([Requirement("jsonschema")]).values(),
    ]
    porters = make_wheel("stock_porters", _porter_files())
    wheels = {**{path.name: path.read_bytes() for path in paths}, porters.name: porters.data}
    files = {name: (node.pyodide / name).read_bytes() for name in (*_PYODIDE, "python_stdlib.zip")}
    files |= {**wheels, "wheels.json": json.dumps(list(wheels)).encode()}

    assets = Assets(folder / "stock")
    hashed = {name: assets.add(name, data)["file"] for name, data in files.items()}
    assets.compress(hashed.values(), node, quiet)
    for name, file in hashed.items():
        for suffix in ("", ".br"):
            shutil.move(assets.folder / (file + suffix), assets.folder / (name + suffix))
    return assets.folder


def _porter_files() -> dict[str, bytes]:
    files = {"__init__.py": _RUNNER}
    for version in range(CURRENT - 5, CURRENT + 1):
        files[f"v{version}.py"] = porter_source(version)
        for shape in SHAPES:
            files[f"{shape.name}-{version}.json"] = json.dumps(shape.schema(version))
    return {f"stock_porters/{name}": text.encode() for name, text in files.items()}
