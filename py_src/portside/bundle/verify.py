"""Run every golden fixture in the finished bundle, and compare the results with CPython's."""

import json
from dataclasses import dataclass
from typing import Any

from .. import bridge, codec
from ..project import Project, find_fixtures
from ..project.runner import run_porters
from .errors import BundleError
from .runtime import Runtime


@dataclass(frozen=True)
class Case:
    name: str
    job: dict[str, str]
    expected: dict[str, Any]


def cases_on_cpython(project: Project) -> list[Case]:
    modules = {name: domain.module for name, domain in project.domains.items()}

    def case(name: str, domain: str, text: str) -> Case:
        job = {"domain": domain, "at": "", "text": text}
        outcome, ported = run_porters(lambda: bridge.answer(job, text, modules), name)
        return Case(name, job, {**outcome, "text": ported} if ported else outcome)

    cases = []
    for domain, chain in project.chains.items():
        # An empty text is refused at once, but only after the chain has been imported.
        cases.append(case(f"loading {domain}", domain, ""))
        for fixture in find_fixtures(chain):
            name = f"the fixture {fixture.before.relative_to(project.root)}"
            cases.append(case(name, domain, codec.dumps(fixture.stored())))
            if cases[-1].expected["status"] not in ("ready", "refused"):
                raise BundleError(f"{name} does not port: {cases[-1].expected['message']}")
    return cases


def verify(runtime: Runtime, cases: list[Case]) -> None:
    """Also moves the modules that the fixtures import into the lean stage."""
    try:
        _compare(cases, _replies(runtime, cases))
    except BundleError as error:
        if "No module named" not in str(error):
            raise
        hint = "List each library that porters import under `dependencies` in pyproject.toml"
        raise BundleError(f"{error}\n{hint}") from None


def _replies(runtime: Runtime, cases: list[Case]) -> list[Any]:
    jobs = [case.job for case in cases]
    replies, _ = runtime.run("lean", jobs)
    if None in replies:
        in_full, imported = runtime.run("full", jobs)
        runtime.include_in_lean(imported)
        in_lean, _ = runtime.run("lean", jobs)
        replies = [lean or full for lean, full in zip(in_lean, in_full, strict=True)]
    return replies


def _compare(cases: list[Case], replies: list[Any]) -> None:
    for case, reply in zip(cases, replies, strict=True):
        for field in ("status", "text", "issues", "code", "details"):
            here, there = json.dumps(case.expected.get(field)), json.dumps(reply.get(field))
            if field == "status" and here != there:
                raise BundleError(f"{case.name} fails in Pyodide only: {reply.get('message')}")
            if _as_the_page_reads(here) != _as_the_page_reads(there):
                raise BundleError(
                    f"{case.name} gives another result in Pyodide. "
                    f"{_difference(field, here, there)}\n"
                    "A porter must not depend on the platform, the Python version or set order"
                )


def _as_the_page_reads(text: str) -> str:
    """Replies have been through JavaScript, where every number is a float."""
    return json.dumps(json.loads(text, parse_int=float), sort_keys=True)


def _difference(field: str, here: str, there: str) -> str:
    shared = next((i for i, (a, b) in enumerate(zip(here, there, strict=False)) if a != b), 0)
    excerpt = slice(max(shared - 30, 0), shared + 30)
    return f"Its {field}:\n  CPython: {here[excerpt]}\n  Pyodide: {there[excerpt]}"
