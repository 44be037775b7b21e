"""The live schemas are the ones that the app exports."""

import shlex
from collections.abc import Iterator

from ...errors import ChainError, shorten
from ...project import Project, ProjectError
from ...project.findings import Finding
from ..state.exports import drift, exported_schemas
from ..state.snapshot import ProjectSnapshot


def export_findings(project: Project, head: ProjectSnapshot) -> Iterator[Finding]:
    pyproject = project.root / "pyproject.toml"
    try:
        for id, source in exported_schemas(project).items():
            state = head.domains.get(id)
            if state is None and not head.broken:
                message = f"the app exports a schema for {shorten(id, 100)}, which is no domain"
                fix = f"run `portside new {shlex.quote(shorten(id, 100))}`"
                yield Finding("export-unregistered", None, pyproject, message, fix)
            elif state and (changes := drift(state, source)):
                message = f"the app exports another schema: {'; '.join(changes)}"
                fix = "mend the app's schema, or take it over with `portside export`"
                yield Finding("export-drift", id, state.live_path, message, fix)
    except (ProjectError, ChainError) as error:
        fix = "mend the export command, then run `portside check`"
        yield Finding("export-failed", None, pyproject, str(error), fix)
