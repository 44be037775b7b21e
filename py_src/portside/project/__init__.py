"""A porter project on disk: its domains and their fixtures."""

from .fixtures import Fixture, Outcome, find_fixtures, run_fixture
from .project import Domain, Project, ProjectError, find_domains

__all__ = [
    "Domain",
    "Fixture",
    "Outcome",
    "Project",
    "ProjectError",
    "find_domains",
    "find_fixtures",
    "run_fixture",
]
