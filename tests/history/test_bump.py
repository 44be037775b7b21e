"""`portside bump` in a repository: one command, after which `portside check` passes."""

import json
import os
import pty
import subprocess
import sys

import pytest
from portside.project import Project

from tests.history.repo import DOMAIN, LIVE, STEP, STRING, closed, declaration

NUMBER = {"type": "number"}
PORT = f"{STEP}/port.py"
RENAMED = "bump session --rename /name=/title"


def ported(repo, stored):
    return Project(repo.root).chain("session").port(stored).stored


def add_optional(repo, name):
    schema = repo.json(LIVE)
    schema["properties"][name] = NUMBER
    repo.write(LIVE, json.dumps(schema, indent=2))


def rename(repo):
    repo.replace(LIVE, '"name"', '"title"')


def test_an_optional_field_is_one_command_and_four_files(v1):
    add_optional(v1, "zoom")
    v1.ok("bump session")
    assert v1.read(f"{DOMAIN}/v1/port.py") == "from portside import unchanged\n\nport = unchanged\n"
    assert len(v1.git("status", "--porcelain", "-uall").splitlines()) == 4
    assert (v1.ids(), "note" in v1.ok("check")) == (set(), False)
    assert ported(v1, {"name": "Plan"}) == {"title": "Plan", "version": 2}


def test_a_rename_and_a_default_are_one_command(v0):
    v0.write(LIVE, closed(title=STRING, zoom=NUMBER))
    assert "potentially-lossy" in v0.ok(f"{RENAMED} --default /zoom=1")
    assert v0.ids() == set()
    assert ported(v0, {"name": "Plan"}) == {"title": "Plan", "zoom": 1, "version": 1}


def test_without_an_answer_it_leaves_a_gap_that_names_the_option(v0):
    rename(v0)
    assert "--rename /name=/title or --drop /name" in v0.ok("bump session")
    assert v0.ids() == {"porter-unwritten"}
    v0.ok(RENAMED)
    assert v0.ids() == set()


def test_a_gap_can_be_filled_by_hand(v0):
    v0.write(LIVE, closed(name=STRING, length=NUMBER))
    v0.ok("bump session")
    v0.fill_gap(PORT, 'doc["length"] = len(doc["name"])')
    v0.ok("record")
    assert v0.ids() == set()


def test_on_a_terminal_it_asks(v0):
    v0.write(LIVE, closed(title=STRING, zoom=NUMBER))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "portside", "bump", "session"]
    os.write(ours, b'y\nbig\n"big"\n2\n')
    try:
        subprocess.run(command, cwd=v0.root, stdin=theirs, stdout=theirs, stderr=theirs, check=True)
        os.set_blocking(ours, False)
        shown = os.read(ours, 4096).decode()
    finally:
        os.close(ours)
        os.close(theirs)
    assert "does not fit" in shown
    assert ported(v0, {"name": "Plan"}) == {"title": "Plan", "zoom": 2, "version": 1}
    assert v0.ids() == set()


@pytest.mark.parametrize("options", ["--rename /nme=/title", "--default /title=1", "--drop name"])
def test_a_wrong_option_changes_no_file(v0, options):
    rename(v0)
    files = v0.files()
    run = v0.run(f"bump session {options}")
    assert (run.status, options in run.err) == (2, True)
    assert v0.files() == files


def test_another_bump_redrafts_with_the_earlier_answers(v0):
    rename(v0)
    v0.ok(RENAMED)
    v0.write(LIVE, closed(title=STRING, zoom=NUMBER))
    v0.ok("bump session --default /zoom=1")
    v0.ok("bump session --default /zoom=2")
    assert ported(v0, {"name": "Plan"}) == {"title": "Plan", "zoom": 2, "version": 1}
    assert v0.ids() == set()
    assert v0.ok("bump session").count("wrote") == 0

    v0.write(LIVE, closed(name=STRING) | {"required": []})
    v0.ok("bump session")
    assert sorted(path.name for path in (v0.root / STEP).rglob("*.*")) == ["port.py", "schema.json"]
    assert v0.ids() == set()


