"""`portside new`: the schema that it takes or infers, and the stamp that it chooses."""

import json
import shutil
from functools import reduce

import pytest
from portside import PortingValidationError, Schema
from portside.history.authoring.inference import infer_schemas
from portside.project import Project

from tests.history.repo import STRING, closed, porter_source

INTEGER = {"type": "integer"}


def chain_of(repo, domain="view"):
    return Project(repo.root).chain(domain)


def test_a_domain_starts_at_the_version_that_users_have(v0):
    v0.new("chat.thread", closed(text=STRING), "--version 3")
    chain = chain_of(v0, "chat.thread")
    assert (chain.min_supported_version, chain.current_version) == (3, 3)
    assert not chain.port({"text": "", "version": 3}).changed
    assert v0.ids() == set()


@pytest.mark.parametrize(
    ("schema", "options", "document", "stored"),
    [
        (closed(version=INTEGER), "--stamp /version", {}, {"version": 0}),
        (closed(version=INTEGER), "--version 0", {}, {"version": 0}),
        (closed(version={**INTEGER, "const": 3}), "", {}, {"version": 3}),
        ({"properties": {"version": {"const": 3}}}, "", {}, {}),
        ({"type": "array"}, "", [], {"format": "view", "version": 0, "data": []}),
    ],
)
def test_new_picks_a_stamp_that_the_schema_allows(v0, schema, options, document, stored):
    v0.new("view", schema, options)
    assert chain_of(v0).stamped(document) == stored
    assert chain_of(v0).port(stored).document in (stored, document)


def test_new_does_not_guess_that_state_and_version_are_zustands(v0):
    schema = closed(state={"type": "object"}, version=INTEGER)
    run = v0.run("new view --schema", v0.write("../given.json", schema))
    assert (run.status, "--stamp /version" in run.err) == (2, True)
    v0.new("view", schema, "--stamp /version")
    assert chain_of(v0).stamped({"state": {}}) == {"state": {}, "version": 0}


@pytest.mark.parametrize(
    ("options", "number"),
    [("", -1), ("--stamp /_persist/version --version -1", -1), ("--version 2", 2), ("--infer", 2)],
)
def test_new_finds_the_version_that_redux_persist_keeps(v0, options, number):
    stored = {"todos": "", "_persist": {"version": number}}
    if options == "--infer":
        infer(v0, [stored])
    else:
        v0.new("view", closed(todos=STRING, _persist=closed(version=INTEGER)), options)
    assert chain_of(v0).stamp.pointers == ("/_persist/version",)
    assert (chain_of(v0).port(stored).changed, v0.ids()) == (False, set())


def test_new_says_that_it_starts_at_a_pinned_version(v0):
    assert "starts at version 3" in v0.new("view", closed(version={"const": 3}))


def test_the_advice_leads_to_a_stamp_in_the_apps_own_field(v0):
    assert "--stamp /version" in v0.new("view", {"properties": {"version": INTEGER}})
    shutil.rmtree(v0.root / "app_porters/view")
    v0.new("view", {"properties": {"version": INTEGER}}, "--stamp /version")
    assert (chain_of(v0).stamp.pointers, v0.ids()) == (("/version",), set())


def test_new_says_when_the_schema_spells_the_stamp_otherwise(v0):
    assert "does not allow 0" in v0.new("view", closed(version=STRING), "--stamp /version")


