"""Every tool calls a porter through here, which limits its time and captures what it prints."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any, TypeVar

from .. import values
from ..chain import Chain
from ..errors import PortingValidationError
from ..hop import hop
from .time_limit import within_time_limit

_T = TypeVar("_T")


@dataclass(frozen=True)
class StepResult:
    """What belongs in a fixture's `after` and `issues` files."""

    document: Any
    issues: list[dict[str, Any]]


def run_step(chain: Chain, version: int, document: Any, name: object = None) -> StepResult:
    """Validate a document of `version`, and take a copy of it one hop. Raises PortingError."""
    if violations := chain.schema_of(version).errors(document):
        raise PortingValidationError(chain.id, chain.stamp.label(version), violations)
    copy = values.copy(document)
    ported, issues = run_porters(lambda: hop(chain, version, copy), name)
    return StepResult(ported, [issue.to_json() for issue in issues])


def run_porters(work: Callable[[], _T], name: object = None) -> _T:
    """Call `work`, which ports one document. Raises EndlessPorterError if it does not end.

    `name` says which document it is. A generated one has no name, and what a porter prints for
    it is discarded, since there are thousands of them.
    """
    with captured_output(discard=name is None):
        return within_time_limit(work, name or "a generated document")


@contextmanager
def captured_output(*, discard: bool = False) -> Iterator[None]:
    """Send what a project's code prints to standard error, where it cannot spoil a report.

    No bytecode is written either, because Python could take it for that of a later, quick edit.
    """
    previous, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    target = io.StringIO() if discard else sys.stderr
    try:
        with redirect_stdout(target), redirect_stderr(target):
            yield
    finally:
        sys.dont_write_bytecode = previous
