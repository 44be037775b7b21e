"""Run a porter on documents that Hypothesis draws from its frozen schema."""

import json
import operator
import warnings
from dataclasses import dataclass
from typing import Any

import hypothesis
from hypothesis import strategies
from hypothesis.errors import Flaky, HypothesisException, HypothesisWarning
from hypothesis_jsonschema import from_schema

from .. import values
from ..chain import Chain
from ..errors import InvalidValueError, PorterFailedError, PortingRefusedError, Violation
from ..project import ProjectError, run_fixture
from ..project.references import inline, targets
from ..project.time_limit import EndlessPorterError, time_limit
from ..schemas.subschemas import map_subschemas
from ..stamps import Field

_RECURSION_DEPTH = 2
_MOST_ITEMS = 3


@dataclass(frozen=True)
class Counterexample:
    version: int
    document: Any
    error: PorterFailedError

    def __str__(self) -> str:
        return (
            f"{self.error}\nThis is the smallest valid document found that fails. "
            f"Save it as v{self.version}/fixtures/NAME.before.json:\n"
            f"{json.dumps(self.document, indent=2)}"
        )


def find_counterexample(
    chain: Chain, version: int, examples: int = 100, seed: int = 0
) -> Counterexample | None:
    """The smallest document of `version` that its porter fails on. To refuse one is no failure."""
    failures: list[Counterexample] = []
    endless: list[Counterexample] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategies.deferred(lambda: documents(chain, version)))
    def port(document: Any) -> None:
        if endless:  # Each further try could take as long.
            return
        try:
            with time_limit("this document"):
                run_fixture(chain, version, document)
        except EndlessPorterError as error:
            violations = [Violation("", str(error))]
            failure = PorterFailedError(chain.id, chain.stamp.label(version), violations)
            endless.append(Counterexample(version, document, failure))
        except PortingRefusedError:
            pass
        except PorterFailedError as error:
            failures.append(Counterexample(version, document, error))
            raise

    try:
        with warnings.catch_warnings(action="ignore", category=HypothesisWarning):
            port()
    except (PorterFailedError, Flaky):
        return failures[-1]  # Hypothesis ends by running the smallest again.
    except HypothesisException as error:
        raise ProjectError(
            f"{chain.id}: no documents could be drawn from the schema of version {version}: "
            f"{str(error)[:200]}"
        ) from None
    return endless[0] if endless else None


def documents(chain: Chain, version: int) -> strategies.SearchStrategy[Any]:
    """Valid documents of one version, each with that version's stamp."""
    schema = chain.schema_of(version)
    found = targets(inline(schema.draft7))

    def stamped(drawn: Any) -> Any:
        try:
            document = values.copy(drawn)
            chain.stamp.write(document, version)
        except InvalidValueError:
            hypothesis.reject()
        if (
            schema.errors(document)
            and not schema.errors(drawn)
            and _is_version(chain, drawn, version)
        ):
            return drawn  # The version that is never stamped may still be spelled out.
        hypothesis.assume(not schema.errors(document))
        return document

    rules = _unrolled(found["#"], found, _RECURSION_DEPTH)
    if isinstance(chain.stamp, Field) and version != chain.stamp.missing:
        rules.setdefault("type", "object")  # Nothing else can hold a stamp.
    return _strategy(rules).map(stamped)


def _is_version(chain: Chain, document: Any, version: int) -> bool:
    try:
        return chain.stamp.read(document, chain.min_supported_version).version == version
    except InvalidValueError:
        return False


def _unrolled(schema: dict[str, Any], found: dict[str, Any], depth: int) -> dict[str, Any]:
    """hypothesis-jsonschema cannot follow recursion."""
    if "$ref" in schema:
        return _unrolled(found[schema["$ref"]], found, depth - 1) if depth else {"not": {}}
    return map_subschemas(schema, lambda subschema: _unrolled(subschema, found, depth))


def _strategy(schema: dict[str, Any] | bool) -> strategies.SearchStrategy[Any]:
    """Plain containers are put together here: the library would build them anew for each draw."""
    if isinstance(schema, bool):
        return from_schema(schema)
    keywords, kind = schema.keys() - {"description"}, schema.get("type")
    if keywords in ({"anyOf"}, {"oneOf"}):
        return strategies.one_of([_strategy(variant) for variant in schema[keywords.pop()]])
    if isinstance(kind, list):
        return strategies.one_of([_strategy({**schema, "type": one}) for one in sorted(kind)])
    if (
        kind == "array"
        and keywords <= {"type", "items"}
        and not isinstance(schema.get("items"), list)
    ):
        # Unlike a list of limited size, this shrinks to the one item that matters.
        slot = strategies.just(()) | strategies.tuples(_strategy(schema.get("items", True)))
        return strategies.tuples(*[slot] * _MOST_ITEMS).map(lambda slots: list(sum(slots, ())))
    if kind == "object" and keywords <= {"type", "properties", "required", "additionalProperties"}:
        return _objects(schema)
    return from_schema(schema)


def _objects(schema: dict[str, Any]) -> strategies.SearchStrategy[Any]:
    others = _strategy(schema.get("additionalProperties", True))
    optional = {name: _strategy(rules) for name, rules in schema.get("properties", {}).items()}
    required = {name: optional.pop(name, others) for name in schema.get("required", ())}
    known = strategies.fixed_dictionaries(required, optional=optional)
    if others.is_empty:
        return known
    names = strategies.text().filter(lambda name: name not in required and name not in optional)
    extra = strategies.dictionaries(names, others, max_size=_MOST_ITEMS)
    return strategies.builds(operator.or_, known, extra)
