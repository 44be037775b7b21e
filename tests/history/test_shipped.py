"""What has shipped cannot change, and what only looks like a change passes."""

import json
import shutil
import sys

import pytest

from tests.history.repo import DOMAIN, LIVE, STEP, STRING, closed, declaration, porter_source

INIT = f"{DOMAIN}/__init__.py"


def test_an_untouched_project_passes(v1, every_hash_seed):
    assert v1.ok("check").startswith("No findings in 1 domain, compared with main")


def test_a_live_schema_cannot_change_before_its_first_porter(v0):
    v0.write(LIVE, closed(name=STRING, size={"type": "number"}))
    (finding,) = v0.findings()
    assert (finding["id"], finding["path"]) == ("schema-changed", LIVE)
    assert "size: added, required (number)" in finding["message"]
    assert finding["fix"] == "run `portside bump session`"


@pytest.mark.parametrize("hide", ["regenerate", "delete", "commit"])
def test_the_lock_hides_nothing(v1, hide):
    v1.replace(LIVE, '"string"', '"number"')
    v1.replace(f"{STEP}/port.py", "return doc", "return dict(doc)")
    v1.ok("lock")
    if hide == "delete":
        (v1.root / "portside.lock").unlink()
    if hide == "commit":
        v1.commit()
    assert {"schema-changed", "porter-changed"} <= v1.ids()


def test_a_change_through_a_reference_is_a_change(v0):
    v0.write("app_porters/shared/name.json", STRING)
    v0.write(LIVE, closed(name={"$ref": "../shared/name.json"}))
    assert v0.ids() == set()
    v0.ship()
    v0.write("app_porters/shared/name.json", {**STRING, "minLength": 1})
    assert v0.ids() == {"schema-changed"}


def test_a_fragment_that_is_linked_from_outside_the_package_is_read_from_the_base(v0):
    (v0.root / LIVE).rename(v0.root / "app-schema.json")
    (v0.root / LIVE).symlink_to("../../app-schema.json")
    v0.ship()
    v0.replace("app-schema.json", '"name"', '"title"')
    assert v0.ids() == {"schema-changed"}


def test_a_frozen_schema_cannot_refer_to_a_fragment(v1):
    v1.write("app_porters/shared/name.json", STRING)
    v1.write(f"{STEP}/schema.json", closed(name={"$ref": "../../shared/name.json"}))
    assert v1.ids() == {"frozen-schema-reference"}


@pytest.mark.parametrize(
    ("name", "content", "id"),
    [
        ("schema.json", closed(name={"type": ["string", "null"]}), "frozen-schema-changed"),
        ("port.py", porter_source('return {"title": doc["name"]}'), "porter-changed"),
        ("helpers.py", "LIMIT = 2", "porter-changed"),
        ("more/helpers.py", "LIMIT = 2", "porter-changed"),
        ("fixtures/basic.after.json", {"title": "Other", "version": 1}, "golden-changed"),
        ("fixtures/basic.before.json", {"name": "Other"}, "golden-changed"),
        ("fixtures/basic.issues.json", [{"severity": "info", "code": "x"}], "golden-changed"),
    ],
)
def test_a_shipped_step_cannot_change(v1, name, content, id):
    v1.write(f"{STEP}/{name}", content)
    assert (id, f"{STEP}/{name}") in {(f["id"], f["path"]) for f in v1.findings()}


def test_a_shipped_helper_cannot_change(v0):
    v0.rename_step('return {KEY: doc["name"]}', top="from .names import KEY")
    v0.write(f"{STEP}/names.py", 'KEY = "title"\nOTHER = 1')
    v0.ok("record")
    v0.ship()
    assert v0.ids() == set()
    v0.replace(f"{STEP}/names.py", "1", "2")
    assert v0.ids() == {"porter-changed"}


def test_fixtures_can_be_added_but_not_deleted(v1):
    v1.write(f"{STEP}/fixtures/other.before.json", {"name": ""})
    v1.write(f"{STEP}/fixtures/other.after.json", {"title": "", "version": 1})
    assert v1.ids() == set()
    for path in (v1.root / STEP).glob("fixtures/basic.*"):
        path.unlink()
    assert v1.ids() == {"golden-changed"}


def test_a_step_cannot_be_removed(v1):
    shutil.rmtree(v1.root / STEP)
    assert v1.ids() == {"step-removed"}


@pytest.mark.parametrize(
    "stamp", ['Field("/v", missing=0)', 'Field("/version")', 'Envelope("session")']
)
def test_the_stamp_cannot_change(v0, stamp):
    v0.write(INIT, declaration(stamp=stamp))
    assert v0.ids() == {"stamp-changed"}


def test_a_label_cannot_change(v0):
    v0.write(INIT, declaration(stamp='Field("/version", missing=0, labels=[1.3])'))
    assert v0.ids() == {"label-changed"}
    v0.ship()
    v0.replace(INIT, "1.3", "1.4")
    assert v0.ids() == {"label-changed"}


def test_the_id_cannot_change(v0):
    v0.write(INIT, declaration("workspace"))
    v0.ok("lock")
    assert v0.ids() == {"domain-id-changed"}


def test_a_domain_cannot_be_removed(v1):
    shutil.rmtree(v1.root / DOMAIN)
    v1.ok("lock")
    assert v1.ids() == {"domain-removed"}


