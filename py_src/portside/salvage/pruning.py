"""Find the least to remove from a value, in one pass from its leaves upwards.

A value that cannot be mended is a `Fault`. Whatever holds it removes it if it can, and is otherwise
a fault itself, so a bad required value costs its nearest removable ancestor. A union takes the
branch that loses the fewest values.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import pointers
from ..errors import quote
from ..schemas.comparisons import comparable
from .rules import Rules

Key = str | int

_OTHER_KIND, _RIGHT_TYPE = 0, 1


class Fault(NamedTuple):
    message: str
    path: tuple[Key, ...] = ()
    fit: int = _RIGHT_TYPE
    """How far the value got with the schema. Each required property that passed counts one more."""


class Removal(NamedTuple):
    path: tuple[Key, ...]
    value: Any
    fault: Fault


class Kept(NamedTuple):
    value: Any
    removals: Sequence[Removal] = ()
    cost: int = 0


Outcome = Kept | Fault


class Pruner:
    """Changes nothing that it is given: a value that loses something is copied."""

    def __init__(self) -> None:
        # Without these, a tree of unions would take exponential time. Each entry holds its value,
        # so that no other value can get the same id.
        self._outcomes: dict[tuple[int, Rules], tuple[Any, Outcome]] = {}
        self._sizes: dict[int, tuple[Any, int]] = {}

    def prune(self, value: Any, rules: Rules) -> Outcome:
        if not rules.keywords:
            return Kept(value)
        if not isinstance(value, dict | list):
            return self._choose(value, rules, 0)[1]
        key = id(value), rules
        if key not in self._outcomes:
            self._outcomes[key] = value, self._choose(value, rules, 0)[1]
        return self._outcomes[key][1]

    def _accepts(self, value: Any, rules: Rules) -> bool:
        outcome = self.prune(value, rules)
        return isinstance(outcome, Kept) and not outcome.removals

    def _choose(self, value: Any, rules: Rules, start: int) -> tuple[Rules, Outcome]:
        """Settle the choices from `start` one after another, since combinations are too many."""
        outcome: Outcome | None = None
        for options in rules.choices[start:]:
            faults: list[Fault] = []
            best: tuple[Rules, Kept] | None = None
            for option in options:
                chosen, tried = self._choose(value, rules.plus(option), len(rules.choices))
                if isinstance(tried, Fault):
                    faults.append(tried)
                elif best is None or tried.cost < best[1].cost:
                    best = chosen, tried
                    if not tried.removals:
                        break
            if best is None:
                return rules, _likeliest(value, faults)
            rules, outcome = best
        return rules, outcome or self._apply(value, rules)

    def _apply(self, value: Any, rules: Rules) -> Outcome:
        """Apply rules whose choices have all been settled."""
        for own in rules.keywords:
            if message := own.wrong_type(value):
                return Fault(message, fit=_OTHER_KIND)
        outcome: Outcome = Kept(value)
        if isinstance(value, dict):
            outcome = self._prune_object(value, rules)
        elif isinstance(value, list):
            outcome = self._assemble(value, self._prune_items(value, rules))
        if isinstance(outcome, Fault):
            return outcome
        fault = self._check_whole(outcome.value, rules)
        if fault and outcome.removals and not self._check_whole(value, rules):
            # The removals broke the rule, so what made them necessary is the real cause.
            first = outcome.removals[0]
            return Fault(first.fault.message, first.path + first.fault.path, fault.fit)
        return fault or outcome

    def _check_whole(self, value: Any, rules: Rules) -> Fault | None:
        for excluded in rules.under("not"):
            if self._accepts(value, excluded):
                return Fault(f"{quote(value)} is not allowed here", fit=_OTHER_KIND)
        for own in rules.keywords:
            if message := own.broken_rule(value):
                return Fault(message)
        for wanted in rules.under("contains") if isinstance(value, list) else ():
            if not any(self._accepts(item, wanted) for item in value):
                return Fault("an array lacks an item that it must contain")
        return None

    def _prune_object(self, value: dict[str, Any], rules: Rules) -> Outcome:
        children: dict[Key, Outcome] = {}
        for name in rules.required:
            if name in value:
                child = self._prune_member(name, value[name], rules)
                if isinstance(child, Fault):
                    return Fault(child.message, (name, *child.path), _RIGHT_TYPE + len(children))
                children[name] = child
        for name in rules.required:
            if name not in value:
                return Fault(
                    f"lacks the required property {quote(name)}", fit=_RIGHT_TYPE + len(children)
                )
        optional = [name for name in value if name not in children]
        for name in optional:
            children[name] = self._prune_member(name, value[name], rules)

        # Removing a value that is fine in itself may change what the object means, so a branch
        # that needs this is the last resort.
        penalty = 0
        for excluded in rules.under("not"):
            rest = self._assemble(value, children).value if excluded.mentioned else {}
            suspects = [n for n in excluded.mentioned if n in rest and n not in rules.required]
            if suspects and self._accepts(rest, excluded):
                for name in self._enough(rest, suspects, excluded):
                    children[name] = Fault("is not allowed together with the other properties")
                penalty += self._size(value)

        for most in rules.all("maxProperties"):
            spare = [name for name in optional if isinstance(children[name], Kept)]
            for name in spare[max(0, int(most) - len(rules.required)) :]:
                children[name] = Fault(f"is past the limit of {int(most)} properties")
        kept = self._assemble(value, children)
        return kept._replace(cost=kept.cost + penalty) if penalty else kept

    def _prune_member(self, name: str, value: Any, rules: Rules) -> Outcome:
        for for_names in rules.under("propertyNames"):
            if not self._accepts(name, for_names):
                return Fault(f"the name {quote(name)} is not allowed here")
        for_value = rules.child(name)
        if for_value.is_forbidden:
            return Fault(f"the property {quote(name)} is unexpected", fit=_OTHER_KIND)
        return self.prune(value, for_value)

    def _enough(self, value: dict[str, Any], suspects: list[str], excluded: Rules) -> list[str]:
        """As few of `suspects` as will do to remove, so that `excluded` no longer matches."""
        removed = list(dict.fromkeys(suspects))
        for name in removed[:]:
            fewer = [other for other in removed if other != name]
            if not self._accepts({k: v for k, v in value.items() if k not in fewer}, excluded):
                removed = fewer
        return removed

    def _prune_items(self, value: list[Any], rules: Rules) -> dict[Key, Outcome]:
        children: dict[Key, Outcome] = {}
        most, unique = min(rules.all("maxItems"), default=len(value)), any(rules.all("uniqueItems"))
        seen, count, is_cut = set(), 0, False
        for index, item in enumerate(value):
            child: Outcome
            if is_cut:
                child = Fault("would move into the place of an item that was left out")
            elif count >= most:
                child = Fault(f"is past the limit of {int(most)} items")
            else:
                child = self.prune(item, rules.child(index))
            if unique and isinstance(child, Kept):
                if (key := comparable(child.value)) in seen:
                    child = Fault(f"{quote(item)} repeats an earlier item")
                seen.add(key)
            count += isinstance(child, Kept)
            is_cut = is_cut or (isinstance(child, Fault) and index < rules.tuple_length)
            children[index] = child
        return children

    def _assemble(self, value: Any, children: dict[Key, Outcome]) -> Kept:
        """An object or an array with the outcome of each child in that child's place."""
        kept: dict[Key, Any] = {}
        removals: list[Removal] = []
        cost = 0
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            child = children[key]
            if isinstance(child, Fault):
                removals.append(Removal((key,), item, child))
                cost += self._size(item)
                continue
            kept[key] = child.value
            if child.removals:
                removals += [Removal((key, *path), *rest) for path, *rest in child.removals]
                cost += child.cost
        if not removals:
            return Kept(value)
        return Kept(kept if isinstance(value, dict) else list(kept.values()), removals, cost)

    def _size(self, value: Any) -> int:
        if not isinstance(value, dict | list):
            return 1
        if id(value) not in self._sizes:
            items = value.values() if isinstance(value, dict) else value
            self._sizes[id(value)] = value, 1 + sum(map(self._size, items))
        return self._sizes[id(value)][1]


def _likeliest(value: Any, faults: list[Fault]) -> Fault:
    """The fault of the branch that the value was evidently meant for, if there is one."""
    best = max((fault.fit for fault in faults), default=_OTHER_KIND)
    nearest = {fault for fault in faults if fault.fit == best}
    if len(nearest) == 1:
        return nearest.pop()
    paths = {fault.path for fault in nearest}
    path = paths.pop() if len(paths) == 1 else ()
    culprit = pointers.get(value, map(str, path))
    return Fault(f"{quote(culprit)} must match one of the allowed shapes", path, best)
