"""The small app once more, in a release that has changed its keys in every way that a move can."""

import json

from e2e.harness import write_project
from e2e.store.app import note, porter, release, shape

RENAME = """
    if "refuse" in texts["note-*"]:
        raise PortingRefusedError("no-way")
    json.loads(texts["note-*"])
    return {"note-v2-*": texts["note-*"]}"""
SPLIT = """
    left, right = json.loads(texts["pair-*"])
    return {"left-*": dump(left), "right-*": dump(right)}"""
MERGE = """
    tags = json.loads(texts.get("tags-*", "[]"))
    return {"whole-*": dump({"text": texts.get("text-*", name), "tags": tags, "version": 3})}"""
OWN_VERSION = """
    return {"basket": dump(json.loads(texts["cart"]) | {"version": int(texts["cart-version"])})}"""
SHARED_VERSION = """
    version = int(texts.get("item-version", 0))
    return {"priced-*": dump(json.loads(texts["item-*"]) | {"version": version})}"""


def move(name, body, fixture, **keys):
    return {
        f"moves/{name}/move.py": (
            "import json\nfrom portside import PortingRefusedError, mover\n"
            "def dump(value): return json.dumps(value, separators=(',', ':'))\n"
            f"@mover(**{keys!r})\ndef move(texts, name):{body}\n"
        ),
        f"moves/{name}/fixtures/a.before.json": fixture,
    }


def pair(left, right):
    return f"[{note(text=left)},{note(text=right)}]"


def price(amount):
    return json.dumps({"price": amount})


def moved_release(folder):
    release(3)(folder)
    files = {
        "price/__init__.py": """
            from portside import Chain, Field
            chain = Chain.from_package(__name__, id="price", stamp=Field("/version", missing=0))""",
        "price/schema.json": shape("price"),
        "price/v0/schema.json": shape("price"),
        "price/v0/port.py": porter("lossless", '\n    doc["price"] *= 100'),
        **move(
            "first",
            '\n    return {"note-*": texts["memo:*"]}',
            {"memo:*": note()},
            reads="memo:*",
            writes="note-*",
        ),
        **move("rename", RENAME, {"note-*": note()}, reads="note-*", writes="note-v2-*"),
        **move(
            "split", SPLIT, {"pair-*": pair("a", "b")}, reads="pair-*", writes=["left-*", "right-*"]
        ),
        **move("merge", MERGE, {"text-*": "a"}, reads=["text-*", "tags-*"], writes="whole-*"),
        **move(
            "own_version",
            OWN_VERSION,
            {"cart": price(1), "cart-version": "1"},
            reads=["cart", "cart-version"],
            writes="basket",
        ),
        **move(
            "shared_version",
            SHARED_VERSION,
            {"item-*": price(1)},
            reads="item-*",
            writes="priced-*",
            consults="item-version",
        ),
    }
    write_project(folder, "note_porters", files)
