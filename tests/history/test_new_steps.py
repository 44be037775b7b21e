"""Right porters pass the rules for new steps, and wrong ones do not."""

import textwrap
from pathlib import Path

import pytest
from portside import Chain, Field, PortingRefusedError, Step, porter, unchanged
from portside.history.guard.new_steps import new_step_findings
from portside.history.state.exercise import exercising_documents

from tests.history.repo import LIVE, STEP, STRING, porter_source

NUMBER, INTEGER, FLAG = {"type": "number"}, {"type": "integer"}, {"type": "boolean"}
FAILED, DROPPED, LEFT = "generated-document-failed", "value-dropped", "field-left-behind"
MERGED, MISSPELLED = "values-merged", "field-misspelled"


def record(is_open=False, **fields):
    """A name that ends in an underscore is optional."""
    return {
        "type": "object",
        "properties": {"version": INTEGER} | {n.rstrip("_"): s for n, s in fields.items()},
        "required": [name for name in fields if not name.endswith("_")],
        **({} if is_open else {"additionalProperties": False}),
    }


def item(**fields):
    rules = record(**fields)
    del rules["properties"]["version"]
    return rules


def array(items, **more):
    return {"type": "array", "items": items, **more}


def mapping(values):
    return {"type": "object", "additionalProperties": values}


def shapes(**circle):
    kinds = item(kind={"const": "box"}, size=NUMBER), item(kind={"const": "circle"}, **circle)
    return record(shapes=array({"oneOf": list(kinds)}))


def tree(**fields):
    node = item(children=array({"$ref": "#/$defs/node"}), **fields)
    return record(root={"$ref": "#/$defs/node"}) | {"$defs": {"node": node}}


def findings(old, new, body, fixtures=None, quality="lossless"):
    port = unchanged
    if body is not None:
        scope = {"PortingRefusedError": PortingRefusedError}
        exec(f"def port(doc, report):\n{textwrap.indent(body, ' ')}\n return doc", scope)
        port = porter(quality=quality)(scope["port"])
    stamp = Field("/version", missing=0)
    chain = Chain(id="it", stamp=stamp, schema=new, steps=[Step(old, port)])
    if fixtures is None:
        fixtures = exercising_documents(chain.schema_of(0), chain.schema, stamp, 0)
    return {f.id: f.message for f in new_step_findings(chain, 0, Path("v0"), fixtures)}


RENAME = record(name_=STRING), record(title_=STRING)
OPEN_RENAME = record(True, name_=STRING), record(True, title_=STRING)
OPEN_TREE = tuple(tree(is_open=True, **{name: STRING}) for name in ("name_", "title_"))
OPEN_MOVE = record(True, zoom_=NUMBER), record(True, view_=item(zoom_=NUMBER))
LAYOUT = record(layout={"enum": ["h", "v", "grid"]}), record(layout={"enum": ["H", "V", "GRID"]})
SHAPES = shapes(size=NUMBER), shapes(radius=NUMBER)
TREE = tree(name=STRING), tree(title=STRING)
MAP = tuple(record(by=mapping(item(**{name: STRING}))) for name in ("name_", "title_"))
TAGS = record(tags=array(STRING)), record(tags=array(item(text=STRING)))
NULLABLE = record(name={"type": ["string", "null"]}), record(name=STRING)
POINT = record(at=array(NUMBER, minItems=2, maxItems=2)), record(at=item(x=NUMBER, y=NUMBER))
TEXT = record(state=STRING, zoom_=NUMBER), record(state={}, zoom=NUMBER)
COLOUR = record(c={"type": "string", "pattern": "^#[0-9a-f]{6}$"}), record(c=array(INTEGER))
MOVE = "if 'name' in doc: doc['title'] = doc.pop('name')"
VISIT = "def visit(n):\n n['title'] = n.pop('name')\n for c in n['children']{}: visit(c)"
VISIT += "\nvisit(doc['root'])"
PARSE = (
    "import json\ntry: doc['state'] = json.loads(doc['state'])['state']\n"
    "except Exception: raise PortingRefusedError('unreadable')\n"
)
TO_LIST = record(by=mapping(item(name=STRING))), record(by=array(item(id_=STRING, name=STRING)))
BY_DIGITS = mapping(STRING) | {"propertyNames": {"pattern": "^[0-9]$"}}
FEWER = LAYOUT[0], record(layout={"enum": ["h", "v"]})
CODES = [f"c{number}" for number in range(200)]
KINDS = tuple(
    record(it={"oneOf": [item(kind={"const": kind}, size=NUMBER) for kind in kinds]})
    for kinds in (("box", "rect", "dot"), ("box", "dot"))
)
TO_TEXT, WHOLE = (record(n=NUMBER), record(n=STRING)), (record(n=NUMBER), record(n=INTEGER))
AS_DATE = (
    "from datetime import datetime, timedelta\n"
    "at = datetime(1970, 1, 1) + timedelta(milliseconds=doc['n'])\n"
    "doc['n'] = at.isoformat(timespec='milliseconds')"
)
LOWER = "doc['by'] = {k.lower(): v for k, v in doc['by'].items()}"
REFUSE = "raise PortingRefusedError('clash')"
PIXELS = record(n={"type": "string", "pattern": "^[0-9](px)?$"}), record(n=INTEGER)
STATE = [{"state": '{"state": 1}', "zoom": 2}]


