"""An answer about one variant of a union leaves the others alone, and no tag is guessed."""

import pytest

from tests.history.drafts import Draft
from tests.history.repo import closed
from tests.history.test_drafting import FLAG, NUMBER, listed, optional, union

X = {"x": NUMBER}


def loose(**variants):
    """A union whose variants require nothing but their tags."""
    return {"oneOf": [rules | {"required": ["kind"]} for rules in union(**variants)["oneOf"]]}


def test_a_renamed_tag_is_asked_about():
    (gap,) = Draft(union(a=X, b=X), union("type", a=X, b=X)).gaps
    assert gap == "/kind is no longer in the schema, and may have been renamed."


def test_the_author_says_which_variant_an_untagged_object_is():
    old, new = closed(**X), union(a=X, b=X | {"round": FLAG})
    assert Draft(old, new).gaps == ["/kind is new, and says which variant a stored object is."]
    draft = Draft(old, new, """--default '/kind="b"' --default /round=false""")
    assert draft.port({"x": 1})[0] == {"kind": "b", "x": 1, "round": False}


def test_an_untagged_object_becomes_the_only_variant_that_has_its_fields():
    draft = Draft({"anyOf": [closed(**X), closed(on=FLAG)]}, union(a={"on": FLAG}, b=X))
    assert draft.port({"x": 1}) == ({"kind": "b", "x": 1}, [])
    assert draft.port({"on": True}) == ({"kind": "a", "on": True}, [])


def test_a_dropped_tag_is_a_loss():
    draft = Draft(union(a=X, b=X), closed(**X))
    assert draft.port({"kind": "b", "x": 1}) == ({"x": 1}, [("field-dropped", "/kind")])


@pytest.mark.parametrize(
    ("new", "options", "a", "b"),
    [
        (loose(a={}, b=X), "--drop /*/x", {}, {"x": 2}),
        (loose(a={"y": NUMBER}, b=X | {"y": NUMBER}), "--rename /*/x=/*/y", {"y": 1}, {"x": 2}),
        (loose(a={}, b={"y": NUMBER}), "--drop /*/x --rename /*/x=/*/y", {}, {"y": 2}),
    ],
)
def test_an_answer_is_about_the_variants_that_lose_the_field(new, options, a, b):
    draft = Draft(listed(loose(a=X, b=X)), listed(new), options)
    after, _ = draft.port([{"kind": "a", "x": 1}, {"kind": "b", "x": 2}])
    assert after == [{"kind": "a", **a}, {"kind": "b", **b}]


def test_that_holds_further_inside_a_variant():
    points = {"points": listed(optional(**X))}
    old, new = union(a=points, b=points), union(a={"points": listed(optional())}, b=points)
    kept = {"kind": "b", "points": [{"x": 1}]}
    assert Draft(old, new, "--drop /points/*/x").port(kept) == (kept, [])
