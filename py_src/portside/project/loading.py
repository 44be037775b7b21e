"""Explain why a module of the porter package does not import."""

import traceback
from pathlib import Path

from ..errors import ChainError, OutsideReferenceError, StepGapError, StrayFolderError
from .findings import Finding, FindingId

_KNOWN_CAUSES: dict[type[BaseException], tuple[FindingId, str]] = {
    StepGapError: ("step-gap", "restore the missing step with git, or renumber a new one"),
    StrayFolderError: ("folder-orphaned", "rename or delete the folder, or put the floor back"),
    OutsideReferenceError: ("frozen-schema-reference", "restore the schema that was frozen"),
}


def describe_import_error(module: str, error: BaseException) -> str:
    if isinstance(error, ChainError):
        return str(error)
    if isinstance(error, SyntaxError) and error.filename:
        text, file, line = error.msg, error.filename, error.lineno
    else:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        text, file, line = str(error), frame.filename, frame.lineno
    where = "" if file.startswith("<") else f" ({file}:{line})"
    return f"importing {module} raised {type(error).__name__}: {text}{where}"


def load_failure(module: str, source: Path, error: BaseException) -> Finding:
    # An error is raised anew at each level that adds a name to it, so look for the first one.
    cause = error
    while type(cause) not in _KNOWN_CAUSES and cause.__context__:
        cause = cause.__context__
    id, first = _KNOWN_CAUSES.get(type(cause), ("chain-invalid", "mend it"))
    message = describe_import_error(module, error)
    return Finding(id, None, source, message, f"{first}, then run `portside check`")