def limited(**limit):
    kind = {"Length": STRING, "Items": array(INTEGER)}
    rules = next((r for end, r in kind.items() if next(iter(limit)).endswith(end)), INTEGER)
    return record(it=rules), record(it=rules | limit)


@pytest.mark.parametrize(
    ("schemas", "body"),
    [
        (RENAME, MOVE),
        (OPEN_RENAME, MOVE),
        ((record(True, name_=STRING, note_=STRING), OPEN_RENAME[1]), MOVE),
        (OPEN_RENAME, "if 'name' in doc: doc['title'] = doc['name']"),
        (OPEN_MOVE, "if 'zoom' in doc: doc['view'] = {'zoom': doc.pop('zoom')}"),
        (OPEN_TREE, VISIT.format("").replace(" n['title']", " if 'name' in n: n['title']")),
        ((record(True, a_=STRING), record(True, b_=NUMBER)), None),
        (OPEN_RENAME, "return {'title': doc['name']} if 'name' in doc else {}"),
        (LAYOUT, "doc['layout'] = doc['layout'].upper()"),
        (
            SHAPES,
            "for s in doc['shapes']:\n if s['kind'] == 'circle': s['radius'] = s.pop('size') / 2",
        ),
        (TREE, VISIT.format("")),
        (
            (tree(on=FLAG, name=STRING), tree(title=STRING)),
            VISIT.format("").replace("n.pop('name')", "n.pop('name').strip() * n.pop('on')"),
        ),
        (MAP, "for v in doc['by'].values():\n if 'name' in v: v['title'] = v.pop('name')"),
        (TAGS, "doc['tags'] = [{'text': t} for t in doc['tags']]"),
        (TAGS, "doc['tags'] = [{'text': t.strip().lower()} for t in sorted(set(doc['tags']))]"),
        (NULLABLE, "doc['name'] = doc['name'] or ''"),
        (POINT, "doc['at'] = dict(zip('xy', doc['at']))"),
        (COLOUR, "doc['c'] = list(bytes.fromhex(doc['c'][1:]))"),
        ((record(n=INTEGER), record(n=STRING)), "doc['n'] = str(doc['n'])"),
        ((record(s=NUMBER), record(ms=INTEGER)), "doc['ms'] = round(doc.pop('s') * 1000)"),
        ((record(hidden=FLAG), record(shown=FLAG)), "doc['shown'] = not doc.pop('hidden')"),
        ((record(a=STRING, b=STRING), record(c=STRING)), "doc['c'] = doc.pop('a') + doc.pop('b')"),
        ((record(a=STRING, b_=STRING), record(b=STRING)), "doc.setdefault('b', doc.pop('a'))"),
        ((record(kind={"const": "note"}, a=FLAG), record(a=FLAG)), "del doc['kind']"),
        ((record(a=FLAG), record()), "if doc.pop('a'): raise PortingRefusedError('on')"),
        ((record(a=FLAG), record(a=FLAG, b=NUMBER)), "doc['b'] = 1"),
        (limited(maximum=5), "if doc['it'] > 5: raise PortingRefusedError('large')"),
        ((record(a=FLAG), record(a=FLAG, b_=STRING)), None),
        ((record(True, a=FLAG), record(True, a=FLAG, b_=STRING)), None),
        ((record(True, a=FLAG, b=STRING), record(True, a=FLAG)), None),
        (limited(maxLength=5)[::-1], None),
        (TO_LIST, "doc['by'] = [{'id': k, **v} for k, v in doc['by'].items()]"),
        (MAP[:1] * 2, "doc['by'] = {f'id:{k}': v for k, v in doc['by'].items()}"),
        (
            (record(by=BY_DIGITS), record(by=array(STRING))),
            "doc['by'] = [doc['by'][k] for k in sorted(doc['by'])]",
        ),
        (
            (record(by=mapping({"const": True})), record(by=array(STRING))),
            "doc['by'] = list(doc['by'])",
        ),
        (FEWER, "if doc['layout'] == 'grid': raise PortingRefusedError('grid')"),
        (
            (FEWER[0], record(layout={"enum": ["h", "v"]}, wraps=FLAG)),
            "doc['wraps'] = doc['layout'] == 'grid'\nif doc['wraps']: doc['layout'] = 'h'",
        ),
        (
            (record(layout={"enum": ["h", "H", "v", None]}), FEWER[1]),
            "doc['layout'] = (doc['layout'] or 'v').lower()",
        ),
        (
            (record(all=array({"enum": list("abcd")})),) * 2,
            "doc['all'] = sorted(set(doc['all']))",
        ),
        ((record(n={"type": ["integer", "string"]}), record(n=STRING)), "doc['n'] = str(doc['n'])"),
        (TO_TEXT, AS_DATE),
        (MAP[:1] * 2, f"n = len(doc['by'])\n{LOWER}\nif len(doc['by']) < n: {REFUSE}"),
        ((record(by=mapping({"const": True})),) * 2, LOWER),
        (WHOLE, "doc['n'] = round(doc['n'] * 100)"),
        (PIXELS, "doc['n'] = int(doc['n'].removesuffix('px'))"),
        (
            (record(n=STRING), record(n=array(STRING))),
            "doc['n'] = [t.strip() for t in doc['n'].split(',') if t.strip()]",
        ),
        (OPEN_RENAME, "if 'name' in doc: doc['title'] = doc['oldTitle'] = doc.pop('name')"),
        ((OPEN_RENAME[0], record(True, zoom_=NUMBER)), MOVE.replace("title", "legacy")),
        ((OPEN_RENAME[0], record(True)), MOVE),
    ],
)
def test_a_right_porter_passes(schemas, body):
    assert findings(*schemas, body) == {}


