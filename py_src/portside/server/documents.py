"""Port on read: load a document, port it, and write it back with compare-and-swap."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .. import codec, pointers
from ..chain import Chain
from ..errors import (
    InvalidValueError,
    PortingError,
    PortingValidationError,
    Violation,
)
from ..issues import Issue
from ..results import PartResult, TextResult
from ..runner import read_claim
from .policy import Change, Hook, PassBy, Policy, Reset, all_issues
from .stores.errors import ConflictError
from .stores.store import Fields, Record, Store, Unreadable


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
    """What `save` compares. Only a document that was opened has one."""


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
        """Raises PortingError, or ConflictError if the record changed while it was ported."""
        record = self.store.read(key)
        if record is None:
            return Opened("missing", key)
        try:
            decision = self.decide(record)
            if decision is None:
                return self._open(record, write_back)
        except PortingError as error:
            decision = self.policy.on_error(error) if self.policy else None
            if decision is None:
                raise
        if isinstance(decision, PassBy):
            return Opened("passed-by", key, reason=decision.reason)
        assert self.policy is not None
        key = self.policy.new_key(key)
        fresh = self.create(key, self.policy.fresh(key))
        return replace(fresh, status="reset", reason=decision.reason)

    def create(self, key: Any, document: Any, fields: Fields | None = None) -> Opened:
        """Store a current document under a new key. Raises ConflictError if the key is taken."""
        stored = self.chain.stamped(document)
        for name in reversed(pointers.split(self.at)):
            stored = {name: stored}
        result = self._port_text(codec.dumps(stored))
        result, fields = self.run_hook(key, result, fields or {})
        record = self.store.create(key, result.text, fields)
        if record is None:
            raise ConflictError(key)
        return _ready(record, result, result)

    def save(self, opened: Opened, document: Any) -> Opened:
        """Store an edit. Raises ConflictError if the record changed since `opened`."""
        record = opened.record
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
        return _ready(self.store.replace(record, result.text, fields), result, result)

    # The steps of `open`, which the sweep takes too.

    def parse(self, record: Record) -> Any:
        try:
            return codec.loads(codec.decode(self._text(record)))
        except InvalidValueError as error:
            raise PortingValidationError(self.chain.id, None, [error.violation]) from None

    def decide(self, record: Record) -> PassBy | Reset | None:
        if self.policy is None:
            return None
        return self.policy.before(self.parse(record), deepcopy(record.fields))

    def port(self, record: Record) -> TextResult:
        return self._port_text(self._text(record))

    def run_hook(
        self, key: Any, result: TextResult, fields: Fields
    ) -> tuple[TextResult, Fields | None]:
        """What to write once the hook has seen it."""
        if self.hook is None:
            return result, fields or None
        change = Change(key, codec.loads(result.text), deepcopy(dict(fields)), all_issues(result))
        self.hook(change)
        if (text := change.text) != result.text:
            result = self._port_text(text)  # The hook's edit is validated like any other.
            if result.changed:
                raise ValueError("the hook set the document back to an older version")
        return result, change.fields

    def _open(self, record: Record, write_back: bool) -> Opened:
        ported = written = self.port(record)
        if ported.changed and write_back:
            written, fields = self.run_hook(record.key, ported, record.fields)
            record = self.store.replace(record, written.text, fields)
        return _ready(record, ported, written)

    def _port_text(self, text: str | bytes) -> TextResult:
        result = self.chain.port_text(text, at=self.at, parts=self.parts)
        if self.policy:
            self.policy.after(result.document)
        return result

    def _text(self, record: Record) -> str | bytes:
        if isinstance(record.text, Unreadable):
            raise PortingValidationError(self.chain.id, None, [Violation("", record.text.reason)])
        return record.text


def _ready(record: Record, ported: TextResult, written: TextResult) -> Opened:
    return Opened(
        "ready",
        record.key,
        written.document,
        from_version=ported.from_version,
        issues=ported.issues,
        parts=ported.parts,
        record=record,
    )
