"""Seeded patterns, judged by Node's own RegExp."""

import random

from tests.cases.groups import Group, ask_node

_CHARACTERS = "aZ_7 -.$\\[]\n\r\t\x00\x08\x1c\x85\xa0\u2028\ufeffé٣\u017f😀\ud800\udc00"
_ATOMS = r"""
    a Z 7 é 😀 - . \. \$ \\ \/ \[ \{ \d \D \w \W \s \S \n \t \0 \cJ \x1c \u2028 \u{1F600}
    \ud83d\ude00 \u{d800} \u{dc00} \p{L} \P{Lu} \p{Nd} \p{Script=Latin} [a-z] [^a] [] [^] [\b] [$.]
    [\]\\] [[] [a-] [-a] [\-] [^\W\d] [\s\S] [^\S\n] [\w.-] [&&] [~~] [a||] [😀-🙏] [^😀]
    [\0-\x1f] [\p{L}\d] [^\p{L}] [\ud800-\udbff] [\u{d800}\u{dc00}] [\0-\uffff]
""".split()  # noqa: SIM905
_QUANTIFIERS = ["", "", "", "", "*", "+", "?", "*?", "{2}", "{0}", "{1,}", "{0,2}"]


def _pattern(rng, depth=2):
    pieces = []
    for _ in range(rng.randint(0 if depth < 2 else 1, 3)):
        match rng.randrange(10 if depth else 7):
            case 0 | 1:
                pieces.append(rng.choice(["^", "$", "$", r"\b", r"\B", "|"]))
            case 7:
                opening = rng.choice(["(", "(?:", f"(?<n{rng.getrandbits(40)}>"])
                pieces.append(f"{opening}{_pattern(rng, depth - 1)}){rng.choice(_QUANTIFIERS)}")
            case 8:
                pieces.append(f"{rng.choice(['(?=', '(?!'])}{_pattern(rng, depth - 1)})")
            case 9:
                pieces.append(f"{rng.choice(['(?<=', '(?<!'])}{rng.choice(_ATOMS)})")
            case _:
                pieces.append(rng.choice(_ATOMS) + rng.choice(_QUANTIFIERS))
    return "".join(pieces)


def pattern_groups(count, *, each_atom=True):
    rng = random.Random(0)
    sources = [f"^{atom}$" for atom in _ATOMS if each_atom]
    sources += [rng.choice(["{}", "^(?:{})$"]).format(_pattern(rng)) for _ in range(count)]
    mixed = ["".join(rng.choices(_CHARACTERS[:-1], k=rng.randint(2, 4))) for _ in range(20)]
    texts = ["", "aa", "a\n", "\na", "a Z", "\U00010000", *_CHARACTERS, *mixed]
    answers = ask_node("patterns", {"sources": sources, "texts": texts})
    return [
        Group(f"pattern {source!r}", {"pattern": source}, texts, verdicts)
        for source, verdicts in zip(sources, answers, strict=True)
    ]
