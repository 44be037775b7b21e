import pytest
from hypothesis import find, settings
from portside import Chain, Envelope, Field, PortingRefusedError, Schema, Step, porter
from portside.project import ProjectError
from portside.project.counterexamples import find_counterexample
from portside.testing.generated import documents

SESSION = {
    "properties": {
        "views": {
            "elements": {
                "properties": {"id": {"type": "string"}},
                "optionalProperties": {"zoom": {"type": "float64"}},
            }
        }
    }
}


def chain_of(schema, port, stamp=None, floor=0, live=True):
    step = Step(schema, porter(quality="lossless")(port))
    return Chain(
        id="session", stamp=stamp or Envelope("it"), schema=live, steps=[step], floor=floor
    )


def test_a_porter_that_assumes_an_optional_field():
    chain = chain_of(Schema(SESSION, jtd=True), lambda doc, _: [v["zoom"] for v in doc["views"]])
    found = find_counterexample(chain, 0)
    assert found.document == {"views": [{"id": ""}]}
    assert "KeyError: 'zoom'" in str(found)
    assert "v0/fixtures/NAME.before.json" in str(found)


def test_output_that_breaks_the_next_schema():
    chain = chain_of({"type": "integer"}, lambda doc, _: doc, live={"maximum": 10})
    assert find_counterexample(chain, 0).document == 11


def test_a_recursive_schema():
    tree = {"type": "array", "items": {"$ref": "#"}}
    chain = chain_of(tree, lambda doc, _: [1 / (not child) for child in doc])
    assert find_counterexample(chain, 0).document == [[[]]]


def test_documents_are_stamped_and_seeded():
    def drawn(seed):
        seen = []
        port = lambda doc, _: seen.append(dict(doc)) or doc  # noqa: E731
        chain = chain_of({"properties": {"n": {"type": "integer"}}}, port, Field("/v"), floor=3)
        assert find_counterexample(chain, 3, examples=10, seed=seed) is None
        return seen

    assert {document["v"] for document in drawn(1)} == {3}
    assert drawn(1) == drawn(1) != drawn(2)


def test_a_refusal_is_no_failure():
    def refuse(doc, report):
        raise PortingRefusedError("never")

    assert find_counterexample(chain_of({"type": "boolean"}, refuse), 0) is None


def test_a_schema_with_no_documents_never_passes():
    with pytest.raises(ProjectError, match="no documents could be drawn"):
        find_counterexample(chain_of(False, lambda doc, _: doc), 0)


def test_an_optional_field_deep_in_a_wide_schema():
    def wide(**more):
        return {"properties": {f"f{n}": {"type": "string"} for n in range(8)} | more}

    schema = Schema(wide(boards={"elements": wide(state=SESSION | {"nullable": True})}), jtd=True)

    def port(doc, report):
        states = [board["state"] for board in doc["boards"] if board["state"]]
        return [view["zoom"] for state in states for view in state["views"]]

    for seed in range(5):
        (board,) = find_counterexample(chain_of(schema, port), 0, seed=seed).document["boards"]
        assert board["state"] == {"views": [{"id": ""}]}


def test_a_porter_that_never_ends_on_some_documents(monkeypatch):
    def port(doc, _):
        while doc != 0:
            doc -= 1
        return doc

    monkeypatch.setattr("portside.project.time_limit.SECONDS", 0.5)
    found = find_counterexample(chain_of({"type": "integer", "maximum": 9}, port), 0)
    assert found.document < 0
    assert "did not end" in str(found)


def test_the_strategy_for_properties_of_your_own_shrinks():
    strategy = documents(chain_of(Schema(SESSION, jtd=True), lambda doc, _: doc), 0)
    quick = settings(database=None, derandomize=True)
    found = find(strategy, lambda doc: any("zoom" in v for v in doc["views"]), settings=quick)
    assert [sorted(view) for view in found["views"]] == [["id", "zoom"]]
