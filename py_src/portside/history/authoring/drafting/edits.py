"""What a drafted porter does to a value, and the lines of Python that do it."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ....project.contract import UNWRITTEN
from ...state.pairing import Every, Tag
from .answers import Option, Tokens
from .code import Lines, Place, indented, is_of_kind, is_one_of, literal, only_if


@dataclass(kw_only=True)
class Edit:
    loss: str | None = None
    """A sentence for the porter's docstring, if something is dropped or made up."""
    when: Callable[[str], str] | None = None
    """Makes a test from the value's expression, if only some values need the edit."""

    def lines(self, place: Place) -> Lines:
        raise NotImplementedError


@dataclass
class Refuse(Edit):
    """Refuse the document, because one of its values is in the way of a move."""

    may_be_taken = True

    def lines(self, place: Place) -> Lines:
        return [f'raise PortingRefusedError("field-taken", {{"path": {place.pointer}}})']


@dataclass
class Move(Edit):
    source: Tokens
    target: Tokens
    doubts: list[tuple[bool, bool]]
    """For each name in the source: whether its parent may not be an object, and may lack it."""
    existing_parents: int
    """How many of the target's parents are sure to be there."""
    may_be_taken: bool
    """True if an open object could hold something under the new name already."""

    def lines(self, place: Place) -> Lines:
        tests = []
        for depth, (may_be_no_object, may_be_absent) in enumerate(self.doubts):
            holder = place.child(*self.source[:depth])
            tests += [is_of_kind(holder.value, "object")] * may_be_no_object
            tests += [holder.has(self.source[depth])] * may_be_absent
        *parents, name = self.target
        parent = place.child(*parents[: self.existing_parents]).value
        parent += "".join(
            f".setdefault({literal(p)}, {{}})" for p in parents[self.existing_parents :]
        )
        taken = f"{place.child(*self.source[:-1]).value}.pop({literal(self.source[-1])})"
        lines = [f"{parent}[{literal(name)}] = {taken}"]
        if self.may_be_taken:
            refusal = Refuse().lines(place.child(*self.target))
            lines = only_if([f"{literal(name)} in {parent}"], refusal) + lines
        return only_if(tests, lines)


@dataclass
class Drop(Edit):
    name: str
    is_always: bool
    only_if: Callable[[str], str] | None = None
    """Makes a test from the field's expression, if only some of its values are dropped."""

    def lines(self, place: Place) -> Lines:
        child = place.child(self.name)
        tests = [place.has(self.name)] * (not self.is_always)
        tests += [self.only_if(child.value)] if self.only_if else []
        reports = [child.report("error", "field-dropped")] * bool(self.loss)
        return only_if(tests, [f"del {child.value}", *reports])


@dataclass
class DropOthers(Edit):
    kept: list[str]

    def lines(self, place: Place) -> Lines:
        entry = place.entry(f"{place.value}[name]", "_token(name)")
        body = [f"del {entry.value}", entry.report("error", "field-dropped")]
        tests = [is_one_of("name", self.kept, negated=True)] if self.kept else []
        return [f"for name in list({place.value}):", *indented(only_if(tests, body))]


@dataclass
class ForField(Edit):
    """An edit of a field that is there, or of one that is not."""

    name: str
    edit: Edit
    if_present: bool | None
    """None if the schema settles whether the field is there."""

    def lines(self, place: Place) -> Lines:
        tests = (
            [] if self.if_present is None else [place.has(self.name, negated=not self.if_present)]
        )
        return only_if(tests, self.edit.lines(place.child(self.name)))


@dataclass
class Assign(Edit):
    value: Any
    issue: str = "value-replaced"

    def lines(self, place: Place) -> Lines:
        reports = [place.report("warning", self.issue)] * bool(self.loss)
        return [f"{place.value} = {literal(self.value)}", *reports]


@dataclass
class Convert(Edit):
    template: str
    """The new value, with {} for the old one."""

    def lines(self, place: Place) -> Lines:
        return [f"{place.value} = {self.template.format(place.value)}"]


@dataclass
class Warn(Edit):
    name: str

    def lines(self, place: Place) -> Lines:
        return [place.child(self.name).report("warning", "value-replaced")]


@dataclass
class Gap(Edit):
    """What the schemas do not say. It fails `portside check` until it is answered or written."""

    problem: str
    remedy: str = "Write the code for it here."
    suggestions: list[tuple[str, Option]] = field(default_factory=list)
    """Questions for a terminal, each with the option that a yes stands for."""
    request: tuple[str, Option] | None = None
    """A question for a terminal, with the start of the option that its answer completes."""

    def lines(self, place: Place) -> Lines:
        text = f"{UNWRITTEN}: {self.problem} {self.remedy}"
        pieces = textwrap.wrap(
            text, 76, drop_whitespace=False, break_long_words=False, break_on_hyphens=False
        )
        return ["raise NotImplementedError(", *indented([*map(literal, pieces)]), ")"]


@dataclass
class Inside(Edit):
    """The edits of something that the value holds. They are written by `source.py`.

    Its `when` tests the key of a map's entry, and not the value.
    """

    step: str | int | Every | None
    """None stands for the value itself."""
    plan: "Plan"
    is_always: bool = True
    skipped: list[Any] = field(default_factory=list)
    """The fields or positions that a loop over every key or every item has to leave out."""


@dataclass
class Branch:
    """The edits for the values that pass its tests."""

    edits: list[Edit]
    kind: str | None = None
    values: list[Any] = field(default_factory=list)
    has_field: str | None = None
    tag: Tag | None = None


@dataclass(eq=False)
class Plan:
    """How to port the values at one place, and at every other that has the same definition."""

    pointer: str
    name: str
    branches: list[Branch] = field(default_factory=list)
    tag_count: int = 0
    """How many values the tag of its objects can have."""

    @property
    def edits(self) -> list[Edit]:
        """The plan's own edits. A `ForField` is replaced by the edit that it holds."""
        found = [edit for branch in self.branches for edit in branch.edits]
        return [edit.edit if isinstance(edit, ForField) else edit for edit in found]

    @property
    def inner(self) -> list["Plan"]:
        return [edit.plan for edit in self.edits if isinstance(edit, Inside)]

    def reachable(self) -> list["Plan"]:
        """This plan and all that it leads to, nearest first."""
        found, seen = [self], {self}
        for plan in found:
            fresh = [inner for inner in dict.fromkeys(plan.inner) if inner not in seen]
            found += fresh
            seen.update(fresh)
        return found

    def leading_to(self, is_wanted: Callable[[Edit], object]) -> set["Plan"]:
        """The plans from here on that have such an edit, or lead to one that has."""
        holders: dict[Plan, list[Plan]] = {plan: [] for plan in self.reachable()}
        for plan in holders:
            for inner in plan.inner:
                holders[inner].append(plan)
        waiting, found = [plan for plan in holders if any(map(is_wanted, plan.edits))], set[Plan]()
        while waiting:
            if (plan := waiting.pop()) not in found:
                found.add(plan)
                waiting += holders[plan]
        return found
