"""Run the fixtures under several hash seeds, which changes the order of every set of strings."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

from ...project import Fixture, Project, ProjectError
from ...project.findings import Finding
from ...project.moves import MoveFixture

# With eight seeds, a set of two items keeps one order under all of them only once in 128 times.
_SEEDS = range(1, 9)


def hash_seed_findings(project: Project, fixtures: list[Fixture]) -> Iterator[Finding]:
    jobs = [[f"{f.chain.package}.v{f.version}.port", str(f.before)] for f in fixtures]
    for fixture in compress(fixtures, _differs(project, jobs)):
        id = fixture.chain.id
        yield _finding(id, fixture.before, f"portside record {id}")


def move_hash_seed_findings(project: Project, fixtures: list[MoveFixture]) -> Iterator[Finding]:
    jobs = [[f.of.module, str(f.before)] for f in fixtures]
    for fixture in compress(fixtures, _differs(project, jobs)):
        yield _finding(fixture.of.id, fixture.before, "portside record")


def _finding(id: str, before: Path, command: str) -> Finding:
    message = "the porter's result differs between runs with different hash seeds"
    fix = f"sort each set before using its order, then run `{command}`"
    return Finding("porter-nondeterministic", id, before, message, fix)


def _differs(project: Project, jobs: list[list[str]]) -> list[bool]:
    """A job is the module of a porter or a move, and a fixture's `before` file."""
    if not jobs:
        return []
    request = json.dumps({"path": sys.path, "root": str(project.import_root), "jobs": jobs})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(lambda seed: _run(seed, request), _SEEDS))
    return [len(set(digests)) > 1 for digests in zip(*runs, strict=True)]


def _run(seed: int, request: str) -> list[str]:
    done = subprocess.run(
        [sys.executable, "-B", "-P", str(Path(__file__).with_name("hash_seed_worker.py"))],
        env={**os.environ, "PYTHONHASHSEED": str(seed)},
        input=request.encode(),
        capture_output=True,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ProjectError(f"the porters could not be run under hash seed {seed}: {cause}")
    return done.stdout.decode().split()
