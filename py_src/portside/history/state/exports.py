"""Live schemas that the app owns. Its `export` command prints them as JSON, by domain id."""

import shlex
import shutil
import subprocess
from typing import Any

from ... import codec
from ...errors import InvalidValueError, shorten
from ...project import Project, ProjectError
from ...schemas import Schema
from .diff import schema_changes
from .snapshot import DomainState

_TIMEOUT_SECONDS = 300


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


def drift(state: DomainState, source: Any) -> list[str]:
    assert state.live is not None
    schema = Schema(source, jtd=state.live.jtd)
    schema.name = f"the exported schema of {state.id}"
    schema.check()
    return schema_changes(state.live, schema)
