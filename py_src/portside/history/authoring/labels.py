"""The label of a new version, for a domain that spells its versions with labels."""

import json
from typing import Any

from ...errors import ChainError, spell
from ...labels import Range
from ...project import ProjectError
from ...stamps import Field, Stamp


def next_stamp(domain: str, stamp: Stamp, text: str | None) -> Stamp:
    """The stamp with the label that `--label` gave as `text`."""
    if not isinstance(stamp, Field) or stamp.labels is None:
        if text is not None:
            raise ProjectError(f"{domain} has no labels: run `portside bump {domain}`")
        return stamp
    last = stamp.label(len(stamp.labels) - 1)
    is_range = isinstance(declared := stamp.labels[-1], Range)
    which = (
        f"one from {spell(declared.below)} on"
        if is_range
        else f"the one that follows {spell(last)}"
    )
    advice = f"run `portside bump {domain} --label LABEL` with {which}"
    if text is None:
        raise ProjectError(f"{domain} spells its versions with labels: {advice}")
    try:
        labels = [*stamp.labels, _parse_label(text, last)]
        return Field(*stamp.pointers, missing=stamp.missing, labels=labels)
    except ChainError as error:
        raise ProjectError(f"{error}: {advice}") from None
    except ValueError:
        raise ProjectError(f"{text!r} is not spelled like the other labels: {advice}") from None


def range_advice(stamp: Stamp, version: int) -> list[str]:
    """An app that stores its release number needs a range, but only its author knows the end."""
    if not stamp.labels or not isinstance(stamp.labels[version - 1], Range):
        return []
    if isinstance(label := stamp.labels[version], Range):
        return []
    return [
        f"The new version is {spell(label)} exactly. If later releases store their own number, "
        f"make that label Range({json.dumps(label)}, below=...) in __init__.py."
    ]


def _parse_label(text: str, like: Any) -> Any:
    """A label of the same kind as `like`. Several values are split by commas, or else by dots."""
    if isinstance(like, tuple):
        pieces = text.strip("()[]").split("," if "," in text else ".")
        return tuple(_parse_label(p.strip(), k) for p, k in zip(pieces, like, strict=True))
    return text if isinstance(like, str) else json.loads(text)
