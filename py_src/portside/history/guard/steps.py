"""Run the rules for steps: some on every step, and the costly ones on new steps alone."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ...project import Fixture, find_fixtures
from ...project.contract import fixture_findings, step_findings
from ...project.findings import Finding
from ...project.fixtures import read_json
from ..state.comparison import Comparison
from ..state.snapshot import DomainState
from .hash_seeds import hash_seed_findings
from .purity import Purity
from .shipped import taken_findings

_FOLLOWS_FROM_CHANCE = ("golden-differs", "issues-differ", "porter-nondeterministic")
_ABOUT_RESULTS = ("golden-differs", "issues-differ", "porter-failed")


def all_step_findings(comparison: Comparison, earlier: list[Finding]) -> list[Finding]:
    project, findings = comparison.project, list[Finding]()
    states = comparison.head.domains.values()
    fixtures = [f for state in states if state.chain for f in find_fixtures(state.chain)]
    purity = Purity(project)
    with ThreadPoolExecutor(1) as background:
        seeded = background.submit(list, hash_seed_findings(project, fixtures))
        for state in states:
            findings += taken_findings(comparison, state)
            findings += purity.findings(state)
            for version in range(state.floor, state.current):
                if state.chain and state.folder:
                    findings += step_findings(state.chain, version, state.folder / f"v{version}")
        for fixture in fixtures:
            findings += (
                _with_fix_if_shipped(comparison, fixture, f) for f in fixture_findings(fixture)
            )
        for state in states:
            findings += _new_work_findings(comparison, state, [*earlier, *findings])
    unsteady: list[Finding] = seeded.result()
    folders = {finding.path.parent for finding in unsteady}
    return unsteady + [
        f for f in findings if f.id not in _FOLLOWS_FROM_CHANCE or f.path.parent not in folders
    ]


def _with_fix_if_shipped(comparison: Comparison, fixture: Fixture, finding: Finding) -> Finding:
    """`record` never touches a golden file that has shipped, so to advise it would mislead."""
    shipped = comparison.shipped.get(fixture.chain.id)
    names = (f"v{fixture.version}/fixtures/{p.name}" for p in (fixture.after, fixture.refused))
    if finding.id not in _ABOUT_RESULTS or not shipped or shipped.files.keys().isdisjoint(names):
        return finding
    fix = (
        "this fixture has shipped, so undo what changed its result, or have the new result "
        f"approved with `portside amend {fixture.chain.id} {fixture.version}`"
    )
    return replace(finding, fix=fix)


def _new_work_findings(
    comparison: Comparison, state: DomainState, known: list[Finding]
) -> list[Finding]:
    """Only what the base lacks is examined, since what has shipped can no longer be edited."""
    shipped = comparison.shipped.get(state.id)
    if state.chain is None or (shipped and shipped.files == state.files):
        return []
    # These are imported late, so that a change with no new step stays quick to check.
    from .new_steps import new_step_findings
    from .patterns import pattern_findings

    versions = _new_versions(comparison, state)
    findings = list(pattern_findings(state, shipped, versions.start))
    if findings or state.folder is None:
        return findings  # Running such a pattern on generated texts could take for ever.
    fixtures = find_fixtures(state.chain)
    for version in versions:
        # Skip a step that has a finding already: the search would report the same fault again.
        folder = state.folder / f"v{version}"
        if not any(finding.path.is_relative_to(folder) for finding in known):
            documents = [read_json(f.before) for f in fixtures if f.version == version]
            findings += new_step_findings(state.chain, version, folder, documents)
    return findings


def step_notes(comparison: Comparison) -> Iterator[str]:
    for state in comparison.head.domains.values():
        for version in _new_versions(comparison, state):
            from ...project.counterexamples import generator_for

            if state.chain and not generator_for(state.chain, version).sample(8):
                yield (
                    f"no documents could be generated for version {version} of {state.id}, so "
                    "only fixtures test its step"
                )


def _new_versions(comparison: Comparison, state: DomainState) -> range:
    shipped = comparison.shipped.get(state.id)
    return range(max(shipped.current if shipped else 0, state.floor), state.current)