@pytest.mark.parametrize(
    ("schemas", "body", "id", "words"),
    [
        (RENAME, "", FAILED, '{"name": ""}'),
        (RENAME, "doc['title'] = doc.pop('name')", FAILED, "KeyError"),
        (RENAME, "if doc.get('name'): doc['title'] = doc.pop('name')", FAILED, '{"name": ""}'),
        (RENAME, "doc.pop('name', None)", DROPPED, "at /name"),
        (OPEN_RENAME, "", LEFT, "/title is not filled"),
        (OPEN_RENAME, None, LEFT, "/name is no longer"),
        (OPEN_RENAME, "if doc.get('name'): doc['title'] = doc.pop('name')", LEFT, '{"name": ""}'),
        ((OPEN_RENAME[0], record(True, title_=STRING | {"maxLength": 9})), "", LEFT, "/title"),
        ((OPEN_RENAME[0], record(True, names_=array(STRING))), "", LEFT, "/names"),
        (OPEN_MOVE, "", LEFT, "/view"),
        (OPEN_TREE, MOVE.replace("doc", "doc['root']"), LEFT, "/root/title"),
        (
            tuple(record(all=array(item(is_open=True, **{n: FLAG}))) for n in ("name_", "title_")),
            f"for one in doc['all'][:1]:\n {MOVE.replace('doc', 'one')}",
            LEFT,
            "/all/*/name",
        ),
        (LAYOUT, "doc['layout'] = {'h': 'H', 'v': 'V'}[doc['layout']]", FAILED, "grid"),
        (SHAPES, "for s in doc['shapes']: s['radius'] = s.pop('size')", FAILED, "box"),
        (
            SHAPES,
            "for s in doc['shapes']:\n if s['kind'] == 'circle': del s['size']; s['radius'] = 1",
            DROPPED,
            "/shapes/*/size with the kind 'circle'",
        ),
        (TREE, VISIT.format("[:1]"), FAILED, "/children/1"),
        (MAP, "for v in doc['by'].values(): v.clear()", DROPPED, "at /by/*/name"),
        (TAGS, "doc['tags'] = [{'text': t} for t in doc['tags'][:1]]", DROPPED, "in some items"),
        (TAGS, "doc['tags'] = [{'text': t} for t in doc['tags'][-1:]]", DROPPED, "in some items"),
        (TAGS, "doc['tags'][0]\ndoc['tags'] = [{'text': t} for t in doc['tags']]", FAILED, "[]"),
        (NULLABLE, "doc['name'] = doc['name'].strip()", FAILED, "null"),
        (POINT, "doc['at'] = {'x': doc['at'][0], 'y': doc['at'][0]}", DROPPED, "/at/*"),
        (COLOUR, "doc['c'] = []", DROPPED, "/c"),
        ((record(n=NUMBER), record(n=NUMBER)), "doc['n'] = 1 / doc['n']", FAILED, "ZeroDivision"),
        ((record(n=NUMBER), record(n=INTEGER)), "", FAILED, "/n"),
        (
            (record(a=FLAG, b_=FLAG), record(a=FLAG, b_=FLAG)),
            "return {'a': doc['a']}",
            DROPPED,
            "/b",
        ),
        ((record(a_=FLAG), record(a=FLAG)), "", FAILED, "{}"),
        ((record(a_=FLAG), record(a=FLAG)), "doc['a'] = False", DROPPED, "/a"),
        (limited(maximum=10**14), "", FAILED, "/it"),
        (limited(maxLength=500), "", FAILED, "/it"),
        (limited(maxItems=50), "", FAILED, "/it"),
        (limited(uniqueItems=True), "", FAILED, "/it"),
        (TO_LIST, "doc['by'] = list(doc['by'].values())", DROPPED, "the keys of /by"),
        (TO_LIST, "doc['by'] = [doc['by'][k] for k in sorted(doc['by'])]", DROPPED, "keys of /by"),
        (
            MAP[:1] * 2,
            "doc['by'] = {str(n): v for n, v in enumerate(doc['by'].values())}",
            DROPPED,
            "the keys of /by",
        ),
        (MAP[:1] * 2, "doc['by'] = dict(list(doc['by'].items())[:1])", DROPPED, "/by/*/name in"),
        (FEWER, "if doc['layout'] == 'grid': doc['layout'] = 'h'", MERGED, '"grid" and "h"'),
        (
            tuple(record(c={"enum": codes}) for codes in (CODES, CODES[:-1])),
            "if doc['c'] == 'c199': doc['c'] = 'c150'",
            MERGED,
            '"c150" and "c199" at /c',
        ),
        (KINDS, "if doc['it']['kind'] == 'rect': doc['it']['kind'] = 'box'", MERGED, "/it/kind"),
        (limited(maximum=5), "doc['it'] = min(doc['it'], 5)", MERGED, "/it"),
        (limited(maximum=10**14), "doc['it'] = min(doc['it'], 10**14)", MERGED, "/it"),
        (limited(maxLength=500), "doc['it'] = doc['it'][:500]", MERGED, "/it"),
        (RENAME, MOVE + "[:20]", MERGED, "/name"),
        (WHOLE, "doc['n'] = round(doc['n'])", MERGED, "/n"),
        ((record(n=INTEGER), record(on=FLAG)), "doc['on'] = doc.pop('n') > 0", MERGED, "/n"),
        (
            MAP[:1] * 2,
            "doc['by'] = {k[:3]: v for k, v in doc['by'].items()}",
            MERGED,
            "the keys of /by",
        ),
        (MAP[:1] * 2, LOWER, MERGED, "overwrites"),
        (OPEN_RENAME, MOVE.replace("title", "titel"), MISSPELLED, "/titel"),
        (OPEN_RENAME, MOVE.replace("title", "heading"), MISSPELLED, '"title"'),
        (OPEN_RENAME, "if 'name' in doc: doc['Title'] = doc['name']", MISSPELLED, "/Title"),
        ((record(True), record(True, zoom_=NUMBER)), "doc['zom'] = 1", MISSPELLED, '"zoom"'),
        (
            (OPEN_MOVE[0], record(True, view_=item(is_open=True, zoom_=NUMBER))),
            "if 'zoom' in doc: doc['view'] = {'zom': doc.pop('zoom')}",
            MISSPELLED,
            "/view/zom",
        ),
        (
            (OPEN_RENAME[0], record(True, meta_=item(title_=STRING))),
            MOVE,
            MISSPELLED,
            "writes /title",
        ),
        (
            OPEN_TREE,
            VISIT.format("").replace(" n['title']", " if 'name' in n: n['titles']"),
            MISSPELLED,
            "/titles",
        ),
        (RENAME, None, "unchanged-invalid", "name: removed"),
        (limited(maxLength=10**6), None, "unchanged-invalid", "maxLength"),
        (LAYOUT, None, "unchanged-invalid", "enum members removed"),
    ],
)
def test_a_wrong_porter_is_caught(schemas, body, id, words):
    found = findings(*schemas, body)
    assert list(found) == [id]
    assert words in found[id]


