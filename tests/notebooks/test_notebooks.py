import json

import nbformat
import pytest
from portside import PortingTooNewError, PortingTooOldError, PortingValidationError
from portside.project import Project

from tests.notebooks.project import DOMAIN, comparable, upgraded_by_nbformat, write_project
from tests.notebooks.samples import invalid_path, real_notebooks


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return Project(write_project(tmp_path_factory.mktemp("notebooks"))).chain(DOMAIN)


def test_valid_v3_notebooks_equal_nbformats_upgrade(chain):
    valid = {n: t for n, t in real_notebooks("v3").items() if not invalid_path(json.loads(t))}
    assert len(valid) == 19
    for name, text in valid.items():
        result = chain.port_text(text)
        assert comparable(result.document) == upgraded_by_nbformat(text), name
        nbformat.validate(json.loads(result.text))
        assert chain.port_text(text).text == result.text
        assert not chain.port_text(result.text).changed


def test_the_invalid_notebook_is_refused_with_its_path(chain):
    (notebook,) = filter(invalid_path, map(json.loads, real_notebooks("v3").values()))
    with pytest.raises(PortingValidationError) as caught:
        chain.port(notebook)
    assert caught.value.claimed_version == (3, 0)
    assert caught.value.errors[0].path == invalid_path(notebook)


def test_v2_notebooks_are_too_old_although_they_lack_half_of_the_stamp(chain):
    texts = real_notebooks("v2").values()
    assert len(texts) == 3
    for text in texts:
        with pytest.raises(PortingTooOldError, match=r"version 2 is older than 3\.0"):
            chain.port_text(text)


def test_v4_notebooks(chain):
    texts = real_notebooks("v4")
    assert chain.port_text(texts["test4.5.ipynb"]).text == texts["test4.5.ipynb"]
    with pytest.raises(PortingTooNewError, match=r"version 4\.99 is newer than 4\.5"):
        chain.port_text(texts["test4plus.ipynb"])
    for name in ("test4.ipynb", "test4custom.ipynb", "test4jupyter_metadata.ipynb"):
        ported = chain.port_text(texts[name]).document
        assert comparable(ported) == upgraded_by_nbformat(texts[name]), name


def test_what_the_real_notebooks_lack(chain):
    output = {"output_type": "display_data", "json": ["[1,", "2]"], "metadata": {"png": {}}}
    cells = [
        {"cell_type": "html", "source": ["<b>", "</b>"]},
        {"cell_type": "raw", "source": "raw"},
        {"cell_type": "heading", "level": 2, "source": ["Two\n", "lines"]},
        {"cell_type": "code", "language": "python", "input": [], "outputs": [output]},
    ]
    worksheets = [{"cells": cells[:2]}, {"cells": cells[2:]}]
    text = json.dumps(
        {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": worksheets}
    )
    result = chain.port_text(text)
    assert comparable(result.document) == upgraded_by_nbformat(text)
    assert [issue.code for issue in result.issues] == ["worksheets-merged"]
