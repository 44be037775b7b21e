"""Dates, Sets and Maps: superjson, and the store's options under zustand."""

import json

import pytest

from e2e.frontend.support import stored, until
from e2e.frontend.tabs import load

pytestmark = pytest.mark.slow

# The porter reverses the list, so a type that stayed at its old path would be plainly wrong.
ITEMS = """[
    new Date(0), "1970-01-01T00:00:00.000Z", new Set([new Date(1), 2n ** 70n]), undefined, NaN,
    { "a.b\\\\": new Map([[new Date(2), { url: new URL("https://example.com/") }]]) }, /a/g, [],
]"""
READY = "store.draft.getState().status === 'ready'"


def spelled(page, value):
    """superjson's own account of a value."""
    return page.evaluate(f"async () => superjson.serialize({value})")


def start(page, options, state="{ items: [] }"):
    page.evaluate(
        f"""() => {{
            const options = {{ domain: "tasks", name: "tasks", ...{options} }};
            window.store = createState(persistDraft(() => ({state}), options));
        }}"""
    )
    until(page, READY)
    return page


def test_a_port_moves_each_type_with_its_value(new_tab):
    page = load(new_tab(), "superjson")
    page.evaluate(f"localStorage.tasks = superjson.stringify({{ version: 0, list: {ITEMS} }})")
    expected = spelled(page, f"{ITEMS}.reverse()")
    assert spelled(page, "(window.draft = await drafts.open('tasks')).document.items") == expected
    assert spelled(page, "superjson.parse(localStorage.tasks).items") == expected
    page.evaluate("draft.save({ ...draft.document, zoom: 2, absent: undefined })")
    assert spelled(page, "superjson.parse(localStorage.tasks).items") == expected
    assert "absent" not in stored(page, "tasks")["json"]


def test_zustand_ports_saves_and_follows_superjson(new_tab):
    first = new_tab()
    old = "{ version: 0, state: { list: [new Set([1]), new Date(0)] } }"
    first.evaluate(f"localStorage.tasks = superjson.stringify({old})")
    start(first, "withSuperjson(superjson)")
    second = start(new_tab(), "withSuperjson(superjson)")
    first.evaluate("store.setState(({ items }) => ({ items: [items[0], new Set([1, 2])] }))")
    until(second, "store.getState().items[1].has(2)")
    expected = spelled(first, "[new Date(0), new Set([1, 2])]")
    assert spelled(second, "store.getState().items") == expected
    assert spelled(second, "superjson.parse(localStorage.tasks).state.items") == expected


def test_registered_classes_shared_values_and_what_is_refused(new_tab):
    page = load(new_tab(), "superjson")
    found = page.evaluate(
        """async () => {
            class Point { at = new Date(5); }
            superjson.registerClass(Point, "Point");
            const shared = new Set([new Date(0)]);
            const deduping = new SuperJSON({ dedupe: true });
            localStorage.tasks = deduping.stringify({ version: 1, a: shared, b: shared, zero: -0 });
            const draft = await drafts.open("tasks");
            await draft.save({ ...draft.document, point: new Point() });
            const { b, point } = (await drafts.open("tasks")).document;
            const [before, loop] = [localStorage.tasks, new Set()];
            const refusals = [new Blob([]), new Set([new Blob([])]), loop.add(loop)].map(
                (value) => draft.save({ value }).catch(({ reason }) => reason));
            return [
                [...b][0].getTime(), point instanceof Point && point.at.getTime(),
                await Promise.all(refusals), localStorage.tasks === before,
                JSON.parse(before).json.zero,
            ];
        }"""
    )
    assert found == [0, 5, ["invalid"] * 3, True, 0]


def test_any_text_comes_back_exactly_and_documents_stay_superjsons(new_tab):
    tag = '{"$superjson:1":"Date","value":"x"}'
    documents = [
        '{"b":1.0,"2":12345678901234567890,"1":1e-07,"":[],"s":"a\\"\\\\,]}","o":{}}',
        f'{{"json":{tag},"meta":[[{tag}],{{"a.b":{tag}}}],"__proto__":{tag}}}',
        tag,
    ]
    others = [
        "",
        "1",
        "not JSON",
        '{"json":1}',
        '{ "json": 1 }',
        '{"a":1,"a":2}',
        '{"a":"\\u00e9"}',
    ]
    others += ["portside:1:text:x", '{"a":{"$superjson:1":"undefined","value":null}}', '{"json":']
    results = new_tab().evaluate(
        """(texts) => {
            const { encode, decode } = withSuperjson(superjson);
            return texts.map((text) => [encode(text), decode(encode(text))]);
        }""",
        documents + others,
    )
    assert [decoded for _, decoded in results] == documents + others
    for encoded, _ in results[: len(documents)]:
        assert "json" in json.loads(encoded)
        assert "$superjson" not in encoded


def test_a_tag_of_a_later_form_is_saved_again_as_it_was(new_tab):
    page = load(new_tab(), "superjson")
    later = {"$superjson:2": "Date", "value": 0}
    page.evaluate("(due) => localStorage.tasks = JSON.stringify({ version: 1, due })", later)
    page.evaluate("drafts.open('tasks').then((draft) => draft.save({ ...draft.document, n: 1 }))")
    assert stored(page, "tasks")["json"]["due"] == later


def test_zustand_passes_on_replacer_reviver_encode_and_decode(new_tab):
    options = """{
        encode: btoa, decode: atob,
        replacer: (_, value) => (value instanceof Set ? { set: [...value] } : value),
        reviver: (_, value) => (value?.set ? new Set(value.set) : value),
    }"""
    first, second = (start(new_tab(), options, "{ tags: new Set() }") for _ in range(2))
    first.evaluate("store.setState({ tags: new Set(['a']) })")
    until(second, "store.getState().tags.has('a')")
    text = second.evaluate("atob(localStorage.tasks)")
    assert json.loads(text) == {"state": {"tags": {"set": ["a"]}}, "version": 1}


def test_a_set_without_a_replacer_is_reported(new_tab):
    page = start(new_tab(), "{}", "{ tags: new Set() }")
    page.evaluate("store.setState({ tags: new Set(['a']) })")
    assert page.evaluate("store.draft.getState().saveError.errors[0].path") == "/state/tags"
