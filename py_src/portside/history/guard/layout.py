"""Everything in the package belongs to a chain, and every chain can be guarded."""

from collections.abc import Iterator
from pathlib import Path

from ...folders import SCHEMA_NAMES, STEP_FOLDER
from ...project import Project
from ...project.findings import Finding
from ..state.snapshot import ProjectSnapshot


def layout_findings(project: Project, head: ProjectSnapshot) -> Iterator[Finding]:
    # A package that fails makes each module in it fail with the same words.
    yield from {finding.message: finding for finding in reversed(head.broken.values())}.values()
    for state in head.domains.values():
        assert state.chain is not None
        if state.folder is None and state.chain.steps:
            message = "steps that are built in code have no folder to freeze and no fixtures"
            fix = "move each to a vN folder and use Chain.from_package, then run `portside lock`"
            yield Finding("steps-in-code", state.id, state.source, message, fix)
        wanted = {id for part in state.chain.parts for id in part.domain_ids}
        for id in [] if head.broken else sorted(wanted - head.domains.keys()):
            message = f"the part domain {id} is not registered"
            fix = f"run `portside new {id}`"
            yield Finding("part-unregistered", state.id, state.source, message, fix)
    for folder in _orphans(project.package_folder, head):
        message = "this folder looks like a step or a domain, but no chain uses it"
        fix = "delete it, name a step vN, or register a domain with `portside new DOMAIN`"
        yield Finding("folder-orphaned", None, folder, message, fix)


def _orphans(package: Path, head: ProjectSnapshot) -> Iterator[Path]:
    domains = {state.folder for state in head.domains.values()}
    excused = {source.parent for source in head.broken}
    marks = (path for name in ("port.py", *SCHEMA_NAMES) for path in package.rglob(name))
    for folder in sorted({path.parent for path in marks} - domains):
        lineage = [folder, *folder.parents]
        in_step = any(STEP_FOLDER.fullmatch(f.name) and f.parent in domains for f in lineage)
        if in_step or excused.intersection(lineage):
            continue
        if (folder / "port.py").is_file() or not _is_fragment(folder, package):
            yield folder


def _is_fragment(folder: Path, package: Path) -> bool:
    """Whether another schema seems to refer to the one in this folder."""
    reference = f"{folder.name}/schema.json".encode() if folder != package else b"../schema.json"
    return any(reference in path.read_bytes() for path in package.rglob("*.json"))
