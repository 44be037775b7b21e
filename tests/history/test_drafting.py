"""What `portside bump` drafts for each kind of change, and what it leaves to the author."""

import pytest
from portside import PortingRefusedError
from portside.history.state.diff import schema_diff
from portside.project import ProjectError

from tests.history.drafts import Draft
from tests.history.repo import STRING, closed

NUMBER, INTEGER, FLAG = {"type": "number"}, {"type": "integer"}, {"type": "boolean"}
ROOT = {"$ref": "#"}


def optional(**properties):
    return closed(**properties) | {"required": []}


def opened(**properties):
    return {"type": "object", "properties": properties}


def listed(item):
    return {"type": "array", "items": item}


def mapped(value):
    return {"type": "object", "additionalProperties": value}


def record(value):
    return {"type": "object", "patternProperties": {"^(.*)$": value}}


def nullable(rules):
    return {"anyOf": [rules, {"type": "null"}]}


def enum(*members):
    return {"enum": list(members)}


def union(tag="kind", **variants):
    return {"oneOf": [closed(**{tag: {"const": name}}, **own) for name, own in variants.items()]}


def shared(definition, **uses):
    link = {"$ref": "#/$defs/address"}
    return closed(home=link, work=link, **uses) | {"$defs": {"address": definition}}


def breaks(draft):
    return any(change.breaks for change in schema_diff(draft.old, draft.new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (optional(a=STRING), optional(a=STRING, b=NUMBER)),
        (opened(a=STRING), opened(a=STRING, b=NUMBER)),
        (opened(a=STRING, b=STRING), opened(a=STRING)),
        (closed(a=STRING), optional(a=STRING)),
        (closed(a=STRING), opened(a=STRING)),
        (enum("a"), enum("a", "b")),
        (enum("a", "b"), STRING),
        (STRING, nullable(STRING)),
        (INTEGER, NUMBER),
        (union(a={}), union(a={}, b={})),
        (union(a={}, b={}), closed(kind=enum("a", "b"))),
        (closed(kind=enum("a", "b")), union(a={}, b={})),
        (
            {"anyOf": [closed(a=STRING), closed(b=STRING)]},
            {"anyOf": [closed(b=STRING), closed(a=NUMBER), closed(a=STRING)]},
        ),
        (NUMBER | {"maximum": 5}, NUMBER | {"exclusiveMaximum": 6}),
        (INTEGER | {"exclusiveMinimum": 0}, INTEGER | {"minimum": 1}),
        (NUMBER | {"multipleOf": 4}, NUMBER | {"multipleOf": 2}),
        (STRING | {"minLength": 2, "pattern": "a"}, STRING | {"minLength": 1}),
        (closed(a=STRING), mapped(STRING)),
        ({"allOf": [opened(a=STRING), opened(b=STRING)]}, opened(a=STRING, b=STRING)),
        (optional(next=ROOT), optional(next=ROOT, note=STRING)),
        (
            optional(a=STRING) | {"not": {"required": ["a"]}},
            optional(a=STRING, b=STRING) | {"not": {"required": ["a"]}},
        ),
    ],
)
def test_a_change_that_leaves_data_valid_is_unchanged(old, new):
    draft = Draft(old, new)
    assert (draft.step.is_unchanged, breaks(draft)) == (True, False)


