"""Documents of other domains that are embedded in this one."""

from collections.abc import Iterator, Mapping
from typing import Any

from . import pointers
from .errors import ChainError
from .pointers import ABSENT


class Part:
    """Where a current document holds parts. `*` in the pointer stands for every item or key.

    Give either the `domain` of all of them, or `by`, the path from a part to its name (".." is the
    object that holds the part), and `domains`, the domain for each name.
    """

    def __init__(
        self,
        pointer: str,
        *,
        by: str | None = None,
        domains: Mapping[str, str] | None = None,
        domain: str | None = None,
    ) -> None:
        try:
            self._pattern = pointers.split(pointer)
            self._by = pointers.split(f"/{by}") if by else ()
        except ValueError as error:
            raise ChainError(str(error)) from None
        if not self._pattern:
            raise ChainError("a Part needs a pointer into the document")
        if (by is None) != (domains is None) or (by is None) == (domain is None):
            raise ChainError(f"the Part at {pointer} needs either domain=, or by= and domains=")
        if self._by.count("..") > len(self._pattern):
            raise ChainError(f"by={by!r} leads out of the document from {pointer}")
        self.pointer = pointer
        self.by = by
        self.domains = dict(domains or {})
        self.domain = domain

    @property
    def domain_ids(self) -> set[str]:
        return {self.domain} if self.domain else set(self.domains.values())

    def find(self, document: Any) -> Iterator[tuple[str, str | None]]:
        """The pointer and domain of each part. The domain is None for an unmapped name."""
        for path in _expand(document, self._pattern, ()):
            yield pointers.join(path), self.domain or self._domain_at(document, path)

    def _domain_at(self, document: Any, path: tuple[str, ...]) -> str | None:
        for token in self._by:
            path = path[:-1] if token == ".." else (*path, token)
        name = pointers.get(document, path)
        return self.domains.get(name) if isinstance(name, str) else None


def _expand(
    value: Any, pattern: tuple[str, ...], path: tuple[str, ...]
) -> Iterator[tuple[str, ...]]:
    if value is None or value is ABSENT:
        return
    if not pattern:
        yield path
    elif pattern[0] != "*":
        yield from _expand(pointers.get(value, pattern[:1]), pattern[1:], (*path, pattern[0]))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _expand(item, pattern[1:], (*path, str(key)))
