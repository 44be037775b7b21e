"""Where an app has its say: a policy decides about documents, and a hook sees each write."""

import uuid
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .. import codec, values
from ..errors import PortingError, PortingValidationError
from ..issues import Issue
from ..results import PartResult, Result
from .stores.store import Fields


@dataclass(frozen=True)
class PassBy:
    """Leave the record as it is, and do not open it."""

    reason: str


@dataclass(frozen=True)
class Reset:
    """Leave the record as it is, and start a fresh document under a new key."""

    reason: str


Decision = PassBy | Reset | None


class Policy:
    """Override what you need, with plain or async methods. It runs on current documents too."""

    def before(self, stored: Any, fields: Fields) -> Decision | Awaitable[Decision]:
        """Decide from the stored JSON, which is of any version and has not been validated."""
        return None

    def after(self, document: Any) -> Awaitable[None] | None:
        """Check a current document before it is written or used. Raise PortingRefusedError."""
        return None

    def should_salvage(self, error: PortingValidationError) -> bool | Awaitable[bool]:
        """Whether to remove what makes a stored document invalid, and port the rest."""
        return False

    def on_error(self, error: PortingError) -> Decision | Awaitable[Decision]:
        """Decide about a document that cannot be ported. None lets the error through."""
        return None

    def new_key(self, old_key: Any) -> Any:
        return str(uuid.uuid4())

    def fresh(self, key: Any) -> Any:
        """The document that a reset starts from."""
        raise NotImplementedError("a policy that resets must define fresh(key)")


@dataclass
class Change:
    """A write that is about to happen. A hook may edit `stored` and `fields`, or refuse."""

    key: Any
    stored: Any
    """The JSON value to store."""
    fields: dict[str, Any]
    """The record's other columns or fields."""
    issues: tuple[Issue, ...]
    """Those of the document and of its parts."""

    @property
    def text(self) -> str:
        """`stored`, as the text that will be written."""
        return codec.dumps(values.copy(self.stored))


Hook = Callable[[Change], object]


def all_parts(parts: Iterable[PartResult], path: str = "") -> Iterator[tuple[str, PartResult]]:
    """Each part with its full path, and the parts inside it."""
    for part in parts:
        yield path + part.path, part
        if part.result and part.result.parts:
            yield from all_parts(part.result.parts, path + part.path)


def all_issues(result: Result) -> tuple[Issue, ...]:
    inner = (part.result.issues for _, part in all_parts(result.parts) if part.result)
    return (*result.issues, *(issue for issues in inner for issue in issues))
