"""The fast validators and the authority each agree with an outside judge."""

import json
import re

import pytest
from portside import Schema, pointers
from portside.bundle.page_validator import page_validator
from portside.bundle.predicate import predicate_source

from tests.cases import exports, generated
from tests.cases.groups import ROOT, Group, ask_node
from tests.cases.patterns import pattern_groups
from tests.cases.quirks import quirk_groups
from tests.cases.spellings import spelling_groups
from tests.cases.suite import suite

_REASONS = re.compile(
    r"\$dynamicRef|\$recursiveRef|minContains|maxContains|nothing is fetched|\$schema"
)


def assert_agreement(groups, *, fast_share=1.0, in_page=True):
    """`fast_share` of the valid documents must pass without the slow authority."""
    wrong, fast_passes = [], 0
    for group in groups:
        schema = group.schema()
        wrong += group.disagreements([not schema._explain(d) for d in group.documents])
        fast = [schema._accepts_quickly(document) for document in group.documents]
        wrong += group.disagreements(fast)
        wrong += group.disagreements(_precompiled_verdicts(schema, group.documents))
        fast_passes += fast.count(True)
    for group, answers in zip(groups, _page_answers(groups), strict=True) if in_page else ():
        wrong += group.disagreements([answer is True for answer in answers])
        for document, answer in zip(group.documents, answers, strict=True):
            if answer is not True:
                assert pointers.get(document, pointers.split(answer["path"])) is not pointers.ABSENT
    assert wrong == []
    verdicts = [verdict for group in groups for verdict in group.verdicts]
    assert 0.05 < sum(verdicts) / len(verdicts) < 0.95
    assert fast_passes >= fast_share * sum(verdicts)


def _page_answers(groups):
    return ask_node(
        "page",
        [(page_validator(g.schema().portable), [*map(json.dumps, g.documents)]) for g in groups],
    )


def _precompiled_verdicts(schema, documents):
    """From the module that Pyodide is given."""
    module = {}
    exec(predicate_source(schema.portable), module)
    return [module["accepts"](document) for document in documents]


def test_the_official_suite():
    groups, refused = suite()
    assert_agreement(groups)
    manual = (ROOT / "docs/schemas.md").read_text(encoding="utf-8")
    for name, message in refused.items():
        reason = _REASONS.search(message)
        assert reason and reason.group() in manual, f"{name}: {message}"
    assert len(groups) > 12 * len(refused)


@pytest.mark.slow
def test_generated_schemas():
    numbers = generated.NUMBERS + generated.BEYOND_JAVASCRIPT
    assert_agreement(generated.schema_groups(750, numbers), in_page=False)
    assert_agreement(generated.schema_groups(1500))


def test_unevaluated_properties_and_items_agree_with_jsonschema():
    assert_agreement(generated.unevaluated_groups(200))


def test_a_fractional_multiple_counts_by_decimal_value():
    assert_agreement(generated.multiple_groups())


def test_the_spellings_of_real_schemas():
    assert_agreement(spelling_groups())


def test_the_page_points_at_the_cause():
    def tagged(kind, **fields):
        properties = {"kind": {"const": kind}, **fields}
        rules = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **rules}

    shapes = [tagged("circle", r={"minimum": 0}), {"$ref": "#/$defs/dot"}, {"type": "null"}]
    source = {"additionalProperties": {"items": {"oneOf": shapes}}, "$defs": {"dot": tagged("dot")}}
    causes = [
        ({"kind": "circle", "r": -1}, "/r", "must be at least 0"),
        ({"kind": "circle"}, "", 'lacks the required property "r"'),
        ({"kind": "dot", "r": 1}, "", 'has the unexpected property "r"'),
        ({"kind": "line"}, "", "must match one of the allowed shapes"),
    ]
    documents = [{"a/b": [None, shape]} for shape, _, _ in causes]
    (answers,) = _page_answers([Group("shapes", source, documents, [])])
    assert answers == [{"path": f"/a~1b/1{path}", "message": words} for _, path, words in causes]


def test_the_pages_validator_has_a_repeated_shape_once():
    point = {"type": "object", "properties": {"latitude": {"type": "number"}}}
    source = {"properties": {f"place{number}": point for number in range(50)}}
    assert page_validator(Schema(source).portable).count("latitude") == 2


def test_known_quirks():
    assert_agreement(quirk_groups())


def test_patterns_match_as_in_node():
    assert_agreement(pattern_groups(500), fast_share=0.6)  # Rust cannot read a lone surrogate.


def test_jtd_agrees_with_ajv():
    assert_agreement(generated.jtd_groups(400))


def test_pydantic_exports():
    assert_agreement(exports.pydantic_groups())


@pytest.fixture(scope="module")
def zod_exports():
    return exports.zod_exports()


def test_zod_exports_get_zods_verdicts(zod_exports):
    assert_agreement(exports.zod_groups(zod_exports))
    assert [e["name"] for e in zod_exports if not any(e["verdicts"])] == ["never"]


def test_zod_exports_mean_the_same_in_every_dialect(zod_exports):
    for export in zod_exports:
        latest, draft7, draft4 = (
            [not schema.errors(sample) for sample in exports.SAMPLES]
            for schema in map(Schema, export["others"])
        )
        assert latest == draft7, export["name"]
        # Draft 4 has no way to constrain the keys of a record.
        assert latest == draft4 or "record" in export["name"].lower(), export["name"]
