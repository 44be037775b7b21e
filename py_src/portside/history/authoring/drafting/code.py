"""Pieces of Python source. Whatever comes from a schema goes in as a literal, and so stays text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from .... import pointers

Lines = list[str]


def literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text


def is_one_of(expression: str, values: Iterable[Any], *, negated: bool = False) -> str:
    first, *more = values
    if more:
        return f"{expression} {'not in' if negated else 'in'} {literal([first, *more])}"
    if isinstance(first, bool | None):
        return f"{expression} {'is not' if negated else 'is'} {first}"
    return f"{expression} {'!=' if negated else '=='} {literal(first)}"


def is_of_kind(expression: str, kind: str) -> str:
    if kind == "null":
        return f"{expression} is None"
    if kind == "number":  # A boolean must not pass, although it is an int to isinstance.
        return f"type({expression}) in (int, float)"
    name = {"object": "dict", "array": "list", "string": "str", "boolean": "bool"}[kind]
    return f"isinstance({expression}, {name})"


def indented(lines: Lines) -> Lines:
    return [f"    {line}" for line in lines]


def only_if(tests: Iterable[str], lines: Lines) -> Lines:
    condition = " and ".join(tests)
    return [f"if {condition}:", *indented(lines)] if condition else lines


@dataclass(frozen=True)
class Place:
    """A value that a porter is working on."""

    value: str
    """The Python expression that gives the value."""
    template: str = ""
    """The inside of an f-string that gives its pointer."""
    is_fixed: bool = True
    """False if the template holds a variable."""

    def child(self, *steps: str | int) -> "Place":
        return replace(
            self,
            value=self.value + "".join(f"[{literal(step)}]" for step in steps),
            template=self.template + pointers.join(steps).replace("{", "{{").replace("}", "}}"),
        )

    def entry(self, value: str, token: str) -> "Place":
        """An item or map entry, whose token in the pointer is the expression `token`."""
        return Place(value, f"{self.template}/{{{token}}}", is_fixed=False)

    def has(self, name: str, *, negated: bool = False) -> str:
        return f"{literal(name)} {'not in' if negated else 'in'} {self.value}"

    @property
    def pointer(self) -> str:
        if self.is_fixed:
            return literal(self.template.format())
        return "path" if self.template == "{path}" else f"f{literal(self.template)}"

    def report(self, severity: str, code: str) -> str:
        return f'report.{severity}("{code}", path={self.pointer})'
