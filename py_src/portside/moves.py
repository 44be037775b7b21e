"""A move: a pure function from the texts of some keys in a browser's storage to those of others."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from .errors import ChainError, PorterFailedError, Violation, quote
from .hop import call_porter

Texts = dict[str, str]
_RESERVED = re.compile(r"portside:\d+:")


class Move:
    """What `@mover` makes of a function. Its keys are data, so the page can tell when it is due."""

    def __init__(
        self,
        function: Callable[[Texts, str], Texts],
        reads: tuple[str, ...],
        writes: tuple[str, ...],
        consults: tuple[str, ...],
    ) -> None:
        self.function, self.reads, self.writes, self.consults = function, reads, writes, consults
        keys = [*reads, *writes, *consults]
        if not reads or not writes:
            raise ChainError("a move needs at least one key in reads, and one in writes")
        for key in keys:
            if not isinstance(key, str) or not key.strip("*") or _RESERVED.match(key):
                raise ChainError(f"a move cannot use the key {key!r}")
            if keys.count(key) > 1:
                raise ChainError(
                    f"a move names the key {key} twice. It overwrites nothing, so that an earlier "
                    "release still finds its data: give the result a new key"
                )
        if {key.count("*") for key in (*reads, *writes)} not in ({0}, {1}):
            raise ChainError(
                "either every key that a move reads or writes has one *, or none has. "
                "A key that many drafts share belongs in consults"
            )
        if any("*" in key for key in consults):
            raise ChainError("a key in consults has no *. One for each draft belongs in reads")

    def run(self, id: str, texts: Texts, name: str) -> Texts:
        """Call the function, and trust nothing that it returns. Raises PortingError."""
        results = call_porter(id, None, self.function, dict(texts), name)
        if fault := self._fault(results):
            raise PorterFailedError(id, None, [Violation("", fault)])
        return dict(results)

    def _fault(self, results: Any) -> str | None:
        if not isinstance(results, dict):
            return f"it returned {type(results).__name__}, not a dict of texts"
        for key, text in results.items():
            if key not in self.writes:
                return f"it returned the key {quote(str(key))}, which is not in writes"
            if not isinstance(text, str):
                return f"it returned {type(text).__name__} for {key}, not a text: use json.dumps"
        return None


def mover(
    *, reads: Iterable[str], writes: Iterable[str], consults: Iterable[str] = ()
) -> Callable[[Callable[[Texts, str], Texts]], Move]:
    """Declare a move from the keys in `reads` to those in `writes`. A `*` stands for any text.

    The function gets the stored texts under these same spellings, and what the `*` stood for. It
    also gets the keys in `consults`, which are shared by many drafts and stay where they are.
    """

    def keys(given: Iterable[str]) -> tuple[str, ...]:
        return (given,) if isinstance(given, str) else tuple(given)

    return lambda function: Move(function, keys(reads), keys(writes), keys(consults))
