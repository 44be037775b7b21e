import shutil

import pytest

from tests.released.sample import SAMPLE, unpack_project


@pytest.fixture
def project(tmp_path):
    return unpack_project(tmp_path / "project")


@pytest.fixture
def server(tmp_path):
    return shutil.copytree(SAMPLE / "server", tmp_path / "server")
