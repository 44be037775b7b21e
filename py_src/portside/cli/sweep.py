"""`portside sweep`."""

import argparse
import json
import os
import pkgutil
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..errors import shorten
from ..project import Project, ProjectError
from .commands import Commands
from .port import pointer

if TYPE_CHECKING:
    from ..server import Documents, Failure


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "sweep", help="port every record of a store (a dry run by default)"
    )
    add = parser.add_argument
    add("domain", metavar="DOMAIN")
    add(
        "store",
        metavar="STORE",
        help="sqlite:///FILE, postgresql://..., mongodb://..., a Cosmos DB connection string, "
        "a folder of JSON files, or env:NAME for an address in the environment",
    )
    add("--table", "--collection", "--container", metavar="NAME", help="where the records are")
    add("--key", metavar="COLUMN", help="the column that names a row (default: id)")
    add(
        "--column",
        "--field",
        metavar="NAME",
        help="where the document is (default: doc in SQL, else the whole record)",
    )
    add("--database", metavar="NAME", help="for Cosmos DB and MongoDB")
    add(
        "--pattern",
        metavar="GLOB",
        help="a folder's files (default: *.json; **/ enters subfolders)",
    )
    add("--at", metavar="POINTER", default="", type=pointer, help="port only the value there")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--write", action="store_true", help="port the records, and keep their originals")
    action("--undo", metavar="RUN", nargs="?", const="", help="undo a run (default: the latest)")
    action("--forget", metavar="RUN", help="delete the originals of a run")
    add("--hook", metavar="MODULE:NAME", help="a function that sees, edits or refuses each write")
    add("--policy", metavar="MODULE:NAME", help="a Policy, whose passed-by records are left alone")
    add("--evidence", metavar="FILE", type=Path, help="default with --write: under sweeps/")
    add("--time-limit", metavar="SECONDS", type=seconds, help="for one record (default: 10)")
    add("--format", choices=("text", "json"), default="text")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--workers", metavar="N", type=count, help="processes (default: one for each core)")
    where("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.set_defaults(run=run)


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise ValueError(text)
    return float(text)


def run(options: argparse.Namespace) -> int:
    from ..server import Documents, Policy, StoreError, forget, open_store

    project = Project(options.project)
    output = _Output(sys.stdout, options.format == "json")
    about_the_store = "table", "key", "column", "database", "pattern"
    names = {name: getattr(options, name) for name in about_the_store}
    try:
        # A porter's print() must not end up in the report.
        with redirect_stdout(sys.stderr), open_store(options.store, **names) as store:
            chain = project.chain(options.domain)
            if options.hook or options.policy:
                sys.path += [str(Path.cwd()), str(project.root)]  # They are the app's own code.
            hook, policy = _load(options.hook), _load(options.policy)
            policy = policy() if isinstance(policy, type) else policy
            if not isinstance(policy, Policy | None) or not (hook is None or callable(hook)):
                raise ProjectError("--hook must name a function, and --policy a Policy")
            documents = Documents(
                store, chain, at=options.at, parts=project.chains, policy=policy, hook=hook
            )
            if options.forget is not None:
                forget(documents, options.forget)
                output.finish({"forgotten": options.forget}, ["The originals are deleted."])
                return 0
            action = _sweep if options.undo is None else _undo
            return action(project, documents, options, output)
    except StoreError as error:
        raise ProjectError(str(error)) from None


def _sweep(
    project: Project, documents: "Documents", options: argparse.Namespace, output: "_Output"
) -> int:
    from tqdm import tqdm

    from ..server import sweep
    from ..server.sweeping.watch import TIME_LIMIT
    from ..server.sweeping.workers import all_cores

    if options.evidence and (options.evidence.is_dir() or not options.evidence.parent.is_dir()):
        raise ProjectError(f"--evidence needs a file in a folder that exists: {options.evidence}")
    with tqdm(unit=" records", disable=None, leave=False) as bar:

        def on_progress(done: int, total: int) -> None:
            bar.total = max(done, total)
            bar.update(done - bar.n)

        def on_failure(failure: "Failure") -> None:
            bar.clear()
            output.failure(failure)

        summary = sweep(
            documents,
            write=options.write,
            workers=options.workers or all_cores(),
            scheduler=options.scheduler,
            time_limit=options.time_limit or TIME_LIMIT,
            on_failure=on_failure,
            on_progress=on_progress,
        )
    output.finish(summary.to_json(), list(summary.lines()))
    if summary.stopped:
        print(f"portside: the sweep did not finish: {summary.stopped}", file=sys.stderr)
    if summary.stopped and not summary.evidence.records and os.path.isdir(options.store):
        print("portside: --pattern chooses a folder's files (default: *.json)", file=sys.stderr)
    if options.evidence or options.write:
        path = options.evidence or _evidence_file(project, options.domain, summary.evidence.run_id)
        path.parent.mkdir(exist_ok=True)
        summary.evidence.write(path)
        print(f"The evidence is in {path}", file=sys.stderr)
    return 0 if summary.ok else 1


def _undo(
    project: Project, documents: "Documents", options: argparse.Namespace, output: "_Output"
) -> int:
    from ..project.evidence import Evidence
    from ..server import undo
    from ..server.sweeping.runs import Runs

    undone = undo(documents, options.undo or None, on_failure=output.failure)
    lines = [
        f"Run {undone.run_id}: {undone.restored} restored, {undone.failed} failed, "
        f"{undone.left} left as they are (edited, deleted or restored since)"
    ]
    if undone.restored:
        lines.append("Earlier evidence for this store no longer holds.")
        pattern = f"{options.domain}-*.json"
        for path in _evidence_file(project, options.domain, "").parent.glob(pattern):
            with suppress(ProjectError):  # Another file must not leave false evidence standing.
                evidence = Evidence.read(path)
                if (evidence.domain, evidence.store) == (options.domain, documents.store.name):
                    path.unlink()
                    lines.append(f"  deleted {path}")
    output.finish(vars(undone), lines)
    if not undone.ok and not undone.failed:
        kept = ", ".join(Runs(documents).ids())
        print(f"portside: nothing was restored. Originals are kept of: {kept}", file=sys.stderr)
    return 0 if undone.ok else 1


def _evidence_file(project: Project, domain: str, run_id: str) -> Path:
    return project.root / "sweeps" / f"{domain}-{run_id}.json"


def _load(name: str | None) -> Any:
    try:
        return pkgutil.resolve_name(name) if name else None
    except Exception as error:
        raise ProjectError(f"{name} cannot be loaded: {type(error).__name__}: {error}") from None


class _Output:
    """Failures are printed as they are found, so that memory does not grow with them."""

    def __init__(self, stream: TextIO, as_json: bool) -> None:
        self._stream, self._as_json, self._started = stream, as_json, False

    def failure(self, failure: "Failure") -> None:
        from ..server.stores.errors import spell_key

        if self._as_json:
            self._stream.write(",\n" if self._started else '{"failures": [\n')
            self._stream.write(json.dumps(failure._asdict(), default=str))
            self._started = True
        else:
            where = f" at {shorten(failure.path, 200)}" if failure.path else ""
            line = f"{spell_key(failure.key)}: {failure.status}{where}: {failure.message}"
            print(line, file=self._stream, flush=True)

    def finish(self, summary: dict[str, Any], lines: list[str]) -> None:
        if self._as_json:
            start = "\n" if self._started else '{"failures": ['
            lines = [f"{start}], {json.dumps(summary).removeprefix('{')}"]
        print(*lines, sep="\n", file=self._stream, flush=True)
