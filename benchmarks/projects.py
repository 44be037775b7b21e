"""Porter projects for the shapes. Each is written and bundled once for a whole run."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from portside import Chain
from portside.bundle import bundle
from portside.project import Project

from e2e.harness import write_project

from .shapes import CURRENT, DASHBOARD, PORTER, SHAPES, Shape

_CHAIN = """
from portside import Chain, Field, Part
chain = Chain.from_package(__name__, id={id!r}, stamp=Field("/version"){more})
"""
_DECLARATION = 'from portside import porter\n@porter(quality="lossless")'


def porter_source(version: int) -> str:
    return PORTER.format(version=version, next=version + 1)


def domain_files(id: str, shape: Shape, hops: int) -> dict[str, Any]:
    files = {
        f"{id}/__init__.py": _CHAIN.format(id=id, more=f", floor={CURRENT - hops}"),
        f"{id}/schema.json": shape.schema(CURRENT),
    }
    for version in range(CURRENT - hops, CURRENT):
        step = f"{id}/v{version}"
        files[f"{step}/schema.json"] = shape.schema(version)
        files[f"{step}/port.py"] = _DECLARATION + porter_source(version)
        fixture = shape.text(1000, CURRENT - version)
        files[f"{step}/fixtures/small.before.json"] = json.loads(fixture)
    return files


def unchanged_schema(version: int) -> dict[str, Any]:
    """The current dashboard, under an earlier version's stamp."""
    schema = DASHBOARD.schema(CURRENT)
    schema["properties"]["version"]["const"] = version
    return schema


def _write(folder: Path, name: str, files: Mapping[str, Any]) -> Path:
    return write_project(folder / name, f"{name}_porters", files)


@cache
def every_shape(folder: Path) -> Path:
    """A domain for each shape, `board`, whose parts are dashboards, and `unchanged`."""
    files = {
        "board/__init__.py": _CHAIN.format(
            id="board", more=', parts=[Part("/parts/*", domain="dashboard")]'
        ),
        "board/schema.json": {"properties": {"parts": {"items": {"type": "string"}}}},
        "unchanged/__init__.py": _CHAIN.format(id="unchanged", more=f", floor={CURRENT - 5}"),
        "unchanged/schema.json": unchanged_schema(CURRENT),
    }
    for version in range(CURRENT - 5, CURRENT):
        files[f"unchanged/v{version}/schema.json"] = unchanged_schema(version)
        files[f"unchanged/v{version}/port.py"] = "from portside import unchanged\nport = unchanged"
    for shape in SHAPES:
        files |= domain_files(shape.name, shape, CURRENT if shape is DASHBOARD else 5)
    return _write(folder, "shapes", files)


@cache
def one_domain(folder: Path) -> Path:
    return _write(folder, "one", domain_files("dashboard", DASHBOARD, 5))


@cache
def thirty_domains(folder: Path) -> Path:
    """With 100 steps in all."""
    files = domain_files("dashboard", DASHBOARD, 5)
    for index in range(29):
        files |= domain_files(f"module{index}", SHAPES[index % len(SHAPES)], 4 if index < 8 else 3)
    return _write(folder, "thirty", files)


@cache
def chains(project: Path) -> Mapping[str, Chain]:
    return Project(project).chains


@cache
def bundled(project: Path) -> Path:
    out = project.with_name(f"{project.name}-bundle")
    bundle(Project(project), out)
    return out
