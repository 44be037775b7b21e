"""A small app in two releases. A document's `mode` makes its porter misbehave."""

import json

from e2e.harness import write_project

MISBEHAVE = """
    mode = doc.get("mode")
    if mode == "raise":
        raise KeyError("boom")
    if mode == "refuse":
        raise PortingRefusedError("no-way", {"why": 1})
    while mode == "loop":
        pass
    hoard = []
    while mode == "memory":
        hoard.append(bytes(2**29))
    if mode == "recurse":
        json.loads("[" * 200_000)
    if mode == "import":
        import fractions
        doc["text"] = str(fractions.Fraction(2, 6))
    if mode == "import-in-try":
        try:
            import statistics
            doc["text"] = str(statistics.median([1, 2, 9]))
        except:
            doc["text"] = "fallback"
    if mode == "rare-import":
        import asyncio
        doc["text"] = asyncio.Queue.__name__
    if mode == "encode":
        doc["text"] = "é".encode("cp1252").hex()
"""


def porter(quality, body):
    return (
        "import json\nfrom portside import PortingRefusedError, porter\n"
        f"@porter(quality={quality!r})\ndef port(doc, report):{body}\n    return doc\n"
    )


def shape(*required, **properties):
    return {"type": "object", "required": list(required), "properties": properties}


TEXT = {"type": "string"}
NOTE_SCHEMAS = [
    shape("body", body=TEXT),
    shape("text", text=TEXT),
    shape("text", text=TEXT, count={"type": "integer"}),
    shape("text", "tags", text=TEXT, count={"type": "integer"}, tags={"items": TEXT}),
]
NOTE_PORTERS = [
    porter("lossless", '\n    doc["text"] = doc.pop("body")'),
    porter(
        "potentially-lossy",
        '\n    if doc.pop("colour", None):'
        '\n        report.warning("colour-dropped", path="/colour")',
    ),
    porter("lossless", MISBEHAVE + '    doc["tags"] = []'),
]
WIDGET_PORTER = porter(
    "potentially-lossy",
    MISBEHAVE + '    doc["width"] = doc.pop("size")\n'
    '    if doc.pop("legend", None):\n        report.warning("legend-dropped")',
)


def release(version):
    files = {
        "note/__init__.py": """
            from portside import Chain, Field, Part
            chain = Chain.from_package(__name__, id="note", stamp=Field("/version", missing=0),
                                       parts=[Part("/widgets/*", domain="widget")])""",
        "note/schema.json": NOTE_SCHEMAS[version],
        "widget/__init__.py": """
            from portside import Chain, Envelope
            chain = Chain.from_package(__name__, id="widget", stamp=Envelope("widget"))""",
        "widget/schema.json": shape("width", width={"type": "integer"}),
        "widget/v0/schema.json": shape("size", size={"type": "integer"}),
        "widget/v0/port.py": WIDGET_PORTER,
        "retired/__init__.py": """
            from portside import Chain, Field
            chain = Chain.from_package(__name__, id="retired", stamp=Field("/version"), floor=2)""",
        "retired/schema.json": shape(),
    }
    for step in range(version):
        files[f"note/v{step}/schema.json"] = NOTE_SCHEMAS[step]
        files[f"note/v{step}/port.py"] = NOTE_PORTERS[step]
    return lambda folder: write_project(folder, "note_porters", files)


def note(version=3, **fields):
    base = {"text": "hello", "tags": []} if version >= 3 else {"text": "hello"}
    return json.dumps({**base, **fields, "version": version}, separators=(",", ":"))


def json_of(**fields):
    """The text that a tab's `edit` makes of `note()`."""
    return json.dumps({"tags": [], **json.loads(note()), **fields}, separators=(",", ":"))


def widget(**data):
    return json.dumps({"format": "widget", "version": 1, "data": data}, separators=(",", ":"))


LOSSLESS = note(2)
LOSSY = note(1, colour="red")

# Runs in the page once the bundle is loaded.
SET_UP = """(options) => {
    window.drafts = portside.createStore({ domain: "note", keys: /^note-/, ...options });
    window.show = (opened) => JSON.parse(JSON.stringify({
        ...opened, store: undefined,
        error: opened.error && { ...opened.error, message: opened.error.message },
        canSave: "save" in opened,
    }));
    window.outcome = (saving) => saving.then(() => "saved", (error) => error.reason ?? `${error}`);
    window.edit = (fields) => outcome(draft.save({ tags: [], ...draft.document, ...fields }));
}"""

COUNT_TO = """async ([rounds, options]) => {
    const drafts = portside.createStore({ domain: "note", ...options });
    for (let done = 0; done < rounds; ) {
        const draft = await drafts.open("note-1");
        for (const retried of draft.conflicts) await drafts.discardCopy(retried);
        try {
            await draft.save({ ...draft.document, count: draft.document.count + 1 });
            done++;
        } catch (error) {
            if (error.reason !== "conflict") throw error;
        }
    }
}"""
