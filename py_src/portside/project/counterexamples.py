"""Find a valid document that a porter fails on."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..chain import Chain
from ..errors import PorterFailedError, PortingRefusedError
from .errors import EndlessPorterError, ProjectError
from .generator import Generator
from .generator.variants import shrink
from .runner import run_step

_Failure = PorterFailedError | EndlessPorterError


@dataclass(frozen=True)
class Counterexample:
    version: int
    document: Any
    error: _Failure

    def __str__(self) -> str:
        return (
            f"{self.error}\nThis is the smallest valid document found that fails. "
            f"Save it as v{self.version}/fixtures/NAME.before.json:\n"
            f"{json.dumps(self.document)}"
        )


def generator_for(chain: Chain, version: int) -> Generator:
    return Generator(chain.schema_of(version), chain.stamp, version)


def find_counterexample(
    chain: Chain, version: int, examples: int = 100, seed: int = 0
) -> Counterexample | None:
    """Try the porter from `version` on generated documents."""
    documents = generator_for(chain, version).sample(examples, seed)
    if not documents:
        raise ProjectError(
            f"{chain.id}: no documents could be drawn from the schema of version {version}"
        )
    return first_counterexample(chain, version, documents)


def first_counterexample(
    chain: Chain, version: int, documents: Iterable[Any]
) -> Counterexample | None:
    """The first of these valid documents that fails, made as small as it can be."""
    is_valid, found = generator_for(chain, version).accepts, list[Counterexample]()

    def fails(document: Any) -> bool:
        # After an endless run nothing more is tried, since each try could take as long.
        if (found and isinstance(found[-1].error, EndlessPorterError)) or not is_valid(document):
            return False
        try:
            run_step(chain, version, document)
        except PortingRefusedError:
            return False  # To refuse a document is no failure.
        except (PorterFailedError, EndlessPorterError) as error:
            found.append(Counterexample(version, document, error))
            return True
        return False

    for document in documents:
        if fails(document):
            shrink(document, fails)
            return found[-1]
    return None