@pytest.mark.parametrize(
    ("schema", "documents"),
    [
        (
            {**closed(headline=STRING, version=STRING), "required": ["headline"]},
            [{"headline": "h", "version": "2"}],
        ),
        (closed(version=INTEGER), [{"version": 17}]),
        ({"properties": {"version": INTEGER}}, [{"version": 0}, {"version": 17}, {}]),
        (closed(state=STRING, version=INTEGER), [{"state": "open", "version": 17}]),
        (closed(version=INTEGER, schemaVersion=STRING), [{"version": 1, "schemaVersion": "a"}]),
        ({"type": "object", "required": ["version"]}, [{"version": [1]}]),
        (
            {"anyOf": [closed(), {"$ref": "#/$defs/a"}], "$defs": {"a": closed(version=STRING)}},
            [{}, {"version": "2"}],
        ),
        ({"type": "object", "additionalProperties": STRING}, [{"version": "2"}]),
        ({"type": ["object", "array"]}, [[{"a": 1}], {"a": 1}]),
        ({"oneOf": [closed(a=INTEGER), {"type": "array"}]}, [[1], {"a": 1}]),
    ],
)
def test_what_the_app_stores_is_kept_whole_by_a_save_and_after_a_bump(v0, schema, documents):
    v0.new("view", schema)
    for document in documents:
        assert chain_of(v0).port(chain_of(v0).stamped(document)).document == document
    v0.ship()
    v0.ok("bump view")
    v0.write("app_porters/view/v0/port.py", porter_source("return doc"))
    for document in documents:
        ported = chain_of(v0).port(document)
        assert ported.to_version == 1
        assert ported.document == document or ported.document.items() > document.items()


def test_new_takes_along_what_a_schema_refers_to(v0):
    v0.write("app/name.json", STRING)
    v0.write("app/view/any name.json", {"$id": "https://example.com/part.json", **INTEGER})
    by_id = {"$ref": "https://example.com/part.json"}
    schema = closed(name={"$ref": "../name.json"}, size=by_id)
    v0.ok("new view --schema", v0.write("app/view/it.json", schema))
    properties = v0.json("app_porters/view/schema.json")["properties"]
    assert properties == {"name": STRING, "size": INTEGER}


@pytest.mark.parametrize(
    ("arguments", "content", "words"),
    [
        ("session --schema", {}, "portside bump session"),
        ("Session --schema", {}, "in the way"),
        ("'../up' --schema", {}, "letters, digits"),
        ("view --version -1 --schema", {}, "from 0"),
        ("view --stamp version --schema", {}, "JSON Pointer"),
        ("view --stamp /v --schema", {"type": ["object", "array"]}, "--envelope view"),
        ("view --schema", {"type": "text"}, "not a valid schema"),
        ("view --schema", "{", "cut off"),
        ("view --schema", {"optionalProperties": {}}, "--jtd"),
        ("view --schema", {"name": "A stored document"}, "anything would be valid"),
        ("view --schema", {"$defs": {"View": STRING}}, "anything would be valid"),
        ("view --infer", "{", "given.json"),
        ("view --jtd --infer", {}, "leave out --jtd"),
        ("view --version 2 --infer", {"version": 3}, "have the versions 3"),
        ("view --stamp /v --infer", {"v": [1]}, "cannot be a version"),
        ("view --envelope e --infer", {"format": "e", "version": 1}, "has no data"),
    ],
)
def test_new_refuses_and_leaves_nothing(v0, arguments, content, words):
    file = v0.write("given.json", content)
    files = v0.files()
    run = v0.run(f"new {arguments}", file)
    assert (run.status, words in run.err) == (2, True), run.err
    assert v0.files() == files


def infer(repo, documents, options=""):
    files = [repo.write(f"../{n}/draft.json", json.dumps(d)) for n, d in enumerate(documents)]
    return repo.ok(f"new view {options} --infer", *files)


def node(*children, **more):
    return {"name": "a", "children": list(children), **more}


def card(title, **more):
    return {"title": title, "done": False, **more}


