"""Real histories of schemas, replayed with `portside bump`. One step in all needs a hand edit."""

import json
from importlib.resources import files

import nbformat
import pytest
from portside.project import Project

from tests.history.repo import DOMAIN, LIVE, closed, declaration

FLAG, NUMBER, TEXT = {"type": "boolean"}, {"type": "float64"}, {"type": "string"}
TEXTS, GROUPS = {"elements": TEXT}, {"enum": ["ensemble", "pvtNum"]}
LOWER, UPPER = ["horizontal", "vertical"], ["HORIZONTAL", "VERTICAL"]


def notebook_schema(minor):
    return (files("nbformat") / "v4" / f"nbformat.v4.{minor}.schema.json").read_bytes()


@pytest.mark.slow
def test_nbformat_needs_a_hand_edit_only_to_compute_cell_ids(v0):
    stamp = 'Field("/nbformat", "/nbformat_minor", labels=[(4, 0)])'
    v0.write(f"{DOMAIN}/__init__.py", declaration(stamp=stamp))
    v0.write(LIVE, notebook_schema(0))
    v0.ship()
    for minor in range(1, 5):
        v0.write(LIVE, notebook_schema(minor))
        v0.ok(f"bump session --label 4.{minor}")
        assert v0.ids() == set()
        v0.ship()
    v0.write(LIVE, notebook_schema(5))
    v0.ok("bump session --label 4.5")
    (gap,) = v0.findings()
    assert "/cells/*/id is now required" in gap["message"]

    port = f"{DOMAIN}/v4/port.py"
    v0.fill_gap(port, 'cell["id"] = f"cell-{i}"')
    v0.ok("record")
    assert v0.ids() == set()
    chain = Project(v0.root).chain("session")
    assert [step.is_unchanged for step in chain.steps] == [True] * 4 + [False]
    cells = [{"cell_type": kind, "metadata": {}, "source": ""} for kind in ("raw", "markdown")]
    result = chain.port({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": cells})
    assert [cell["id"] for cell in result.document["cells"]] == ["cell-0", "cell-1"]
    nbformat.validate(result.document)


def fields(optional=None, **required):
    return {"properties": required, "optionalProperties": optional or {}}


@pytest.mark.parametrize(
    ("before", "after", "options", "stored", "ported"),
    [
        (
            fields(layout={"enum": LOWER}),
            fields(layout={"enum": UPPER}),
            "--rename horizontal=HORIZONTAL --rename vertical=VERTICAL",
            {"layout": "vertical"},
            {"layout": "VERTICAL"},
        ),
        (
            fields(zoom=NUMBER),
            fields(zoom=NUMBER, verticalScale=NUMBER),
            "--default /verticalScale=1",
            {"zoom": 2},
            {"zoom": 2, "verticalScale": 1},
        ),
        (
            fields(),
            fields(selectedTreeType=TEXT | {"nullable": True}),
            "--default /selectedTreeType=null",
            {},
            {"selectedTreeType": None},
        ),
        (
            fields(),
            fields(showDiscrete=FLAG),
            "--default /showDiscrete=false",
            {},
            {"showDiscrete": False},
        ),
        (
            fields(selectedColorBy=GROUPS),
            fields(selectedGroupBy=GROUPS),
            "--rename /selectedColorBy=/selectedGroupBy",
            {"selectedColorBy": "pvtNum"},
            {"selectedGroupBy": "pvtNum"},
        ),
        (
            fields(numParams=NUMBER, showLabels=FLAG),
            fields(numParams=NUMBER),
            "",
            {"numParams": 3, "showLabels": True},
            {"numParams": 3},
        ),
    ],
)
def test_a_dashboards_breaking_changes_need_no_hand_edit(
    v0, before, after, options, stored, ported
):
    chain = bumped(v0, before, after, options)
    assert chain.port(stored).document == ported


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (fields(ensembles=TEXTS), fields(ensembles=TEXTS | {"nullable": True})),
        (fields(all={"elements": fields()}), fields(all={"elements": fields({"caseName": TEXT})})),
        (fields(layout={"enum": UPPER}), fields(layout={"enum": [*UPPER, *LOWER, "grid"]})),
        (fields(rotationX=NUMBER), fields({"rotationX": NUMBER})),
    ],
)
def test_a_dashboards_other_changes_are_unchanged_steps(v0, before, after):
    assert bumped(v0, before, after).step(0).is_unchanged


def bumped(repo, before, after, options=""):
    repo.new("settings", before, "--jtd --envelope module-state")
    repo.ship()
    repo.write("app_porters/settings/schema.jtd.json", after)
    repo.ok(f"bump settings {options}")
    assert repo.ids() == set()
    return Project(repo.root).chain("settings")


def test_a_dashboards_shared_fragment_needs_no_hand_edit(v0):
    v0.write("app_porters/shared.json", closed())
    v0.write(LIVE, closed(plotOptions={"$ref": "../shared.json"}))
    v0.ship()
    v0.write("app_porters/shared.json", closed(showStatisticalLabels=FLAG))
    v0.ok("bump session --default /plotOptions/showStatisticalLabels=false")
    assert v0.ids() == set()
    result = json.loads(v0.ok("port session", v0.write("stored.json", {"plotOptions": {}})))
    assert result["plotOptions"] == {"showStatisticalLabels": False}