@pytest.mark.parametrize("edit", ['pop("name").strip()', 'pop("name")  # Keep the spaces.'])
def test_another_bump_keeps_hand_edits_and_says_so(v0, edit):
    rename(v0)
    v0.ok(RENAMED)
    v0.replace(PORT, 'pop("name")', edit)
    (fixture,) = (v0.root / STEP).glob("fixtures/*.before.json")
    v0.write(fixture, {"name": "Saved by a user"})
    v0.write(LIVE, closed(title=STRING, zoom=NUMBER))
    said = v0.ok("bump session --default /zoom=1")
    assert "edited by hand" in said and 'doc["zoom"] = 1' in said
    assert edit in v0.read(PORT) and "porter-failed" in v0.ids()

    v0.ok("bump session --default /zoom=1 --overwrite")
    assert edit not in v0.read(PORT) and v0.ids() == set()
    assert v0.json(fixture) == {"name": "Saved by a user"}


def test_the_last_step_of_a_domain_that_has_not_shipped_is_drafted_again(v0):
    stored = {"a.json": {"name": "x", "note": "y"}, "b.json": {"version": 1, "title": "x"}}
    v0.ok("new view --infer", *(v0.write(name, document) for name, document in stored.items()))
    assert v0.ids() == {"porter-unwritten"}
    v0.ok("bump view --rename /name=/title --drop /note")
    assert v0.ids() == set()
    assert Project(v0.root).chain("view").port(stored["a.json"]).stored == stored["b.json"]


def test_a_formatter_is_no_hand_edit(v0):
    rename(v0)
    v0.ok(RENAMED)
    v0.write(PORT, v0.read(PORT).replace('doc["title"]', "doc['title']").replace("\n", "\r\n"))
    assert "edited by hand" not in v0.ok("bump session")


def test_saved_fixtures_are_inherited_across_an_unchanged_step(v1):
    add_optional(v1, "zoom")
    v1.ok("bump session")
    v1.ship()
    v1.replace(LIVE, '"title"', '"heading"')
    v1.ok("bump session --rename /title=/heading")
    assert v1.json(f"{DOMAIN}/v2/fixtures/basic.after.json") == {"heading": "Plan", "version": 3}


def test_the_earlier_order_of_work_still_does(v1):
    """Bump first, then edit the schema, write the porter, record and lock."""
    v1.ok("bump session")
    v1.replace(LIVE, '"title"', '"heading"')
    v1.fill_gap(f"{DOMAIN}/v1/port.py", 'doc["heading"] = doc.pop("title")')
    v1.ok("record")
    v1.ok("lock")
    assert v1.ids() == set()


def test_a_document_that_holds_its_own_kind_keeps_getting_unchanged_steps(v0):
    v0.write(LIVE, closed(children={"type": "array", "items": {"$ref": "#"}}))
    v0.ship()
    for version, name in enumerate("ab"):
        add_optional(v0, name)
        v0.ok("bump session")
        assert Project(v0.root).chain("session").step(version).is_unchanged
        assert v0.ids() == set()
        v0.ship()


def test_a_stamp_that_another_file_forbids_is_a_gap(v0):
    v0.write("app_porters/shared.json", closed(name=STRING))
    v0.write(LIVE, {"$ref": "../shared.json"})
    v0.ship()
    assert "does not allow the stamp 1 at /version" in v0.ok("bump session")
    assert v0.ids() == {"porter-unwritten"}


def tower(leaf):
    """Inlined, these nine definitions would hold their leaf 6,561 times."""
    levels = {
        f"d{n}": {"type": "object", "properties": {k: {"$ref": f"#/$defs/d{n + 1}"} for k in "abc"}}
        for n in range(8)
    }
    return {
        "type": "object",
        "properties": {"x": {"$ref": "#/$defs/d0"}},
        "$defs": levels | {"d8": leaf},
    }


@pytest.mark.parametrize("in_another_file", [False, True])
def test_shared_definitions_stay_shared(v0, in_another_file):
    home = "app_porters/tower.json" if in_another_file else LIVE
    v0.write(LIVE, {"type": "object", "properties": {"y": {"$ref": "../tower.json"}}})
    size = v0.write(home, json.dumps(tower(STRING), indent=2)).stat().st_size
    v0.ship()
    v0.write(home, tower(STRING | {"maxLength": 9}))
    v0.ok("bump session --default", f'{"/y" * in_another_file}/x{"/a" * 8}=""')
    v0.ok("types")
    assert v0.ids() == set()
    for name in (f"{STEP}/schema.json", PORT, f"{DOMAIN}/types/v0.pyi"):
        assert len(v0.read(name)) < 2 * size


def test_a_label_after_a_range_is_explained(v0):
    stamp = 'Field("/v", labels=[Range("1.0", below="2.0")])'
    v0.write(f"{DOMAIN}/__init__.py", "from portside import Range\n" + declaration(stamp=stamp))
    v0.write(LIVE, closed(v=STRING))
    v0.ship()
    add_optional(v0, "zoom")
    assert "with one from 2.0 on" in v0.run("bump session").err
    assert 'Range("2.0", below=...)' in v0.ok("bump session --label 2.0")


