"""`portside sweep`."""

import argparse
import json
import pkgutil
import sys
from contextlib import closing, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..errors import shorten
from ..project import Project, ProjectError
from .commands import Commands
from .port import pointer

if TYPE_CHECKING:
    from ..server import Documents, Failure
    from ..server.sweeping.processes import Processes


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
    from ..server.sweeping.processes import Processes
    from ..server.sweeping.workers import all_cores

    project = Project(options.project)
    output = _Output(sys.stdout, options.format == "json")
    about_the_store = "table", "key", "column", "database", "pattern"
    names = {name: getattr(options, name) for name in about_the_store}
    try:
        with (
            redirect_stdout(sys.stderr),  # A porter's print() must not end up in the report.
            open_store(options.store, **names) as store,
            closing(Processes(options.workers or all_cores())) as pool,
        ):
            chain = project.chain(options.domain)
            if options.hook or options.policy:
                sys.path += [str(Path.cwd()), str(project.root)]  # The app's own modules are there.
            if options.undo is None and options.forget is None and not options.scheduler:
                # The store has not connected yet, and the app's own code has not been imported.
                pool.start(1, may_fork=True)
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
            if options.undo is not None:
                return _undo(project, documents, options, output)
            return _sweep(project, documents, pool, options, output)
    except StoreError as error:
        raise ProjectError(str(error)) from None


def _sweep(
    project: Project,
    documents: "Documents",
    pool: "Processes",
    options: argparse.Namespace,
    output: "_Output",
) -> int:
    from tqdm import tqdm

    from ..server import sweep
    from ..server.sweeping.watch import TIME_LIMIT

    if options.evidence and (options.evidence.is_dir() or not options.evidence.parent.is_dir()):
        raise ProjectError(f"--evidence needs a file in a folder that exists: {options.evidence}")
    tqdm.monitor_interval = 0  # The bar is redrawn after each range, so it needs no thread.
    with tqdm(unit=" records", disable=None, leave=False, miniters=1) as bar:

        def on_progress(done: int, total: int) -> None:
            bar.total = max(done, total)
            bar.update(done - bar.n)

        def on_failure(failure: "Failure") -> None:
            bar.clear()
            output.failure(failure)

        summary = sweep(
            documents,
            write=options.write,
            workers=pool,
            scheduler=options.scheduler,
            time_limit=options.time_limit or TIME_LIMIT,
            on_failure=on_failure,
            on_progress=on_progress,
        )
    output.finish(summary.to_json(), list(summary.lines()))
    if summary.stopped:
        print(f"portside: the sweep did not finish: {summary.stopped}", file=sys.stderr)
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

    runs, deleted = Runs(documents).ids(), []

    @cache
    def withdraw_evidence() -> None:
        """This comes before the first write, because the undo may be interrupted after it."""
        folder = _evidence_file(project, options.domain, "").parent
        for path in folder.glob(f"{options.domain}-*.json"):
            with suppress(ProjectError):  # Another file must not leave false evidence standing.
                evidence = Evidence.read(path)
                # Its run tells the store too, which may have had another address then.
                is_ours = evidence.store == documents.store.name or evidence.run_id in runs
                if is_ours and evidence.domain == options.domain:
                    path.unlink()
                    deleted.append(f"  deleted {path}")

    run_id = options.undo or None
    undone = undo(documents, run_id, on_failure=output.failure, before_write=withdraw_evidence)
    lines = [
        f"Run {undone.run_id}: {undone.restored} restored, {undone.failed} failed, "
        f"{undone.left} left as they are (edited, deleted or restored since)"
    ]
    if undone.restored:
        lines.append("Earlier evidence for this store no longer holds.")
    output.finish(vars(undone), lines + deleted)
    if not undone.ok and not undone.failed:
        kept = ", ".join(runs)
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
