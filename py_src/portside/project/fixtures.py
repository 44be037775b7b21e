"""A step's golden fixtures. They hold what its porter takes and gives, without any envelope."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import codec, values
from ..chain import Chain
from ..errors import InvalidValueError, PortingValidationError
from ..folders import package_folder
from ..hop import hop
from .project import ProjectError

_BEFORE = ".before.json"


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

    def stored(self) -> Any:
        """The `before` document as an app of that version would have stored it."""
        return self.chain.stamp.wrap(read_json(self.before), self.version)


@dataclass(frozen=True)
class Outcome:
    """What belongs in a fixture's `after` and `issues` files."""

    document: Any
    issues: list[dict[str, Any]]


def find_fixtures(chain: Chain) -> list[Fixture]:
    if chain.package is None:
        return []
    return [
        Fixture(chain, version, path.name.removesuffix(_BEFORE), path.parent)
        for version in range(chain.min_supported_version, chain.current_version)
        for path in sorted(package_folder(chain.package).glob(f"v{version}/fixtures/*{_BEFORE}"))
    ]


def run_fixture(chain: Chain, version: int, before: Any) -> Outcome:
    """Validate a document of `version` and take it one hop. Raises PortingError."""
    if violations := chain.schema_of(version).errors(before):
        raise PortingValidationError(chain.id, chain.stamp.label(version), violations)
    document, issues = hop(chain, version, values.copy(before))
    return Outcome(document, [issue.to_json() for issue in issues])


def read_json(path: Path) -> Any:
    try:
        return codec.loads(codec.decode(path.read_bytes()))
    except InvalidValueError as error:
        raise ProjectError(f"{path} {error}") from None
    except OSError as error:
        raise ProjectError(f"{path}: {error.strerror}") from None
