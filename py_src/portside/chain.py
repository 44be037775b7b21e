"""A domain's steps and its live schema."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from . import folders, pointers, runner, values
from .errors import ChainError, InvalidValueError, PortingValidationError
from .parts import Part
from .results import Result, TextResult
from .schemas import Schema
from .stamps import Envelope, Field, Stamp
from .steps import Step

_DOMAIN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]*")


class Chain:
    """`steps[0]` ports version `floor`, and the current version follows from their number."""

    def __init__(
        self,
        *,
        id: str,
        stamp: Stamp,
        schema: Schema | dict[str, Any] | bool,
        steps: Iterable[Step] = (),
        floor: int = 0,
        identity: Iterable[str] = (),
        parts: Iterable[Part] = (),
    ) -> None:
        self.id = id
        self.stamp = stamp
        self.schema = schema if isinstance(schema, Schema) else Schema(schema)
        self.steps = tuple(steps)
        self.min_supported_version = floor
        self.identity = (identity,) if isinstance(identity, str) else tuple(identity)
        self.parts = tuple(parts)
        self.package: str | None = None
        """The package that holds the step folders, unless the chain was built in code."""
        try:
            self._check()
        except ValueError as error:
            raise ChainError(f"{id}: {error}") from None

    @classmethod
    def from_package(
        cls,
        package: str,
        *,
        id: str,
        stamp: Stamp,
        floor: int = 0,
        identity: Iterable[str] = (),
        parts: Iterable[Part] = (),
    ) -> "Chain":
        """Read the live schema and the `vN` folders of a package. Pass `__name__`."""
        try:
            schema, steps = folders.read_domain(package, floor)
        except ChainError as error:
            raise ChainError(f"{id}: {error}") from error.__cause__
        chain = cls(
            id=id,
            stamp=stamp,
            schema=schema,
            steps=steps,
            floor=floor,
            identity=identity,
            parts=parts,
        )
        chain.package = package
        return chain

    @cached_property
    def current_version(self) -> int:
        return self.min_supported_version + len(self.steps)

    def step(self, version: int) -> Step:
        """The step that ports `version` to the next."""
        if not self.min_supported_version <= version < self.current_version:
            raise LookupError(f"{self.id} has no step from version {version}")
        return self.steps[version - self.min_supported_version]

    def schema_of(self, version: int) -> Schema:
        return self.schema if version == self.current_version else self.step(version).schema

    def port(
        self,
        document: Any,
        *,
        at: str = "",
        parts: Mapping[str, "Chain"] | None = None,
        salvage: bool = False,
    ) -> Result:
        """Port a stored value, which is left untouched.

        `at` points to the object or JSON string to port, and the rest is kept. Given the chains of
        their domains as `parts`, the document's parts are ported too. With `salvage`, an invalid
        document loses the least that makes it valid, and each removal is an issue.
        """
        return runner.port(self, document, at, _declared_parts(parts), salvage)

    def port_text(
        self,
        text: str | bytes,
        *,
        at: str = "",
        parts: Mapping[str, "Chain"] | None = None,
        salvage: bool = False,
    ) -> TextResult:
        """Like `port`, from JSON text to JSON text."""
        return runner.port_text(self, text, at, _declared_parts(parts), salvage)

    def stamped(self, document: Any) -> Any:
        """The value to store for a current document: a copy, stamped and validated."""
        label = self.stamp.label(self.current_version)
        try:
            document = values.copy(document)
            self.stamp.write(document, self.current_version, newest=self.current_version)
            stored = self.stamp.wrap(document, self.current_version)
            values.check_depth(stored)
        except InvalidValueError as error:
            raise PortingValidationError(self.id, label, [error.violation]) from None
        if violations := self.schema.errors(document):
            raise PortingValidationError(self.id, label, violations)
        return stored

    def __repr__(self) -> str:
        return f"<Chain {self.id} {self.min_supported_version}..{self.current_version}>"

    def _check(self) -> None:
        floor = self.min_supported_version
        if not isinstance(self.id, str) or not _DOMAIN_ID.fullmatch(self.id):
            raise ChainError("a domain id has only letters, digits, dots, dashes and underscores")
        if not isinstance(self.stamp, Field | Envelope):
            raise ChainError("stamp must be a Field or an Envelope")
        if type(floor) is not int or floor < 0:
            raise ChainError(f"floor must be an integer from 0, not {floor!r}")
        if not all(isinstance(step, Step) for step in self.steps):
            raise ChainError("each step must be a Step(schema, port)")
        if not all(isinstance(part, Part) for part in self.parts):
            raise ChainError("each part must be a Part(pointer, ...)")
        labels, current = self.stamp.labels, self.current_version
        if labels is not None and len(labels) != current + 1:
            raise ChainError(
                f"versions 0 to {current} need {current + 1} labels, but there are {len(labels)}"
            )
        if self.stamp.missing is not None and self.stamp.missing > current:
            raise ChainError(f"missing={self.stamp.missing} is above the current version {current}")
        for pointer in self.identity:
            pointers.split(pointer)
        for version in range(floor, current + 1):
            try:
                self.schema_of(version).check()
            except ChainError as error:
                raise ChainError(f"version {version}: {error}") from None


def _declared_parts(chains: Mapping[str, Chain] | None) -> runner.PartFinder | None:
    if chains is None:
        return None

    def find(chain: Chain, document: Any) -> Iterator[tuple[str, Chain | None]]:
        for part in chain.parts:
            for pointer, domain in part.find(document):
                if domain is not None and domain not in chains:
                    raise ChainError(f"{chain.id}: the part domain {domain} is not registered")
                yield pointer, None if domain is None else chains[domain]

    return find
