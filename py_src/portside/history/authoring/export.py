"""`portside export`: take over the live schemas that the app exports."""

from pathlib import Path

from ...project import Project, ProjectError
from ..state.exports import drift, exported_schemas
from ..state.files import write_json
from ..state.snapshot import take_snapshot


def export(project: Project) -> list[Path]:
    """Make the live schemas what the app exports, and return the files that changed."""
    if "export" not in project.settings:
        raise ProjectError('name the command under [tool.portside]: export = "node export.mjs"')
    exported = exported_schemas(project)
    states = [s for s in take_snapshot(project).require() if s.id in exported and s.folder]
    drifted = [state for state in states if drift(state, exported[state.id])]
    return [write_json(state.live_path, exported[state.id]) for state in drifted]
