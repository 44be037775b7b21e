"""Plan a porter: walk the old and the new schema together, and note what each place needs."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ....schemas import Schema
from ....stamps import Stamp
from ...state.diff import shape_diff
from ...state.leftovers import Leftover
from ...state.pairing import Every, Pair, pairs, with_stamp
from ...state.shapes import Shape, read_shape
from ...state.variants import Variant, member_key
from .answers import EVERY, Answer, Answers, Option, read_option
from .edits import Branch, Edit, Gap, Inside, Plan
from .objects import object_edits
from .scalars import ask_new_value, converted, member_branches, within_limits
from .site import Notes, Site
from .tags import merged_tags, retag, tell_apart, variant_for
from .wrapping import becomes_a_list, wrapping_edits

_NUMBERED_DEFINITION = re.compile(r"^_*schema\d+$")
"""Zod numbers the definitions that have no name, and such a name tells a reader nothing."""

Shared = dict[tuple[Shape, Shape], dict[Answer, None]]
"""The answers that were given for each pair of definitions, in order."""


@dataclass(frozen=True)
class Planned:
    plan: Plan
    """It has no branches if stored documents can stay as they are."""
    options: Sequence[Option]
    used: list[Option]
    """Those of the options that applied."""

    @property
    def gaps(self) -> list[Gap]:
        edits = (edit for plan in self.plan.reachable() for edit in plan.edits)
        return list({edit.problem: edit for edit in edits if isinstance(edit, Gap)}.values())


class Planner:
    """Plans the step from `version`, as often as the author's answers change."""

    def __init__(
        self,
        old: Schema,
        new: Schema,
        stamp: Stamp,
        version: int,
        leftovers: Sequence[Leftover] = (),
    ) -> None:
        self._leftovers = leftovers
        self._old = with_stamp(read_shape(old.draft7), stamp, version + 1)
        self._new = read_shape(new.draft7_with_defaults)

    def plan(self, options: Sequence[Option]) -> Planned:
        answers = tuple(answer for option in options for answer in read_option(option))
        # An answer about one use of a definition holds for its other uses, so the first pass
        # collects those. The second finds the new fields, which the third needs to know whether
        # a removed field may have been renamed.
        run = partial(_Pass, self._old, self._new, answers, self._leftovers)
        first = run({}, Notes())
        resets = first.notes.resets - first.notes.removals
        shared = {
            pair: {answer: None for answer in found if answer.option not in resets}
            for pair, found in first.shared.items()
        }
        second = run(shared, first.notes)
        last = run(shared, second.notes)
        _prune(last.root, last.notes)
        if not last.root.branches:
            # The diff has the last word on `unchanged`, since the guard goes by it too.
            changes = [change for change in shape_diff(self._old, self._new) if change.breaks]
            gaps: list[Edit] = [Gap(f"Stored documents may be invalid ({c}).") for c in changes]
            last.root.branches += [Branch(gaps)] if gaps else []
        return Planned(
            last.root, options, [option for option in options if option in last.notes.used]
        )


class _Pass:
    def __init__(
        self,
        old: Shape,
        new: Shape,
        answers: Answers,
        leftovers: Sequence[Leftover],
        known: Shared,
        earlier: Notes,
    ) -> None:
        self.notes, self.shared, self._known = Notes(), Shared(), known
        self._plans: dict[tuple[Shape, Shape, frozenset[Answer]], Plan] = {}
        self._waiting = deque[tuple[Plan, Site, Shape, Shape]]()
        self.root = Site("", answers, leftovers, self.notes, earlier, self._plan).plan(old, new)
        if len(old.variants) == len(old.origin.variants):
            # The stamp aside, the document is what a reference to the whole schema stands for.
            self._plans |= {(old.origin, *key[1:]): plan for key, plan in self._plans.items()}
        while self._waiting:  # A queue, so that deep schemas do not exhaust the stack.
            _fill_in(*self._waiting.popleft())

    def _plan(self, site: Site, old: Shape, new: Shape) -> Plan:
        self.shared.setdefault((old.origin, new), {}).update(dict.fromkeys(site.answers))
        own = {(answer.flag, answer.path) for answer in site.answers}
        others = [a for a in self._known.get((old.origin, new), ()) if (a.flag, a.path) not in own]
        site = replace(site, answers=(*site.answers, *others))
        key = old, new, frozenset(site.answers)
        if key not in self._plans:
            last_field = site.pointer.replace(f"/{EVERY}", "").rpartition("/")[2]
            name = _NUMBERED_DEFINITION.sub("", new.name or "")
            self._plans[key] = plan = Plan(site.pointer, name or last_field)
            if not old.is_same(new) or not all(answer.is_anywhere for answer in site.answers):
                self._waiting.append((plan, site, old, new))
        return self._plans[key]


