"""A porter project on disk: its domains, their fixtures, and the runner that calls porters."""

from .errors import ProjectError
from .fixtures import Fixture, find_fixtures
from .project import Domain, Project, find_domains
from .runner import StepResult, run_step

__all__ = [
    "Domain",
    "Fixture",
    "Project",
    "ProjectError",
    "StepResult",
    "find_domains",
    "find_fixtures",
    "run_step",
]
