"""The runs of sweeps that have kept originals, and what has become of each."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal

from .. import own_records
from ..documents import Documents
from ..originals import Original, is_batch
from ..stores.errors import StoreError

State = Literal["finished", "undone"]


class Runs:
    """Beside a run's batches, a record under PREFIX.RUN.STATE marks each state that it reached."""

    def __init__(self, documents: Documents) -> None:
        self._swept, self._originals = documents.store, documents.originals

    def ids(self) -> list[str]:
        """Oldest first."""
        keys = self._originals.keys(f"{self._originals.prefix}.")
        return sorted({key.split(".")[1] for key in keys})

    def start(self) -> str:
        """The id of a new run, or of one that was cut short, so that one undo covers both."""
        ids = self.ids()
        if ids and not self.has_reached(ids[-1], "finished"):
            return ids[-1]
        return new_run_id()

    def has_originals(self, run: str) -> bool:
        return bool(self._keys(run))

    def has_reached(self, run: str, state: State) -> bool:
        return self._originals.store.read(self._key(run, state)) is not None

    def mark(self, run: str, state: State) -> None:
        self._originals.store.create(self._key(run, state), own_records.dumps(f"{state}-sweep"))

    def batches(self, run: str) -> Iterator[list[Original]]:
        """Newest first, for a record that was replaced more than once."""
        return map(self._originals.read, filter(is_batch, reversed(self._keys(run))))

    def find(self, run: str | None) -> str:
        """The run with this id, or the latest."""
        ids = self.ids()
        if not ids:
            raise StoreError(f"no sweep of this domain has kept originals in {self._swept.name}")
        if run is not None and run not in ids:
            raise StoreError(f"there is no run {run!r}. Originals are kept of: {', '.join(ids)}")
        return run or ids[-1]

    def forget(self, run: str) -> None:
        self._originals.delete(self._keys(run))

    def _key(self, run: str, name: str) -> str:
        return f"{self._originals.prefix}.{run}.{name}"

    def _keys(self, run: str) -> list[str]:
        return self._originals.keys(self._key(run, ""))


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
