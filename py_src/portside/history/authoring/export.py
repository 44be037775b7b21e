"""`portside export`: take over the live schemas that the app exports."""

from pathlib import Path

from ... import values
from ...project import Project, ProjectError
from ..state.exports import as_live, drift, exported_schemas
from ..state.files import write_json
from ..state.snapshot import take_snapshot


def export(project: Project) -> list[Path]:
    """Make the live schemas what the app exports, and return the files that changed."""
    exported = exported_schemas(project)
    if not exported:
        raise ProjectError('name the command under [tool.portside]: export = "node export.mjs"')
    written = []
    for state in take_snapshot(project).require():
        if (
            state.id in exported
            and state.folder
            and state.live
            and drift(state, exported[state.id])
        ):
            source = as_live(state, exported[state.id])
            if not values.same(source, state.live.source):
                written.append(write_json(state.live_path, source))
    return written