@pytest.mark.parametrize(
    ("schemas", "body", "fixture", "change"),
    [
        (RENAME, MOVE, {}, "name: removed"),
        (OPEN_RENAME, MOVE, {}, "name: removed"),
        (TAGS, "doc['tags'] = [{'text': t} for t in doc['tags']]", {"tags": []}, "tags[]: retyped"),
        (
            SHAPES,
            "for s in doc['shapes']:\n if s['kind'] == 'circle': s['radius'] = s.pop('size')",
            {"shapes": [{"kind": "box", "size": 1}]},
            '(kind="circle").size: removed',
        ),
    ],
)
def test_each_change_needs_a_fixture(schemas, body, fixture, change):
    found = findings(*schemas, body, [fixture])
    assert list(found) == ["change-unexercised"]
    assert change in found["change-unexercised"]


def test_a_fixture_leads_past_a_text_that_must_parse():
    assert findings(*TEXT, PARSE + "doc.setdefault('zoom', 1)", STATE) == {}
    assert "KeyError" in findings(*TEXT, PARSE + "doc['zoom']", STATE)[FAILED]


def test_an_unnamed_key_counts_as_dropped_if_a_fixture_has_it():
    body = "return {'title': doc['name']} if 'name' in doc else {}"
    assert "/note" in findings(*OPEN_RENAME, body, [{"name": "a", "note": "b"}])[DROPPED]


