"""A project's domains as its files have them, even when some of them do not load."""

import importlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ...chain import Chain
from ...errors import ChainError
from ...folders import SCHEMA_NAMES, schema_file, step_folders
from ...project import Project, ProjectError
from ...project.findings import Finding
from ...project.loading import load_failure
from ...project.project import module_names
from ...project.runner import captured_output
from ...schemas import Schema
from . import fingerprints

LIVE = "schema.json"
_NO_ISSUES = fingerprints.of_value([])


@dataclass
class DomainState:
    id: str
    source: Path
    """The file that defines the chain."""
    folder: Path | None
    """None for a chain that was built in code."""
    floor: int
    current: int
    live: Schema | None
    """This and `chain` may be None for a domain of the base that no longer loads."""
    chain: Chain | None = None

    @property
    def live_path(self) -> Path:
        return self.path(LIVE)

    def path(self, name: str) -> Path:
        """Find the file for a name in `files`, where a JTD schema is called schema.json too."""
        if self.folder is None:
            return self.source
        path = self.folder / name
        jtd = path.with_name(SCHEMA_NAMES[1])
        return jtd if path.name == LIVE and jtd.is_file() else path

    @cached_property
    def files(self) -> dict[str, str]:
        """The fingerprint of the live schema, and of each file that makes up a step."""
        found = {LIVE: fingerprints.of_schema(self.live.draft7)} if self.live else {}
        for version, folder in step_folders(self.folder).items() if self.folder else ():
            for path in sorted(folder.rglob("*")):
                name = f"v{version}/{path.relative_to(folder).as_posix()}"
                if "/." in name or path.suffix not in (".py", ".json") or not path.is_file():
                    continue
                if path.parent == folder and path.name in SCHEMA_NAMES:
                    found[f"v{version}/{LIVE}"] = self._frozen_fingerprint(version, path)
                elif path.suffix == ".py":
                    found[name] = fingerprints.of_python(path.read_bytes())
                else:
                    found[name] = fingerprints.of_json(path.read_bytes())
        return {n: p for n, p in found.items() if p != _NO_ISSUES or not n.endswith(".issues.json")}

    def step_files(self, version: int) -> dict[str, str]:
        return {name: p for name, p in self.files.items() if name.startswith(f"v{version}/")}

    def _frozen_fingerprint(self, version: int, path: Path) -> str:
        try:
            schema = self.chain.schema_of(version) if self.chain else None
            return fingerprints.of_schema((schema or Schema.from_file(path, path.parent)).draft7)
        except ChainError:
            return fingerprints.of_json(path.read_bytes())


@dataclass
class ProjectSnapshot:
    domains: dict[str, DomainState] = field(default_factory=dict)
    broken: dict[Path, Finding] = field(default_factory=dict)
    """For each source file that should define a domain and does not, the reason."""

    def require(self, domain: str | None = None) -> list[DomainState]:
        """The one domain or all of them, for commands that cannot work on a broken project."""
        for finding in self.broken.values():
            raise ChainError(f"{finding.message}: {finding.fix}")
        if domain is not None and domain not in self.domains:
            known = ", ".join(self.domains) or "none yet"
            raise ProjectError(
                f"there is no domain {domain!r} (this project has: {known}). "
                f"To register it, run `portside new {domain}`"
            )
        return [state for state in self.domains.values() if domain in (None, state.id)]


def take_snapshot(project: Project) -> ProjectSnapshot:
    """Import the package afresh. Unlike `Project.domains`, go on after a module that fails."""
    snapshot = ProjectSnapshot()
    project.activate()
    for name in module_names(project.package, project.package_folder):
        try:
            with captured_output():
                chain = getattr(importlib.import_module(name), "chain", None)
        except (Exception, SystemExit) as error:
            source = _source(project, name)
            snapshot.broken[source] = load_failure(name, source, error)
            continue
        if not isinstance(chain, Chain):
            continue
        source = _source(project, chain.package or name)
        folder = source.parent if chain.package else None
        floor, current = chain.min_supported_version, chain.current_version
        state = DomainState(chain.id, source, folder, floor, current, chain.schema, chain)
        known = snapshot.domains.setdefault(chain.id, state)
        if known.chain is not chain:
            other = known.source.relative_to(project.root).as_posix()
            message = f"the duplicate id {chain.id} is also used in {other}"
            fix = "give the new domain an id of its own, then run `portside lock`"
            snapshot.broken[source] = Finding("duplicate-id", chain.id, source, message, fix)
    snapshot.domains = dict(sorted(snapshot.domains.items()))
    return snapshot


def read_unloaded(id: str, source: Path, root: Path, floor: int) -> DomainState:
    """What can be known of a domain without importing it. `floor` counts if it has no steps."""
    versions = list(step_folders(source.parent))
    try:
        live = Schema.from_file(schema_file(source.parent), root)
        live.check()
    except ChainError:
        live = None
    first, current = (versions[0], versions[-1] + 1) if versions else (floor, floor)
    return DomainState(id, source, source.parent, first, current, live)


def _source(project: Project, module: str) -> Path:
    path = project.import_root.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