@pytest.mark.parametrize(
    ("samples", "further", "invalid"),
    [
        ([{"a": 1, "b": "x"}, {"a": 2}], [{"a": 1.5}, {"a": 1, "new": 1}], [{"b": "x"}, {"a": ""}]),
        ([{"a": None, "b": [], "c": {}}], [{"a": "x", "b": [1], "c": {"k": 1}}], [{}]),
        ([{"a": None}, {"a": {"b": 1}}], [{"a": None}, {"a": {"b": 0.5}}], [{"a": 1}]),
        ([{"a": {"c1": card("x")}}], [{"a": {}}, {"a": {"c9": card("y")}}], [{"a": {"c1": {}}}]),
        ([{"a": {"3f2b-77": 1, "V1StGXR8_Z5": 2}}], [{"a": {"x": 3}}], [{"a": {"x": "3"}}]),
        ([{"a": {"ann@example.com": [1]}}], [{"a": {"bo@example.com": []}}], [{"a": {"b": 1}}]),
        (
            [{"a": {"inbox": {"id": "inbox"}}}],
            [{"a": {"sent": {"id": "sent"}}}],
            [{"a": {"b": {}}}],
        ),
        (
            [{"a": {"red": card("x"), "blue": card("y")}}, {"a": {"red": card("z", tag="t")}}],
            [{"a": {"green": card("w")}}],
            [{"a": {"green": card("w", tag=1)}}],
        ),
        ([{"a": {"red": 1, "blue": 2}}, {"a": {"red": 1, "teal": 2}}], [{"a": {"pink": 1}}], []),
        (
            [{"a": {"1": {"2024-01-01": [1]}}}],
            [{"a": {"2": {"2025-02-02": []}}}],
            [{"a": {"1": 1}}],
        ),
        ([{"a": {"src/a.ts": "", "README.md": ""}}], [{"a": {"b.ts": ""}}], [{"a": {"b": 1}}]),
        ([{"a": {"box:abc": card("x"), "box:def": card("y")}}], [{"a": {"box:g": card("")}}], []),
        ([{"from": {"x": 1, "y": 1}, "to": {"x": 2, "y": 2}}], [], [{"from": {"x": 1, "y": 1}}]),
        ([{"line1": "", "line2": "", "city": ""}], [], [{"line1": "", "line2": ""}]),
        ([[{"a": 1}], {"a": 1}], [[], {"a": 2}], [1]),
        (
            [node(node(node(note="a"), note="b"), node())],
            [node(node(node(node(node()))))],
            [node(node(node(node(node(note=1)))))],
        ),
        (
            [{"content": [{"type": "p", "content": [{"type": "text", "text": "a"}, "plain"]}]}],
            [{"content": [{"type": "ul", "content": [{"type": "li", "content": ["b"]}]}]}],
            [{"content": [{"type": "p", "content": [{"text": "a"}]}]}],
        ),
        ([reduce(lambda child, _: node(child), range(50), node())], [node()], [node(1)]),
    ],
)
def test_an_inferred_schema_accepts_further_documents(samples, further, invalid):
    (source,) = infer_schemas([samples])
    schema = Schema(source)
    assert [document for document in (*samples, *further) if schema.errors(document)] == []
    assert [document for document in invalid if not schema.errors(document)] == []


def test_samples_of_one_version(v0):
    samples = [
        {"version": 3, "name": "a", "size": 12345678901234567.89},
        {"version": 3, "name": ""},
    ]
    assert "--stamp /schemaVersion" in infer(v0, samples)
    assert (chain_of(v0).min_supported_version, chain_of(v0).current_version) == (3, 3)
    with pytest.raises(PortingValidationError):
        chain_of(v0).port({"version": 3})
    assert v0.ids() == set()


@pytest.mark.parametrize("numbers", [(1, 2), (4, 19), ("1.0", "2.1"), (1700000000, 1700000000)])
def test_a_version_of_the_samples_own_is_not_taken_for_the_stamp(v0, numbers):
    assert "--stamp /version" in infer(v0, [{"version": n, "name": "a"} for n in numbers])
    document = {"version": numbers[1] * 2, "name": "b"}
    assert chain_of(v0).stamped(document) == chain_of(v0).port(document).document == document


