"""Write the golden files of a move, for `portside record` and `portside amend`."""

from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from ...errors import PortingError
from ...project import ProjectError
from ...project.errors import EndlessPorterError
from ...project.moves import LoadedMove
from ..state import fingerprints
from ..state.files import write_json


def record_move(found: LoadedMove, frozen: Container[str] = ()) -> Iterator[Path]:
    """Write each golden file that differs from the move's result, unless `frozen` names it."""
    for fixture in found.fixtures():
        if f"fixtures/{fixture.after.name}" in frozen:
            continue
        try:
            golden = fixture.golden()
        except EndlessPorterError:
            raise
        except (PortingError, ProjectError):
            continue  # `check` reports why this fixture fails.
        with suppress(FileNotFoundError):
            if fingerprints.of_json(fixture.after.read_bytes()) == fingerprints.of_value(golden):
                continue
        yield write_json(fixture.after, golden)
