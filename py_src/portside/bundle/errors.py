from ..project import ProjectError


class BundleError(ProjectError):
    """The bundle cannot be built. The message says what to do."""

    exit_status = 1
