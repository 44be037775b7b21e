"""The browser, with every part opened, and the sweep of a text store write the same text."""

import json

import pytest
from portside.cli import main

from e2e.harness import visit
from e2e.store.app import release
from tests.server.helpers import run_sql, sqlite_table

pytestmark = pytest.mark.slow

# Where JavaScript and Python would differ: numbers, escapes, and the order of integer keys.
AWKWARD = (
    '"numbers": [1.0, 1e21, 1e-7, -0.0, 0.1, 9007199254740993, 1E2], "10": 1, "2": 2, '
    '"precise": [12345678901234567.89, 1e-400], '
    r'"__proto__": {}, "strings": "é😀 \u2028 \ud800 \u0000 \u007f \/"'
)
OLD_WIDGET = f'{{ "size": 3, "legend": true, {AWKWARD} }}'
CURRENT_WIDGET = '{ "format": "widget", "version": 1, "data": { "width": 1 } }'
AS_STRINGS = ", ".join(map(json.dumps, [OLD_WIDGET, CURRENT_WIDGET, '{"size": "invalid"}']))
WIDGETS = f'"widgets": [{AS_STRINGS}, {OLD_WIDGET}, null]'
NOTES = [
    f'{{\r\n  "body": "oldest", {AWKWARD}\r\n}}',
    f'{{"version": 1, "text": "lossy", "colour": "red", {WIDGETS}, {AWKWARD}}}',
    f'{{"version": 3, "text": "only its parts are old", "tags": [], {WIDGETS}, {AWKWARD}}}',
]
CURRENT = f'{{ "version": 3, "text": "current", "tags": [], {AWKWARD} }}'

_OPEN_EVERY_PART = """async ([texts, at, together]) => {
    const drafts = portside.createStore({ domain: "note", at });
    const stored = [];
    for (const [number, text] of texts.entries()) {
        const key = `note-${together}-${number}`;
        localStorage.setItem(key, text);
        const draft = await drafts.open(key);
        const parts = [];
        for (const index of (draft.document.widgets ?? []).keys()) {
            parts.push(draft.part("widget", `/widgets/${index}`));
            if (!together) await parts.at(-1);
        }
        await Promise.all(parts);
        stored.push(localStorage.getItem(key));
    }
    return stored;
}"""


@pytest.mark.parametrize("at", ["", "/content"])
def test_the_same_text(at, context, serve, bundle_of, tmp_path):
    texts = [*NOTES, CURRENT]
    if at:
        contents = [*texts, *map(json.dumps, texts)]
        texts = [f'{{ "title": "é", "saved": 1.0, "content": {text} }}' for text in contents]

    db, project = tmp_path / "app.db", tmp_path / "project"
    release(3)(project)
    table = sqlite_table(db, list(enumerate(texts)))
    main(["sweep", "note", *table, "--at", at, "--write", "--project", str(project)])
    swept = [text for (text,) in run_sql(db, "SELECT doc FROM notes ORDER BY id")]
    assert [new != old for new, old in zip(swept, texts, strict=True)][:4] == [True] * 3 + [False]

    page = visit(context, serve({"/porters": bundle_of("notes-3", release(3))}).url)
    for together in (True, False):
        assert page.evaluate(_OPEN_EVERY_PART, [texts, at, together]) == swept
