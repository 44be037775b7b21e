"""Spell a text that a regular expression is likely to match. Lookarounds are left to chance."""

import re
import string
from functools import cache
from random import Random
from typing import Any

Nodes = list[tuple[Any, Any]]
"""A pattern as Python's own parser gives it: each operation, with its arguments."""

_PLAIN = string.ascii_letters + string.digits
_AWKWARD = _PLAIN + " -_./:,+@é日"
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


@cache
def parse(pattern: str) -> Nodes:
    return list(re._parser.parse(pattern))  # type: ignore[attr-defined]


def spell(
    nodes: Nodes, random: Random, repeats: tuple[int, int] = (0, 4), *, plain: bool = False
) -> str:
    """`repeats` gives the fewest and the most times to repeat a part, where the pattern allows."""
    text = ""
    for operation, argument in nodes:
        match operation.name:
            case "LITERAL":
                text += chr(argument)
            case "ANY" | "NOT_LITERAL" | "IN":
                members = tuple(argument) if operation.name == "IN" else ((operation, argument),)
                text += random.choice(_characters(members, plain))
            case "BRANCH":
                text += spell(random.choice(argument[1]), random, repeats, plain=plain)
            case "SUBPATTERN":
                text += spell(argument[-1], random, repeats, plain=plain)
            case "MAX_REPEAT" | "MIN_REPEAT":
                fewest, most, body = argument
                wish = random.randint(max(repeats[0], plain), repeats[1])
                for _ in range(min(max(wish, fewest), most)):
                    text += spell(body, random, (0, 2), plain=plain)
    return text


@cache
def _characters(members: tuple[tuple[Any, Any], ...], plain: bool) -> list[str]:
    """Some characters of a set: the familiar ones if it has any, or else where its ranges begin."""
    is_negated = members[0][0].name == "NEGATE"
    for choices in (_PLAIN, _AWKWARD) if plain else (_AWKWARD,):
        if found := [c for c in choices if any(_has(*m, c) for m in members) != is_negated]:
            return found
    ranges = [argument for operation, argument in members if operation.name == "RANGE"]
    codes = [argument for operation, argument in members if operation.name == "LITERAL"]
    codes += [low for low, _ in ranges]
    return [chr(code) for code in codes if not 0xD800 <= code <= 0xDFFF] or ["?"]


def _has(operation: Any, argument: Any, character: str) -> bool:
    match operation.name:
        case "LITERAL" | "NOT_LITERAL":
            return bool((ord(character) == argument) == (operation.name == "LITERAL"))
        case "RANGE":
            return bool(argument[0] <= ord(character) <= argument[1])
        case "CATEGORY":
            escape = _CATEGORIES[argument.name.rpartition("_")[2]]
            return bool(re.match(escape, character)) != ("NOT" in argument.name)
    return bool(operation.name == "ANY")
