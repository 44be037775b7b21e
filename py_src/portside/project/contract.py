"""What every step and fixture must keep to, for `portside check` and for the pytest plugin."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import codec, pointers, values
from ..chain import Chain
from ..errors import PortingError, PortingValidationError, quote, shorten
from .findings import Finding
from .fixtures import Fixture, Outcome, read_json, run_fixture
from .project import ProjectError

UNWRITTEN = "This porter is not written yet"
"""What the skeleton that `portside bump` writes raises."""

_GOLDEN_SUFFIXES = (".after.json", ".issues.json")


def step_findings(chain: Chain, version: int, folder: Path) -> Iterator[Finding]:
    """Whether the step in `folder` is complete."""
    port, fixtures = folder / "port.py", folder / "fixtures"
    name, record = f"the step from version {version}", f"run `portside record {chain.id}`"
    if line := _unwritten_line(port):
        message = f"{name} is still a skeleton"
        yield Finding("porter-unwritten", chain.id, port, message, f"write it, then {record}", line)
    names = {path.name.removesuffix(".before.json") for path in fixtures.glob("*.before.json")}
    if not names:
        fix = f"save a version {version} document as fixtures/NAME.before.json, then {record}"
        yield Finding("fixture-missing", chain.id, port, f"{name} has no fixture", fix)
    for path in sorted(fixtures.rglob("*.json")):
        golden = path.parent == fixtures and path.name.endswith((".before.json", *_GOLDEN_SUFFIXES))
        if not golden or path.name.rsplit(".", 2)[0] not in names:
            message = "no fixture uses this file, so it tests nothing"
            fix = f"delete it, or add fixtures/NAME.before.json and {record}"
            yield Finding("fixture-orphaned", chain.id, path, message, fix)
    step = chain.step(version)
    if step.quality == "lossless":
        return
    if not (step.port.__doc__ or "").strip():
        message = f"{name} is potentially lossy, but does not document its fallback"
        fix = "say in port's docstring what is lost and what replaces it, then run `portside check`"
        yield Finding("lossy-undocumented", chain.id, port, message, fix)
    if not any(_lists_issues(fixtures / f"{name}.issues.json") for name in names):
        message = f"{name} is potentially lossy, but no fixture expects an issue"
        fix = f"report the loss, add a fixture that suffers it, then {record}"
        yield Finding("lossy-untested", chain.id, port, message, fix)


def fixture_findings(fixture: Fixture) -> Iterator[Finding]:
    """Whether a fixture ports to its golden output, and from there to the current version."""
    chain = fixture.chain

    def finding(id: str, path: Path, message: str, first: str) -> Finding:
        fix = f"{first}, then run `portside record {chain.id}`"
        return Finding(id, chain.id, path, message, fix)

    try:
        before = read_json(fixture.before)
        outcome = run_fixture(chain, fixture.version, before)
        again = run_fixture(chain, fixture.version, before)
    except (ProjectError, PortingValidationError) as error:
        yield finding("fixture-invalid", fixture.before, str(error), "mend the fixture")
        return
    except PortingError as error:
        if not _is_unwritten(error):
            yield finding("porter-failed", fixture.before, str(error), "mend the porter")
        return
    if repr(outcome) != repr(again):
        message = "two runs of the porter gave different results"
        first = "make the porter depend on its document alone"
        yield finding("porter-nondeterministic", fixture.before, message, first)
        return
    for id, path, message in _golden_faults(fixture, outcome):
        yield finding(id, path, message, "make sure that the porter is right")
    for id, message, first in _chain_faults(fixture):
        yield finding(id, fixture.before, message, first)


def _golden_faults(fixture: Fixture, outcome: Outcome) -> Iterator[tuple[str, Path, str]]:
    if not fixture.after.is_file():
        yield "golden-missing", fixture.before, "this fixture has no golden output"
        return
    for id, path, actual in (
        ("golden-differs", fixture.after, outcome.document),
        ("issues-differ", fixture.issues, outcome.issues),
    ):
        try:
            golden = read_json(path) if path.is_file() else []
        except ProjectError as error:
            yield id, path, str(error)
            continue
        if not values.same(golden, actual):
            yield id, path, _difference(golden, actual, ())


def _chain_faults(fixture: Fixture) -> Iterator[tuple[str, str, str]]:
    chain, stored = fixture.chain, fixture.stored()
    try:
        claimed = chain.stamp.read(stored, chain.min_supported_version).version
    except ValueError:
        claimed = None
    if claimed != fixture.version:
        message = f"its stamp does not say version {fixture.version}"
        yield "fixture-invalid", message, "mend the fixture's stamp"
        return
    try:
        result = chain.port(stored)
    except PortingError as error:
        if not _is_unwritten(error):
            message = f"it does not reach the current version: {error}"
            yield "fixture-stranded", message, "mend the later porter"
        return
    try:
        second = chain.port_text(codec.dumps(result.stored))
        settled = not second.changed and values.same(second.stored, result.stored)
    except PortingError:
        settled = False
    if not settled:
        message = "a second port does not leave the result as it is"
        yield "port-unsettled", message, "make the result carry the current stamp"


def _difference(golden: Any, actual: Any, path: tuple[str, ...]) -> str:
    """The first place where two values differ."""
    if type(golden) is type(actual) and isinstance(golden, dict | list):
        keys = golden | actual if isinstance(golden, dict) else range(max(len(golden), len(actual)))
        for key in map(str, keys):
            left, right = pointers.get(golden, [key]), pointers.get(actual, [key])
            if _text(left) != _text(right):
                return _difference(left, right, (*path, key))
    has, gives = ("nothing" if v is pointers.ABSENT else quote(v) for v in (golden, actual))
    where = shorten(pointers.join(path), 200) or "the top level"
    return f"at {where}, the porter gives {gives} but the golden file has {has}"


def _text(value: Any) -> str:
    return "" if value is pointers.ABSENT else json.dumps(value, sort_keys=True)


def _lists_issues(path: Path) -> bool:
    try:
        return bool(read_json(path))
    except ProjectError:
        return False


def _is_unwritten(error: PortingError) -> bool:
    """The skeleton is reported once, not for each fixture that meets it."""
    return isinstance(error.__cause__, NotImplementedError) and str(error.__cause__) == UNWRITTEN


def _unwritten_line(port: Path) -> int | None:
    source = port.read_bytes()
    if UNWRITTEN.encode() not in source:
        return None
    raises = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Raise))
    return next((node.lineno for node in raises if UNWRITTEN in ast.unparse(node)), None)
