"""Live schemas that the app owns, which its `export` command prints or its modules hold."""

import shlex
import shutil
import subprocess
import sys
from typing import Any

from ... import codec, pointers
from ...errors import InvalidValueError, quote, shorten
from ...project import Project, ProjectError
from ...schemas import Schema
from ...stamps import Field
from .app_modules import followed_modules, schemas_in_modules
from .diff import schema_changes, schema_diff
from .fields import Fields
from .shapes import read_shape
from .snapshot import DomainState
from .stamping import StampAdmitter

STALE_STAMP_REMEDY = (
    "put the new version there, or allow any number (or any text, for labels such as 1.2) so "
    "that no later bump needs this edit"
)
_TIMEOUT_SECONDS = 300


def exported_schemas(project: Project) -> dict[str, Any]:
    """By domain id. It is empty if the app exports none."""
    return _printed_schemas(project) | schemas_in_modules(project, followed_modules(project))


def drift(state: DomainState, source: Any) -> list[str]:
    """How the app's schema differs from the live one. It need not know of the stamp."""
    assert state.live is not None
    exported = _as_schema(state, source)
    changes = schema_changes(state.live, exported)
    stamp = state.chain.stamp if state.chain else None
    if not changes or not isinstance(stamp, Field):
        return changes
    if any(Fields(exported).mentions(pointers.split(pointer)) for pointer in stamp.pointers):
        # The app may allow more stamps than the live schema, but it must allow the current one.
        found = schema_diff(state.live, exported)
        is_only_looser = all(c.pointer in stamp.pointers and not c.breaks for c in found)
        return [] if found and is_only_looser else changes
    return schema_changes(state.live, _as_schema(state, as_live(state, source)))


def stale_stamp(state: DomainState, source: Any) -> str | None:
    """Say so if the app's schema still pins the stamp to the version before the current one.

    Portside cannot overlook that, because the app's own parser would reject every ported document.
    """
    stamp = state.chain.stamp if state.chain else None
    if not isinstance(stamp, Field) or state.current == state.floor:
        return None
    fields = Fields(_as_schema(state, source))
    labels = (stamp.label(version) for version in (state.current - 1, state.current))
    rows = (label if isinstance(label, tuple) else (label,) for label in labels)
    for pointer, earlier, now in zip(stamp.pointers, *rows, strict=True):
        described = fields.rules_at(pointers.split(pointer))
        allowed = [member for rules in described for member in rules.get("enum", ())]
        is_open = any("type" in rules and "enum" not in rules for rules in described)
        if earlier in allowed and now not in allowed and not is_open:
            listed = " or ".join(dict.fromkeys(map(quote, allowed)))
            return (
                f"the app's schema allows only {listed} at {pointer}, but documents now have "
                f"{quote(now)} there"
            )
    return None


def forbidden_stamp(state: DomainState, source: Any) -> str | None:
    """The stamp's pointer, if documents have just gained a stamp that the app's schema forbids."""
    stamp = state.chain.stamp if state.chain else None
    if not isinstance(stamp, Field) or state.current - 1 != stamp.missing:
        return None
    pointer, objects = (
        stamp.pointers[0],
        read_shape(_as_schema(state, source).draft7).of_kind("object"),
    )
    return None if all(one.allows(pointers.split(pointer)[0]) for one in objects) else pointer


def as_live(state: DomainState, source: Any) -> Any:
    """The app's schema, with room for the stamp of the current version."""
    stamp = state.chain.stamp if state.chain else None
    if not isinstance(stamp, Field) or state.current == stamp.missing:
        return source
    return StampAdmitter(_as_schema(state, source), stamp, state.current).source


def _as_schema(state: DomainState, source: Any) -> Schema:
    assert state.live is not None
    schema = Schema(source, jtd=state.live.jtd)
    schema.name = f"the exported schema of {state.id}"
    schema.check()
    return schema


def _printed_schemas(project: Project) -> dict[str, Any]:
    if "export" not in project.settings:
        return {}
    command = project.settings["export"]
    try:
        program, *rest = _words(command) if isinstance(command, str) else command
        # Windows would look for a relative path in our own folder, and not in the project's.
        is_path = "/" in program or "\\" in program
        done = subprocess.run(
            [shutil.which(str(project.root / program) if is_path else program) or program, *rest],
            cwd=project.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, TypeError, ValueError, subprocess.TimeoutExpired) as error:
        raise ProjectError(f"the export command {command!r} could not run: {error}") from None
    if done.returncode:
        said = shorten(done.stderr.decode(errors="replace").strip()[-500:], 500)
        raise ProjectError(f"the export command ended with status {done.returncode}: {said}")
    try:
        exported = codec.loads(codec.decode(done.stdout))
    except InvalidValueError as error:
        raise ProjectError(f"the export command's output {error.violation.message}") from None
    if not isinstance(exported, dict) or not exported:
        raise ProjectError("the export command must print an object of schemas by domain id")
    return exported


def _words(command: str) -> list[str]:
    if sys.platform != "win32":
        return shlex.split(command)
    # On Windows a backslash separates folders, and escapes nothing but a double quote.
    lexer = shlex.shlex(command.replace('\\"', "\0"), posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return [word.replace("\0", '"') for word in lexer]
