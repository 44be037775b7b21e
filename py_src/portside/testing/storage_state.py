"""pytest fixtures for an app's browser tests. Every pytest run imports this, so it loads little."""

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from .drafts import Drafts


@pytest.fixture
def portside_project(pytestconfig: pytest.Config) -> Path:
    """The porter project's folder. Override this fixture if it is not pytest's root."""
    return pytestconfig.rootpath


@pytest.fixture
def portside_drafts(portside_project: Path) -> "Drafts":
    """Add drafts of any version, then pass `.storage_state(origin)` to Playwright."""
    from ..project import Project
    from .drafts import Drafts

    return Drafts(Project(portside_project))