@pytest.mark.parametrize(
    ("old", "new", "now_invalid"),
    [
        (optional(a=STRING), closed(a=STRING), {}),
        (closed(), closed(a=nullable(STRING)), {}),
        (opened(a=STRING), optional(a=STRING), {"b": 1}),
        (mapped(STRING), mapped(STRING) | {"properties": {"a": NUMBER}}, {"a": ""}),
        (mapped(STRING), mapped(STRING) | {"propertyNames": {"maxLength": 1}}, {"ab": ""}),
        (opened(), opened() | {"patternProperties": {"^x": NUMBER}}, {"x": ""}),
        (opened(), opened() | {"minProperties": 1}, {}),
        (closed(), closed() | {"required": ["a"]}, {}),
        (opened(a=STRING), opened(a=STRING) | {"dependentRequired": {"a": ["b"]}}, {"a": ""}),
        (opened(a=STRING), opened(a=STRING) | {"if": {}, "then": opened(a=enum("x"))}, {"a": ""}),
        (
            {"allOf": [opened(a=STRING)]},
            {"allOf": [opened(a=STRING), opened(a=enum("x"))]},
            {"a": ""},
        ),
        ({"oneOf": [opened(a=STRING)]}, {"oneOf": [opened(a=STRING), opened(b=STRING)]}, {}),
        ({"oneOf": [INTEGER]}, {"oneOf": [INTEGER, NUMBER]}, 1),
        (enum("a", "b"), enum("a"), "b"),
        (enum("a"), enum("A"), "a"),
        (enum(1, "a"), enum(True, "a", 2), 1),
        (STRING, enum("a"), "b"),
        (nullable(STRING), STRING, None),
        (NUMBER, INTEGER, 0.5),
        (STRING, NUMBER, "a"),
        (NUMBER | {"minimum": 0}, NUMBER | {"exclusiveMinimum": 0}, 0),
        (STRING, STRING | {"pattern": "a"}, ""),
        (listed(STRING), listed(STRING) | {"uniqueItems": True}, ["", ""]),
        (listed(STRING), listed(STRING) | {"contains": STRING}, []),
        (listed(STRING), listed(STRING) | {"prefixItems": [enum("a")]}, [""]),
        (listed(STRING), STRING, []),
        (listed(STRING), listed(listed(STRING)), [""]),
        (union(a={}, b={}), union(a={}), {"kind": "b"}),
        (closed(a=STRING), closed(b=STRING), {"a": ""}),
        (closed(a=STRING), optional(view=closed(b=NUMBER)), {"a": ""}),
        (
            {"anyOf": [optional(a=STRING), optional(a=NUMBER, b=FLAG)]},
            {"anyOf": [optional(a=STRING), optional(a=NUMBER)]},
            {"b": True},
        ),
    ],
)
def test_what_cannot_be_known_is_a_gap(old, new, now_invalid):
    draft = Draft(old, new)
    assert not draft.old.errors(now_invalid) and draft.new.errors(now_invalid)
    assert draft.gaps and breaks(draft)


def test_a_rename_in_an_open_object_is_asked_about_although_nothing_breaks():
    assert Draft(opened(a=STRING), opened(b=STRING)).gaps == [
        "/a is no longer in the schema, and may have been renamed."
    ]