def test_moving_the_domain_or_the_package_keeps_its_history(v1):
    v1.git("mv", DOMAIN, "app_porters/moved")
    v1.git("mv", "app_porters", "porters")
    v1.replace("pyproject.toml", "app_porters", "porters")
    v1.ok("lock")
    assert v1.ids() == set()
    v1.replace("porters/moved/v0/port.py", "return doc", "return dict(doc)")
    assert v1.ids() == {"porter-changed"}


def test_spelling_is_no_change(v1):
    for name in (LIVE, f"{STEP}/schema.json"):
        schema = dict(reversed(v1.json(name).items())) | {"description": "New", "title": "New"}
        for field in schema["properties"].values():
            field["description"] = "Also new"
        v1.write(name, json.dumps(schema, indent="\t").replace("\n", "\r\n").encode("utf-16"))
    v1.write(f"{STEP}/fixtures/basic.after.json", '\ufeff{"version":1,\r\n"title":"Plan"}')
    body = (
        "'''Now documented.'''\n# And explained.\ndoc['title'] = (\n doc.pop('name'))\nreturn doc"
    )
    v1.write(f"{STEP}/port.py", "\ufeff" + porter_source(body).replace("\n", "\r\n"))
    v1.write("portside.lock", "\ufeff" + v1.read("portside.lock").replace("\n", "\r\n"))
    v1.write(f"{STEP}/README.md", "Why the name became a title.")
    assert v1.ids() == set()


def test_a_property_named_description_is_not_a_description(v0):
    schema = v0.json(LIVE)
    schema["properties"]["description"] = STRING
    v0.write(LIVE, schema)
    assert v0.ids() == {"schema-changed"}


def test_a_gap(v1):
    shutil.copytree(v1.root / STEP, v1.root / DOMAIN / "v2")
    assert v1.ids() == {"step-gap"}


@pytest.mark.parametrize("litter", [None, ".DS_Store", "helpers/__pycache__/a.pyc"])
def test_what_git_leaves_of_another_branchs_step_is_no_step(v0, litter):
    v0.bump_for_a_porter_by_hand()
    v0.commit()
    if litter:
        v0.write(f"{STEP}/{litter}", b"")
    v0.git("checkout", "-q", "main")
    assert (v0.root / STEP / "fixtures").is_dir()
    assert v0.ids() == set()


@pytest.mark.parametrize("folder", ["session/v1_old", "session/v01", "lost/v0"])
def test_an_orphaned_step(v1, folder):
    shutil.copytree(v1.root / STEP, v1.root / "app_porters" / folder)
    assert v1.ids() == {"folder-orphaned"}


def test_a_schema_with_no_chain_is_an_orphan_unless_it_is_referred_to(v0):
    v0.write("app_porters/view/schema.json", STRING)
    assert v0.ids() == {"folder-orphaned"}
    v0.write(LIVE, closed(name={"$ref": "../view/schema.json"}))
    assert v0.ids() == set()


def test_a_duplicate_id(v0):
    shutil.copytree(v0.root / DOMAIN, v0.root / "app_porters/twin")
    assert v0.ids() == {"duplicate-id"}


def test_a_part_needs_its_domain(v0):
    v0.write(INIT, declaration(more=', parts=[Part("/name", domain="label")]'))
    assert v0.ids() == {"part-unregistered"}
    v0.ok("new label")
    assert v0.ids() == set()


def test_a_chain_that_does_not_load(v1):
    v1.write(f"{STEP}/port.py", "def port(:")
    (finding,) = v1.findings()
    assert finding["id"] == "chain-invalid"
    assert "SyntaxError" in finding["message"]


def test_a_broken_base_can_be_mended_and_is_still_guarded(v1):
    v1.write(INIT, "raise RuntimeError")
    v1.ship()
    v1.write(INIT, declaration())
    assert "session does not load in the base" in v1.ok("check")
    v1.replace(LIVE, '"string"', '"number"')
    assert "schema-changed" in v1.ids()


def test_a_chain_in_code_is_guarded_and_cannot_have_steps(v0):
    name = "app_porters/notes.py"
    chain = 'chain = Chain(id="notes", stamp=Envelope("n"), schema={"type": "array"}, steps=[])'
    v0.write(
        name, porter_source("return doc", "from portside import Chain, Envelope, Step") + chain
    )
    v0.ship()
    v0.replace(name, "array", "object")
    assert v0.ids() == {"schema-changed"}
    v0.replace(name, "[]", "[Step(True, port)]")
    assert "steps-in-code" in v0.ids()


def test_a_chain_in_code_whose_schema_comes_from_the_app(v0):
    v0.write("app_models.py", 'SCHEMA = {"type": "array"}')
    imports = "from app_models import SCHEMA\nfrom portside import Chain, Envelope\n"
    chain = 'chain = Chain(id="notes", stamp=Envelope("n"), schema=SCHEMA)'
    v0.write("app_porters/notes.py", imports + chain)
    v0.ok("lock")
    v0.ship()
    assert v0.ids() == set()
    v0.replace("app_models.py", "array", "object")
    del sys.modules["app_models"]
    v0.ok("lock")
    assert v0.ids() == {"schema-changed"}


def test_the_limit_of_a_range_of_labels_cannot_move(v0):
    stamp = 'Field("/version", missing=0, labels=[Range(1, below=2)])'
    v0.write(INIT, f"from portside import Range\n{declaration(stamp=stamp)}")
    v0.ok("lock")
    v0.ship()
    v0.replace(INIT, "below=2", "below=3")
    assert v0.ids() == {"label-changed"}
