"""`portside new`: register a domain."""

import json
import keyword
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ...chain import Chain
from ...errors import ChainError
from ...folders import SCHEMA_NAMES, STEP_FOLDER
from ...project import Project, ProjectError
from ...project.fixtures import read_json
from ...schemas import Schema
from ...stamps import Envelope, Field, Stamp
from ..state.app_modules import pyproject_following, schemas_in_modules
from ..state.exports import exported_schemas
from ..state.fields import Fields
from ..state.files import Scaffold, write_json, write_text
from ..state.lock import read_lock, update_lock
from ..state.snapshot import LIVE, take_snapshot
from ..state.stamping import StampAdmitter
from .freezing import frozen_source
from .samples import Samples, read_samples
from .stamp_choice import REDUX_DEFAULT, SPARE_POINTER, USUAL_POINTER, StampChoice, choose_stamp
from .steps import start_step

_PLACEHOLDER = {"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"}
_JTD_ONLY = {"optionalProperties", "elements", "values", "mapping"}
_NO_RULES = {"$schema", "$id", "$comment", "title", "description"}
_DECLARATION = """\
from portside import Chain, {kind}

chain = Chain.from_package(
    __name__,
    id="{id}",
    stamp={kind}({arguments}),
{floor})
"""


def new(
    project: Project,
    domain: str,
    schema: Path | None = None,
    version: int | None = None,
    *,
    module: str | None = None,
    infer: Sequence[Path] = (),
    stamp: str | None = None,
    envelope: str | None = None,
    jtd: bool = False,
) -> Scaffold:
    """The schema is that of a file, of the app's `module`, or inferred from sample files.

    With none of them, the domain gets the app's exported schema, or one to fill in.
    """
    folder = project.package_folder / _folder_name(domain)
    if any(state.id == domain for state in take_snapshot(project).require()):
        raise ProjectError(f"{domain} is registered: to change it, run `portside bump {domain}`")
    if folder.exists() or folder.with_suffix(".py").exists():
        raise ProjectError(f"{folder} is in the way of the domain {domain}")
    if jtd and (module or infer):
        raise ProjectError("--from and --infer give JSON Schema, so leave out --jtd")
    read_lock(project.root)  # Refuse a lock that cannot be updated before anything is written.
    try:
        floor = 0 if version == REDUX_DEFAULT else version or 0
        Chain(id=domain, stamp=Field(stamp or USUAL_POINTER), schema=True, floor=floor)
        samples = pyproject = None
        if infer:
            samples = read_samples(infer, stamp, envelope, is_stamped=version is not None)
            live = Schema(samples.schemas[0])
        elif module:
            module = _from_project(project, module)
            pyproject = pyproject_following(project, domain, module)
            live = Schema(schemas_in_modules(project, {domain: module})[domain])
        else:
            live = _read_schema(project, domain, schema, jtd)

        if samples and samples.stamp:
            choice = _as_sampled(samples, samples.stamp, version, is_asked=bool(stamp or envelope))
        elif envelope is not None:
            choice = StampChoice(Envelope(envelope), version or 0)
        else:
            choice = choose_stamp(domain, live, stamp, version)
        result = _write_domain(folder, domain, live, choice)
        if samples:
            _add_steps(project, domain, samples, choice.stamp, result)
        snapshot = take_snapshot(project)
        states = snapshot.require(domain)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, ChainError):
            raise ProjectError(str(error)) from None
        raise
    if pyproject:
        (project.root / "pyproject.toml").write_bytes(pyproject)
        result.written.append(project.root / "pyproject.toml")
    is_given = live.source is not _PLACEHOLDER
    # The author is meant to edit what was inferred or drafted, so the lock does not hold it yet.
    update_lock(project, snapshot, states, lambda name: name != LIVE or bool(infer) or not is_given)
    if not is_given:
        result.advice.append(f"Describe what the app stores in {folder.name}/{LIVE}.")
    return result


def _folder_name(domain: str) -> str:
    name = re.sub(r"[^a-z0-9]", "_", domain.lower())
    is_usable = name.isidentifier() and not keyword.iskeyword(name)
    return name if is_usable and not STEP_FOLDER.fullmatch(name) else f"domain_{name}"


