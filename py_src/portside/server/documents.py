"""Port on read: load a document, port it, keep its original, and write it back."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from .. import codec, pointers
from ..chain import Chain
from ..errors import InvalidValueError, PortingError, PortingValidationError, Violation
from ..issues import Issue
from ..results import PartResult, Result, TextResult
from ..runner import read_claim
from .awaiting import asynchronous, finished
from .originals import Copy, Originals
from .policy import Change, Hook, PassBy, Policy, Reset, all_issues, all_parts
from .stores.errors import ConflictError, NotKeptError
from .stores.store import Fields, Record, Store, Unreadable, Write


@dataclass(frozen=True)
class Opened:
    status: Literal["ready", "reset", "passed-by", "missing"]
    key: Any
    """After a reset, the new key."""
    document: Any = None
    reason: str | None = None
    """Why the policy reset it or passed it by."""
    from_version: int | None = None
    issues: tuple[Issue, ...] = ()
    parts: tuple[PartResult, ...] = ()
    record: Record | None = field(default=None, repr=False)
    """What `save` compares. Only a document that is stored has one."""
    persisted: bool = False
    """Whether the store holds this document, rather than an older form of it or nothing."""
    lossy: bool = False
    """Whether the port of the document or of a part may have dropped something."""


@dataclass(frozen=True)
class Documents:
    """One domain's documents in one store. `at` and `parts` are those of `Chain.port_text`."""

    store: Store
    chain: Chain
    at: str = field(default="", kw_only=True)
    parts: Mapping[str, Chain] | None = field(default=None, kw_only=True)
    policy: Policy | None = field(default=None, kw_only=True)
    hook: Hook | None = field(default=None, kw_only=True)

    def open(self, key: Any, *, write_back: bool = True) -> Opened:
        """Raises PortingError, or ConflictError if the record was edited while it was ported."""
        record = self.store.read(key)
        if record is None:
            return Opened("missing", key)
        try:
            decision = self.decide(record)
            if decision is None:
                return self._open(record, write_back)
        except PortingError as error:
            decision = self.decide_on(error)
            if decision is None:
                raise
        if isinstance(decision, PassBy):
            return Opened("passed-by", key, reason=decision.reason)
        assert self.policy is not None
        key = finished(self.policy.new_key(key))
        document = finished(self.policy.fresh(key))
        if write_back:
            return replace(self.create(key, document), status="reset", reason=decision.reason)
        return Opened("reset", key, self._new(document).document, decision.reason)

    def create(self, key: Any, document: Any, fields: Fields | None = None) -> Opened:
        """Store a current document under a new key. Raises ConflictError if the key is taken."""
        result, fields = self.run_hook(key, self._new(document), fields or {})
        record = self.store.create(key, result.text, fields)
        if record is None:
            raise ConflictError(key)
        return _ready(record, result, result)

    def save(self, opened: Opened, document: Any) -> Opened:
        """Store an edit. Raises ConflictError if the record changed since `opened`."""
        record = opened.record
        if record is None and opened.status == "reset":
            return self.create(opened.key, document)
        if record is None:
            raise ValueError(f"a document that is {opened.status} cannot be saved")
        path, root = pointers.split(self.at), self.parse(record)
        previous = pointers.get(root, path)
        as_string = bool(path) and isinstance(previous, str)
        stored = self.chain.stamp.wrap(
            read_claim(self.chain, self.chain.stamped(document)).document,
            self.chain.current_version,
            codec.loads(previous) if as_string else previous,
        )
        root = pointers.replace(root, path, codec.dumps(stored) if as_string else stored)
        result, fields = self.run_hook(
            record.key, self._port_text(codec.dumps(root)), record.fields
        )
        write = Write(record, result.text, fields)
        # An app may save its defaults over a part that it could not open.
        replaces_a_failed_part = _failed_parts(result) < _failed_parts(opened)
        if replaces_a_failed_part or not opened.persisted:
            try:
                return _ready(self._replace_original(write), result, result)
            except NotKeptError:
                if replaces_a_failed_part or opened.lossy:
                    raise
        return _ready(self.store.replace(*write), result, result)

    def copies(self, key: Any) -> list[Copy]:
        """The originals that opening and sweeping have kept of one document, newest first."""
        return self.originals.copies(key)

    def discard(self, key: Any) -> None:
        """Delete a record, if it is still there, and its copies."""
        record = self.store.discard(key)
        self.originals.discard(record.key if record else key)

    open_async = asynchronous(open)
    create_async = asynchronous(create)
    save_async = asynchronous(save)
    copies_async = asynchronous(copies)
    discard_async = asynchronous(discard)

    # These are the steps of `open`, which the sweep takes too.

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.store, self.chain.id, self.at)

    def parse(self, record: Record) -> Any:
        try:
            return codec.loads(codec.decode(self._text(record)))
        except InvalidValueError as error:
            raise PortingValidationError(self.chain.id, None, [error.violation]) from None

    def decide(self, record: Record) -> PassBy | Reset | None:
        if self.policy is None:
            return None
        return finished(self.policy.before(self.parse(record), deepcopy(record.fields)))

    def decide_on(self, error: PortingError) -> PassBy | Reset | None:
        return finished(self.policy.on_error(error)) if self.policy else None

    def port(self, record: Record) -> TextResult:
        text = self._text(record)
        try:
            return self._port_text(text)
        except PortingValidationError as error:
            if not (self.policy and finished(self.policy.should_salvage(error))):
                raise
        return self._port_text(text, salvage=True)

    def run_hook(
        self, key: Any, result: TextResult, fields: Fields
    ) -> tuple[TextResult, Fields | None]:
        """What to write once the hook has seen it."""
        if self.hook is None:
            return result, fields or None
        change = Change(key, codec.loads(result.text), deepcopy(dict(fields)), all_issues(result))
        finished(self.hook(change))
        if (text := change.text) != result.text:
            result = self._port_text(text)  # The hook's edit is validated like any other.
            if result.changed:
                raise ValueError("the hook set the document back to an older version")
        return result, change.fields

    def _open(self, record: Record, write_back: bool) -> Opened:
        ported = self.port(record)
        if not ported.changed or not write_back:
            return _ready(record, ported, ported, persisted=not ported.changed)
        written, fields = self.run_hook(record.key, ported, record.fields)
        try:
            record = self._replace_original(Write(record, written.text, fields))
        except NotKeptError:
            return _ready(record, ported, ported, persisted=False)
        except ConflictError:
            # Another reader may have ported it first. Then its result serves this reader too.
            now = self.store.read(record.key)
            if now is None or self.decide(now) or (written := self.port(now)).changed:
                raise
            record = now
        return _ready(record, ported, written)

    def _replace_original(self, write: Write) -> Record:
        (result,) = self.originals.replace([write])
        if not isinstance(result, Record):
            raise result
        return result

    def _new(self, document: Any) -> TextResult:
        stored = self.chain.stamped(document)
        for name in reversed(pointers.split(self.at)):
            stored = {name: stored}
        return self._port_text(codec.dumps(stored))

    def _port_text(self, text: str | bytes, salvage: bool = False) -> TextResult:
        result = self.chain.port_text(text, at=self.at, parts=self.parts, salvage=salvage)
        if self.policy:
            finished(self.policy.after(result.document))
        return result

    def _text(self, record: Record) -> str | bytes:
        if isinstance(record.text, Unreadable):
            raise PortingValidationError(self.chain.id, None, [Violation("", record.text.reason)])
        return record.text


def _failed_parts(result: Result | Opened) -> int:
    return sum(part.error is not None for _, part in all_parts(result.parts))


def _ready(
    record: Record, ported: TextResult, written: TextResult, persisted: bool = True
) -> Opened:
    parts = (part.result for _, part in all_parts(ported.parts))
    return Opened(
        "ready",
        record.key,
        written.document,
        from_version=ported.from_version,
        issues=ported.issues,
        parts=ported.parts,
        record=record,
        persisted=persisted,
        lossy=any(result.lossy for result in (ported, *parts) if result),
    )
