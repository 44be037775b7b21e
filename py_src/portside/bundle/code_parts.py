"""What the writers of validators for Pyodide and for the page share."""

from collections.abc import Callable, Iterable
from typing import Any

Rules = dict[str, Any]

BOUNDS = {"minimum": ">=", "maximum": "<=", "exclusiveMinimum": ">", "exclusiveMaximum": "<"}


class Definitions:
    """The functions and constants of a generated module. Equal ones are defined once."""

    def __init__(self) -> None:
        self.sources: list[str] = []
        self._names: dict[tuple[str, str], str] = {}

    def name(self, kind: str, content: str, source: Callable[[str], str]) -> str:
        """`source` is given the name, and returns the definition."""
        if (kind, content) not in self._names:
            self._names[kind, content] = f"{kind}{len(self._names)}"
            self.sources.append(source(self._names[kind, content]))
        return self._names[kind, content]


def function_of(reference: str) -> str:
    return "accepts" if reference == "#" else f"accepts_{reference.rpartition('/')[2]}"


def types_of(schema: Rules) -> list[str]:
    return [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type", [])


def implies(types: list[str], name: str) -> bool:
    """Whether a value of one of `types` is sure to have the type `name`."""
    return types == [name] or (name, types) == ("number", ["integer"])


def item_rules(schema: Rules) -> tuple[list[Rules], Rules | bool]:
    """The schemas of an array's first items, and that of all the others."""
    items = schema.get("items", True)
    return (items, schema.get("additionalItems", True)) if isinstance(items, list) else ([], items)


def joined(operator: str, tests: Iterable[str]) -> str:
    """In brackets if there are several, and empty if there are none."""
    tests = list(tests)
    return f"({operator.join(tests)})" if len(tests) > 1 else "".join(tests)
