"""Why a command stops."""


class ProjectError(Exception):
    """A command cannot run as it was asked to. The message says what to do."""

    exit_status = 2


class EndlessPorterError(ProjectError):
    """A porter reached the time limit."""

    exit_status = 1
