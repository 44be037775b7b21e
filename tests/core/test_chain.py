import copy
import json
import pickle
import subprocess
import sys

import pytest
from portside import (
    ChainError,
    Envelope,
    Field,
    Issue,
    Part,
    PorterFailedError,
    PortingError,
    PortingRefusedError,
    PortingTooNewError,
    PortingTooOldError,
    PortingValidationError,
    Range,
    Step,
    Violation,
    porter,
)

from tests.core.helpers import OBJECT, chain_of, step


def add(**fields):
    return lambda doc, report: doc.update(fields)


def failure(chain, document):
    with pytest.raises(PortingError) as caught:
        chain.port(document)
    return caught.value


def test_versions_follow_from_the_floor_and_the_steps():
    chain = chain_of(step(add(a=1)), step(add(b=2)), floor=3)
    assert (chain.min_supported_version, chain.current_version) == (3, 5)
    result = chain.port({"version": 4})
    assert result.document == {"version": 5, "b": 2}
    assert (result.from_version, result.to_version, result.changed) == (4, 5, True)
    with pytest.raises(LookupError):
        chain.step(2)


def test_the_callers_object_is_never_touched_or_shared():
    chain = chain_of(step(lambda doc, report: doc["items"].append(2)))
    for given in ({"items": [1]}, {"items": [1], "version": 1}):
        before = copy.deepcopy(given)
        chain.port(given).document["items"].clear()
        chain.stamped(given)["items"].clear()
        assert given == before


def test_each_porter_sees_the_stamp_of_its_version():
    seen = []
    look = step(lambda doc, report: seen.append(doc.get("version")))
    chain_of(look, look, look, stamp=Field("/version", missing=0, labels=[1, 3, 5, 7])).port({})
    assert seen == [None, 3, 5]


def test_true_is_not_taken_for_the_stamp_of_version_1():
    error = failure(chain_of(step(), step(add(version=True))), {})
    assert "stamping would destroy" in str(error)


def test_the_missing_version_is_never_stamped():
    chain = chain_of(step(), stamp=Field("/version", missing=1))
    assert chain.port({"version": 0}).document == {}


def test_only_a_stamp_with_ranges_describes_them():
    described = {"pointers": ["/v"], "missing": None, "labels": [[1], [2]]}
    assert Field("/v", labels=[1, 2]).to_json() == described
    ranged = Field("/v", labels=[1, Range(2, below=5)])
    assert ranged.to_json() == {**described, "below": {"1": [5]}}
    assert (ranged.labels, ranged.label(1)) == ((1, Range(2, below=5)), 2)


def test_a_stamp_may_sit_inside_an_array():
    chain = chain_of(step(schema=True), schema=True, stamp=Field("/0/version"))
    assert chain.port([{"version": 0}]).document == [{"version": 1}]


def test_porters_and_the_document_see_only_an_envelopes_data():
    chain = chain_of(step(lambda doc, report: [doc], schema=True), schema=True, stamp=Envelope("f"))
    result = chain.port({"format": "f", "version": 0, "data": 5})
    assert result.document == [5]
    assert result.stored == {"format": "f", "version": 1, "data": [5]}


def test_bare_data_that_a_porter_makes_look_like_an_envelope_is_still_data():
    result = chain_of(step(add(format="f")), stamp=Envelope("f")).port({"a": 1})
    assert result.stored == {"format": "f", "version": 1, "data": {"a": 1, "format": "f"}}


def test_no_porter_sees_an_invalid_document():
    seen = []
    chain = chain_of(step(lambda doc, report: seen.append(doc), schema={"required": ["a"]}))
    error = failure(chain, {})
    assert isinstance(error, PortingValidationError)
    assert error.claimed_version == 0
    assert error.errors == (Violation("", 'lacks the required property "a"'),)
    assert seen == []


def test_a_middle_hop_is_validated_even_if_a_later_one_would_mend_it():
    chain = chain_of(step(), step(), step(add(a=1), schema={"required": ["a"]}))
    error = failure(chain, {})
    assert isinstance(error, PorterFailedError)
    assert error.from_version == 1


