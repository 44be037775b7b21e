"""The moves of a package, each in `moves/NAME/move.py`, and their golden fixtures."""

import importlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from .. import codec
from ..errors import MOVE_PREFIX, ChainError, InvalidValueError, PortingError, shorten
from ..moves import Move, Texts
from .contract import first_difference
from .errors import EndlessPorterError, ProjectError
from .findings import Finding, FindingId
from .fixtures import read_json
from .loading import describe_import_error
from .runner import captured_output, run_porters

MOVE_FILE = "move.py"
_BEFORE, _AFTER = ".before.json", ".after.json"


@dataclass(frozen=True)
class LoadedMove:
    id: str
    folder: Path
    module: str
    move: Move

    def fixtures(self) -> list["MoveFixture"]:
        paths = sorted(self.folder.glob(f"fixtures/*{_BEFORE}"))
        return [MoveFixture(self, path) for path in paths]


@dataclass(frozen=True)
class MoveFixture:
    """Its files map keys to texts. An object or an array in them stands for its JSON text."""

    of: LoadedMove
    before: Path

    @property
    def name(self) -> str:
        return self.before.name.removesuffix(_BEFORE)

    @property
    def after(self) -> Path:
        return self.before.with_name(self.name + _AFTER)

    def texts(self) -> Texts:
        stored, move = read_json(self.before), self.of.move
        known = (*move.reads, *move.consults)
        if not isinstance(stored, dict) or not stored.keys() <= set(known):
            raise ProjectError(f"{self.before} must be an object with keys from {list(known)}")
        return {key: v if isinstance(v, str) else codec.dumps(v) for key, v in stored.items()}

    def star(self) -> str:
        """What a `*` stands for."""
        return self.name if "*" in self.of.move.reads[0] else ""

    def golden(self) -> dict[str, Any]:
        """What belongs in the `after` file now. Raises PortingError or ProjectError."""
        texts, of = self.texts(), self.of
        results = run_porters(lambda: of.move.run(of.id, texts, self.star()), self.before)
        return {key: _readable(text) for key, text in results.items()}


def move_folders(package_folder: Path) -> dict[str, Path]:
    files = sorted(package_folder.glob(f"{MOVE_PREFIX}*/{MOVE_FILE}"))
    return {MOVE_PREFIX + file.parent.name: file.parent for file in files}


def load_move(package: str, id: str, folder: Path) -> LoadedMove:
    if not folder.name.isidentifier():
        raise ChainError(f"{id}: a move's folder needs a Python name, such as rename_notes")
    module = f"{package}.{id.replace('/', '.')}.move"
    try:
        with captured_output():
            move = getattr(importlib.import_module(module), "move", None)
    except (Exception, SystemExit) as error:
        raise ChainError(f"{id}: {describe_import_error(module, error)}") from error
    if not isinstance(move, Move):
        raise ChainError(f"{id}: {MOVE_FILE} needs a function named move, under @mover(...)")
    return LoadedMove(id, folder, module, move)


def clashes(moves: list[LoadedMove]) -> Iterator[tuple[LoadedMove, str]]:
    """An old key may be removed once its move has run, so nothing else may depend on it."""
    readers: dict[str, LoadedMove] = {}
    for found in moves:
        for key in found.move.reads:
            if (other := readers.setdefault(key, found)) is not found:
                yield found, f"{found.id} reads {key}, which {other.id} moves already"
    written = {key for found in moves for key in found.move.writes}
    for found in moves:
        for key in sorted(set(found.move.consults) & (written | readers.keys())):
            yield found, f"{found.id} consults {key}, which a move reads or writes"
    try:
        TopologicalSorter({key: found.move.writes for key, found in readers.items()}).prepare()
    except CycleError as error:
        key = error.args[1][0]
        yield readers[key], f"the moves lead from {key} back to {key}: choose a new key"


def move_fixture_findings(found: LoadedMove) -> Iterator[Finding]:
    """Whether the move has fixtures, and gives their golden output."""
    fixtures = found.fixtures()
    faults = [fault for fixture in fixtures for fault in _faults(fixture)]
    if not fixtures:
        first = "save what the old keys hold as fixtures/NAME.before.json"
        faults.append(("fixture-missing", found.folder / MOVE_FILE, "it has no fixture", first))
    used = {path for fixture in fixtures for path in (fixture.before, fixture.after)}
    for path in sorted(set(found.folder.glob("fixtures/**/*.json")) - used):
        faults.append(("fixture-orphaned", path, "no fixture uses this file", "delete it"))
    for id, path, message, first in faults:
        yield Finding(id, found.id, path, message, f"{first}, then run `portside record`")


def _faults(fixture: MoveFixture) -> Iterator[tuple[FindingId, Path, str, str]]:
    before, after = fixture.before, fixture.after
    try:
        actual, again = fixture.golden(), fixture.golden()
        golden = read_json(after) if after.is_file() else None
    except EndlessPorterError:
        raise
    except ProjectError as error:
        yield "fixture-invalid", before, str(error), "mend the fixture"
    except PortingError as error:
        yield "porter-failed", before, shorten(str(error), 500), "mend the move"
    else:
        review = "make sure that the move is right"
        if repr(actual) != repr(again):
            first = "make the move depend on its texts alone"
            yield "porter-nondeterministic", before, "two runs gave different results", first
        elif golden is None:
            yield "golden-missing", before, "this fixture has no golden output", review
        elif json.dumps(golden, sort_keys=True) != json.dumps(actual, sort_keys=True):
            yield "golden-differs", after, first_difference(golden, actual), review


def _readable(text: str) -> Any:
    try:
        value = codec.loads(text)
    except InvalidValueError:
        return text
    return value if isinstance(value, dict | list) else text
