"""The unit of work: port one range of records. Running it twice does no harm."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from ...errors import PortingError
from ..documents import Documents
from ..policy import PassBy, Reset
from ..stores.errors import ConflictError, RejectedError, StoreError
from ..stores.store import Record, Write
from . import findings
from .findings import Finding
from .originals import Originals
from .tally import Tally

ATTEMPTS = 20
"""How often a record is read again because someone else edited it."""
_BATCH_CHARACTERS = 2**20

Pending = tuple[Write, Finding]


class Task:
    """With no `run_id`, a dry run."""

    def __init__(self, documents: Documents, run_id: str | None) -> None:
        self.documents = documents
        self.run_id = run_id

    def __call__(self, places: Sequence[Any]) -> Tally:
        documents, tally = self.documents, Tally()
        fields = documents.hook is not None or documents.policy is not None
        try:
            self._port_all(documents.store.fetch(places, fields=fields), tally, ATTEMPTS)
        except StoreError as error:
            tally.stopped = str(error)
        return tally

    @cached_property
    def _originals(self) -> Originals:
        return Originals(self.documents)

    def _port_all(self, records: Iterable[Record], tally: Tally, attempts: int) -> None:
        batch: list[Pending] = []
        size = 0
        for record in records:
            if pending := self._port(record, tally):
                length = len(record.text)  # type: ignore[arg-type]
                if batch and size + length > _BATCH_CHARACTERS:
                    self._write(batch, tally, attempts)
                    batch, size = [], 0
                batch.append(pending)
                size += length
        if batch:
            self._write(batch, tally, attempts)

    def _port(self, record: Record, tally: Tally) -> Pending | None:
        """Count the record, unless it has to be written first."""
        documents = self.documents
        try:
            if decision := documents.decide(record):
                self._pass_by(record, decision, tally)
                return None
            ported = documents.port(record)
            finding = findings.of_result(record.key, ported)
            if ported.changed:
                result, fields = documents.run_hook(record.key, ported, record.fields)
                if self.run_id:
                    return Write(record, result.text, fields), finding
            tally.count(finding, "ported" if ported.changed else "current")
        except (Exception, SystemExit) as error:
            self._not_ported(record, error, tally)
        return None

    def _not_ported(self, record: Record, error: BaseException, tally: Tally) -> None:
        policy = self.documents.policy
        try:
            if policy and isinstance(error, PortingError) and (decision := policy.on_error(error)):
                return self._pass_by(record, decision, tally)
        except Exception as policy_error:
            error = policy_error
        _fail(record, findings.of_unported(self.documents, record), error, tally)

    def _pass_by(self, record: Record, decision: PassBy | Reset, tally: Tally) -> None:
        try:
            # Ported only in memory, which is how its parts are found.
            finding = findings.of_result(record.key, self.documents.port(record))
        except PortingError:
            finding = findings.of_unported(self.documents, record)
        tally.pass_by(finding, decision.reason)

    def _write(self, batch: list[Pending], tally: Tally, attempts: int) -> None:
        assert self.run_id is not None
        store, writes = self.documents.store, [write for write, _ in batch]
        errors: Sequence[StoreError | None]
        try:
            self._originals.keep(self.run_id, writes)
        except RejectedError as refusal:
            errors = [RejectedError(f"its original could not be kept: {refusal}")] * len(batch)
        else:
            errors = store.replace_many(writes)
        edited = []
        for ((record, _, _), finding), error in zip(batch, errors, strict=True):
            if error is None:
                tally.count(finding, "ported", written=True)
            elif isinstance(error, ConflictError) and attempts > 1:
                edited.append(record.place)
            else:
                _fail(record, finding, error, tally)
        if edited:
            self._port_all(store.fetch(edited), tally, attempts - 1)


def _fail(record: Record, finding: Finding, error: BaseException, tally: Tally) -> None:
    failure = findings.failure(record.key, error)
    tally.count(Finding(finding.version, finding.parts, failures=(failure,)), failure.status)
