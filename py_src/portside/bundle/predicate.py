"""A portable schema as Python source that only answers yes or no, which Pyodide runs quickly."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..project.references import targets
from .code_parts import (
    BOUNDS,
    Definitions,
    Rules,
    function_of,
    implies,
    item_rules,
    joined,
    types_of,
)

_IMPORTS = "import re\nfrom portside.schemas.comparisons import comparable, is_multiple, repeats"
# Compiling a pattern is slow, so it waits until a document needs it.
_LAZY_PATTERN = """\
def {name}(text):
    global {name}
    {name} = re.compile({pattern!r}).search
    return {name}(text)"""
_IS = {
    "null": "{0} is None",
    "boolean": "type({0}) is bool",
    "string": "type({0}) is str",
    "array": "type({0}) is list",
    "object": "type({0}) is dict",
    "number": "(type({0}) is int or type({0}) is float)",
    "integer": "(type({0}) is int or type({0}) is float and {0}.is_integer())",
}
_MOST_BRACKETS = 60
"""Python refuses an expression that nests 200 deep, so a long one moves to a function."""


def predicate_source(portable: Rules) -> str:
    """A module that defines `accepts(document)`, for a document in plain JSON types."""
    writer = _Writer()
    functions = [
        f"def {function_of(reference)}(value):\n    return {writer.test(schema, 'value')}"
        for reference, schema in targets(portable).items()
    ]
    return "\n".join([_IMPORTS, *writer.definitions.sources, *functions, ""])


class _Writer:
    """Every test is an expression that gives True or False. Equal helpers are defined once."""

    def __init__(self) -> None:
        self.definitions = Definitions()

    def test(self, schema: Rules | bool, value: str) -> str:
        """`value` is the name of the variable to test."""
        if isinstance(schema, bool):
            return str(schema)
        if "$ref" in schema:
            return f"{function_of(schema['$ref'])}({value})"
        test = _all([*self._by_type(schema, value), *self._for_any_type(schema, value)])
        if test.count("(") > _MOST_BRACKETS:
            return f"{self._function(value, [f'return {test}'])}({value})"
        return test

    def _by_type(self, schema: Rules, value: str) -> Iterator[str]:
        types = types_of(schema)
        if types:
            yield _any(_IS[name].format(value) for name in types)
        groups: dict[str, Callable[[Rules, str], Iterator[str]]] = {
            "number": _number,
            "string": self._string,
            "array": self._array,
            "object": self._object,
        }
        for name, tests_of in groups.items():
            if tests := list(tests_of(schema, value)):
                is_other = f"not {_IS[name].format(value)}"
                yield _all(tests) if implies(types, name) else _any([is_other, _all(tests)])

    def _for_any_type(self, schema: Rules, value: str) -> Iterator[str]:
        if "enum" in schema:
            yield _any(self._members(schema["enum"], value))
        yield from (self.test(part, value) for part in schema.get("allOf", ()))
        if "anyOf" in schema:
            yield _any(self.test(branch, value) for branch in schema["anyOf"])
        if "oneOf" in schema:
            branches = ", ".join(self.test(branch, value) for branch in schema["oneOf"])
            yield f"[{branches}].count(True) == 1"
        if "not" in schema:
            yield f"not ({self.test(schema['not'], value)})"
        if "if" in schema:
            when, then, other = (
                self.test(schema.get(w, {}), value) for w in ("if", "then", "else")
            )
            yield f"({then} if {when} else {other})"

    def _members(self, members: list[Any], value: str) -> Iterator[str]:
        for name, kinds in (("string", (str,)), ("number", (int, float))):
            if plain := [repr(member) for member in members if type(member) in kinds]:
                yield _all([_IS[name].format(value), f"{value} in {{{', '.join(plain)}}}"])
        yield from (f"{value} is {m}" for m in members if m is None or isinstance(m, bool))
        if containers := [member for member in members if isinstance(member, dict | list)]:
            known = self._constant(f"set(map(comparable, {containers!r}))")
            yield f"comparable({value}) in {known}"

    def _string(self, schema: Rules, value: str) -> Iterator[str]:
        yield from _sizes(schema, "Length", value)
        if "pattern" in schema:
            yield f"{self._pattern(schema['pattern'])}({value}) is not None"

    def _array(self, schema: Rules, value: str) -> Iterator[str]:
        yield from _sizes(schema, "Items", value)
        first, rest = item_rules(schema)
        lines = []
        for index, rules in enumerate(first):
            lines += self._check(f"if len(value) > {index}:", rules, f"value[{index}]")
        lines += self._check(f"for item in value{f'[{len(first)}:]' if first else ''}:", rest)
        if lines:
            yield f"{self._function('value', [*lines, 'return True'])}({value})"
        if "contains" in schema:
            yield f"any({self.test(schema['contains'], 'item')} for item in {value})"
        if schema.get("uniqueItems"):
            yield f"not repeats({value})"

    def _object(self, schema: Rules, value: str) -> Iterator[str]:
        yield from _sizes(schema, "Properties", value)
        properties, required = schema.get("properties", {}), set(schema.get("required", ()))
        lines = []
        for name, rules in properties.items():
            check = self._check(f"if {name!r} in value:", rules, f"value[{name!r}]")
            if check and name in required:
                check.append("else: return False")
                required.remove(name)
            lines += check
        lines += [f"if {name!r} not in value: return False" for name in sorted(required)]
        lines += self._check("for item in value:", schema.get("propertyNames", True))
        lines += self._other_properties(schema)
        if lines:
            yield f"{self._function('value', [*lines, 'return True'])}({value})"

    def _other_properties(self, schema: Rules) -> list[str]:
        patterns = {self._pattern(p): s for p, s in schema.get("patternProperties", {}).items()}
        inside = []
        for pattern, rules in patterns.items():
            inside += self._check(f"if {pattern}(name):", rules)
        rest = schema.get("additionalProperties", True)
        if rest not in (True, {}):
            names = self._constant(f"frozenset({list(schema.get('properties', ()))!r})")
            if rest is False and not patterns:
                return [f"if not {names}.issuperset(value): return False"]
            is_other = _all([f"name not in {names}", *(f"not {p}(name)" for p in patterns)])
            inside += self._check(f"if {is_other}:", rest)
        return ["for name, item in value.items():", *_indented(inside)] if inside else []

    def _check(self, header: str, schema: Rules | bool, item: str | None = None) -> list[str]:
        """A block that returns False unless `item` is valid, or nothing if everything is."""
        test = self.test(schema, "item")
        body = [*([f"item = {item}"] if item else []), f"if not ({test}): return False"]
        return [] if test == "True" else [header, *_indented(body)]

    def _function(self, parameter: str, lines: list[str]) -> str:
        rest = "\n".join([f"({parameter}):", *_indented(lines)])
        return self.definitions.name("test", rest, lambda name: f"def {name}{rest}")

    def _constant(self, source: str) -> str:
        return self.definitions.name("constant", source, lambda name: f"{name} = {source}")

    def _pattern(self, pattern: str) -> str:
        return self.definitions.name(
            "pattern", pattern, lambda name: _LAZY_PATTERN.format(name=name, pattern=pattern)
        )


def _number(schema: Rules, value: str) -> Iterator[str]:
    yield from (f"{value} {sign} {schema[w]!r}" for w, sign in BOUNDS.items() if w in schema)
    if "multipleOf" in schema:
        yield f"is_multiple({value}, {schema['multipleOf']!r})"


def _sizes(schema: Rules, of: str, value: str) -> Iterator[str]:
    for keyword, sign in ((f"min{of}", ">="), (f"max{of}", "<=")):
        if keyword in schema:
            yield f"len({value}) {sign} {schema[keyword]!r}"


def _all(tests: Iterable[str]) -> str:
    return joined(" and ", tests) or "True"


def _any(tests: Iterable[str]) -> str:
    return joined(" or ", tests) or "False"


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
