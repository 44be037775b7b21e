import os
import shutil
import sys

import pytest
from portside.history.guard import hash_seeds

from tests.history.repo import STRING, Repo, closed


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@pytest.fixture(autouse=True)
def hash_seeds_only_where_wanted(request, monkeypatch):
    """Each seed starts a process, which most of these tests would only wait for."""
    if "every_hash_seed" not in request.fixturenames:
        monkeypatch.setattr(hash_seeds, "_SEEDS", ())


@pytest.fixture
def every_hash_seed():
    pass


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    repo = Repo(folder / "building")
    repo.root.mkdir()
    path = list(sys.path)
    repo.git("init", "-qb", "main", "--template=")
    shutil.copytree(repo.root, folder / "empty")
    repo.ok("init")
    repo.new("session", closed(name=STRING))
    repo.ship()
    shutil.copytree(repo.root, folder / "v0")
    assert repo.rename_step().status == 0
    repo.ship()
    shutil.copytree(repo.root, folder / "v1")
    sys.path[:] = path
    return folder


@pytest.fixture
def empty(templates, tmp_path):
    """No commits and no project."""
    return Repo(shutil.copytree(templates / "empty", tmp_path / "repo"))


@pytest.fixture
def v0(templates, tmp_path):
    """On a branch, with version 0 of the session on main."""
    return Repo(shutil.copytree(templates / "v0", tmp_path / "repo"))


@pytest.fixture
def v1(templates, tmp_path):
    """On a branch, with the step from version 0 to 1 on main."""
    return Repo(shutil.copytree(templates / "v1", tmp_path / "repo"))
