"""A field that left an open object's schema stays in stored documents, and its name may return."""

import pytest
from portside.project import Project

from tests.history.repo import STRING
from tests.history.test_drafting import FLAG, enum, opened

LIVE, STEP = "app_porters/view/schema.json", "app_porters/view/v1"
STORED = {"name": "Plan", "mark": True}


@pytest.fixture
def removed(v0):
    v0.new("view", opened(name=STRING, mark=FLAG))
    v0.ship()
    v0.write(LIVE, opened(name=STRING))
    assert "They keep /mark" in v0.ok("bump view")
    v0.ship()
    return v0


@pytest.mark.parametrize(
    ("schema", "options", "after", "issues"),
    [
        (opened(name=STRING, mark=FLAG), "", STORED, []),
        (opened(name=STRING, mark=FLAG), "--drop /mark", {"name": "Plan"}, ["/mark"]),
        (opened(name=STRING, mark=enum("a", "b")), "", {"name": "Plan"}, ["/mark"]),
        (opened(mark={}), "--rename /name=/mark", {"mark": "Plan"}, ["/mark"]),
    ],
)
def test_an_old_document_opens_when_the_name_is_used_again(removed, schema, options, after, issues):
    removed.write(LIVE, schema)
    removed.ok(f"bump view {options}")
    assert removed.ids() == set()
    result = Project(removed.root).chain("view").port(STORED)
    assert result.document == after | {"version": 2}
    assert [issue.path for issue in result.issues] == issues


def test_check_tries_a_step_on_what_an_earlier_one_left(removed):
    removed.write(LIVE, opened(name=STRING, mark=STRING))
    removed.ok("bump view")
    removed.write(f"{STEP}/port.py", "from portside import unchanged\n\nport = unchanged\n")
    for path in removed.root.glob(f"{STEP}/fixtures/*"):
        path.unlink()
    removed.ok("lock")
    assert removed.ids() == {"unchanged-invalid"}
