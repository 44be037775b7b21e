"""The fingerprints of moves. They are read from files alone, so the base need not import."""

from pathlib import Path

from ...project import Project
from ...project.moves import move_folders
from . import fingerprints

Files = dict[str, str]


def move_files(project: Project) -> dict[str, Files]:
    """For each move, the fingerprint of each of its files, by its path in the move's folder."""
    return {id: _files(folder) for id, folder in move_folders(project.package_folder).items()}


def changed_move_files(shipped: Files, now: Files) -> dict[str, list[str | None]]:
    """The old and new fingerprint of each file that is frozen. Adding a fixture is fine."""
    return {
        name: [shipped.get(name), now.get(name)]
        for name in shipped | now
        if shipped.get(name) != now.get(name)
        if name in shipped or not (name.startswith("fixtures/") and name.endswith(".json"))
    }


def _files(folder: Path) -> Files:
    readers = {".py": fingerprints.of_python, ".json": fingerprints.of_json}
    names = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: readers[path.suffix](path.read_bytes())
        for name, path in names.items()
        if path.suffix in readers and path.is_file() and "/." not in f"/{name}"
    }
