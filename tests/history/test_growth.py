"""Ten times the schema takes at most twelve times the work, counted in function calls."""

import cProfile
import pstats
from pathlib import Path

import pytest
from portside import Schema
from portside.history.guard.new_steps import new_step_findings
from portside.history.state import fingerprints
from portside.history.state.exercise import exercising_documents

from tests.history.drafts import Draft
from tests.history.repo import STRING, closed


def calls(work):
    with cProfile.Profile() as profile:
        work()
    return pstats.Stats(profile).total_calls


def enum(size, name):
    return closed(it={"enum": [name, *(f"member {n}" for n in range(size * 10))]})


def union(size, name):
    variants = [closed(kind={"const": f"kind {n}"}, **{name: STRING}) for n in range(size)]
    return closed(items={"type": "array", "items": {"oneOf": variants}})


def open_objects(size, name):
    return {"properties": {str(n): {"properties": {name: STRING}} for n in range(size)}}


@pytest.mark.parametrize("schema", [enum, union, open_objects])
def test_drafting_and_checking_a_rename(schema):
    def work(size):
        draft = Draft(schema(size, "name"), schema(size, "title"), "--rename name=title")
        fixtures = exercising_documents(draft.old, draft.new, draft.chain.stamp, 0)
        assert new_step_findings(draft.chain, 0, Path("v0"), fixtures) == []

    work(2)  # The first run imports modules.
    assert calls(lambda: work(50)) <= 12 * calls(lambda: work(5))


def test_the_fingerprint_of_recursive_definitions_that_share_a_large_one():
    def work(size):
        shared = closed(**{f"field {n}": {"maxLength": n} for n in range(size * 100)})
        definitions = {
            str(n): {"properties": {"next": {"$ref": f"#/$defs/{(n + 1) % size}"}}}
            | {"additionalProperties": {"$ref": "#/$defs/shared"}}
            for n in range(size)
        }
        draft7 = Schema({"$ref": "#/$defs/0", "$defs": definitions | {"shared": shared}}).draft7
        return calls(lambda: fingerprints.of_schema(draft7))

    assert work(10) <= 12 * work(1)
