"""The live schemas are the ones that the app exports."""

import shlex
from collections.abc import Iterator

from ...errors import ChainError, shorten
from ...project import ProjectError
from ...project.findings import Finding
from ..state.comparison import Comparison
from ..state.exports import STALE_STAMP_REMEDY, drift, exported_schemas, stale_stamp


def export_findings(comparison: Comparison) -> Iterator[Finding]:
    project, head = comparison.project, comparison.head
    pyproject = project.root / "pyproject.toml"
    try:
        for id, source in exported_schemas(project).items():
            state = head.domains.get(id)
            if state is None and not head.broken:
                message = (
                    f"the app exports a schema for {shorten(id, 100)}, which is not registered"
                )
                fix = f"run `portside new {shlex.quote(shorten(id, 100))}`"
                yield Finding("export-unregistered", None, pyproject, message, fix)
            elif state and (problem := stale_stamp(state, source)):
                fix = f"{STALE_STAMP_REMEDY}, then run `portside check`"
                yield Finding("export-drift", id, state.live_path, problem, fix)
            elif state and (changes := drift(state, source)):
                message = f"the app exports another schema: {'; '.join(changes)}"
                fix = "if the app's schema is right, take it over " + (
                    f"and draft its step with `portside bump {id}`"
                    if id in comparison.shipped
                    else "with `portside export`"
                )
                yield Finding("export-drift", id, state.live_path, message, fix)
    except (ProjectError, ChainError) as error:
        fix = "mend the export command, then run `portside check`"
        yield Finding("export-failed", None, pyproject, str(error), fix)