def test_a_label_can_be_corrected(v0):
    v0.write(f"{DOMAIN}/__init__.py", declaration(stamp='Field("/v", labels=["1.0"])'))
    v0.write(LIVE, closed(v={"const": "1.0"}))
    v0.ship()
    add_optional(v0, "zoom")
    v0.ok("bump session --label 1.1")
    v0.ok("bump session --label 2.0")
    assert (ported(v0, {"v": "1.0"}), v0.ids()) == ({"v": "2.0"}, set())


@pytest.mark.parametrize("how", ["revert", "restore"])
def test_backing_a_change_out_is_a_forward_step(v1, how):
    if how == "revert":
        v1.git("revert", "--no-edit", "HEAD")
        (finding,) = (f for f in v1.findings() if f["id"] == "step-removed")
        assert finding["fix"].endswith("`portside bump session`")
    else:
        v1.git("restore", "--source=HEAD~1", LIVE)
    v1.ok("bump session --rename /title=/name")
    assert v1.ids() == set()
    for stored in ({"name": "Plan"}, {"title": "Plan", "version": 1}):
        assert ported(v1, stored) == {"name": "Plan", "version": 2}


@pytest.fixture
def overtaken(v0):
    """The branch has renamed the name, and main has meanwhile gained a required zoom."""
    rename(v0)
    v0.ok(RENAMED)
    v0.write(f"{STEP}/fixtures/saved.before.json", {"name": "Plan"})
    v0.ok("record")
    v0.commit()
    v0.git("checkout", "-q", "main")
    v0.write(LIVE, closed(name=STRING, zoom=NUMBER))
    v0.ok("bump session --default /zoom=1")
    v0.commit()
    v0.git("checkout", "-q", "work")
    assert v0.ids() == {"version-taken"}
    return v0


@pytest.mark.parametrize("how", ["merge", "rebase", "not yet"])
def test_one_command_moves_a_step_on_top_of_the_bases(overtaken, how):
    repo = overtaken
    if how != "not yet":
        repo.git(how, "main", check=False)
    assert "moved from v0 to v1" in repo.ok("bump session")
    assert repo.ids() == set()
    repo.git("add", "-A")
    assert repo.git("diff", "--cached", "main", "--", STEP) == ""
    if how == "not yet":
        repo.commit()
        repo.git("merge", "main", check=False)
        repo.ok("bump session")
    repo.commit()
    if how == "rebase":
        repo.git("rebase", "--continue")
    assert repo.ids() == set()
    expected = {"title": "Plan", "zoom": 1, "version": 2}
    assert ported(repo, {"name": "Plan"}) == expected
    assert repo.json(f"{DOMAIN}/v1/fixtures/saved.after.json") == expected


def test_a_moved_step_keeps_its_hand_edits(overtaken):
    overtaken.replace(PORT, 'pop("name")', 'pop("name") + "!"')
    overtaken.commit()
    overtaken.git("merge", "main", check=False)
    overtaken.ok("bump session")
    assert ported(overtaken, {"name": "Plan"})["title"] == "Plan!"
    assert overtaken.ids() == set()


@pytest.mark.parametrize("how", ["merge", "rebase", "not yet"])
def test_several_steps_move_together(overtaken, how):
    repo = overtaken
    repo.replace(LIVE, '"title"', '"heading"')
    repo.ok("bump session --base HEAD --rename /title=/heading")
    repo.replace(f"{DOMAIN}/v1/port.py", 'pop("title")', 'pop("title") + "!"')
    for golden in repo.root.glob(f"{DOMAIN}/v1/fixtures/*.after.json"):
        golden.unlink()
    repo.ok("record")
    repo.commit()
    if how != "not yet":
        repo.git(how, "main", check=False)
    if how == "rebase":  # It stops at each of the two commits.
        repo.ok("bump session")
        repo.commit()
        repo.git("rebase", "--continue", check=False)
    assert "moved from v1 to v2" in repo.ok("bump session")
    assert repo.ids() == set()
    expected = {"heading": "Plan!", "zoom": 1, "version": 3}
    assert ported(repo, {"name": "Plan"}) == expected
    assert repo.json(f"{DOMAIN}/v2/fixtures/saved.after.json") == expected


