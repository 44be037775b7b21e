"""What a sweep replaced. It stays in the same database, where every worker can reach it."""

import hashlib
import json
import secrets
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from .. import own_records
from ..documents import Documents
from ..stores.errors import StoreError
from ..stores.store import Unreadable, Write, changed_fields

_FINISHED = "finished"


class Original(NamedTuple):
    key: Any
    place: Any
    text: str | bytes
    digest: str
    """Of the document that replaced it."""
    old_fields: dict[str, Any]
    new_fields: dict[str, Any]
    """Only the fields that the hook changed. One that it added or removed is on one side only."""


class Originals:
    """A record for each batch, under the key TARGET.RUN.TIME, and one for each finished run."""

    def __init__(self, documents: Documents) -> None:
        self._swept = documents.store
        self._store = documents.store.sibling("originals")
        self._prefix = own_records.name_of(self._swept.target, documents.chain.id, documents.at)
        self._ready = False

    def runs(self) -> list[str]:
        """Oldest first."""
        return sorted({key.split(".")[1] for key in self._keys()})

    def start(self) -> str:
        """The id of a new run, or of one that was cut short, so that one undo covers both."""
        runs = self.runs()
        if runs and not self._store.read(self._key(runs[-1], _FINISHED)):
            return runs[-1]
        return new_run_id()

    def finish(self, run: str) -> bool:
        """Whether the run has anything to undo."""
        if kept := bool(self._keys(run)):
            self._store.create(self._key(run, _FINISHED), own_records.dumps("finished-sweep"))
        return kept

    def keep(self, run: str, writes: Sequence[Write]) -> None:
        """Call this before writing. An original whose write never happens matches nothing."""
        if not self._ready:
            self._store.ensure()
            self._ready = True
        exact = self._swept.keeps_text
        originals = [
            (
                record.key,
                record.place,
                record.text,
                digest(text, exact),
                {} if fields is None else changed_fields(fields, record.fields),
                {} if fields is None else changed_fields(record.fields, fields),
            )
            for record, text, fields in writes
        ]
        packed = self._swept.pack({**own_records.header("originals"), "originals": originals})
        self._store.create(self._key(run, f"{time.time_ns():020}-{secrets.token_hex(8)}"), packed)

    def batches(self, run: str) -> Iterator[list[Original]]:
        """Newest first, for a record that was replaced more than once."""
        keys = [key for key in reversed(self._keys(run)) if not key.endswith(_FINISHED)]
        for record in filter(None, map(self._store.read, keys)):
            batch = own_records.loads("originals", record, self._swept.unpack)
            yield [Original(*original) for original in batch["originals"]]

    def find(self, run: str | None) -> str:
        """The run with this id, or the latest."""
        runs = self.runs()
        if not runs:
            raise StoreError(f"no sweep of this domain has kept originals in {self._swept.name}")
        if run is not None and run not in runs:
            raise StoreError(f"there is no run {run!r}. Originals are kept of: {', '.join(runs)}")
        return run or runs[-1]

    def forget(self, run: str) -> None:
        for record in filter(None, map(self._store.read, self._keys(run))):
            self._store.delete(record)

    def _key(self, run: str, name: str) -> str:
        return f"{self._prefix}.{run}.{name}"

    def _keys(self, run: str | None = None) -> list[str]:
        prefix = self._key(run, "") if run else f"{self._prefix}."
        return self._store.keys(prefix) if self._store.exists() else []


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"


def digest(text: str | bytes | Unreadable, exact: bool) -> str:
    """Unless `exact`, the same for texts that differ in key order or in how numbers are spelled."""
    if isinstance(text, Unreadable):
        return ""
    if not exact:
        try:
            value = json.loads(text, parse_int=Decimal, parse_float=Decimal)
        except (ValueError, RecursionError):
            return ""
        text = json.dumps(value, sort_keys=True, default=lambda n: {"": str(n.normalize() + 0)})
    data = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    return hashlib.sha256(data).hexdigest()[:32]
