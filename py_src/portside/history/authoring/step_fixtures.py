"""The fixtures that `portside bump` gives a new step."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ...chain import Chain
from ...errors import PortingError
from ...project import Fixture, ProjectError, find_fixtures, run_step
from ...project.fixtures import read_json
from ...project.generator import Generator
from ..state import fingerprints
from ..state.exercise import exercising_documents
from ..state.files import write_json
from ..state.leftovers import leftovers, ported

_DRAFTED = "drafted-"
_SAMPLES = 300


def is_drafted(name: str, document: Any) -> bool:
    """The name holds a checksum, so a drafted fixture becomes the author's once it is edited."""
    return name == _drafted_name(document)


def _drafted_name(document: Any) -> str:
    return _DRAFTED + fingerprints.of_value(document)[:6]


def fixtures_of(chain: Chain, version: int) -> list[Fixture]:
    return [fixture for fixture in find_fixtures(chain) if fixture.version == version]


def write_fixtures(chain: Chain, version: int, folder: Path, samples: dict[str, Any]) -> None:
    """Write the `before` files. Those that the author saved or edited stay as they are."""
    folder.mkdir(exist_ok=True)
    step, inherited = chain.step(version), _inherited(chain, version)
    wanted = dict(samples)
    if not step.is_unchanged:
        schemas = chain.schema_of(version), chain.schema_of(version + 1)
        documents = exercising_documents(*schemas, chain.stamp, version)
        documents += (left.document for left in leftovers(chain, version, schemas[1]))
        if step.quality != "lossless" and not any(
            _has_issues(chain, version, d) for d in documents
        ):
            drawn = Generator(schemas[0], chain.stamp, version).sample(_SAMPLES)
            drawn.sort(key=lambda document: len(repr(document)))
            documents += next(([d] for d in drawn if _has_issues(chain, version, d)), [])
        wanted = inherited | {_drafted_name(d): d for d in documents} | wanted
    for fixture in fixtures_of(chain, version):
        with suppress(ProjectError):
            document = read_json(fixture.before)
            is_ours = is_drafted(fixture.name, document) or inherited.get(fixture.name) == document
            if is_ours and fixture.name not in wanted:
                for path in (fixture.before, fixture.after, fixture.issues, fixture.refused):
                    path.unlink(missing_ok=True)
    for name, document in wanted.items():
        if not (path := folder / f"{name}.before.json").exists():
            write_json(path, document)


def _inherited(chain: Chain, version: int) -> dict[str, Any]:
    """What became of the documents that people saved for the last step that has a porter."""
    earlier = range(chain.min_supported_version, version)
    last = max((v for v in earlier if not chain.step(v).is_unchanged), default=-1)
    found = {}
    for fixture in find_fixtures(chain):
        if last <= fixture.version < version:
            with suppress(ProjectError, PortingError):
                if not is_drafted(fixture.name, read_json(fixture.before)):
                    output = read_json(fixture.after)
                    found[fixture.name] = ported(chain, output, fixture.version + 1, version)
    return found


def _has_issues(chain: Chain, version: int, document: Any) -> bool:
    with suppress(PortingError):
        return bool(run_step(chain, version, document).issues)
    return False
