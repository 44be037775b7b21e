"""The label of a new version, for a domain that spells its versions with labels."""

import json
from typing import Any

from ...errors import ChainError, spell
from ...project import ProjectError
from ...stamps import Field, Stamp


def next_stamp(domain: str, stamp: Stamp, text: str | None) -> Stamp:
    """The stamp with the label that `--label` gave as `text`."""
    if not isinstance(stamp, Field) or stamp.labels is None:
        if text is not None:
            raise ProjectError(f"{domain} has no labels: run `portside bump {domain}`")
        return stamp
    last = stamp.label(len(stamp.labels) - 1)
    advice = f"run `portside bump {domain} --label LABEL` with the one that follows {spell(last)}"
    if text is None:
        raise ProjectError(f"{domain} spells its versions with labels: {advice}")
    try:
        labels = [*stamp.labels, _parse_label(text, last)]
        return Field(*stamp.pointers, missing=stamp.missing, labels=labels)
    except ChainError as error:
        raise ProjectError(f"{error}: {advice}") from None
    except ValueError:
        raise ProjectError(f"{text!r} is not spelled like the other labels: {advice}") from None


def _parse_label(text: str, like: Any) -> Any:
    """A label of the same kind as `like`. Several values are split by commas, or else by dots."""
    if isinstance(like, tuple):
        pieces = text.strip("()[]").split("," if "," in text else ".")
        return tuple(_parse_label(p.strip(), k) for p, k in zip(pieces, like, strict=True))
    return text if isinstance(like, str) else json.loads(text)