@pytest.mark.parametrize("cause", [KeyError("title"), SystemExit(0), RecursionError()])
def test_what_a_porter_raises_is_the_cause(cause):
    def change(doc, report):
        raise cause

    error = failure(chain_of(step(change)), {})
    assert isinstance(error, PorterFailedError)
    assert error.__cause__ is cause
    assert type(cause).__name__ in str(error)


def test_another_chains_error_inside_a_porter_is_this_porters_failure():
    chain = chain_of(step(lambda doc, report: chain_of().port({"version": 9})))
    assert isinstance(failure(chain, {}), PorterFailedError)


def refuse(details):
    def change(doc, report):
        raise PortingRefusedError("ambiguous", details)

    return chain_of(step(change))


def test_a_refusal_names_its_domain_and_version():
    error = failure(refuse({"count": 2}), {})
    assert (error.code, error.details) == ("ambiguous", {"count": 2})
    assert str(error) == "note: the porter from version 0 refused: ambiguous"


def test_a_refusal_with_details_that_are_not_json_is_a_failure():
    assert isinstance(failure(refuse({1, 2}), {}), PorterFailedError)


def test_issues_are_gathered_in_order_with_the_details_they_had():
    def first(doc, report):
        report.info("moved", details=doc["items"])

    def second(doc, report):
        doc["items"].clear()
        report.warning("emptied", path="/items")
        report.error("dropped", component="chart")

    result = chain_of(step(first), step(second, "potentially-lossy")).port({"items": [1]})
    assert result.issues == (
        Issue("info", "moved", details=[1]),
        Issue("warning", "emptied", path="/items"),
        Issue("error", "dropped", component="chart"),
    )


def test_only_the_steps_that_ran_make_a_result_lossy():
    chain = chain_of(step(quality="potentially-lossy"), step())
    assert chain.port({}).lossy
    assert not chain.port({"version": 1}).lossy


@pytest.mark.parametrize("severity", ["warning", "error"])
def test_a_lossless_step_may_not_report_a_loss(severity):
    chain = chain_of(step(lambda doc, report: getattr(report, severity)("lost", path="/a")))
    error = failure(chain, {})
    assert isinstance(error, PorterFailedError)
    assert error.errors == (Violation("/a", f"a lossless step reported the {severity} lost"),)


@pytest.mark.parametrize("issue", [{"code": ""}, {"path": 1}, {"details": {1}}])
def test_a_malformed_issue_fails_the_porter(issue):
    chain = chain_of(step(lambda doc, report: report.info(**{"code": "a", **issue})))
    assert isinstance(failure(chain, {}), PorterFailedError)


@pytest.mark.parametrize(
    "change",
    [add(id=[True]), add(id=[1.0]), lambda doc, r: doc["id"].append(2), lambda doc, r: {}],
)
def test_an_identity_field_may_not_change(change):
    error = failure(chain_of(step(change), identity=["/id"]), {"id": [1]})
    assert isinstance(error, PorterFailedError)
    assert [violation.path for violation in error.errors] == ["/id"]


def test_a_porter_may_add_an_identity_field_that_was_absent():
    chain = chain_of(step(add(id=1)), identity="/id")
    assert chain.port({}).document["id"] == 1


def test_a_list_put_in_two_places_becomes_two_lists():
    share = step(lambda doc, report: doc.update(b=doc["a"]))
    chain = chain_of(share, step(lambda doc, report: doc["a"].append(1)))
    assert chain.port_text('{"a":[]}').document == {"a": [1], "b": [], "version": 2}


@pytest.mark.parametrize("whole", [False, True])
def test_a_porters_constant_is_not_changed_by_later_hops(whole):
    default = {"tags": []}
    fill = step(lambda doc, report: default if whole else {**default})
    chain = chain_of(fill, step(lambda doc, report: doc["tags"].append("new")))
    assert [chain.port({}).document["tags"] for _ in range(2)] == [["new"], ["new"]]
    assert default == {"tags": []}