@pytest.mark.parametrize(
    ("old", "new", "options", "before", "after"),
    [
        (closed(a=STRING), closed(b=STRING), "--rename /a=/b", {"a": "x"}, {"b": "x"}),
        (optional(a=STRING), optional(b=STRING), "--rename /a=/b", {}, {}),
        (
            closed(a=STRING, b=FLAG),
            closed(b=STRING, c=FLAG),
            "--rename /a=/b --rename /b=/c",
            {"a": "x", "b": True},
            {"b": "x", "c": True},
        ),
        (
            closed(a=STRING, b=STRING),
            closed(a=STRING, b=STRING),
            "--rename /a=/b --rename /b=/a",
            {"a": "x", "b": "y"},
            {"a": "y", "b": "x"},
        ),
        (
            closed(x=NUMBER, y=NUMBER),
            closed(at=closed(x=NUMBER, y=NUMBER)),
            "--rename /x=/at/x --rename /y=/at/y",
            {"x": 1, "y": 2},
            {"at": {"x": 1, "y": 2}},
        ),
        (optional(x=NUMBER), closed(at=optional(x=NUMBER)), "--rename /x=/at/x", {}, {"at": {}}),
        (optional(x=NUMBER), optional(at=closed(x=NUMBER)), "--rename /x=/at/x", {}, {}),
        (
            closed(at=closed(x=NUMBER)),
            closed(x=NUMBER),
            "--rename /at/x=/x",
            {"at": {"x": 1}},
            {"x": 1},
        ),
        (
            closed(at=nullable(closed(x=NUMBER))),
            optional(at=nullable(closed()), x=NUMBER),
            "--rename /at/x=/x",
            {"at": None},
            {"at": None},
        ),
        (
            closed(a=STRING),
            closed(a=closed(text=STRING)),
            "--rename /a=/a/text",
            {"a": "x"},
            {"a": {"text": "x"}},
        ),
        (
            closed(a=closed(text=STRING)),
            closed(a=STRING),
            "--rename /a/text=/a",
            {"a": {"text": "x"}},
            {"a": "x"},
        ),
        (
            closed(a=closed(x=STRING)),
            closed(b=closed(y=STRING)),
            "--rename /a/x=/b/y --rename /a=/b",
            {"a": {"x": ""}},
            {"b": {"y": ""}},
        ),
        (
            closed(a=listed(closed(x=STRING))),
            closed(b=listed(closed(y=STRING))),
            "--rename /a/*/x=/b/*/y",
            {"a": [{"x": ""}]},
            {"b": [{"y": ""}]},
        ),
        (
            mapped(closed(x=STRING)),
            mapped(closed(y=STRING)),
            "--rename /*/x=/*/y",
            {"k": {"x": ""}},
            {"k": {"y": ""}},
        ),
        (
            closed(a=closed(x=STRING), b=closed(x=FLAG)),
            closed(a=closed(y=STRING), b=closed(y=FLAG)),
            "--rename x=y",
            {"a": {"x": ""}, "b": {"x": True}},
            {"a": {"y": ""}, "b": {"y": True}},
        ),
        (
            shared(closed(zip=STRING)),
            shared(closed(code=STRING)),
            "--rename /work/zip=/work/code",
            {"home": {"zip": "1"}, "work": {"zip": "2"}},
            {"home": {"code": "1"}, "work": {"code": "2"}},
        ),
        (
            closed(a=STRING, kids=listed(ROOT)),
            closed(b=STRING, kids=listed(ROOT)),
            "--rename /a=/b",
            {"a": "", "kids": [{"a": "x", "kids": []}]},
            {"b": "", "kids": [{"b": "x", "kids": []}]},
        ),
        (
            union(a={"r": NUMBER}, b={"r": STRING}),
            union(a={"size": NUMBER}, b={"r": STRING}),
            "--rename /r=/size",
            {"kind": "b", "r": ""},
            {"kind": "b", "r": ""},
        ),
        (
            union(a={"r": NUMBER}, b={}),
            union(c={"r": NUMBER}, b={}),
            "--rename /kind/a=/kind/c",
            {"kind": "a", "r": 1},
            {"kind": "c", "r": 1},
        ),
        (
            union(a={}, b={}),
            union("type", c={}, b={}),
            "--rename /kind=/type --rename /kind/a=/type/c",
            {"kind": "a"},
            {"type": "c"},
        ),
        (
            {"anyOf": [closed(a=STRING), closed(b=STRING, x=FLAG)]},
            {"anyOf": [closed(a=STRING), closed(b=STRING, y=FLAG)]},
            "--rename /x=/y",
            {"a": ""},
            {"a": ""},
        ),
        (
            closed(m=enum("a", "b")),
            closed(m=enum("b", "c")),
            "--rename /m/a=/m/b --rename /m/b=/m/c",
            {"m": "a"},
            {"m": "b"},
        ),
        (listed(enum("a", "b")), listed(enum("A", "b")), "--rename a=A", ["b", "a"], ["b", "A"]),
        (
            closed(m=FLAG),
            closed(m=enum("on", "off")),
            "--rename /m/true=/m/on --rename /m/false=/m/off",
            {"m": False},
            {"m": "off"},
        ),
        (
            closed(tag=enum("a")),
            closed(tags=listed(enum("A"))),
            "--rename /tag=/tags --rename /tags/a=/tags/A",
            {"tag": "a"},
            {"tags": ["A"]},
        ),
        (
            closed(at=nullable(closed(x=NUMBER))),
            optional(x=NUMBER),
            "--rename /at/x=/x",
            {"at": {"x": 1}},
            {"x": 1},
        ),
        (
            closed(s=union(a={"r": NUMBER}, b={"r": FLAG})),
            closed(s=union(a={}, b={}), r=STRING),
            "--rename /s/r=/r",
            {"s": {"kind": "b", "r": True}},
            {"s": {"kind": "b"}, "r": "true"},
        ),
        (
            record(closed(a=FLAG)),
            record(closed(b=FLAG)),
            "--rename /*/a=/*/b",
            {"k": {"a": True}, "two\nlines": 1},
            {"k": {"b": True}, "two\nlines": 1},
        ),
        (nullable(STRING), nullable(listed(STRING)), "", "x", ["x"]),
        (nullable(STRING), nullable(listed(STRING)), "", None, None),
        ({"anyOf": [STRING, listed(STRING)]}, listed(STRING), "", ["x"], ["x"]),
        (
            optional(next=ROOT),
            optional(next=listed(ROOT)),
            "",
            {"next": {"next": {}}},
            {"next": [{"next": [{}]}]},
        ),
        (listed(NUMBER), listed(STRING), "", [1, 2.0, 2.5], ["1", "2", "2.5"]),
        (STRING | {"pattern": "^[0-9]+$"}, INTEGER, "", "12", 12),
        (FLAG, STRING, "", True, "true"),
        (FLAG, INTEGER, "", True, 1),
        (enum("1", "2"), INTEGER, "", "2", 2),
        (
            {"type": "array", "prefixItems": [STRING], "items": INTEGER},
            listed(STRING),
            "",
            ["a", 1],
            ["a", "1"],
        ),
        (closed(), closed(kind=enum("only")), "", {}, {"kind": "only"}),
        (INTEGER | {"minimum": 0, "maximum": 1}, FLAG, "", 1, True),
        (closed(a=nullable(STRING)), optional(a=STRING), "", {"a": None}, {}),
        (closed(a=nullable(STRING)), optional(b=STRING), "--rename /a=/b", {"a": ""}, {"b": ""}),
        (
            closed(tags=listed(nullable(INTEGER))),
            closed(labels=listed(nullable(closed(id=STRING)))),
            "--rename /tags/*=/labels/*/id",
            {"tags": [1, None]},
            {"labels": [{"id": "1"}, None]},
        ),
        (
            mapped(closed(a=FLAG)),
            mapped(closed(data=closed(a=FLAG))),
            "--rename /*=/*/data",
            {"k": {"a": True}},
            {"k": {"data": {"a": True}}},
        ),
        (listed(FLAG), closed(all=listed(FLAG)), "--rename =/all", [True], {"all": [True]}),
        (
            mapped(closed(x=FLAG)) | {"propertyNames": enum("a", "b")},
            mapped(closed(y=FLAG)) | {"propertyNames": enum("A", "b")},
            "--rename a=A --rename /*/x=/*/y",
            {"a": {"x": True}, "b": {"x": False}},
            {"A": {"y": True}, "b": {"y": False}},
        ),
    ],
)
def test_a_lossless_draft(old, new, options, before, after):
    draft = Draft(old, new, options)
    assert (draft.gaps, draft.unused, draft.step.quality) == ([], [], "lossless")
    assert draft.port(before) == (after, [])


