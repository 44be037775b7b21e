"""What root leaves beside an app's data must not lock the app's own user out."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from portside.server import FolderStore, Scope, SqlStore, sweep, undo

from tests.server.helpers import fill, notes

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
APP = 65534


@pytest.fixture
def folder():
    """It is not under `tmp_path`, which only its owner may enter."""
    path = Path(tempfile.mkdtemp())
    yield path
    shutil.rmtree(path)


@contextmanager
def as_the_app():
    os.setegid(APP)
    os.seteuid(APP)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)


@pytest.mark.parametrize(("owner", "mode"), [(APP, 0o755), (0, 0o777)])
def test_a_folder_that_root_has_swept(folder, owner, mode):
    os.chown(folder, owner, owner)
    folder.chmod(mode)
    (folder / "a.json").write_text('{"name": "x"}')
    os.chown(folder / "a.json", APP, APP)
    store = FolderStore(folder)
    sweep(notes(store), write=True)
    with as_the_app():
        fill(store, {"b": {"name": "x"}})
        assert notes(store).open("b").persisted
        assert undo(notes(store)).restored == 1
    assert (folder / ".portside/originals").stat().st_mode & 0o777 == 0o700


def test_a_sqlite_file_that_root_has_migrated(folder):
    with SqlStore(f"sqlite:///{folder}/app.db", create=True) as store:
        for path in (folder, folder / "app.db"):
            os.chown(path, APP, APP)
        Scope(store, project="p", owner="me").migrate(1, str)
        with as_the_app():
            assert Scope(store, project="p", owner="me").migrate(2, str)
            assert Scope(store, project="p", owner="another").migrate(1, str)
