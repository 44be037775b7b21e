"""Draw numbers and strings: ordinary ones, awkward ones, and those at the edge of a rule."""

import math
import re
from fractions import Fraction
from random import Random

from ...schemas.patterns import portable_pattern
from .patterns import parse, spell
from .rules import DeadEndError, Rules, given

_INTEGERS = (0, 1, -1, 2, 3, 7, 10, 42, 100, 255, -40, 1000, 65_536, 1_700_000_000)
_FRACTIONS = (0.1, 0.2, 0.3, 0.5, -0.5, 0.7, 1.5, 2.5, 0.001, 3.14159, 99.99, -273.15, 1234.5678)
_LARGEST = 2**53 - 1
"""zod gives every integer this bound. Real data is never near it, so it is not tried as an edge."""
_STRINGS = (
    *("", "a", "Plan", "two words", "UPPER", "camelCase", " padded ", "0", "12", "1.5", "a,b"),
    *("a/b.c-d_e", "line\nbreak", "Straße été", "日本語", "🙂", "\"quoted\" <b> & 'more' \\"),
    "A longer text, such as a user might write to describe a piece of work to someone else.",
)
_LONGEST = 100_000
_TRIES = 30


def draw_number(rules: list[Rules], random: Random, kind: str, wish: int | None) -> float:
    """An "integer", or a "number" with a fraction. It is `wish` or near it, if the rules allow."""
    above, below = given(rules, "exclusiveMinimum"), given(rules, "exclusiveMaximum")
    low = max([-_LARGEST, *given(rules, "minimum"), *above])
    high = min([_LARGEST, *given(rules, "maximum"), *below])
    steps = [Fraction(str(step)) for step in given(rules, "multipleOf")]
    steps += [Fraction(1)] if kind == "integer" else []
    edges = [edge for edge in (low, high) if abs(edge) < _LARGEST]
    if steps:
        step = Fraction(
            math.lcm(*(s.numerator for s in steps)), math.gcd(*(s.denominator for s in steps))
        )
        near_edges = [Fraction(edge) // step + nudge for edge in edges for nudge in (0, 1, -1)]
        multiples = [count * step for count in (wish or 0, *_INTEGERS, *near_edges)]
        candidates = [int(n) if n.denominator == 1 else float(n) for n in multiples]
    else:
        inside = [edge + nudge for edge in edges for nudge in (0, 0.25, -0.25)]
        candidates = [(wish or 0) + 0.5, *_FRACTIONS, *inside, low / 2 + high / 2]
    fitting = [n for n in candidates if low <= n <= high and n not in above and n not in below]
    if not fitting:
        raise DeadEndError
    return random.choice(fitting) if wish is None else fitting[0]


def draw_string(rules: list[Rules], random: Random, wish: str | None) -> str:
    shortest = int(max(given(rules, "minLength"), default=0))
    longest = int(min([_LONGEST, *given(rules, "maxLength")]))
    patterns = [portable_pattern(pattern) for pattern in given(rules, "pattern")]
    if shortest > longest:
        raise DeadEndError
    if not patterns:
        return (wish or random.choice(_STRINGS)).ljust(shortest, "x")[:longest]
    # Only texts that are spelled from a pattern are tried: it could take for ever on others.
    for attempt in range(_TRIES):
        repeats = (attempt % 2 * shortest, max(4, shortest))
        text = spell(parse(random.choice(patterns)), random, repeats, plain=wish is not None)
        if shortest <= len(text) <= longest and all(re.search(p, text) for p in patterns):
            return text
    raise DeadEndError
