"""Six commits that broke a real dashboard's stored state, in miniature."""

import pytest

from tests.history.repo import closed, porter_source

FLAG, NUMBER = {"type": "boolean"}, {"type": "float64"}
PHASES = {"enum": ["ensemble", "pvtNum"]}


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (
            {"zoom": NUMBER},
            {"zoom": NUMBER, "verticalScale": NUMBER},
            "verticalScale: added, required",
        ),
        (
            {"flag": FLAG},
            {"flag": FLAG, "selectedTreeType": {"type": "string", "nullable": True}},
            "selectedTreeType: added, required (string or null)",
        ),
        ({"flag": FLAG}, {"flag": FLAG, "showDiscrete": FLAG}, "showDiscrete: added, required"),
        # One commit made both of these.
        ({"selectedColorBy": PHASES}, {"selectedGroupBy": PHASES}, "selectedColorBy: removed"),
        ({"flag": FLAG, "showLabels": FLAG}, {"flag": FLAG}, "showLabels: removed (was required)"),
    ],
)
def test_a_field_of_a_module(v0, before, after, change):
    v0.new("settings", {"properties": before}, "--jtd --envelope module-state")
    v0.ship()
    v0.write("app_porters/settings/schema.jtd.json", {"properties": after})
    (finding,) = v0.findings()
    assert (finding["id"], change in finding["message"]) == ("schema-changed", True)
    assert finding["path"] == "app_porters/settings/schema.jtd.json"


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (
            {"enum": ["horizontal", "vertical"]},
            {"enum": ["HORIZONTAL", "VERTICAL"]},
            'shared: enum members removed: "horizontal", "vertical"',
        ),
        (closed(), closed(showStatisticalLabels=FLAG), "shared.showStatisticalLabels: added, req"),
    ],
)
def test_a_shared_fragment_with_no_schema_file_touched(v0, before, after, change):
    v0.write("app_porters/shared.json", before)
    for domain in ("viewer2d", "viewer3d"):
        v0.ok(f"new {domain}")
        v0.write(f"app_porters/{domain}/schema.json", closed(shared={"$ref": "../shared.json"}))
    v0.ship()
    v0.write("app_porters/shared.json", after)
    found = [(f["id"], f["domain"], change in f["message"]) for f in v0.findings()]
    assert found == [("schema-changed", "viewer2d", True), ("schema-changed", "viewer3d", True)]


def test_a_breakage_is_mended_by_a_bump(v0):
    step = "app_porters/view/v0"
    v0.new("view", {"properties": {"zoom": NUMBER}}, "--jtd")
    v0.ship()
    v0.write("app_porters/view/schema.jtd.json", {"properties": {"zoom": NUMBER, "scale": NUMBER}})
    v0.ok("bump view")
    assert v0.json(f"{step}/schema.jtd.json") == {"properties": {"zoom": NUMBER}}
    v0.write(f"{step}/port.py", porter_source('return {**doc, "scale": 1}'))
    v0.write(f"{step}/fixtures/a.before.json", {"zoom": 2})
    v0.ok("record")
    assert v0.json(f"{step}/fixtures/a.after.json") == {"zoom": 2, "scale": 1, "version": 1}
    assert v0.ids() == set()
