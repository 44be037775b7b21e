"""The browser gives CPython's answers to tests/cases/documents.json."""

import json
import re
from pathlib import Path

import pytest

from e2e.harness import Site, visit, write_project
from tests.cases import chains
from tests.cases.documents import OPENS, SAVES, check_open, check_save, name_of, text_of

# Playwright would mend lone surrogates and take long over 64 MiB, so texts cross as ASCII JSON.
_HELPERS = r"""() => {
    window.textOf = (pieces) =>
        [pieces].flat().map((p) => (typeof p === "string" ? p : p[0].repeat(p[1]))).join("");
    window.answerOf = ({ status, error, text, fromVersion, issues }) =>
        JSON.stringify({ status, text, fromVersion, issues, ...error, message: error?.message });
}"""
_PORT = """async ({ domain, text, at }) => {
    return answerOf(await portside.portText(domain, textOf(text), { at }));
}"""
_OPEN = """async ({ name, domain, text, at }) => {
    localStorage.setItem(name, textOf(text));
    const draft = await portside.createStore({ domain, at }).open(name);
    const stored = localStorage.getItem(name);
    localStorage.removeItem(name);
    if (draft.error && stored !== textOf(text)) throw new Error("a failed open changed the draft");
    return answerOf({ ...draft, text: stored });
}"""
_SAVE = """async ({ name, domain, document }) => {
    const draft = await portside.createStore({ domain }).open(name);
    const error = await draft.save(JSON.parse(textOf(document))).catch((error) => error);
    const text = localStorage.getItem(name);
    if (!error) return JSON.stringify({ text });
    if (text !== null || error.reason !== "invalid") throw error;
    return JSON.stringify({ paths: error.errors.map(({ path }) => path) });
}"""


def write(folder):
    files = {
        f"{id}.py": f"from .chains import CHAINS\nchain = CHAINS[{id!r}]" for id in chains.CHAINS
    }
    source = Path(chains.__file__).read_text(encoding="utf-8")
    write_project(folder, "document_porters", {"chains.py": source, **files})


@pytest.fixture(scope="module")
def pages(browser, bundle_of):
    """One page with Python, and one whose every request for the runtime fails."""
    bundle = bundle_of("documents", write)
    sites = [Site({"/porters": bundle}) for _ in range(2)]
    sites[1].intercept = lambda handler, path: "/assets/" in path and not handler.send_error(404)
    context = browser.new_context()
    opened = [visit(context, site.url) for site in sites]
    for page in opened:
        page.evaluate(_HELPERS)
    yield opened
    context.close()
    for site in sites:
        site.close()


def ask(page, script, *cases):
    each = f"(json) => Promise.all(JSON.parse(json).map({script}))"
    texts = page.evaluate(each, json.dumps(cases))
    return [
        {re.sub("[A-Z]", r"_\g<0>", name).lower(): value for name, value in answer.items()}
        for answer in map(json.loads, texts)
    ]


_FAILING_PORTERS = [case for case in OPENS if case["status"] == "porter-failed"]


@pytest.mark.parametrize("case", [c for c in OPENS if c not in _FAILING_PORTERS], ids=name_of)
def test_open(pages, case):
    needs_no_python = case["status"] in ("current", "too-new") or case.get("limit")
    page = pages[bool(needs_no_python)]
    check_open(case, *ask(page, _PORT, case))
    if len(text_of(case["text"])) < 2**20:  # The others do not fit in localStorage.
        check_open(case, *ask(page, _OPEN, case))


def test_failing_porters(pages):
    """All at once, because the worker is replaced after a failure as soon as it is idle."""
    answers = ask(pages[0], _OPEN, *_FAILING_PORTERS)
    for case, answer in zip(_FAILING_PORTERS, answers, strict=True):
        check_open(case, answer)


@pytest.mark.parametrize("case", SAVES, ids=name_of)
def test_save(pages, case):
    check_save(case, *ask(pages[1], _SAVE, case))