DROPPED, DEFAULTED, REPLACED = "field-dropped", "field-defaulted", "value-replaced"


@pytest.mark.parametrize(
    ("old", "new", "options", "before", "after", "issues"),
    [
        (closed(a=STRING), closed(), "", {"a": ""}, {}, [(DROPPED, "/a")]),
        (optional(a=STRING), closed(), "", {}, {}, []),
        (
            mapped(listed(closed(a=STRING))),
            mapped(listed(closed())),
            "",
            {"x/y": [{"a": ""}]},
            {"x/y": [{}]},
            [(DROPPED, "/x~1y/0/a")],
        ),
        (opened(a=STRING), opened(b=STRING), "--drop /a", {"a": ""}, {}, [(DROPPED, "/a")]),
        (
            opened(a=STRING),
            optional(a=STRING),
            "--drop /*",
            {"a": "", "b": 1},
            {"a": ""},
            [(DROPPED, "/b")],
        ),
        (closed(), closed(a=NUMBER), "--default /a=1", {}, {"a": 1}, [(DEFAULTED, "/a")]),
        (closed(), closed(a=NUMBER | {"default": 2}), "", {}, {"a": 2}, [(DEFAULTED, "/a")]),
        (optional(a=NUMBER), closed(a=NUMBER), "--default /a=1", {"a": 0}, {"a": 0}, []),
        (
            closed(),
            closed(v=closed(z=NUMBER)),
            "--default /v/z=1",
            {},
            {"v": {"z": 1}},
            [(DEFAULTED, "/v/z")],
        ),
        (
            closed(z=NUMBER),
            closed(v=closed(z=NUMBER, u=FLAG)),
            "--rename /z=/v/z --default /v/u=true",
            {"z": 2},
            {"v": {"z": 2, "u": True}},
            [(DEFAULTED, "/v/u")],
        ),
        (
            shared(closed()),
            shared(closed(n=NUMBER)),
            "--default /home/n=1 --default /work/n=2",
            {"home": {}, "work": {}},
            {"home": {"n": 1}, "work": {"n": 2}},
            [(DEFAULTED, "/home/n"), (DEFAULTED, "/work/n")],
        ),
        (
            shared(optional(n=NUMBER)),
            shared(optional(n=NUMBER)),
            "--drop /home/n",
            {"home": {"n": 1}, "work": {"n": 2}},
            {"home": {}, "work": {"n": 2}},
            [(DROPPED, "/home/n")],
        ),
        (
            union(a={}, b={}),
            union(a={"n": FLAG}, b={"n": NUMBER}),
            "--default /n=true --default /n=1",
            {"kind": "b"},
            {"kind": "b", "n": 1},
            [(DEFAULTED, "/n")],
        ),
        (
            closed(m=enum("a", "b")),
            closed(m=enum("a")),
            "--rename /m/b=/m/a",
            {"m": "b"},
            {"m": "a"},
            [(REPLACED, "/m")],
        ),
        (
            union(a={}, b={}),
            union(a={}),
            "--rename /kind/b=/kind/a",
            {"kind": "b"},
            {"kind": "a"},
            [(REPLACED, "/kind")],
        ),
        (
            closed(n=nullable(NUMBER)),
            closed(n=NUMBER),
            "--default /n=0",
            {"n": None},
            {"n": 0},
            [(REPLACED, "/n")],
        ),
        (
            listed(NUMBER),
            listed(NUMBER | {"maximum": 5}),
            "--default /*=5",
            [1, 9],
            [1, 5],
            [(REPLACED, "/1")],
        ),
        (
            listed(STRING),
            listed(NUMBER),
            "--default /*=0",
            ["1.5", "nan", "0.30000000000000004", "1e-7", "1e999"],
            [1.5, 0, 0.1 + 0.2, 1e-7, 0],
            [(REPLACED, "/1"), (REPLACED, "/4")],
        ),
        (
            listed(STRING),
            listed(FLAG),
            "--default /*=false",
            ["true", "false", "maybe"],
            [True, False, False],
            [(REPLACED, "/2")],
        ),
        (
            listed(NUMBER),
            listed(FLAG),
            "--default /*=true",
            [0, 1, 2],
            [False, True, True],
            [(REPLACED, "/2")],
        ),
        (
            listed(STRING),
            listed(closed(text=STRING, done=FLAG)),
            "--rename /*=/*/text --default /*/done=false",
            ["a"],
            [{"text": "a", "done": False}],
            [(DEFAULTED, "/0/done")],
        ),
    ],
)
def test_a_lossy_draft_documents_and_reports_its_losses(old, new, options, before, after, issues):
    draft = Draft(old, new, options)
    assert (draft.gaps, draft.unused, draft.step.quality) == ([], [], "potentially-lossy")
    assert draft.port(before) == (after, issues)
    assert draft.step.port.__doc__


