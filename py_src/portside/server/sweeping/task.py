"""The unit of work: port one range of records. Running it twice does no harm."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...errors import PortingError
from ..awaiting import on_loop
from ..documents import Documents
from ..policy import PassBy, Reset
from ..stores.errors import ConflictError, NotKeptError, RejectedError, StoreError
from ..stores.store import Record, Write, WriteResult, batches, weight, without_live
from . import findings
from .census import mark_of
from .findings import Finding
from .tally import Tally
from .watch import Overdue, Watch, too_slow

ATTEMPTS = 20
"""How often a record is read again because someone else edited it."""


class Task:
    """With no `run_id`, it is a dry run."""

    def __init__(self, documents: Documents, run_id: str | None, time_limit: float) -> None:
        self.documents, self.run_id, self.time_limit = documents, run_id, time_limit

    def __call__(
        self, places: Sequence[Any], *, board: Any = None, given_up: Mapping[int, str] | None = None
    ) -> Tally:
        """`given_up` has the marks of the records that killed a worker, with the reasons."""
        watch = Watch(self.time_limit, board)
        work = _Range(self.documents, self.run_id, watch, given_up or {})
        try:
            with watch.ticking(), on_loop(self._live_runner):
                work.port(places, ATTEMPTS)
        except StoreError as error:
            work.tally.stopped = str(error)
        return work.tally

    @cached_property
    def _live_runner(self) -> asyncio.Runner:
        """It runs async hooks and policies, and makes its loop only when one needs it."""
        return asyncio.Runner(loop_factory=asyncio.new_event_loop)

    def close(self) -> None:
        self._live_runner.close()

    def __getstate__(self) -> dict[str, Any]:
        return without_live(self)


class _Pending(NamedTuple):
    write: Write
    finding: Finding
    mark: int


@dataclass
class _Range:
    documents: Documents
    run_id: str | None
    watch: Watch
    given_up: Mapping[int, str]
    tally: Tally = field(default_factory=Tally)
    cut_short: bool = False

    def port(self, places: Sequence[Any], attempts: int) -> None:
        documents = self.documents
        fields = documents.hook is not None or documents.policy is not None
        pending = self._port_each(documents.store.fetch(places, fields=fields))
        for batch in batches(pending, lambda each: each.write.record):
            self._write(batch, attempts)

    def _port_each(self, records: Iterable[Record]) -> Iterator[_Pending]:
        """Count each record, except those that have to be written first."""
        for record in records:
            if self.cut_short:
                self.tally.put_off.append(record.place)
                continue
            mark = mark_of(self.documents.store, record.place)
            if ported := self._port_in_time(record, mark):
                yield _Pending(*ported, mark)
            else:
                self.tally.seen.append(mark)

    def _port_in_time(self, record: Record, mark: int) -> tuple[Write, Finding] | None:
        """A record that takes too long ends the range, so that its failure is reported at once."""
        if mark in self.given_up:
            # Even reading its version could be what ended the worker.
            self._fail(record, findings.of_unread(self.documents), Overdue(self.given_up[mark]))
        else:
            seconds = self.watch.start(mark, weight(record))
            try:
                try:
                    return self._port(record)
                finally:
                    self.watch.stop()
            except Overdue:
                self.watch.stop()  # The interruption may have come just before the call above.
                self._fail(record, findings.of_unported(self.documents, record), too_slow(seconds))
        self.cut_short = True
        return None

    def _port(self, record: Record) -> tuple[Write, Finding] | None:
        documents = self.documents
        try:
            if decision := documents.decide(record):
                self._pass_by(record, decision)
                return None
            ported = documents.port(record)
            finding = findings.of_result(record.key, ported)
            if ported.changed:
                result, fields = documents.run_hook(record.key, ported, record.fields)
                self.watch.raise_if_interrupted()
                if self.run_id:
                    return Write(record, result.text, fields), finding
            self.tally.count(finding, "ported" if ported.changed else "current")
        except (Exception, SystemExit) as error:
            self._not_ported(record, error)
        return None

    def _not_ported(self, record: Record, error: BaseException) -> None:
        try:
            if isinstance(error, PortingError) and (decision := self.documents.decide_on(error)):
                return self._pass_by(record, decision)
        except Exception as policy_error:
            error = policy_error
        self._fail(record, findings.of_unported(self.documents, record), error)

    def _pass_by(self, record: Record, decision: PassBy | Reset) -> None:
        try:
            # It is ported only in memory, which is how its parts are found.
            finding = findings.of_result(record.key, self.documents.port(record))
        except PortingError:
            finding = findings.of_unported(self.documents, record)
        self.tally.pass_by(finding, decision.reason)

    def _write(self, batch: list[_Pending], attempts: int) -> None:
        try:
            results = self.documents.originals.replace([each.write for each in batch], self.run_id)
        except NotKeptError as refusal:
            if not isinstance(refusal.__cause__, RejectedError):
                raise
            if len(batch) > 1:  # Halving it finds the original that was refused.
                self._write(batch[: len(batch) // 2], attempts)
                return self._write(batch[len(batch) // 2 :], attempts)
            results = [RejectedError(str(refusal))]
        edited = []
        for (write, finding, mark), result in zip(batch, results, strict=True):
            if isinstance(result, ConflictError) and attempts > 1:
                edited.append(write.record.place)
                continue
            if error := self._fault_in(write, result):
                self._fail(write.record, finding, error)
            else:
                self.tally.count(finding, "ported", written=True)
            self.tally.seen.append(mark)
        if edited:
            self.port(edited, attempts - 1)

    def _fault_in(self, write: Write, result: WriteResult) -> Exception | None:
        if not isinstance(result, Record):
            return result
        if result.text == write.text or result.text == str(write.text).encode():
            return None
        # A trigger may have changed the document, so what is stored has to be current too.
        documents = self.documents
        try:
            text = result.text if isinstance(result.text, str | bytes) else ""
            if not documents.chain.port_text(text, at=documents.at, parts=documents.parts).changed:
                return None
            reason = "it is of an old version again"
        except PortingError as error:
            reason = str(error)
        return RejectedError(f"the database changed the document as it was written: {reason}")

    def _fail(self, record: Record, finding: Finding, error: BaseException) -> None:
        failure = findings.failure(record.key, error)
        finding = Finding(finding.version, finding.parts, failures=(failure,))
        self.tally.count(finding, failure.status)
