r"""Rewrite a JavaScript pattern so that Python, Rust and JavaScript all read it alike.

They differ on `$`, `.`, `\d`, `\w`, `\s`, `\b` and `\p`, so each of these is spelled out.
"""

import re
import sys
from functools import cache

from ..errors import ChainError

Ranges = list[tuple[int, int]]

_LINE_BREAKS: Ranges = [(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)]
_SPACES = "\t\v\f \xa0\u1680\u202f\u205f\u3000\ufeff"
_CLASSES: dict[str, Ranges] = {
    "d": [(0x30, 0x39)],
    "w": [(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)],
    "s": [*_LINE_BREAKS, (0x2000, 0x200A), *((ord(c), ord(c)) for c in _SPACES)],
}
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13, "0": 0, "b": 8}
_W = "[0-9A-Z_a-z]"
_ANY = r"[\s\S]"
_ASSERTIONS = {
    "$": f"(?!{_ANY})",
    r"\b": f"(?:(?<={_W})(?!{_W})|(?<!{_W})(?={_W}))",
    r"\B": f"(?:(?<={_W})(?={_W})|(?<!{_W})(?!{_W}))",
}

_ESCAPE = (
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|\\(?:u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]+\}|x[0-9a-fA-F]{2}|c[A-Za-z]|[pP]\{[\w=]+\}|0[0-9]|.)"
)
_CLASS_ITEM = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_TOKEN = re.compile(
    rf"""(?P<assertion>\$|\\[bB])
    |(?P<foreign>\[\^?\[:\w+:\]|\{{,[0-9]+\}})  # Python or Rust would not read these literally.
    |(?P<set>\[(?:\\.|[^\]\\])*\])
    |(?P<named>\(\?P?<[A-Za-z_$][\w$]*>)
    |(?P<quantifier>(?:[*+?]|\{{[0-9]+(?:,[0-9]*)?\}})\??)
    |(?P<syntax>\(\?(?:[:=!]|<[=!])|\((?!\?)|[)|^])
    |(?P<single>{_ESCAPE}|[^(\[\\])
    |(?P<unknown>.)""",
    re.DOTALL | re.VERBOSE,
)


@cache
def portable_pattern(pattern: str) -> str:
    try:
        result = "".join(_pieces(pattern)) or "(?:)"  # jsonschema overlooks an empty pattern.
        re.compile(result)
    except (ValueError, OverflowError, RecursionError, re.error) as error:
        reason = error.msg if isinstance(error, re.error) else error
        raise ChainError(
            f"the pattern {pattern!r} is not supported ({reason}): use JavaScript's syntax without "
            "flags, backreferences or lookbehinds of varying length, or check this in the app"
        ) from None
    return result


def _pieces(pattern: str) -> list[str]:
    pieces = []
    repeatable = False
    groups: list[str] = []
    for match in _TOKEN.finditer(pattern):
        kind, text = match.lastgroup, match.group()
        if kind in ("unknown", "foreign"):
            raise ValueError(f"unexpected {text!r} at position {match.start()}")
        if kind == "quantifier" and not repeatable:
            raise ValueError(f"nothing to repeat at position {match.start()}")
        repeatable = kind in ("set", "single")
        if kind == "assertion":
            text = _ASSERTIONS[text]
        elif kind == "set":
            text = _spell(_set(text[1:-1]))
        elif kind == "single":
            text = _spell(_invert(_LINE_BREAKS) if text == "." else _single(text))
        elif kind == "named" or text.startswith("("):
            text = "(?:" if kind == "named" or text == "(" else text
            groups.append(text)
        elif text == ")":
            repeatable = bool(groups) and groups.pop() == "(?:"
        pieces.append(text)
    return pieces


def _set(body: str) -> Ranges:
    ranges: Ranges = []
    for first, last in _CLASS_ITEM.findall(body.removeprefix("^")):
        start = _single(first)
        if not last:
            ranges += start
            continue
        end = _single(last)
        if not (_is_one_character(start) and _is_one_character(end)):
            ranges += [*start, *_single("-"), *end]  # As in [\w-.], where the dash is itself.
        elif start > end:
            raise ValueError(f"the range {first}-{last} is out of order")
        else:
            ranges.append((start[0][0], end[0][0]))
    return _invert(ranges) if body.startswith("^") else ranges


def _single(text: str) -> Ranges:
    """What one character or escape matches."""
    letter, rest = text[1:2], text[2:]
    if letter.lower() in _CLASSES or (letter in ("p", "P") and rest):
        ranges = _property(rest) if rest else _CLASSES[letter.lower()]
        return _invert(ranges) if letter.isupper() else ranges
    if not letter:
        code = ord(text)
    elif letter in _CONTROLS and not rest:
        code = _CONTROLS[letter]
    elif letter == "c" and rest:
        code = ord(rest) % 32
    elif letter == "u" and "\\u" in rest:
        code = ord(bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be"))
    elif letter in "ux" and rest:
        code = int(rest.strip("{}"), 16)
    elif letter.isascii() and letter.isalnum():
        raise ValueError(f"{text} cannot be translated")
    else:
        code = ord(letter)
    return [(code, code)]


@cache
def _property(name: str) -> Ranges:
    import regex

    try:
        runs = regex.finditer(rf"\p{name}+", "".join(map(chr, range(sys.maxunicode + 1))))
    except regex.error:
        raise ValueError(rf"\p{name} is unknown") from None
    return [(run.start(), run.end() - 1) for run in runs]


def _is_one_character(ranges: Ranges) -> bool:
    return len(ranges) == 1 and ranges[0][0] == ranges[0][1]


def _invert(ranges: Ranges) -> Ranges:
    gaps, start = [], 0
    for low, high in sorted(ranges):
        if low > start:
            gaps.append((start, low - 1))
        start = max(start, high + 1)
    return [*gaps, (start, sys.maxunicode)] if start <= sys.maxunicode else gaps


def _spell(ranges: Ranges) -> str:
    # JavaScript joins the escapes of a high and a low surrogate if they stand in that order.
    if _is_one_character(ranges) and not 0xD800 <= ranges[0][0] < 0xDC00:
        return _character(ranges[0][0])
    outside = _invert(ranges)
    if not ranges or not outside:
        return _ANY if ranges else r"[^\s\S]"
    negate = outside[-1][1] != sys.maxunicode
    items = [
        _character(low) if low == high else f"{_character(low)}-{_character(high)}"
        for low, high in reversed(outside if negate else _invert(outside))
    ]
    return f"[{'^' * negate}{''.join(items)}]"


def _character(code: int) -> str:
    character = chr(code)
    if code > 0xFFFF or (code < 0x80 and character.isalnum()):
        return character
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"
