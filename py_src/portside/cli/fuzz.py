"""`portside fuzz`."""

import argparse

from ..project import Project, ProjectError
from .commands import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("fuzz", help="run the porters on generated documents")
    parser.add_argument("domain", metavar="DOMAIN", nargs="?", help="default: all")
    parser.add_argument("--examples", metavar="N", type=int, default=100, help="for each step")
    parser.add_argument("--seed", metavar="N", type=int, default=0)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..project.counterexamples import find_counterexample

    if options.examples < 1:
        raise ProjectError("--examples must be at least 1")
    project, status = Project(options.project), 0
    for chain in [project.chain(options.domain)] if options.domain else project.chains.values():
        for version in range(chain.min_supported_version, chain.current_version):
            found = find_counterexample(chain, version, options.examples, options.seed)
            print(found or f"{chain.id}: the porter from v{version} passed")
            status |= found is not None
    return status