def test_a_gap_suggests_the_new_place_that_has_the_fields_name():
    new = closed(color=STRING, at=closed(x=NUMBER, y=NUMBER))
    assert "--rename /x=/at/x" in Draft(closed(x=NUMBER, y=NUMBER), new).code


@pytest.mark.parametrize("taken", [3, {"x": 9}])
def test_a_move_does_not_go_into_what_an_open_object_holds(taken):
    old, new = opened(x=NUMBER, y=NUMBER), opened(at=opened(x=NUMBER, y=NUMBER))
    draft = Draft(old, new, "--rename /y=/at/y --rename /x=/at/x")
    assert draft.port({"x": 1, "y": 2}) == ({"at": {"x": 1, "y": 2}}, [])
    with pytest.raises(PortingRefusedError, match="field-taken"):
        draft.port({"x": 1, "at": taken})


def test_a_default_is_not_advised_where_it_would_replace_every_value():
    assert "--default" not in Draft(closed(a=listed(STRING)), closed(a=mapped(STRING))).code


def test_a_rename_does_not_overwrite_what_an_open_object_holds():
    draft = Draft(opened(a=STRING), opened(b=STRING), "--rename /a=/b")
    assert draft.port({"a": "x"}) == ({"b": "x"}, [])
    with pytest.raises(PortingRefusedError, match="field-taken"):
        draft.port({"a": "x", "b": "y"})