@pytest.mark.parametrize(
    ("options", "stamps"),
    [
        ("", [{"version": 1}, {"version": 2}]),
        ("", [{}, {"version": 1}, {"version": 2}]),
        ("--stamp /meta/v", [{"meta": {"v": 2}}, {"meta": {"v": 5}}]),
        ("--stamp /v", [{}, {"v": "1.9"}, {"v": "1.10"}]),
    ],
)
def test_samples_of_several_versions_get_a_drafted_step_each(v0, options, stamps):
    names = ["name", "title", "heading"][: len(stamps)]
    samples = [
        {**stamp, "cards": {f"c{number}": {name: "Plan", "size": 1}}}
        for number, (stamp, name) in enumerate(zip(stamps, names, strict=True))
    ]
    infer(v0, samples[::-1], options)
    assert len(chain_of(v0).steps) == len(stamps) - 1
    assert not chain_of(v0).port(samples[-1]).changed
    first = f"app_porters/view/v{chain_of(v0).min_supported_version}"
    assert samples[0] in [
        v0.json(path) for path in (v0.root / first).glob("fixtures/*.before.json")
    ]
    assert "title" in v0.read(f"{first}/port.py")


def test_bump_fills_the_gaps_of_a_step_between_samples(v0):
    infer(v0, [{"name": "a", "note": "b"}, {"version": 1, "title": "a"}])
    assert v0.ids() == {"porter-unwritten"}
    v0.ok("bump view --rename /name=/title --drop /note")
    assert chain_of(v0).port({"name": "c", "note": ""}).document == {"title": "c", "version": 1}
    assert v0.ids() == set()


def test_bump_fills_the_gaps_of_several_steps_from_the_oldest_on(v0):
    infer(v0, [{"name": "a"}, {"version": 1, "title": "a"}, {"version": 2, "heading": "a"}])
    assert "from version 0" in v0.run("bump view --rename /title=/heading").err
    assert "v1/port.py" in v0.ok("bump view --rename /name=/title")
    v0.ok("bump view --rename /title=/heading")
    assert chain_of(v0).port({"name": "c"}).document == {"heading": "c", "version": 2}
    assert v0.ids() == set()


@pytest.mark.parametrize(
    ("empty", "filled"),
    [([], ["a"]), ({}, {"c1": [1]}), ({"a": []}, {"a": [{"b": 1}]}), ([[]], [[1]])],
)
def test_what_is_empty_in_the_older_samples_is_as_in_the_newer(v0, empty, filled):
    infer(v0, [{"version": 1, "it": empty, "old": 1}, {"version": 2, "it": filled}])
    assert chain_of(v0).port({"version": 1, "it": filled, "old": 1}).document["it"] == filled
    assert v0.ids() == set()


def test_what_is_null_in_the_older_samples_needs_only_a_default(v0):
    infer(v0, [{"version": 1, "it": None}, {"version": 2, "it": {"a": 1}}])
    v0.ok("""bump view --default '/it={"a": 0}'""")
    assert v0.ids() == set()


@pytest.mark.parametrize("older", [node(node(node())), node()])
def test_a_field_of_an_inferred_tree_is_renamed_at_every_depth(v0, older):
    def renamed(document):
        return json.loads(json.dumps(document).replace('"name"', '"title"'))

    deep = node(node(node(node(node()))))
    infer(v0, [older, renamed(node(node(node()))) | {"version": 1}])
    v0.ok("bump view --rename name=title")
    assert v0.ids() == set()
    if older["children"]:
        assert chain_of(v0).port(deep).document == renamed(deep) | {"version": 1}


def test_samples_in_envelopes(v0):
    infer(v0, [[1], {"format": "e", "version": 1, "data": [1, "a"]}], "--envelope e")
    assert chain_of(v0).port([2]).stored == {"format": "e", "version": 1, "data": [2]}
    assert v0.ids() == set()
