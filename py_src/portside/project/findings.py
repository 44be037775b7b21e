"""What the guard objects to."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import shorten


@dataclass(frozen=True)
class Finding:
    id: str
    """Stable, and listed in docs/guard.md."""
    domain: str | None
    path: Path
    message: str
    fix: str
    """What to do, with the command to run."""
    line: int = 1

    def place(self, root: Path) -> str:
        return (
            self.path.relative_to(root) if self.path.is_relative_to(root) else self.path
        ).as_posix()

    def describe(self, root: Path) -> str:
        what = f"{self.place(root)}:{self.line}: {self.id}: {self.message}"
        return f"{shorten(what, 2000)}\n  fix: {shorten(self.fix, 2000)}"
