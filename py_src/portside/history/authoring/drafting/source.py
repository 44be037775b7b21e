"""Write a plan as the text of an ordinary porter."""

import builtins
import keyword
import re
import textwrap
from collections import Counter
from dataclasses import replace

from ...state.pairing import Every, Tag
from .code import Lines, Place, indented, is_of_kind, is_one_of, literal, only_if
from .edits import Assign, Branch, Convert, Edit, Gap, Inside, Plan

UNCHANGED = "from portside import unchanged\n\nport = unchanged\n"

_INDEXES = "ijk"
"""The variables of nested loops. What is nested deeper gets a function of its own."""
_MOST_LEVELS = 6
_RESERVED = {"doc", "report", "path", "name", "value", "key", "re", "json", "port", "porter"}
_TOKEN = '''\
def _token(key: str) -> str:
    """A key as a JSON Pointer spells it."""
    return key.replace("~", "~0").replace("/", "~1")'''


def porter_source(root: Plan, *, takes_objects: bool) -> str:
    if not root.branches:
        return UNCHANGED
    writer = _Writer(root)
    body = [*writer.call_or_inline(root, Place("doc"), (), 0), "return doc"]
    losses = [edit.loss for plan in root.reachable() for edit in plan.edits if edit.loss]
    kind = "Document" if takes_objects else "Any"
    port = [
        f'@porter(quality="{"potentially-lossy" if losses else "lossless"}")',
        f"def port(doc: {kind}, report: Report) -> {kind}:",
        *indented(_docstring(list(dict.fromkeys(losses))) + body),
    ]
    code = "\n\n\n".join("\n".join(lines) for lines in [port, *writer.functions()])
    if "{_token(" in code:
        code += f"\n\n\n{_TOKEN}"
    return f"{_imports(code)}\n\n\n{code}\n"


