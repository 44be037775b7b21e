"""A step's golden fixtures. They hold what its porter takes and gives, without any envelope."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import codec, pointers
from ..chain import Chain
from ..errors import InvalidValueError, PortingRefusedError
from ..folders import package_folder
from ..pointers import ABSENT
from .errors import ProjectError
from .runner import run_step

_BEFORE = ".before.json"
_REFUSAL_VERSION = 1
"""The version of the format of NAME.refused.json."""


@dataclass(frozen=True)
class Fixture:
    chain: Chain
    version: int
    name: str
    folder: Path

    @property
    def before(self) -> Path:
        return self.folder / f"{self.name}{_BEFORE}"

    @property
    def after(self) -> Path:
        return self.folder / f"{self.name}.after.json"

    @property
    def issues(self) -> Path:
        return self.folder / f"{self.name}.issues.json"

    @property
    def refused(self) -> Path:
        """A fixture that expects a refusal has this file in place of `after`."""
        return self.folder / f"{self.name}.refused.json"

    def stored(self) -> Any:
        """The `before` document as an app of that version would have stored it."""
        return self.chain.stamp.wrap(read_json(self.before), self.version)


def find_fixtures(chain: Chain) -> list[Fixture]:
    if chain.package is None:
        return []
    return [
        Fixture(chain, version, path.name.removesuffix(_BEFORE), path.parent)
        for version in range(chain.min_supported_version, chain.current_version)
        for path in sorted(package_folder(chain.package).glob(f"v{version}/fixtures/*{_BEFORE}"))
    ]


def recorded_files(fixture: Fixture) -> dict[Path, Any]:
    """What the porter gives now for each golden file, or ABSENT if that file should not exist."""
    _reject_a_newer_format(fixture.refused)
    files = dict.fromkeys((fixture.after, fixture.issues, fixture.refused), ABSENT)
    try:
        result = run_step(fixture.chain, fixture.version, read_json(fixture.before), fixture.before)
    except PortingRefusedError as refusal:
        recorded = {"version": _REFUSAL_VERSION, "code": refusal.code, "details": refusal.details}
        return files | {fixture.refused: recorded}
    return files | {fixture.after: result.document, fixture.issues: result.issues or ABSENT}


def _reject_a_newer_format(refused: Path) -> None:
    try:
        version = pointers.get(read_json(refused), ["version"])
    except ProjectError:
        return  # The file is absent, or so damaged that it can only be recorded again.
    if isinstance(version, int) and version > _REFUSAL_VERSION:
        raise ProjectError(
            f"{refused.name} has version {version}, from a newer Portside: upgrade Portside"
        )


def read_json(path: Path) -> Any:
    try:
        return codec.loads(codec.decode(path.read_bytes()))
    except InvalidValueError as error:
        raise ProjectError(f"{path} {error}") from None
    except OSError as error:
        raise ProjectError(f"{path}: {error.strerror}") from None