def test_errors_spell_versions_as_the_document_does():
    stamp = Field("/major", "/minor", labels=[(3, 0), (4, 0), (4, 5)])
    chain = chain_of(step(), stamp=stamp, floor=1)
    old, new = failure(chain, {"major": 2}), failure(chain, {"major": 4, "minor": 6})
    assert isinstance(old, PortingTooOldError)
    assert str(old).startswith("note: version 2 is older than 4.0")
    assert isinstance(new, PortingTooNewError)
    assert (new.claimed_version, new.current_version) == ((4, 6), (4, 5))


def test_messages_quote_little_of_a_value_and_no_control_characters():
    chain = chain_of(schema={"additionalProperties": {"type": "number"}})
    error = failure(chain, {f"\n{n}": "\x1b[2J" + "private" * 1000 for n in range(100)})
    assert len(str(error)) < 400
    assert str(error).isprintable()


@pytest.mark.parametrize(
    "error",
    [
        PortingTooOldError("note", 1, 2),
        PortingTooNewError("note", (4, 6), (4, 5)),
        PortingValidationError("note", None, [Violation("/a", "is wrong")]),
        PorterFailedError("note", 1, [Violation("/a", "is wrong")]),
        PortingRefusedError("ambiguous", details=[1]),
    ],
)
def test_errors_survive_pickling_and_are_json(error):
    twin = pickle.loads(pickle.dumps(error))
    assert (type(twin), vars(twin)) == (type(error), vars(error))
    assert json.loads(json.dumps(error.to_json()))["message"] == str(error)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: chain_of(id="my notes"), "domain id"),
        (lambda: chain_of(floor=-1), "floor"),
        (lambda: chain_of(stamp="/version"), "Field or an Envelope"),
        (lambda: chain_of(step().port), "must be a Step"),
        (lambda: chain_of(parts=["/a"]), "must be a Part"),
        (lambda: chain_of(identity=["id"]), "not a JSON Pointer"),
        (lambda: chain_of(step(schema={"type": "text"})), "note: version 0: .* at /type"),
        (lambda: chain_of(step(), stamp=Field("/v", labels=[1])), "need 2 labels"),
        (lambda: chain_of(stamp=Field("/v", missing=1)), "above the current version"),
        (lambda: Step(OBJECT, lambda doc, report: doc), "must declare its quality"),
        (lambda: porter(quality="lossy"), "potentially-lossy"),
        (lambda: Field(), "needs a pointer"),
        (lambda: Field("version"), "not a JSON Pointer"),
        (lambda: Field("/v", missing=True), "missing must be"),
        (lambda: Field("/a", "/b"), "needs labels"),
        (lambda: Field("/a", "/b", labels=[1]), "for each pointer"),
        (lambda: Field("/v", labels=[1.9, 1.10]), "must ascend"),
        (lambda: Field("/v", labels=["alpha", "beta"]), "only in their numbers"),
        (lambda: Field("/v", labels=[Range(2, below=2)]), "must ascend"),
        (lambda: Field("/v", labels=[Range("1.0", below="2")]), "only in their numbers"),
        (lambda: Field("/v", labels=[Range("1.0", below="2.0"), "1.5"]), "'1.5' follows '2.0'"),
        (lambda: Envelope(""), "non-empty"),
        (lambda: Part("/a"), "needs either"),
        (lambda: Part("/a", by="../name"), "needs either"),
        (lambda: Part("", domain="b"), "needs a pointer"),
        (lambda: Part("/a", by="../../name", domains={}), "leads out"),
    ],
)
def test_a_wrong_definition_fails_when_it_is_built(build, message):
    with pytest.raises(ChainError, match=message):
        build()


def test_importing_the_core_loads_only_the_standard_library():
    script = (
        "import sys; known = set(sys.modules); import portside; print(*set(sys.modules) - known)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"portside"}
    assert "portside.project" not in loaded