def test_two_unchanged_steps_with_labels_follow_each_other(v0):
    v0.write(f"{DOMAIN}/__init__.py", declaration(stamp='Field("/v", labels=[1])'))
    v0.write(LIVE, closed(v={"const": 1}))
    v0.ship()
    for branch, name, label in (("work", "zoom", 3), ("main", "tilt", 2)):
        v0.git("checkout", "-q", branch)
        add_optional(v0, name)
        v0.ok(f"bump session --label {label}")
        v0.commit()
    v0.git("checkout", "-q", "work")
    v0.git("merge", "main", check=False)
    v0.ok("bump session --label 3")
    v0.commit()
    assert {"zoom", "tilt"} <= v0.json(LIVE)["properties"].keys()
    assert (ported(v0, {"v": 2}), v0.ids()) == ({"v": 3}, set())


def test_two_changes_of_one_field_are_left_to_the_author(v0):
    for branch, name in (("main", "heading"), ("work", "title")):
        v0.git("checkout", "-q", branch)
        v0.replace(LIVE, '"name"', f'"{name}"')
        v0.ok(f"bump session --rename /name=/{name}")
        v0.commit()
    v0.git("merge", "main", check=False)
    files = v0.files()
    assert "both changed /required" in v0.run("bump session").err
    assert v0.files() == files
    v0.write(LIVE, closed(title=STRING))
    v0.ok("bump session --rename /heading=/title")
    v0.commit()
    assert (ported(v0, {"name": "Plan"}), v0.ids()) == ({"title": "Plan", "version": 2}, set())


@pytest.fixture
def exporting(v0):
    command = [sys.executable, "-S", "-c", "print(open('app.json').read())"]
    v0.write("pyproject.toml", v0.read("pyproject.toml") + f"export = {json.dumps(command)}\n")


def test_a_stamp_that_the_app_pins_is_pointed_out(v0, exporting):
    v0.write("app.json", {"session": closed(title=STRING, version={"const": 0})})
    words = "the app's schema allows only 0 at /version, but documents now have 1 there"
    assert words in v0.ok(RENAMED)
    (finding,) = v0.findings()
    assert finding["message"] == words
    assert "any number" in finding["fix"] and "portside bump" not in finding["fix"]
    for stamp in ({"const": 1}, NUMBER):
        v0.write("app.json", {"session": closed(title=STRING, version=stamp)})
        assert v0.ids() == set()


def test_a_stamp_that_the_app_has_raised_or_loosened_needs_no_further_edit(v0, exporting):
    for number, (old, new) in enumerate([("name", "title"), ("title", "label"), ("label", "a")]):
        stamp = NUMBER if number else {"const": 1}
        v0.write("app.json", {"session": closed(**{new: STRING}, version=stamp)})
        assert "app's schema" not in v0.ok(f"bump session --rename /{old}=/{new}")
        assert v0.ids() == set()
        v0.ship()


@pytest.mark.parametrize("is_open", [False, True])
def test_the_first_bump_says_if_the_app_would_reject_the_stamp(v0, exporting, is_open):
    v0.write("app.json", {"session": closed(title=STRING) | {"additionalProperties": is_open}})
    assert ("allows no /version" in v0.ok(RENAMED)) != is_open


def test_a_gap_names_the_fields_that_a_removed_one_may_have_become(v0):
    v0.write(LIVE, closed(title=STRING, note=STRING))
    assert "may have been renamed to /title or /note." in v0.ok("bump session")


def test_a_function_is_not_named_after_a_definition_that_zod_numbered(v0):
    def cards(name):
        card = {"$ref": "#/$defs/__schema0"}
        inside = closed(**{name: STRING}, inside={"type": "array", "items": card})
        return closed(cards={"type": "array", "items": card}) | {"$defs": {"__schema0": inside}}

    v0.write(LIVE, cards("name"))
    v0.ship()
    v0.write(LIVE, cards("title"))
    v0.ok("bump session --rename name=title")
    assert "def _port_cards(" in v0.read(PORT)


def test_the_apps_schema_is_taken_over_and_never_mentions_the_version(v0, exporting):
    for old, new in (("name", "title"), ("title", "heading")):
        v0.write("app.json", {"session": closed(**{new: STRING})})
        assert v0.ids() == {"export-drift"}
        v0.ok(f"bump session --rename /{old}=/{new}")
        assert v0.ids() == set()
        assert "wrote" not in v0.ok("export")
        v0.ship()
    assert ported(v0, {"name": "Plan"}) == {"heading": "Plan", "version": 2}
