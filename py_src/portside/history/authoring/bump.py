"""`portside bump`: freeze the schema that the base has, and start the step from it."""

import json
from pathlib import Path
from typing import Any

from ... import values
from ...errors import ChainError, spell
from ...project import Project, ProjectError
from ...project.contract import UNWRITTEN
from ...project.references import inline
from ...schemas import Schema
from ...stamps import Field, Stamp
from ..state.comparison import compare
from ..state.diff import schema_changes
from ..state.files import Scaffold, write_json, write_text
from ..state.lock import read_lock, update_lock
from ..state.snapshot import LIVE, DomainState, take_snapshot
from .declaration import with_label
from .stamping import StampAdmitter

_SKELETON = """\
from portside import Document, Report, porter


# If anything is dropped, defaulted or approximated: declare "potentially-lossy", report it with
# report.warning(code, path=...), and describe the fallback in a docstring.
@porter(quality="lossless")
def port(doc: Document, report: Report) -> Document:
    # From version {old} to {new}. The runner writes the stamp.
{changes}
    raise NotImplementedError("{unwritten}")
"""


def bump(
    project: Project, domain: str, base: str | None = None, label: str | None = None
) -> Scaffold:
    """If the branch already has its step, only the frozen schema and the lock are refreshed."""
    with compare(project, base) as comparison:
        (new,) = comparison.head.require(domain)
        old, name = comparison.shipped.get(domain), comparison.base.name
        if old is None:
            raise ProjectError(
                f"{domain} is not in {name} yet, so its schema can be edited without a step. "
                f"To freeze the schema as you last committed it, run "
                f"`portside bump {domain} --base HEAD`"
            )
        if new.folder is None:
            raise ProjectError(f"{domain} is built in code: use Chain.from_package to have steps")
        if old.live is None or not new.floor <= old.current <= new.current:
            raise ProjectError(f"{domain} does not follow on from {name}: run `portside check`")
        read_lock(project.root)  # Refuse a lock that cannot be updated before anything is written.
        if new.current == old.current:
            result = _start_step(new, old.live, label)
        else:
            result = _refresh_step(new, old, old.live)

    def is_unverified(name: str) -> bool:
        step, _, inside = name.partition("/")
        is_new = bool(inside) and int(step[1:]) >= old.current
        return name == LIVE or (is_new and inside != LIVE)

    snapshot = take_snapshot(project)
    update_lock(project, snapshot, snapshot.require(domain), is_unverified)
    return result


def frozen_source(schema: Schema) -> Any:
    """As it was written, unless it has references: then in draft 7, with them inlined."""
    has_references = not schema.jtd and '"$ref"' in json.dumps(schema.source)
    return inline(schema.draft7) if has_references else schema.source


def _start_step(state: DomainState, shipped: Schema, label: str | None) -> Scaffold:
    assert state.chain is not None and state.live is not None
    version, folder = state.current, state.path(f"v{state.current}")
    stamp = _next_stamp(state.id, state.chain.stamp, label)
    declaration = with_label(state.source, stamp.label(version + 1)) if stamp.labels else None
    admitter = StampAdmitter(state.live, stamp, version + 1) if isinstance(stamp, Field) else None
    changes = schema_changes(shipped, state.live) or ["The schema has not changed."]
    skeleton = _SKELETON.format(
        old=spell(stamp.label(version)),
        new=spell(stamp.label(version + 1)),
        changes="\n".join(f"    # - {change}" for change in changes),
        unwritten=UNWRITTEN,
    )

    written = [_freeze(folder, shipped), write_text(folder / "port.py", skeleton)]
    (folder / "fixtures").mkdir(exist_ok=True)
    for output in sorted(state.path(f"v{version - 1}").glob("fixtures/*.after.json")):
        written.append(folder / "fixtures" / f"{output.name.removesuffix('after.json')}before.json")
        written[-1].write_bytes(output.read_bytes())
    advice = [f"Write the porter in v{version}/port.py."]
    if len(written) == 2:
        advice.append(f"Save a stored document as v{version}/fixtures/NAME.before.json.")
    if declaration:
        state.source.write_bytes(declaration)
        written.append(state.source)
    if admitter and not values.same(admitter.source, state.live.source):
        written.append(write_json(state.live_path, admitter.source))
    if admitter and not admitter.complete:
        advice.append(f"Make sure that the schema admits the stamp {stamp.label(version + 1)!r}.")
    return Scaffold(written, [*advice, f"Then run `portside record {state.id}`."])


def _refresh_step(state: DomainState, old: DomainState, shipped: Schema) -> Scaffold:
    name, written = f"v{old.current}/{LIVE}", []
    if state.files[name] != old.files[LIVE]:
        state.path(name).unlink()
        written.append(_freeze(state.path(f"v{old.current}"), shipped))
    advice = (
        f"This branch already has the step from version {old.current}, and it can be edited "
        f"until it is merged. Then run `portside record {state.id}`."
    )
    return Scaffold(written, [advice])


def _freeze(folder: Path, schema: Schema) -> Path:
    return write_json(folder / ("schema.jtd.json" if schema.jtd else LIVE), frozen_source(schema))


def _next_stamp(domain: str, stamp: Stamp, text: str | None) -> Stamp:
    if not isinstance(stamp, Field) or stamp.labels is None:
        if text is not None:
            raise ProjectError(f"{domain} has no labels: run `portside bump {domain}`")
        return stamp
    last = stamp.labels[-1]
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
