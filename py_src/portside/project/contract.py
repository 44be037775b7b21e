"""What every step and fixture must keep to, for `portside check` and for the pytest plugin."""

import ast
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import codec, pointers, values
from ..chain import Chain
from ..errors import PortingError, PortingValidationError, quote, shorten
from ..pointers import ABSENT
from .errors import EndlessPorterError, ProjectError
from .findings import Finding, FindingId
from .fixtures import Fixture, read_json, recorded_files
from .runner import run_porters

UNWRITTEN = "This porter is not written yet"
"""A `raise` that starts with these words marks a gap, which `portside bump` could not draft."""

_FIXTURE_SUFFIXES = (".before.json", ".after.json", ".issues.json", ".refused.json")


def step_findings(chain: Chain, version: int, folder: Path) -> Iterator[Finding]:
    """Whether the step in `folder` is complete."""
    port, fixtures = folder / "port.py", folder / "fixtures"
    name, record = f"the step from version {version}", f"run `portside record {chain.id}`"
    gaps, step = find_gaps(port), chain.step(version)
    for line, missing in gaps.items():
        message = f"{name} is not finished{missing}"
        fix = f"give `portside bump` the option that the gap names, or write the code and {record}"
        yield Finding("porter-unwritten", chain.id, port, message, fix, line)
    names = {path.name.removesuffix(".before.json") for path in fixtures.glob("*.before.json")}
    ports_one = any(not (fixtures / f"{name}.refused.json").exists() for name in names)
    if not ports_one and not step.is_unchanged:
        message = f"{name} has no fixture{' that it does not refuse' if names else ''}"
        fix = f"save a version {version} document as fixtures/NAME.before.json, then {record}"
        yield Finding("fixture-missing", chain.id, port, message, fix)
    for path in sorted(fixtures.rglob("*.json")):
        is_golden = path.parent == fixtures and path.name.endswith(_FIXTURE_SUFFIXES)
        if not is_golden or path.name.rsplit(".", 2)[0] not in names:
            message = "no fixture uses this file, so it tests nothing"
            fix = f"delete it, or add fixtures/NAME.before.json and {record}"
            yield Finding("fixture-orphaned", chain.id, path, message, fix)
    if step.quality == "lossless" or gaps:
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

    def finding(id: FindingId, path: Path, message: str, first: str) -> Finding:
        fix = f"{first}, then run `portside record {chain.id}`"
        return Finding(id, chain.id, path, message, fix)

    try:
        files, again = recorded_files(fixture), recorded_files(fixture)
    except EndlessPorterError:
        raise
    except (ProjectError, PortingValidationError) as error:
        yield finding("fixture-invalid", fixture.before, str(error), "mend the fixture")
        return
    except PortingError as error:
        if not _met_a_gap(fixture, error):
            yield finding("porter-failed", fixture.before, str(error), "mend the porter")
        return
    if repr(files) != repr(again):
        message = "two runs of the porter gave different results"
        first = "make the porter depend on its document alone"
        yield finding("porter-nondeterministic", fixture.before, message, first)
        return
    for id, path, message in _golden_faults(fixture, files):
        yield finding(id, path, message, "make sure that the porter is right")
    if not _has_own_stamp(fixture):
        message = f"its stamp does not say version {fixture.version}"
        yield finding("fixture-invalid", fixture.before, message, "mend the fixture's stamp")
    elif files[fixture.refused] is ABSENT:
        for id, message, first in _chain_faults(fixture):
            yield finding(id, fixture.before, message, first)


def find_gaps(port: Path) -> dict[int, str]:
    """The line of each marked gap in a porter, with the words that follow the mark."""
    source = port.read_bytes()
    if UNWRITTEN.encode() not in source:
        return {}
    return {
        statement.lineno: node.value.removeprefix(UNWRITTEN)
        for statement in ast.walk(ast.parse(source))
        if isinstance(statement, ast.Raise)
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if node.value.startswith(UNWRITTEN)
    }


def _golden_faults(
    fixture: Fixture, files: dict[Path, Any]
) -> Iterator[tuple[FindingId, Path, str]]:
    refusal = files[fixture.refused]
    if refusal is not ABSENT and (fixture.after.is_file() or not fixture.refused.is_file()):
        message = f"the porter refuses this fixture ({shorten(refusal['code'])})"
        yield "porter-failed", fixture.before, f"{message}, which is not its recorded result"
        return
    if refusal is ABSENT and fixture.refused.is_file():
        yield "golden-differs", fixture.refused, "the porter no longer refuses this fixture"
        return
    if refusal is ABSENT and not fixture.after.is_file():
        yield "golden-missing", fixture.before, "this fixture has no golden output"
        return
    for path, actual in files.items():
        id: FindingId = "issues-differ" if path == fixture.issues else "golden-differs"
        try:
            golden = read_json(path) if path.is_file() else []
        except ProjectError as error:
            yield id, path, str(error)
            continue
        actual = [] if actual is ABSENT else actual
        if not values.same(golden, actual):
            yield id, path, first_difference(golden, actual)


def _has_own_stamp(fixture: Fixture) -> bool:
    chain = fixture.chain
    try:
        claim = chain.stamp.read(fixture.stored(), chain.min_supported_version)
    except ValueError:
        return False
    return claim.version == fixture.version


def _chain_faults(fixture: Fixture) -> Iterator[tuple[FindingId, str, str]]:
    chain, stored = fixture.chain, fixture.stored()
    try:
        result = run_porters(lambda: chain.port(stored), fixture.before)
    except PortingError as error:
        if not _met_a_gap(fixture, error):
            message = f"it does not reach the current version: {error}"
            yield "fixture-stranded", message, "mend the later porter"
        return
    try:
        second = run_porters(lambda: chain.port_text(codec.dumps(result.stored)), fixture.before)
        settled = not second.changed and values.same(second.stored, result.stored)
    except PortingError:
        settled = False
    if not settled:
        message = "a second port does not leave the result as it is"
        yield "port-unsettled", message, "make the result carry the current stamp"


def first_difference(golden: Any, actual: Any, path: tuple[str, ...] = ()) -> str:
    """The first place where two values differ."""
    if type(golden) is type(actual) and isinstance(golden, dict | list):
        keys = golden | actual if isinstance(golden, dict) else range(max(len(golden), len(actual)))
        for key in map(str, keys):
            left, right = pointers.get(golden, [key]), pointers.get(actual, [key])
            if _text(left) != _text(right):
                return first_difference(left, right, (*path, key))
    has, gives = ("nothing" if v is ABSENT else quote(v) for v in (golden, actual))
    where = shorten(pointers.join(path), 200) or "the top level"
    return f"at {where}, the porter gives {gives} but the golden file has {has}"


def _text(value: Any) -> str:
    return "" if value is ABSENT else json.dumps(value, sort_keys=True)


def _lists_issues(path: Path) -> bool:
    try:
        return bool(read_json(path))
    except ProjectError:
        return False


def _met_a_gap(fixture: Fixture, error: PortingError) -> bool:
    """A gap is reported once, and not again for each fixture that runs into it."""
    domain = fixture.folder.parents[1]
    versions = range(fixture.version, fixture.chain.current_version)
    return isinstance(error.__cause__, NotImplementedError) and any(
        find_gaps(domain / f"v{version}" / "port.py") for version in versions
    )