def _docstring(sentences: list[str]) -> Lines:
    safe = [text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"') for text in sentences]
    lines = [line for text in safe for line in textwrap.wrap(text, 90, break_long_words=False)]
    if len(lines) == 1:
        return [f'"""{lines[0]}"""']
    return ['"""' + lines[0], *lines[1:], '"""'] if lines else []


def _imports(code: str) -> str:
    standard = {
        "import json": "json.loads(",
        "import re": "re.fullmatch(",
        "from typing import Any": ": Any",
    }
    own = {
        "Document": "doc: Document",
        "PortingRefusedError": "raise PortingRefusedError(",
        "Report": "",
        "porter": "",
    }
    first, names = ([name for name, use in uses.items() if use in code] for uses in (standard, own))
    return "\n".join([*first, *[""] * bool(first), f"from portside import {', '.join(names)}"])


def _assigns(plan: Plan) -> bool:
    """Whether it replaces its value, as opposed to changing what the value holds."""
    return any(
        isinstance(edit, Assign | Convert)
        or (isinstance(edit, Inside) and edit.step is None and _assigns(edit.plan))
        for branch in plan.branches
        for edit in branch.edits
    )


class _Writer:
    def __init__(self, root: Plan) -> None:
        self._uses = Counter([root, *(inner for plan in root.reachable() for inner in plan.inner)])
        # Only these need to know where they are.
        self._reporting = root.leading_to(lambda e: e.loss or getattr(e, "may_be_taken", False))
        # The code that fills a gap may well need an item's index.
        self._indexed = self._reporting | root.leading_to(lambda edit: isinstance(edit, Gap))
        self._names: dict[Plan, str] = {}

    def functions(self) -> list[Lines]:
        written = list[Lines]()
        while len(written) < len(self._names):  # Writing one function may call for another.
            plan, name = list(self._names.items())[len(written)]
            more = ", path: str, report: Report" if plan in self._reporting else ""
            body = self._inline(plan, Place("value", "{path}", is_fixed=False), (), 0)
            result, end = ("Any", ["return value"]) if _assigns(plan) else ("None", [])
            written.append([f"def {name}(value: Any{more}) -> {result}:", *indented(body + end)])
        return written

    def call_or_inline(self, plan: Plan, place: Place, loops: tuple[str, ...], level: int) -> Lines:
        """`loops` has the item variable of each loop that the place is in."""
        has_loop = any(isinstance(e, Inside) and isinstance(e.step, Every) for e in plan.edits)
        is_too_deep = level >= _MOST_LEVELS or (has_loop and len(loops) == len(_INDEXES))
        if self._uses[plan] == 1 and not is_too_deep:
            return self._inline(plan, place, loops, level)
        more = f", {place.pointer}, report" if plan in self._reporting else ""
        call = f"{self._name(plan)}({place.value}{more})"
        return [f"{place.value} = {call}" if _assigns(plan) else call]

    def _name(self, plan: Plan) -> str:
        if plan not in self._names:
            words = re.findall("[A-Z]*[a-z0-9]+|[A-Z]+", plan.name)
            stem = name = "_".join(["_port", *(words or ["document"])]).lower()
            number = 1
            while name in self._names.values():
                number += 1
                name = f"{stem}_{number}"
            self._names[plan] = name
        return self._names[plan]

    def _inline(self, plan: Plan, place: Place, loops: tuple[str, ...], level: int) -> Lines:
        written: list[tuple[Branch, Lines]] = []
        for branch in plan.branches:
            body = [line for edit in branch.edits for line in self._edit(edit, place, loops, level)]
            # Variants that need the same lines share them.
            for number, (known, lines) in enumerate(written):
                if lines == body and (joined := _joined(known, branch)):
                    written[number] = joined, lines
                    break
            else:
                written.append((branch, body))
        result, opening = list[str](), "if"
        for branch, body in written:
            if tests := _tests(branch, place, plan.tag_count):
                result += [f"{opening} {' and '.join(tests)}:", *indented(body)]
                opening = "elif"  # An earlier branch may have changed what a later one tests.
            elif opening == "elif":
                result += ["else:", *indented(body)]
                opening = "if"
            else:
                result += body
        return result

    def _edit(self, edit: Edit, place: Place, loops: tuple[str, ...], level: int) -> Lines:
        if not isinstance(edit, Inside):
            return only_if([edit.when(place.value)] if edit.when else [], edit.lines(place))
        if isinstance(edit.step, Every):
            return self._loop(edit, place, loops, level)
        if edit.step is None:
            return self.call_or_inline(edit.plan, place, loops, level)
        lines = self.call_or_inline(edit.plan, place.child(edit.step), loops, level + 1)
        is_there = (
            place.has(edit.step)
            if isinstance(edit.step, str)
            else f"len({place.value}) > {edit.step}"
        )
        return lines if edit.is_always else only_if([is_there], lines)

    def _loop(self, edit: Inside, place: Place, loops: tuple[str, ...], level: int) -> Lines:
        holder, item = place.value, _item_name(place.value, loops)
        is_list = edit.step is Every.ITEM
        key = _INDEXES[len(loops)] if is_list else f"key{len(loops) + 1 if loops else ''}"
        if _assigns(edit.plan) or (is_list and edit.skipped):
            start = f"{len(edit.skipped)}, " if edit.skipped else ""
            head = f"{key} in range({start}len({holder}))" if is_list else f"{key} in {holder}"
            value = f"{holder}[{key}]"
        elif edit.plan in self._indexed or edit.skipped or edit.when:
            head = f"{key}, {item} in {f'enumerate({holder})' if is_list else f'{holder}.items()'}"
            value = item
        else:
            head, value = f"{item} in {holder if is_list else f'{holder}.values()'}", item
        entry = place.entry(value, key if is_list else f"_token({key})")
        body = self.call_or_inline(edit.plan, entry, (*loops, item), level + 1)
        tests = [is_one_of(key, edit.skipped, negated=True)] if edit.skipped and not is_list else []
        tests += [edit.when(key)] if edit.when else []
        return [f"for {head}:", *indented(only_if(tests, body))]


def _item_name(holder: str, taken: tuple[str, ...]) -> str:
    """The items of doc["cells"] are each a `cell`."""
    plural = re.search(r'"([a-z]{3,})(?<![siu])(?<![hisx]e)s"]$', holder)
    name = plural[1] if plural else "item"
    is_usable = not keyword.iskeyword(name) and not hasattr(builtins, name)
    if is_usable and name not in {*taken, *_RESERVED}:
        return name
    return f"item{len(taken) + 1}" if "item" in taken else "item"


def _joined(one: Branch, other: Branch) -> Branch | None:
    if one.kind != other.kind or one.has_field or other.has_field:
        return None
    if one.tag and other.tag:
        return replace(one, tag=Tag(one.tag.name, one.tag.values + other.tag.values))
    are_texts = all(isinstance(value, str) for value in one.values + other.values)
    if one.values and other.values and are_texts:
        return replace(one, values=one.values + other.values)
    return None


def _tests(branch: Branch, place: Place, tag_count: int) -> list[str]:
    tests = [is_of_kind(place.value, branch.kind)] if branch.kind else []
    if branch.values:
        tests.append(is_one_of(place.value, branch.values))
    if branch.has_field is not None:
        tests.append(place.has(branch.has_field))
    if branch.tag and len(set(map(literal, branch.tag.values))) < tag_count:
        tests.append(is_one_of(place.child(branch.tag.name).value, branch.tag.values))
    return tests
