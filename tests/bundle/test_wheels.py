"""What the porters' wheel says about itself. e2e/frontend/test_wheel.py installs it."""

import pytest
from packaging.metadata import Metadata
from portside.bundle import BundleError
from portside.bundle.archives import unpack
from portside.bundle.wheels import porter_wheel
from portside.project import Project

from tests.bundle.helpers import write_memo


def metadata(folder):
    files = unpack(porter_wheel(Project(folder)).data)
    return Metadata.from_email(next(files[name] for name in files if name.endswith("/METADATA")))


def test_an_edit_changes_the_version_so_that_pip_replaces_the_installed_porters(tmp_path):
    before = metadata(write_memo(tmp_path / "before")).version
    after = metadata(write_memo(tmp_path / "after", "doc['a'] = 1")).version
    assert before != after and before.public == after.public == "0"


def test_it_requires_nothing_that_would_leak_a_password_or_install_a_strangers_package(tmp_path):
    public = ["packaging>=24", 'tqdm; sys_platform != "emscripten"']
    private = ["Portside[testing]", "rules @ https://user:password@example.invalid/rules.whl"]
    project = write_memo(tmp_path, dependencies=[*public, *private])
    assert list(map(str, metadata(project).requires_dist)) == public


def test_a_version_that_pip_cannot_read_is_named(tmp_path):
    pyproject = write_memo(tmp_path) / "pyproject.toml"
    pyproject.write_text(pyproject.read_text().replace('"0"', '"spring"'))
    with pytest.raises(BundleError, match="cannot read: spring"):
        metadata(tmp_path)