def test_a_maps_keys_may_go_if_a_fixture_shows_that_each_entry_holds_its_own():
    entry = item(id=STRING, name=STRING)
    schemas = record(by=mapping(entry)), record(by=array(entry))
    body = "doc['by'] = list(doc['by'].values())"
    assert findings(*schemas, body, [{"by": {"a1": {"id": "a1", "name": "Plan"}}}]) == {}
    assert DROPPED in findings(*schemas, body, [{"by": {"a1": {"id": "b2", "name": "Plan"}}}])


def test_a_lossy_step_may_merge_values_but_not_misspell_a_field():
    merge = "if doc['layout'] == 'grid': doc['layout'] = 'h'"
    assert findings(*FEWER, merge, quality="potentially-lossy") == {}
    misspelled = MOVE.replace("title", "titel")
    assert MISSPELLED in findings(*OPEN_RENAME, misspelled, quality="potentially-lossy")


def test_a_lossy_step_may_drop_a_value():
    assert findings(*RENAME, "doc.pop('name', None)", quality="potentially-lossy") == {}


def test_a_shipped_step_gets_none_of_these_findings(v0):
    v0.rename_step('return {"title": "Untitled"}', top='import re\nre.compile(r"(a+)+$")')
    assert v0.ids() == {"pattern-catastrophic"}
    v0.write(f"{STEP}/port.py", porter_source('return {"title": "Untitled"}'))
    assert v0.ids() == {DROPPED}
    v0.replace(f"{STEP}/port.py", "import porter", 'import porter\nimport re\nre.compile("(a+)+$")')
    v0.replace(LIVE, '"string"', r'"string", "pattern": "^(\\w+\\s?)*$"')
    v0.ok("lock")
    v0.ship()
    assert v0.ids() == set()
    v0.next_step()
    assert v0.ids() == set()


def test_a_step_with_no_generated_documents_gets_a_note(v0):
    v0.replace(LIVE, '"string"', '"string", "pattern": "^(?=Plan$).*"')
    v0.ok("lock")
    v0.ship()
    v0.rename_step()
    assert "note: no documents could be generated for version 0" in v0.ok("check")
