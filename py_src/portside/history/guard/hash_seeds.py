"""Run the fixtures under several hash seeds, which changes the order of every set of strings."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...project import Fixture, Project, ProjectError
from ...project.findings import Finding

# With eight seeds, a set of two items keeps one order under all of them only once in 128 times.
_SEEDS = range(1, 9)


def hash_seed_findings(project: Project, fixtures: list[Fixture]) -> Iterator[Finding]:
    if not fixtures:
        return
    jobs = [[f"{f.chain.package}.v{f.version}", str(f.before)] for f in fixtures]
    request = json.dumps({"path": sys.path, "root": str(project.import_root), "jobs": jobs})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(lambda seed: _run(seed, request), _SEEDS))
    for fixture, *digests in zip(fixtures, *runs, strict=True):
        if len(set(digests)) > 1:
            id = fixture.chain.id
            message = "the porter's result differs between runs with different hash seeds"
            fix = f"sort each set before using its order, then run `portside record {id}`"
            yield Finding("porter-nondeterministic", id, fixture.before, message, fix)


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
