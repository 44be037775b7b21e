"""A place in the document that is being planned, with the author's answers about it."""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .... import codec, pointers
from ....errors import shorten
from ...state.leftovers import Leftover
from ...state.shapes import Shape
from .answers import Answer, Answers, Flag, Option, inside
from .edits import Edit, Gap, Plan

MOST_SUGGESTIONS = 5


@dataclass
class Notes:
    """What a pass over the two schemas has found out."""

    used: set[Option | None] = field(default_factory=set)
    resets: set[Option | None] = field(default_factory=set)
    """Each --drop of a field that the new schema still has. It is meant for its own place only."""
    removals: set[Option | None] = field(default_factory=set)
    """Each option about a field that the new schema no longer has, in some variant at least.

    The variants that keep the field keep its value too.
    """
    added: dict[str, bool] = field(default_factory=dict)
    """The pointers of the new fields that nothing moves to, and whether each has a --default."""
    doubts: list[tuple[Plan, bool, list[Edit], Gap]] = field(default_factory=list)
    """A gap to add to some edits, if a plan turns out to change anything, or (True) to lose it."""


@dataclass(frozen=True)
class Site:
    pointer: str
    answers: Answers
    leftovers: Sequence[Leftover]
    notes: Notes
    earlier: Notes
    """What the pass before this one found out about the whole document."""
    planner: Callable[["Site", Shape, Shape], Plan]

    def child(self, token: str, *also: str) -> "Site":
        pointer = self.pointer + pointers.join([token])
        return replace(self, pointer=pointer, answers=inside(self.answers, token, *also))

    def plan(self, old: Shape, new: Shape) -> Plan:
        return self.planner(self, old, new)

    def given(self, flag: Flag) -> list[Answer]:
        return [answer for answer in self.answers if answer.flag == flag]

    def use(self, answer: Answer) -> None:
        self.notes.used.add(answer.option)

    def is_for_other_variants(self, answer: Answer, *, is_field_kept: bool) -> bool:
        if answer.option and not is_field_kept:
            self.notes.removals.add(answer.option)
        return is_field_kept and answer.option in self.earlier.removals

    def default(self, shape: Shape) -> Any:
        """The first --default for this place that `shape` accepts, or ABSENT."""
        for answer in self.given("--default"):
            if not answer.path and shape.accepts(value := codec.loads(answer.json)):
                self.use(answer)
                return value
        return pointers.ABSENT

    def __str__(self) -> str:
        return shorten(self.pointer, 200) or "the document"

    def ask_default(self, problem: str) -> Gap:
        option = Option("--default", f"{self.pointer}=")
        remedy = f"Bump again with {typed(option, 'JSON')}, or compute a value here."
        return Gap(problem, remedy, request=("Which value should it get, as JSON?", option))


def typed(option: Option, rest: str = "") -> str:
    """An option as one would type it in a shell."""
    return f"{option.flag} {shlex.quote(shorten(option.text, 200) + rest)}"


def spelled(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 80)
