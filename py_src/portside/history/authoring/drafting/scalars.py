"""Plan for values that change as a whole: enum members, types, and limits."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .... import codec, pointers
from ....errors import InvalidValueError
from ....pointers import ABSENT
from ...state.shapes import Shape
from ...state.variants import Variant, have_common, kind_of, member_key, tightened
from .answers import Option
from .code import is_of_kind, is_one_of, literal
from .edits import Assign, Branch, Convert, Edit, Gap
from .site import MOST_SUGGESTIONS, Site, spelled, typed

_ONLY_DIGITS = re.compile(r"\^(-\?)?(?:\\d|\[0-9\])(?:\+|\{[1-9][0-9]*(?:,[0-9]*)?\})\$")
_WHOLE = r"-?(0|[1-9][0-9]{0,14})"
_FRACTION = r"(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?"
_TRUTHS: dict[str, list[Any]] = {"string": ["true", "false"], "number": [1, 0]}
_BREAKS = {
    "integer": "{0} != int({0})",
    "minimum": "{0} < {1}",
    "maximum": "{0} > {1}",
    "exclusiveMinimum": "{0} <= {1}",
    "exclusiveMaximum": "{0} >= {1}",
    **dict.fromkeys(("minLength", "minItems", "minProperties"), "len({0}) < {1}"),
    **dict.fromkeys(("maxLength", "maxItems", "maxProperties"), "len({0}) > {1}"),
}


def token_of(member: Any) -> str:
    """How a pointer spells a value: /layout/grid, /size/2 or /shown/true."""
    return member if isinstance(member, str) else member_key(member)


def renamed(site: Site, member: Any, new_members: list[Any]) -> Any:
    """What a --rename makes of an enum member, or ABSENT."""
    for answer in site.given("--rename"):
        if answer.path != (token_of(member),):
            continue
        if not (answer.is_anywhere and have_common([member], new_members)):
            for target in new_members:
                if answer.target == (token_of(target),):
                    site.use(answer)
                    return target
    return ABSENT


def member_branches(site: Site, members: list[Any], old: Shape, new: Shape) -> Iterator[Branch]:
    """A branch for each of these listed values of `old` that cannot stay as it is."""
    listed = [member for variant in new.variants for member in variant.members or ()]
    results = [_successor(site, member, new, listed) for member in members]
    uses = Counter(member_key(result) for result in results if result is not ABSENT)
    kinds = {variant.kind for variant in old.variants}
    fresh = [value for value in listed if member_key(value) not in uses]
    for member, result in zip(members, results, strict=True):
        if result is ABSENT:
            edit = _lost_member(site, member, new, fresh)
        elif member_key(result) == member_key(member):
            continue
        else:
            merged = f"At {site}, {spelled(member)} can no longer be told from {spelled(result)}."
            edit = Assign(result, loss=merged if uses[member_key(result)] > 1 else None)
        # In Python 1 == True, so a number needs its type tested where a boolean may be.
        kind = "number" if kind_of(member) == "number" and "boolean" in kinds else None
        yield Branch([edit], kind, [] if old.members == [member] else [member])


def _successor(site: Site, member: Any, new: Shape, listed: list[Any]) -> Any:
    if (result := renamed(site, member, listed)) is not ABSENT:
        return result
    if new.accepts(member):
        return member
    if member is None or new.of_kind(kind_of(member)):
        return ABSENT
    spellings: list[Any] = []
    if isinstance(member, str):
        with suppress(InvalidValueError):
            spellings += [value for value in [codec.loads(member)] if json.dumps(value) == member]
    elif isinstance(member, bool):
        spellings += [token_of(member), int(member)]
    elif isinstance(member, int | float):
        spellings += [token_of(member), *[bool(member)] * (member in (0, 1))]
    fitting = [value for value in spellings if new.accepts(value)]
    return fitting[0] if len(fitting) == 1 else ABSENT


def _lost_member(site: Site, member: Any, new: Shape, fresh: list[Any]) -> Edit:
    edit = replacement(site, new, f"is {spelled(member)}")
    if isinstance(edit, Assign) or member is None or not new.members:
        return edit
    return ask_new_value(site, member, fresh)


def ask_new_value(site: Site, member: Any, fresh: list[Any]) -> Edit:
    start = f"{site.child(token_of(member)).pointer}={site.pointer}"
    gap = site.ask_default(f"{site} can no longer be {spelled(member)}.")
    gap.request = ("Which value replaces it, without quotes?", Option("--rename", f"{start}/"))
    gap.remedy = f"Bump again with {typed(gap.request[1], 'NEW')}, or write the code here."
    gap.suggestions = [
        (
            f"Is it now called {spelled(value)}?",
            Option("--rename", start + pointers.join([token_of(value)])),
        )
        for value in fresh[:MOST_SUGGESTIONS]
    ]
    return gap


def replacement(site: Site, new: Shape, fault: str) -> Edit:
    """Put the --default in the place of a value that cannot be kept, or else ask for one."""
    if (value := site.default(new)) is ABSENT:
        return site.ask_default(f"{site} is no longer valid if it {fault}.")
    return Assign(value, loss=f"If {site} {fault}, it becomes {spelled(value)}.")


def converted(site: Site, old: Variant, new: Shape) -> list[Edit]:
    """For a value of a type that the new schema does not have."""
    choices = [variant for variant in new.variants if variant.kind != "null"]
    if len(choices) == 1 and new.accepts(True) and new.accepts(False) and old.kind in _TRUTHS:
        return _into_a_boolean(site, old, new)
    if len(choices) != 1 or {old.kind, choices[0].kind} != {"string", "number"}:
        edit = replacement(site, new, f"is of type {old.type}")
        # A --default would wipe every such value, so it is taken but never advised.
        return [Gap(edit.problem) if isinstance(edit, Gap) else edit]
    (other,) = choices
    result = replace(old, kind=other.kind, limits={}, conditions={})
    if old.kind == "number":
        text = "str(int({}))" if old.type == "integer" else 'str({}).removesuffix(".0")'
        return [Convert(text), *within_limits(site, result, other, new)]
    for pattern in sorted(old.limits.get("pattern", ())):
        if digits := _ONLY_DIGITS.fullmatch(pattern):
            result = replace(
                result, limits={"integer": True} | ({} if digits[1] else {"minimum": 0})
            )
            return [Convert("int({})"), *within_limits(site, result, other, new)]
    number = _WHOLE if other.type == "integer" else _WHOLE + _FRACTION
    parse = Convert("json.loads({})", when=lambda value: f're.fullmatch(r"{number}", {value})')
    rest = replacement(site, new, "is not the text of a number")
    rest.when = lambda value: f"isinstance({value}, str)"
    result = replace(result, limits={"integer": True} if other.type == "integer" else {})
    limited = within_limits(site, result, other, new)
    for edit in limited if new.of_kind("null") else ():  # The default may have been null.
        edit.when = _unless_null(edit.when)
    return [parse, rest, *limited]


def _into_a_boolean(site: Site, old: Variant, new: Shape) -> list[Edit]:
    yes, no = _TRUTHS[old.kind]
    convert = Convert(f"{{}} == {literal(yes)}")
    edits: list[Edit] = [convert]
    if tightened(old, replace(old, limits={"integer": True, "minimum": 0, "maximum": 1})):
        convert.when = lambda value: is_one_of(value, [yes, no])
        edits.append(replacement(site, new, f"is neither {spelled(yes)} nor {spelled(no)}"))
        edits[-1].when = lambda value: is_of_kind(value, old.kind)
    return edits


def _unless_null(test: Callable[[str], str] | None) -> Callable[[str], str] | None:
    return test and (lambda value: f"{value} is not None and ({test(value)})")


def within_limits(site: Site, old: Variant, new: Variant, whole: Shape) -> list[Edit]:
    """For the values of `old` that break a rule of `new`, which is a variant of `whole`."""
    if not (broken := tightened(old, new)):
        return []
    fault = f"breaks the new rule ({', '.join(dict.fromkeys(broken))})"
    rivals = whole.of_kind(new.kind)
    allowed = [member for variant in rivals for member in variant.members or ()]
    can_be_tested = set(broken) <= {*_BREAKS, "enum"} and all(v is new or v.members for v in rivals)
    if not can_be_tested:
        return [Gap(f"{site} is no longer valid if it {fault}.")]

    def misfits(value: str) -> str:
        tests = [_BREAKS[w].format(value, literal(new.limits[w])) for w in broken if w != "enum"]
        if not allowed:
            return " or ".join(tests)
        unlisted = is_one_of(value, allowed, negated=True)
        return unlisted if "enum" in broken else f"({' or '.join(tests)}) and {unlisted}"

    edit = replacement(site, whole, fault)
    edit.when = misfits
    return [edit]