def _from_project(project: Project, module: str) -> str:
    """MODULE#EXPORT with a path from the project's folder, which is the same on every machine."""
    file, _, name = module.rpartition("#")
    if not Path(file).is_file():
        return module
    return f"{Path(os.path.relpath(Path(file).resolve(), project.root)).as_posix()}#{name}"


def _read_schema(project: Project, domain: str, path: Path | None, jtd: bool) -> Schema:
    if path is None:
        source = exported_schemas(project).get(domain, _PLACEHOLDER)
    else:
        source, jtd = read_json(path), jtd or path.name.endswith(".jtd.json")
    if not jtd and isinstance(source, dict) and source.keys() & _JTD_ONLY:
        # As JSON Schema its keywords would be ignored, and anything would be valid.
        raise ProjectError(f"this is JSON Type Definition: run `portside new {domain}` with --jtd")
    schema = Schema(source, jtd=jtd)
    try:
        schema.check()
    except ChainError:
        if path is None or jtd:
            raise
        path = path.resolve()  # It may refer to files beside it, so copy their rules in.
        return Schema(frozen_source(Schema.from_file(path, Path(path.anchor))))
    says_something = not jtd and isinstance(source, dict) and source.keys() - _NO_RULES
    if says_something and all(
        rules.keys() <= {"description", "allOf", "$ref"} for rules in Fields(schema).rules_at(())
    ):
        raise ProjectError(
            "this has no rule at its top level, so anything would be valid: give the schema of "
            "one document, not a document itself or a collection of schemas"
        )
    return schema


def _as_sampled(
    samples: Samples, stamp: Stamp, version: int | None, *, is_asked: bool
) -> StampChoice:
    versions = range(samples.floor, samples.floor + len(samples.schemas))
    if isinstance(stamp, Envelope) and version and list(versions) == [0]:
        return StampChoice(stamp, version)  # The samples are the data, without their envelopes.
    seen = ", ".join(str(stamp.label(number)) for number in versions)
    if version is not None and version not in map(stamp.label, versions):
        raise ProjectError(f"the samples have the versions {seen}, so leave out --version")
    where = stamp.pointers[0] if stamp.pointers else "their envelopes"
    advice = f"The samples' versions, by {where}: {seen}."
    if not is_asked and version is None:
        advice += (
            " If the app counts something else there, delete the domain's folder and register it "
            f"again with --stamp {SPARE_POINTER}."
        )
    return StampChoice(stamp, samples.floor, advice)


def _write_domain(folder: Path, domain: str, live: Schema, choice: StampChoice) -> Scaffold:
    stamp, version, source = choice.stamp, choice.version, live.source
    if isinstance(stamp, Field):
        arguments = json.dumps(stamp.pointers[0])
        arguments += "" if stamp.missing is None else f", missing={stamp.missing}"
        arguments += f", labels={json.dumps([stamp.label(version)])}" if stamp.labels else ""
        if version != stamp.missing and choice.admits_version:
            source = StampAdmitter(live, stamp, version).source
    else:
        arguments = json.dumps(stamp.format)
    declaration = _DECLARATION.format(
        kind=type(stamp).__name__,
        id=domain,
        arguments=arguments,
        floor=f"    floor={version},\n" if version else "",
    )
    written = [
        write_text(folder / "__init__.py", declaration),
        write_json(folder / SCHEMA_NAMES[live.jtd], source),
    ]
    return Scaffold(written, [choice.advice] if choice.advice else [])


def _add_steps(
    project: Project, domain: str, samples: Samples, stamp: Stamp, result: Scaffold
) -> None:
    """The domain is at the oldest version. This takes it through the later ones, a step each."""
    for documents, source in zip(samples.documents, samples.schemas[1:], strict=False):
        (state,) = take_snapshot(project).require(domain)
        assert state.live is not None
        write_json(state.live_path, source)
        label = str(stamp.label(state.current + 1)) if stamp.labels else None
        step = start_step(project, domain, state.live, label, documents)
        result.written.extend(path for path in step.written if path not in result.written)
        result.advice.extend(step.advice)
    result.advice.append("Review what was inferred: a field that every sample has is required.")
    if len(samples.schemas) > 1:
        result.advice.append("The older samples are now fixtures, so remove what is private.")
