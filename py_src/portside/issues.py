"""What a porter could not preserve."""

from dataclasses import dataclass
from typing import Any, Literal

from . import values

Severity = Literal["info", "warning", "error"]


@dataclass(frozen=True)
class Issue:
    """`code` is stable, and the app turns it into words. `details` is any JSON."""

    severity: Severity
    code: str
    component: str | None = None
    path: str | None = None
    details: Any = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


class Report:
    """Collects a porter's issues. A lossless porter may only use `info`."""

    def __init__(self) -> None:
        self.issues: list[Issue] = []

    def info(
        self,
        code: str,
        *,
        path: str | None = None,
        component: str | None = None,
        details: Any = None,
    ) -> None:
        """Nothing was lost, but the user may like to know."""
        self._add("info", code, component, path, details)

    def warning(
        self,
        code: str,
        *,
        path: str | None = None,
        component: str | None = None,
        details: Any = None,
    ) -> None:
        """Something was defaulted or approximated."""
        self._add("warning", code, component, path, details)

    def error(
        self,
        code: str,
        *,
        path: str | None = None,
        component: str | None = None,
        details: Any = None,
    ) -> None:
        """Something was dropped. The document still opens."""
        self._add("error", code, component, path, details)

    def _add(
        self, severity: Severity, code: str, component: str | None, path: str | None, details: Any
    ) -> None:
        if not code or not isinstance(code, str):
            raise TypeError("an issue's code must be a non-empty string")
        if not isinstance(component, str | None) or not isinstance(path, str | None):
            raise TypeError("an issue's component and path must be strings")
        # Copied now, because details are often a piece of the document that a later hop changes.
        self.issues.append(Issue(severity, code, component, path, values.copy(details)))
