"""The cases of documents.json, which hold CPython and the browser to the same answers.

A long text is a list of pieces, and `[piece, count]` repeats one. The status `current` is a ready
document whose text does not change, and `limit` marks a refusal that the page makes by itself.
"""

import json
from pathlib import Path

_CASES = json.loads(Path(__file__).with_name("documents.json").read_bytes())
OPENS, SAVES = _CASES["opens"], _CASES["saves"]


def text_of(pieces):
    if isinstance(pieces, str):
        return pieces
    return "".join(piece if isinstance(piece, str) else piece[0] * piece[1] for piece in pieces)


def name_of(case):
    return case["name"]


def check_open(case, answer):
    """`answer` is an error's JSON, or a ready result's `text`, `from_version` and `issues`."""
    if case["status"] in ("current", "ported"):
        assert answer["status"] == "ready", answer
        assert answer["text"] == text_of(case.get("result", case["text"]))
        assert answer["issues"] == case.get("issues", [])
        assert answer["from_version"] == case["fromVersion"]
        return
    assert answer["status"] == case["status"]
    assert case.get("cause", "") in answer["message"]
    assert case["domain"] in answer["message"]
    if "path" in case:
        assert [error["path"] for error in answer["errors"]] == [case["path"]]
    assert {name: answer[name] for name in case.get("fields", ())} == case.get("fields", {})


def check_save(case, answer):
    """`answer` has the `text` to store, or the `paths` that are invalid."""
    if "result" in case:
        assert answer == {"text": text_of(case["result"])}
    else:
        assert answer["paths"] == [case["path"]]
