"""`portside bundle` compares generated documents between CPython and Pyodide."""

import pytest

from tests.bundle.helpers import write_memo
from tests.history.repo import Repo

# No fixture has a number, so only a generated document takes this branch.
DIFFERS = "if any(type(value) is float for value in doc.values()): doc['on'] = sys.platform"


@pytest.mark.slow
def test_a_difference_fails_a_new_step_and_only_warns_of_a_shipped_one(tmp_path):
    repo = Repo(write_memo(tmp_path / "project", DIFFERS, "import sys"))
    repo.git("init", "-qb", "main")
    run = repo.run("bundle --out", tmp_path / "out")
    assert run.status == 1
    assert "a generated document for the step v0 of memo gives another result" in run.err
    assert "The document: {" in run.err

    repo.ship()
    run = repo.run("bundle --out", tmp_path / "out")
    assert (run.status, run.err.count("Warning: a generated document")) == (0, 1)