@pytest.mark.parametrize(
    ("options", "unused"),
    [("--rename /a=/b", 1), ("--rename /z=/c", 1), ("--default /c=1", 1), ("--drop /z", 1)],
)
def test_an_option_that_does_not_fit_is_not_used(options, unused):
    draft = Draft(closed(a=STRING, b=STRING), closed(b=STRING, c=STRING), options)
    assert len(draft.unused) == unused


@pytest.mark.parametrize(
    "options",
    [
        "--rename /a",
        "--rename /a=b",
        "--rename /a=/a",
        "--rename /a/*/b=/b",
        "--default /a=text",
        "--drop a",
    ],
)
def test_an_option_that_is_misspelled_is_refused(options):
    with pytest.raises(ProjectError, match=options.split()[0]):
        Draft(closed(), closed(), options)


@pytest.mark.parametrize("name", ["a\nimport os\r{x}\u2028", '"""\\', "it's {0} 😀", "a/b~"])
def test_a_field_name_stays_text(name):
    old, new = (listed(closed(**{name: fields})) for fields in (closed(**{name: FLAG}), closed()))
    token = name.replace("~", "~0").replace("/", "~1")
    assert Draft(old, new).port([{name: {name: True}}]) == (
        [{name: {}}],
        [(DROPPED, f"/0/{token}/{token}")],
    )
    assert len(Draft(new, old).gaps) == 1


def test_deep_nesting_is_split_into_functions():
    old, new, before, after = closed(a=FLAG), closed(), {"a": True}, {}
    for _ in range(25):
        old, new = (optional(n=listed(rules)) for rules in (old, new))
        before, after = {"n": [before]}, {"n": [after]}
    assert Draft(old, new).port(before) == (after, [(DROPPED, "/n/0" * 25 + "/a")])


def test_a_draft_reads_like_a_porter_written_by_hand():
    def board(size, **more):
        shapes = union(
            circle={size: NUMBER, **more},
            square={size: NUMBER, **more},
            group={"shapes": {"$ref": "#/$defs/shapes"}},
        )
        return closed(shapes={"$ref": "#/$defs/shapes"}) | {"$defs": {"shapes": listed(shapes)}}

    options = "--rename /shapes/*/r=/shapes/*/size --default /shapes/*/locked=false"
    assert Draft(board("r"), board("size", locked=FLAG), options).code.endswith(
        '''
@porter(quality="potentially-lossy")
def port(doc: Any, report: Report) -> Any:
    """Where /shapes/*/locked was not stored, it becomes false."""
    _port_shapes(doc["shapes"], "/shapes", report)
    return doc


def _port_shapes(value: Any, path: str, report: Report) -> None:
    for i, item in enumerate(value):
        if item["kind"] in ["circle", "square"]:
            item["size"] = item.pop("r")
            item["locked"] = False
            report.warning("field-defaulted", path=f"{path}/{i}/locked")
        elif item["kind"] == "group":
            _port_shapes(item["shapes"], f"{path}/{i}/shapes", report)
'''
    )
