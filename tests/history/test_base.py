"""Which commit is the base, and how branches meet in the lock."""

import shutil

import pytest

from tests.history.repo import LIVE, STEP, STRING, Repo, closed, declaration, porter_source


def clone(repo, *options):
    repo.git("clone", "-q", *options, repo.root.as_uri(), "../clone")
    return Repo(repo.root.parent / "clone")


@pytest.mark.parametrize("branch", ["main", "trunk"])
def test_the_first_commit(empty, branch):
    empty.git("checkout", "-qb", branch)
    empty.ok("init")
    empty.ok("new session")
    assert empty.ids() == set()
    empty.commit()
    assert empty.ids() == set()


def test_a_shallow_clone_never_passes(v1):
    run = clone(v1, "--depth=1", "--branch=main").run("check")
    assert run.status == 2
    assert "git fetch --unshallow" in run.err


def test_a_missing_base_never_passes(v1):
    assert "no base nowhere" in v1.run("check --base nowhere").err
    assert v1.run("check --base ''").status == 2
    v1.git("branch", "-m", "main", "develop")
    run = v1.run("check")
    assert (run.status, "--base REF" in run.err) == (2, True)
    v1.write("pyproject.toml", v1.read("pyproject.toml") + 'base = "develop"\n')
    assert "compared with develop" in v1.ok("check")


def test_unrelated_histories_never_pass(v0):
    v0.git("checkout", "-q", "--orphan", "other")
    v0.write("other.txt", "")
    v0.commit()
    assert "share no history" in v0.run("check").err


def test_a_folder_outside_git(v0):
    shutil.rmtree(v0.root / ".git")
    run = v0.run("check")
    assert (run.status, "git init" in run.err) == (2, True)


def test_a_clone_of_a_branch_compares_with_main(v0):
    v0.replace(LIVE, '"name"', '"title"')
    v0.ok("lock")
    v0.commit()
    assert clone(v0).ids() == {"schema-changed"}


def test_commits_on_main_that_are_not_pushed_have_not_shipped(v0):
    copy = clone(v0, "--branch=main")
    assert copy.ids() == set()
    copy.replace(LIVE, '"name"', '"title"')
    copy.ok("lock")
    copy.commit()
    assert copy.ids() == {"schema-changed"}


def test_the_lock_notices_a_commit_straight_to_main(v1):
    v1.replace(f"{STEP}/port.py", "return doc", "return dict(doc)")
    v1.ship()
    (finding,) = v1.findings()
    assert (finding["id"], "--base REF" in finding["fix"]) == ("lock-stale", True)
    assert v1.ids("--base HEAD~1") == {"porter-changed"}


def test_a_release_tag_may_be_several_steps_back(v0):
    v0.git("tag", "release")
    v0.rename_step()
    v0.ship()
    v0.next_step()
    assert v0.ids("--base release") == set()
    assert "session: version 0 → 2" in v0.ok("check --base release")


def test_what_main_gained_since_the_merge_base_is_not_held_against_a_branch(v0):
    v0.git("branch", "old")
    v0.rename_step()
    v0.ship()
    v0.git("checkout", "-q", "old")
    assert v0.ids() == set()


def test_a_hand_written_project_in_a_subfolder_with_no_lock(empty):
    project = Repo(empty.root / "apps/my [porters]")
    project.write("pyproject.toml", '[tool.portside]\npackage = "app_porters"\n')
    project.write("src/app_porters/__init__.py", "")
    project.write("src/app_porters/session/__init__.py", declaration())
    project.write(f"src/{LIVE}", closed(name=STRING))
    empty.write(".gitattributes", "*.json export-ignore\n")
    empty.ship()
    assert "run `portside lock`" in project.ok("check")
    project.replace(f"src/{LIVE}", '"name"', '"title"')
    assert f"file=apps/my [porters]/src/{LIVE}," in project.run("check --format github").out
    assert empty.git("diff", "--cached") == ""

    project.root = project.root.rename(empty.root / "moved")
    assert project.ids() == {"schema-changed"}
    project.ok("bump session")
    assert project.json(f"src/{STEP}/schema.json") == closed(name=STRING)


def test_two_branches_that_add_the_same_version(v0):
    v0.branch("theirs")
    v0.rename_step()
    v0.ship()
    v0.branch("ours", "main~1")
    v0.write(LIVE, closed(name={**STRING, "minLength": 0}))
    v0.ok("bump session")
    v0.write(f"{STEP}/port.py", porter_source("return doc"))
    v0.write(f"{STEP}/fixtures/basic.before.json", {"name": "Plan"})
    v0.ok("record")
    v0.commit()
    assert v0.ids() == {"version-taken"}

    v0.git("merge", "main", check=False)
    assert "portside.lock" in v0.git("diff", "--name-only", "--diff-filter=U")
    v0.git("checkout", "--ours", "app_porters")
    assert "lock-damaged" in v0.ids()
    v0.ok("lock")
    v0.commit()
    assert {"porter-changed", "schema-changed"} <= v0.ids()


def test_branches_that_add_and_bump_different_domains_merge_cleanly(v0):
    domains = ("modules.a", "modules.b")
    for domain in domains:
        v0.branch(f"add-{domain}")
        v0.ok(f"new {domain}")
        v0.commit()
    v0.git("merge", "add-modules.a")
    v0.ship()
    for domain in domains:
        folder = f"app_porters/{domain.replace('.', '_')}/v0"
        v0.branch(f"bump-{domain}")
        v0.ok(f"bump {domain}")
        v0.write(f"{folder}/port.py", porter_source("return doc"))
        v0.write(f"{folder}/fixtures/a.before.json", {})
        v0.ok("record")
        v0.commit()
    v0.git("merge", "bump-modules.a")
    assert v0.ids() == set()


def test_new_domains_on_one_numbered_line_are_merged_by_writing_the_lock(v0):
    for domain in ("chart", "view94"):
        v0.branch(domain)
        v0.new(domain, closed(name=STRING))
        v0.commit()
    v0.git("merge", "chart", check=False)
    assert v0.ids() == {"lock-damaged"}
    v0.ok("lock")
    assert v0.ids() == set()
    assert v0.read("portside.lock").count("[domains.") == 3


@pytest.mark.parametrize("edit", ["fingerprint", "deletion"])
def test_a_lock_that_was_edited(v1, edit):
    v1.replace("portside.lock", '"v0/port.py" = "', '"v0/port.py" = "0')
    if edit == "deletion":
        (v1.root / "portside.lock").unlink()
    assert v1.ids() == {"lock-stale"}
    v1.ok("lock")
    assert v1.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["check", "lock", "bump session", "new other"])
def test_a_newer_lock_is_refused_and_nothing_is_written(v0, command):
    v0.replace("portside.lock", "version = 1", "version = 2")
    files = v0.files()
    run = v0.run(command)
    assert (run.status, "newer Portside" in run.err) == (2, True)
    assert v0.files() == files
