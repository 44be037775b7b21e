"""The tests of one domain: each step is complete, keeps its fixtures, and takes any valid input."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ..chain import Chain
from ..errors import ChainError
from ..project import Fixture, Project, ProjectError, find_fixtures
from ..project.contract import fixture_findings, step_findings
from ..project.counterexamples import find_counterexample
from ..project.errors import EndlessPorterError
from ..project.findings import Finding
from ..project.moves import MOVE_FILE, LoadedMove, move_fixture_findings

_LOADED = pytest.StashKey[dict[Path, dict[Path, tuple[Chain, list[Fixture]]]]]()


def package_folders(config: pytest.Config) -> list[Path]:
    project = _project_around(config.rootpath)
    return [project.package_folder] if project else []


def domain_tests(schema: Path, session: pytest.Session) -> pytest.Collector | None:
    project = _project_around(schema.parent)
    if project is None or not schema.resolve().is_relative_to(project.package_folder):
        return None
    # The tests hang from the session, or pytest would import the package under another name.
    tests: _DomainTests = _DomainTests.from_parent(session, path=schema, project=project)
    return tests


class _DomainTests(pytest.File):
    def __init__(self, *, project: Project, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._project = project

    def collect(self) -> Iterator[pytest.Item]:
        folder = self.path.parent.resolve()
        if self.path.name == MOVE_FILE:
            for found in self._moves(folder):
                yield self._contract("fixtures", partial(move_fixture_findings, found))
            return
        if (domain := self._domains().get(folder)) is None:
            return  # This is only a fragment that other schemas refer to.
        chain, fixtures = domain
        for version in range(chain.min_supported_version, chain.current_version):
            step = f"v{version}"
            yield self._contract(
                f"{step}-complete", partial(step_findings, chain, version, folder / step)
            )
            for fixture in fixtures:
                if fixture.version == version:
                    yield self._contract(
                        f"{step}-fixture-{fixture.name}", partial(fixture_findings, fixture)
                    )
            if self.config.option.portside_examples > 0:
                faults = partial(self._generated_faults, chain, version)
                yield _Test.from_parent(self, name=f"{step}-generated", faults=faults)

    def _domains(self) -> dict[Path, tuple[Chain, list[Fixture]]]:
        """Read all at once, since another project in this run may use the same package name."""
        loaded, project = self.config.stash.setdefault(_LOADED, {}), self._project
        if project.root not in loaded:
            try:
                domains = project.domains.values()
            except ChainError as error:
                raise self.CollectError(f"{error}: run `portside check`") from None
            loaded[project.root] = {
                domain.folder: (domain.chain, find_fixtures(domain.chain))
                for domain in domains
                if domain.folder
            }
        return loaded[project.root]

    def _moves(self, folder: Path) -> list[LoadedMove]:
        try:
            return [found for found in self._project.moves if found.folder == folder]
        except ChainError as error:
            raise self.CollectError(f"{error}: run `portside check`") from None

    def _contract(self, name: str, findings: Callable[[], Iterable[Finding]]) -> pytest.Item:
        def faults() -> list[str]:
            try:
                return [finding.describe(self._project.root) for finding in findings()]
            except EndlessPorterError as error:
                return [str(error)]

        return _Test.from_parent(self, name=name, faults=faults)

    def _generated_faults(self, chain: Chain, version: int) -> list[str]:
        option = self.config.option
        try:
            found = find_counterexample(
                chain, version, option.portside_examples, option.portside_seed
            )
        except ProjectError as error:
            pytest.skip(str(error))
        return [str(found)] if found else []


class _Test(pytest.Item):
    def __init__(self, *, faults: Callable[[], list[str]], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._faults = faults

    def runtest(self) -> None:
        if faults := self._faults():
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.parent.name} {self.name}"


def _project_around(folder: Path) -> Project | None:
    try:
        return Project(folder)
    except ProjectError:
        return None
