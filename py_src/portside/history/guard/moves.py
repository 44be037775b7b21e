"""Like a step, a move is pure, keeps its fixtures, and is frozen once it has shipped."""

from collections.abc import Iterator

from ...errors import ChainError
from ...project.findings import Finding
from ...project.moves import MOVE_FILE, clashes, load_move, move_fixture_findings, move_folders
from ..state.approvals import Approval
from ..state.comparison import Comparison
from ..state.moves import changed_move_files, move_files
from .hash_seeds import move_hash_seed_findings
from .purity import Purity
from .shipped import restore_command

_MEND = "mend it, then run `portside check`"


def move_findings(comparison: Comparison, amendments: list[Approval]) -> Iterator[Finding]:
    project, moves = comparison.project, []
    yield from _frozen_findings(comparison, amendments)
    for id, folder in move_folders(project.package_folder).items():
        try:
            moves.append(load_move(project.package, id, folder))
        except ChainError as error:
            yield Finding("move-invalid", id, folder / MOVE_FILE, str(error), _MEND)
    for found, message in clashes(moves):
        yield Finding("move-invalid", found.id, found.folder / MOVE_FILE, message, _MEND)
    purity = Purity(project)
    for found in moves:
        yield from purity.move_findings(found)
        yield from move_fixture_findings(found)
    yield from move_hash_seed_findings(project, [f for found in moves for f in found.fixtures()])


def _frozen_findings(comparison: Comparison, amendments: list[Approval]) -> Iterator[Finding]:
    now = move_files(comparison.project)
    for id, shipped in comparison.shipped_moves.items():
        folder, amend = comparison.project.package_folder / id, f"`portside amend {id}`"
        approved = [a.fields["changes"] for a in amendments if a.fields["domain"] == id]
        for name, change in changed_move_files(shipped, now.get(id, {})).items():
            if any(changes.get(name) == change for changes in approved):
                continue
            was, has = change
            verb = "was deleted" if has is None else "was added" if was is None else "changed"
            message = f"this file {verb}, but the move has shipped, and users may still need it"
            restore = restore_command(comparison, folder / name)
            undo = "delete it" if was is None else f"undo it with {restore}"
            fix = f"{undo}, or have this exact change approved with {amend}"
            yield Finding("move-changed", id, folder / name, message, fix)