def _fill_in(plan: Plan, site: Site, old: Shape, new: Shape) -> None:
    kinds = {variant.kind for variant in old.variants}
    site, wrapped = wrapping_edits(site, old, new)
    members = [m for v in old.variants if v.kind not in wrapped for m in v.members or ()]
    plan.branches += member_branches(site, members, old, new)
    for kind, edits in wrapped.items():
        plan.branches.append(Branch(edits, kind if len(kinds) > 1 else None))

    found = [p for p in pairs(old, new, partial(retag, site, new)) if p.old.members is None]
    plan.tag_count = len({member_key(v) for p in found if p.tag for v in p.tag.values})
    for pair in (pair for pair in found if pair.old.kind not in wrapped):
        branch = Branch(_variant_edits(site, pair, new), pair.old.kind if len(kinds) > 1 else None)
        rivals = [other for other in found if other is not pair and other.old.kind == pair.old.kind]
        if rivals:
            tell_apart(site, branch, pair, rivals)
            branch.edits[:0] = merged_tags(site, new, pair, rivals)
        plan.branches.append(branch)


def _variant_edits(site: Site, pair: Pair, whole: Shape) -> list[Edit]:
    old, new = pair.old, pair.new
    if new is None and pair.tag and whole.of_kind("object"):
        name = retag(site, whole, pair.tag).name
        fresh = [value for v in whole.of_kind("object") for value in v.tag_values(name) or ()]
        return [ask_new_value(site.child(name), value, fresh) for value in pair.tag.values]
    if new is None:
        return converted(site, old, whole)
    edits = list[Edit]()
    if old.kind == "object":
        if isinstance(chosen := variant_for(site, pair, whole), Gap):
            return [chosen]
        new = chosen or new
        edits = object_edits(site, old, new, pair.tag)
    elif old.kind == "array":
        edits = _array_edits(site, old, new)
    edits += within_limits(site, old, new, whole)
    return edits


def _array_edits(site: Site, old: Variant, new: Variant) -> list[Edit]:
    positions = list(range(max(len(old.positions), len(new.positions))))
    if old.others.variants and all(becomes_a_list(v.kind, new.others) for v in old.others.variants):
        return [Gap(f"{site} is now a list of lists: either it or each of its items goes in one.")]
    inner = [
        Inside(
            n,
            site.child(str(n), EVERY).plan(old.item(n), new.item(n)),
            n < old.limits.get("minItems", 0),
        )
        for n in positions
    ]
    inner.append(
        Inside(Every.ITEM, site.child(EVERY).plan(old.others, new.others), skipped=positions)
    )
    edits: list[Edit] = [*inner]
    if "uniqueItems" in new.limits:
        gap = Gap(f"The items of {site} must differ, and the edits above may make two the same.")
        site.notes.doubts.extend((edit.plan, True, edits, gap) for edit in inner)
    return edits


def _prune(root: Plan, notes: Notes) -> None:
    """Settle the doubts, and take out whatever leads to no edit."""
    lossy = root.leading_to(lambda edit: edit.loss)
    busy = root.leading_to(lambda edit: not isinstance(edit, Inside))
    for plan, needs_loss, edits, gap in notes.doubts:
        if plan in (lossy if needs_loss else busy) and not any(edit is gap for edit in edits):
            edits.append(gap)
    for plan in root.reachable():
        for branch in plan.branches:
            branch.edits = [e for e in branch.edits if not isinstance(e, Inside) or e.plan in busy]
        plan.branches = [branch for branch in plan.branches if branch.edits]
