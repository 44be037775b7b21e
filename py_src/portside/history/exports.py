"""Live schemas that the app owns. Its `export` command prints them as JSON, by domain id."""

import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import codec
from ..errors import ChainError, InvalidValueError, shorten
from ..project import Project, ProjectError
from ..project.findings import Finding
from ..schemas import Schema
from .diff import schema_changes
from .files import write_json
from .snapshot import DomainState, Snapshot, take_snapshot

_TIMEOUT_SECONDS = 300


def export(project: Project) -> list[Path]:
    """Make the live schemas what the app exports, and return the files that changed."""
    if "export" not in project.settings:
        raise ProjectError('name the command under [tool.portside]: export = "node export.mjs"')
    exported = exported_schemas(project)
    states = [s for s in take_snapshot(project).require() if s.id in exported and s.folder]
    drifted = [state for state in states if _drift(state, exported[state.id])]
    return [write_json(state.live_path, exported[state.id]) for state in drifted]


def export_findings(project: Project, head: Snapshot) -> Iterator[Finding]:
    pyproject = project.root / "pyproject.toml"
    try:
        for id, source in exported_schemas(project).items():
            state = head.domains.get(id)
            if state is None and not head.broken:
                message = f"the app exports a schema for {shorten(id, 100)}, which is no domain"
                fix = f"run `portside new {shlex.quote(shorten(id, 100))}`"
                yield Finding("export-unregistered", None, pyproject, message, fix)
            elif state and (changes := _drift(state, source)):
                message = f"the app exports another schema: {'; '.join(changes)}"
                fix = "mend the app's schema, or take it over with `portside export`"
                yield Finding("export-drift", id, state.live_path, message, fix)
    except (ProjectError, ChainError) as error:
        fix = "mend the export command, then run `portside check`"
        yield Finding("export-failed", None, pyproject, str(error), fix)


def exported_schemas(project: Project) -> dict[str, Any]:
    if "export" not in project.settings:
        return {}
    command = project.settings["export"]
    try:
        program, *rest = shlex.split(command) if isinstance(command, str) else command
        done = subprocess.run(
            [shutil.which(program) or program, *rest],
            cwd=project.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, TypeError, ValueError, subprocess.TimeoutExpired) as error:
        raise ProjectError(f"the export command {command!r} could not run: {error}") from None
    if done.returncode:
        said = shorten(done.stderr.decode(errors="replace").strip()[-500:], 500)
        raise ProjectError(f"the export command ended with status {done.returncode}: {said}")
    try:
        exported = codec.loads(codec.decode(done.stdout))
    except InvalidValueError as error:
        raise ProjectError(f"the export command's output {error.violation.message}") from None
    if not isinstance(exported, dict) or not exported:
        raise ProjectError("the export command must print an object of schemas by domain id")
    return exported


def _drift(state: DomainState, source: Any) -> list[str]:
    assert state.live is not None
    schema = Schema(source, jtd=state.live.jtd)
    schema.name = f"the exported schema of {state.id}"
    schema.check()
    return schema_changes(state.live, schema)
