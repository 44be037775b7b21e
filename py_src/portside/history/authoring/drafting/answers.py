"""What the author tells `portside bump`, because the schemas do not say it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from .... import codec, pointers
from ....errors import InvalidValueError
from ....project import ProjectError

Flag = Literal["--rename", "--default", "--drop"]
Tokens = tuple[str, ...]

EVERY = "*"


@dataclass(frozen=True)
class Option:
    """One option of the command line, as it was typed."""

    flag: Flag
    text: str

    def __str__(self) -> str:
        return f"{self.flag} {self.text}"


@dataclass(frozen=True)
class Answer:
    """An option as it reads from one place in the document: its paths start there."""

    flag: Flag
    path: Tokens
    option: Option | None
    """None for the renaming of a parent, which the pointers of another option only imply."""
    target: Tokens = ()
    json: str = ""
    is_anywhere: bool = False
    """True for a rename that is given as two bare names."""


Answers = tuple[Answer, ...]


def read_option(option: Option) -> list[Answer]:
    try:
        if option.flag == "--rename":
            return list(_renames(option))
        if option.flag == "--default":
            return [_default(option)]
        return [Answer(option.flag, pointers.split(option.text), option)]
    except ValueError as error:
        raise ProjectError(f"{option}: {error}") from None


def _renames(option: Option) -> Iterator[Answer]:
    if not option.text.startswith(("/", "=/")):
        old, _, new = option.text.partition("=")
        if not old or not new or new.startswith("/"):
            raise ValueError("write OLD=NEW with two pointers, such as /name=/title, or two names")
        yield Answer(option.flag, (old,), option, (new,), is_anywhere=True)
        return
    old, separator, new = option.text.partition("=/")
    if not separator or old == f"/{new}":
        raise ValueError("write OLD=NEW with two different pointers, such as /name=/title")
    sources, targets = (_between_stars(pointers.split(text)) for text in (old, f"/{new}"))
    if [*map(bool, sources[:-1])] != [*map(bool, targets[:-1])]:
        raise ValueError("a value cannot move into or out of a list or map: put * in both pointers")
    if sources[-1] and not targets[-1]:
        raise ValueError("a field cannot take the place of a whole item: write that in the porter")
    # /items/*/name=/rows/*/title renames the list, and then a field of each of its items.
    found, above = list[Answer](), Tokens()
    for source, target in zip(sources, targets, strict=True):
        if source != target:
            found.append(Answer(option.flag, above + source, None, above + target))
        above += (*target, EVERY)
    yield from (*found[:-1], replace(found[-1], option=option))


def _between_stars(path: Tokens) -> list[Tokens]:
    pieces = [Tokens()]
    for token in path:
        if token == EVERY:
            pieces.append(())
        else:
            pieces[-1] += (token,)
    return pieces


def _default(option: Option) -> Answer:
    # A field's name may hold "=" too, so the value starts at the first one that JSON follows.
    for split in (n for n, character in enumerate(option.text) if character == "="):
        pointer, text = option.text[:split], option.text[split + 1 :]
        try:
            codec.loads(text)
        except InvalidValueError:
            continue
        return Answer(option.flag, pointers.split(pointer), option, json=text)
    raise ValueError("""write POINTER=JSON. A string needs its quotes, as in '/title="New"'""")


def inside(answers: Iterable[Answer], *tokens: str) -> Answers:
    """The answers about a value that any of `tokens` leads to, as they read from that value."""
    found = []
    for answer in answers:
        if answer.is_anywhere:
            found.append(answer)
        elif answer.path and answer.path[0] in tokens:
            # A field is moved by its object, but an item is wrapped where it is.
            is_below = answer.path[1:] or answer.path == (EVERY,)
            stays = is_below and answer.target[1:] and answer.target[0] == answer.path[0]
            if answer.flag != "--rename" or stays:
                found.append(replace(answer, path=answer.path[1:], target=answer.target[1:]))
    return tuple(found)


def after_move(answer: Answer, source: Tokens, target: Tokens) -> Answer:
    """An answer about something inside a moved value may name that value as it was called."""

    def moved(path: Tokens) -> Tokens:
        is_inside = path[: len(source)] == source and path[len(source) :]
        is_new_name = path[: len(target)] == target and len(target) > len(source)
        return target + path[len(source) :] if is_inside and not is_new_name else path

    if answer.flag == "--default":  # It names a place in the new document.
        return answer
    if answer.path[: len(source)] == source:
        is_below = len(target) > len(source) and target[: len(source)] == source
        new_target = answer.target if is_below else moved(answer.target)
        return replace(answer, path=moved(answer.path), target=new_target)
    return answer
