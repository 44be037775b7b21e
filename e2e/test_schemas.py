"""Under Pyodide and in the page, each schema gets the verdicts of an outside judge."""

import json

import pytest

from e2e.harness import visit, write_project
from tests.cases import exports, generated
from tests.cases.patterns import pattern_groups
from tests.cases.quirks import quirk_groups
from tests.cases.spellings import spelling_groups
from tests.cases.suite import suite

# Version 0 and the live version share the schema: Python judges the one, and the page the other.
_CHAINS = """
import json
import sys
from pathlib import Path

from portside import Chain, Envelope, Schema, Step, porter

SOURCES = json.loads(Path(__file__).with_name("sources.json").read_bytes())

@porter(quality="lossless")
def port(doc, report):
    return doc

def chain_of(number):
    source, jtd = SOURCES[number]
    schema = Schema(source, jtd=jtd)
    assert sys.platform != "emscripten" or schema._precompiled
    return Chain(id=f"d{number}", stamp=Envelope("case"), schema=schema, steps=[Step(schema, port)])
"""
_JUDGE = """async (json) => {
    const verdicts = { page: [], pyodide: [] };
    for (const [number, texts] of JSON.parse(json).entries()) {
        const statuses = [];
        for (const text of texts) {
            const stored = `{"format":"case","version":0,"data":${text}}`;
            const { status, error } = await portside.portText(`d${number}`, stored);
            if (status !== "ready" && status !== "invalid") throw error;
            statuses.push(status === "ready");
        }
        verdicts.pyodide.push(statuses);
        verdicts.page.push(texts.map((text) => {
            try {
                return Boolean(portside.serialize(`d${number}`, JSON.parse(text)));
            } catch (error) {
                if (error.reason === "invalid") return false;
                throw error;
            }
        }));
    }
    return JSON.stringify(verdicts);
}"""


@pytest.fixture
def assert_agreement(context, serve, bundle_of):
    def check(name, groups):
        files = {
            f"d{n}.py": f"from . import chain_of\nchain = chain_of({n})" for n in range(len(groups))
        }
        files |= {"__init__.py": _CHAINS, "sources.json": [(g.source, g.jtd) for g in groups]}
        bundle = bundle_of(name, lambda folder: write_project(folder, "schema_porters", files))
        page = visit(context, serve({"/porters": bundle}).url)
        texts = [[json.dumps(document) for document in group.documents] for group in groups]
        answers = json.loads(page.evaluate(_JUDGE, json.dumps(texts)))
        wrong = [
            f"{place}, {disagreement}"
            for place in ("page", "pyodide")
            for group, verdicts in zip(groups, answers[place], strict=True)
            for disagreement in group.disagreements(verdicts)
        ]
        assert not wrong, "\n".join(wrong)

    return check


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_official_suite(assert_agreement):
    assert_agreement("suite", suite()[0])


@pytest.mark.slow
def test_exported_and_generated_schemas(assert_agreement):
    assert_agreement(
        "generated",
        [
            *exports.zod_groups(exports.zod_exports()),
            *exports.pydantic_groups(),
            *generated.schema_groups(120),
            *generated.jtd_groups(40),
            *pattern_groups(40),
            *quirk_groups(),
            *generated.unevaluated_groups(30),
            *generated.multiple_groups(),
            *spelling_groups(),
        ],
    )
