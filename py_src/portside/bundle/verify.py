"""Port fixtures and generated documents in the finished bundle, and compare with CPython."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .. import bridge, codec
from ..errors import shorten
from ..project import Project, find_fixtures
from ..project.counterexamples import generator_for
from ..project.errors import EndlessPorterError
from ..project.runner import run_porters
from .errors import BundleError
from .runtime import Run, Runtime, StageName

HasShipped = Callable[[str, int], bool]
"""Whether a domain's step from some version has shipped."""

_ANSWERS = ("ready", "refused")
# A document goes through every later step too, so the older steps of a long chain get fewer.
_DOCUMENTS_FOR_LAST_STEP = 60
_FEWEST_DOCUMENTS = 6


@dataclass(frozen=True)
class Case:
    name: str
    job: dict[str, str]
    expected: dict[str, Any]
    generated_for: tuple[str, int] | None = None
    """The domain and the version of a generated document."""


def cases_on_cpython(project: Project) -> list[Case]:
    """One case that loads each domain, and one for each fixture."""
    cases = []
    for domain, chain in project.chains.items():
        # An empty text is refused at once, but only after the chain has been imported.
        cases.append(Case(f"loading {domain}", *_port(project, domain, "", domain)))
        for fixture in find_fixtures(chain):
            name = f"the fixture {fixture.before.relative_to(project.root)}"
            cases.append(Case(name, *_port(project, domain, codec.dumps(fixture.stored()), name)))
            if cases[-1].expected["status"] not in _ANSWERS:
                raise BundleError(f"{name} does not port: {cases[-1].expected['message']}")
    for found in project.moves:
        # Without one, nothing would show that the move runs in Pyodide.
        if not (fixtures := found.fixtures()):
            raise BundleError(f"{found.id} has no fixture: run `portside check`")
        for one in fixtures:
            name, texts = f"the fixture {one.before.relative_to(project.root)}", one.texts()
            listed = [texts.get(key) for key in (*found.move.reads, *found.move.consults)]
            text = json.dumps({"name": one.star(), "texts": listed})
            cases.append(Case(name, *_port(project, found.id, text, name)))
            if cases[-1].expected["status"] != "ready":
                raise BundleError(f"{name} does not move: {cases[-1].expected['message']}")
    return cases


def generated_cases(project: Project) -> Iterator[Case]:
    """A document that fails on CPython is left out, since `portside check` reports those."""
    for domain, chain in project.chains.items():
        versions = range(chain.min_supported_version, chain.current_version)
        with_porter = [version for version in versions if not chain.step(version).is_unchanged]
        for age, version in enumerate(reversed(with_porter), 1):
            count = max(_DOCUMENTS_FOR_LAST_STEP // age, _FEWEST_DOCUMENTS)
            for document in generator_for(chain, version).sample(count):
                text = codec.dumps(chain.stamp.wrap(document, version))
                try:
                    job, expected = _port(project, domain, text)
                except EndlessPorterError:
                    break
                if expected["status"] in _ANSWERS:
                    name = f"a generated document for the step v{version} of {domain}"
                    yield Case(name, job, expected, (domain, version))


def verify(
    runtime: Runtime,
    cases: list[Case],
    has_shipped: HasShipped,
    warn: Callable[[str], None],
) -> None:
    """Also moves the modules that the fixtures import into the lean stage.

    A shipped step can no longer be edited, so there a generated document only gives a warning.
    """
    try:
        replies = _replies(runtime, cases)
    except BundleError as error:
        raise BundleError(_with_hint(str(error))) from None
    reported = set[tuple[str, int]]()
    # Fixtures come first, and then the shortest documents, which are the easiest to understand.
    answered = sorted(
        zip(cases, replies, strict=True),
        key=lambda pair: len(pair[0].job["text"]) if pair[0].generated_for else 0,
    )
    for case, reply in answered:
        if case.generated_for in reported or (difference := _compare(case, reply)) is None:
            continue
        if case.generated_for is None:
            raise BundleError(_with_hint(difference))
        message = f"{_with_hint(difference)}\nThe document: {shorten(case.job['text'], 2000)}"
        if not has_shipped(*case.generated_for):
            raise BundleError(message)
        reported.add(case.generated_for)
        warn(f"Warning: {message}")


def _port(
    project: Project, domain: str, text: str, name: str | None = None
) -> tuple[dict[str, str], dict[str, Any]]:
    """The job for the worker, and CPython's reply to it."""
    modules = project.modules
    job = {"domain": domain, "at": "", "text": text}
    outcome, ported = run_porters(lambda: bridge.answer(job, text, modules), name)
    return job, {**outcome, "text": ported} if ported else outcome


def _replies(runtime: Runtime, cases: list[Case]) -> list[Any]:
    """The lean stage replies None to a job that needs something which it lacks."""
    replies: list[Any] = [None] * len(cases)

    def run(stage: StageName, *, fixtures_only: bool = False) -> Run:
        """Run the cases that have no reply yet."""
        waiting = [
            index
            for index, case in enumerate(cases)
            if replies[index] is None and not (fixtures_only and case.generated_for)
        ]
        result = runtime.run(stage, [cases[i].job for i in waiting]) if waiting else Run([], False)
        for index, reply in zip(waiting, result.replies, strict=True):
            replies[index] = reply
        return result

    run("lean")
    # Only fixtures decide what every user downloads: a generated document may take a rare branch.
    fixtures = [index for index, case in enumerate(cases) if not case.generated_for]
    if missed := [cases[index].job for index in fixtures if replies[index] is None]:
        runtime.include_in_lean(runtime.imported_by(missed))
        if run("lean", fixtures_only=True).trapped:
            runtime.use_whole_wasm()
        run("lean")
    run("full")
    return replies


def _compare(case: Case, reply: Any) -> str | None:
    for field in ("status", "text", "issues", "code", "details"):
        here, there = json.dumps(case.expected.get(field)), json.dumps(reply.get(field))
        if field == "status" and here != there:
            return f"{case.name} fails in Pyodide only: {reply.get('message')}"
        if _as_the_page_reads(here) != _as_the_page_reads(there):
            return (
                f"{case.name} gives another result in Pyodide. {_difference(field, here, there)}\n"
                "A porter must not depend on the platform, the Python version or set order"
            )
    return None


def _with_hint(message: str) -> str:
    hint = "List each library that porters import under `dependencies` in pyproject.toml"
    return f"{message}\n{hint}" if "No module named" in message else message


def _as_the_page_reads(text: str) -> str:
    """Replies have been through JavaScript, where every number is a float."""
    return json.dumps(json.loads(text, parse_int=float), sort_keys=True)


def _difference(field: str, here: str, there: str) -> str:
    shared = next((i for i, (a, b) in enumerate(zip(here, there, strict=False)) if a != b), 0)
    excerpt = slice(max(shared - 30, 0), shared + 30)
    return f"Its {field}:\n  CPython: {here[excerpt]}\n  Pyodide: {there[excerpt]}"
