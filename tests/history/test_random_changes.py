"""Every porter that is drafted for random changes to a random schema is right."""

from random import Random

import pytest
from portside.history.guard.new_steps import new_step_findings
from portside.history.state.diff import schema_diff
from portside.history.state.exercise import exercising_documents
from portside.project.generator import Generator

from tests.history.drafts import Draft
from tests.history.random_schemas import Case

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("jtd", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_a_drafted_porter_is_right(seed, jtd, tmp_path):
    case = Case(Random(seed * 2 + jtd), jtd)
    old, new = case.schema(new=False), case.schema(new=True)
    draft, unanswered = Draft(old, new, case.options(), jtd=jtd), Draft(old, new, jtd=jtd)
    assert (draft.gaps, draft.unused) == ([], [])
    breaks = any(change.breaks for change in schema_diff(draft.old, draft.new))
    assert draft.step.is_unchanged != breaks
    # Without the answers it leaves gaps, unless all that it lacks is leave to drop a field.
    assert unanswered.gaps or unanswered.code == draft.code

    documents = Generator(draft.old).sample(30, seed)
    assert documents
    for document in documents:
        result, issues = draft.port(document)
        assert (result, len(issues)) == case.expected(document)
    if seed % 6 == 0:  # The guard's search takes longer than all the rest.
        fixtures = exercising_documents(draft.old, draft.new, draft.chain.stamp, 0)
        assert new_step_findings(draft.chain, 0, tmp_path, fixtures) == []


@pytest.mark.parametrize("seed", range(1000, 1004))
def test_bump_passes_the_check_for_random_changes(v0, seed):
    jtd = bool(seed % 2)
    case = Case(Random(seed), jtd)
    v0.new("random", case.schema(new=False), "--jtd" * jtd)
    v0.ship()
    v0.write(f"app_porters/random/schema{'.jtd' * jtd}.json", case.schema(new=True))
    v0.ok("bump random", *(f"{option.flag}={option.text}" for option in case.options()))
    assert v0.ids() == set()
