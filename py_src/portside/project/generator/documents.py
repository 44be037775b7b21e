"""Whole documents: drawn, stamped and validated."""

from collections.abc import Iterator
from random import Random
from typing import Any

from ... import pointers, values
from ...errors import InvalidValueError
from ...pointers import ABSENT
from ...schemas import Schema
from ...stamps import Field, Stamp
from .drawing import Drawing, Style
from .rules import DeadEndError, Rulebook, Rules

_FULLNESS = (0.0, 1.0, 0.5, 0.8, 1.0, 0.3)
_ATTEMPTS = 6


class Generator:
    """Documents of one schema. Given a `stamp`, each of them says that it is of `version`."""

    def __init__(self, schema: Schema, stamp: Stamp | None = None, version: int = 0) -> None:
        self._schema, self._stamp, self._version = schema, stamp, version
        self._rulebook = Rulebook(schema)
        needs_object = isinstance(stamp, Field) and version != stamp.missing
        self._root: list[Rules] = [{"$ref": "#"}, {"type": "object"} if needs_object else {}]

    def sample(self, count: int, seed: int = 0, *, unknown_keys: bool = True) -> list[Any]:
        """Up to `count` different documents, from bare to full. A seed always gives the same ones.

        With `unknown_keys`, an object that allows it may get a key that its schema does not name.
        """
        random, found, failures = Random(seed), {}, 0
        for number in range(count):
            style = Style(_FULLNESS[number % len(_FULLNESS)], unknown_keys=unknown_keys)
            if (document := self.draw(random, style)) is not ABSENT:
                found[repr(document)] = document
            elif (failures := failures + 1) > len(_FULLNESS) and not found:
                break
        return list(found.values())

    def example(self, *goals: Rules) -> Any:
        """A small, readable document that also meets the rules in `goals`, or else ABSENT."""
        return self.draw(Random(0), Style(0.0, readable=True), *goals)

    def draw(self, random: Random, style: Style, *goals: Rules) -> Any:
        """One document, or ABSENT if none was found."""
        for attempt in range(_ATTEMPTS):
            drawing = Drawing(self._rulebook, random, style, careful=attempt > 0)
            try:
                drawn = drawing.value([*self._root, *goals])
            except DeadEndError:
                continue
            for document in self._stamped(drawn):
                if self.accepts(document):
                    return document
        return ABSENT

    def accepts(self, document: Any) -> bool:
        """Whether an app of this version could have stored the document."""
        if isinstance(self._stamp, Field):
            try:
                if self._stamp.read(document, self._version).version != self._version:
                    return False
            except InvalidValueError:
                return False
        return self._schema.accepts(document)

    def _stamped(self, drawn: Any) -> Iterator[Any]:
        if self._stamp is not None:
            document = values.copy(drawn)
            for pointer in self._stamp.pointers if isinstance(self._stamp, Field) else ():
                *path, name = pointers.split(pointer)
                if isinstance(parent := pointers.get(document, path), dict) and name in parent:
                    del parent[name]  # A stamp is never written over a value of another kind.
            try:
                self._stamp.write(document, self._version)
            except InvalidValueError:
                return
            yield document
        yield values.copy(drawn)  # A schema may require the stamp that Portside would leave out.
