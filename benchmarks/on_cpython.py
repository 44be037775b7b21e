"""`port_text` beside pyrmute and nbformat."""

import json
from functools import partial
from pathlib import Path

import nbformat

from tests.notebooks import project as notebook_project
from tests.notebooks.samples import invalid_path, real_notebooks

from . import projects, with_pyrmute
from .shapes import SIZES, cases
from .timing import header, race, ratio, row, timed


def port_text(folder: Path) -> None:
    """text to text on CPython"""
    header("Document", "Hops", "Portside", "pyrmute, hop by hop", "pyrmute, tuned", "Result only")
    chains = projects.chains(projects.every_shape(folder))
    for shape, size, hops in cases():
        text, chain = shape.text(SIZES[size], hops), chains[shape.name]
        ports = {
            "ours": lambda text=text, chain=chain: chain.port_text(text).text,
            "by hop": partial(with_pyrmute.migrating_hop_by_hop, shape, text),
            "tuned": partial(with_pyrmute.validating_every_hop, shape, text),
            "result": partial(with_pyrmute.validating_the_result, shape, text),
        }
        first, *others = (json.loads(port()) for port in ports.values())
        assert all(other == first for other in others)
        repeats = max(1, 300_000 // SIZES[size] // hops)
        runs = {name: timed(port, repeats) for name, port in ports.items()}
        ours, *peers = race(runs, 5 if size == "4 MB" else 11).values()
        row(f"{shape.name}, {size}", hops, ours, *(f"{p}, {ratio(p, ours)}" for p in peers))


def notebooks(folder: Path) -> None:
    """the valid version 3 notebooks of the outside data, to 4.5"""
    project = notebook_project.write_project(folder / "notebooks")
    chain = projects.chains(project)[notebook_project.DOMAIN]
    texts = [text for text in real_notebooks("v3").values() if not invalid_path(json.loads(text))]
    for text in texts:
        ported = notebook_project.comparable(chain.port_text(text).document)
        assert ported == notebook_project.upgraded_by_nbformat(text)
    runs = {
        "ours": timed(lambda: [chain.port_text(text).text for text in texts]),
        "nbformat": timed(lambda: [nbformat.writes(nbformat.reads(text, 4)) for text in texts]),
    }
    ours, theirs = race(runs, 11).values()
    header("Notebooks", "Portside", "nbformat", "Ratio")
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    row(f"{len(texts)}, {megabytes:.1f} MB", ours, theirs, ratio(theirs, ours))
