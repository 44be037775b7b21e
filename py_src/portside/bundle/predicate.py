"""A portable schema as Python source that only answers yes or no, which Pyodide runs quickly."""

import re
from collections.abc import Iterable, Iterator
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
    "number": "(type({0}) is float or type({0}) is int)",
    "integer": "(type({0}) is int or type({0}) is float and {0}.is_integer())",
}
_MOST_BRACKETS = 60
"""Python refuses an expression that nests 200 deep, so a long one moves to a function."""
_ONE_CALL = re.compile(r"\w+\(item\)( is \w+)?")
"""A test that always looks at its value, and only once, needs no variable for it."""


def predicate_source(portable: Rules) -> str:
    """A module that defines `accepts(document)`, for a document in plain JSON types."""
    writer = _Writer()
    functions = [
        writer.target(function_of(reference), schema)
        for reference, schema in targets(portable).items()
    ]
    return "\n".join([_IMPORTS, *writer.definitions.sources, *functions, ""])


class _Writer:
    """Every test is an expression that gives True or False. Equal helpers are defined once."""

    def __init__(self) -> None:
        self.definitions = Definitions()

    def target(self, name: str, schema: Rules | bool) -> str:
        """A function for a reference. Calls are slow, so none is made only to make another."""
        test = self.test(schema, "value")
        if helper := re.fullmatch(r"(test\d+)\(value\)", test):
            return f"{name} = {helper[1]}"
        return f"def {name}(value):\n    return {test}"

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
        walks = {"array": self._array(schema), "object": self._object(schema)}
        if types and not (len(types) == 1 and walks.get(types[0])):
            yield _any(_IS[name].format(value) for name in types)
        for name, lines in walks.items():
            if lines:  # A function that walks a container also checks its type.
                guard = f"if not {_IS[name].format('value')}: return {types != [name]}"
                yield f"{self._function('value', [guard, *lines, 'return True'])}({value})"
        for name, tests in (
            ("number", list(_number(schema, value))),
            ("string", list(self._string(schema, value))),
        ):
            if tests:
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

    def _array(self, schema: Rules) -> list[str]:
        lines = list(map(_require, _sizes(schema, "Items", "value")))
        first, rest = item_rules(schema)
        for index, rules in enumerate(first):
            lines += _block(f"if len(value) > {index}:", self._check(rules, f"value[{index}]"))
        others = f"value[{len(first)}:]" if first else "value"
        lines += _block(f"for item in {others}:", self._check(rest))
        if "contains" in schema:
            test = self.test(schema["contains"], "item")
            lines.append(_require(f"any({test} for item in value)"))
        if schema.get("uniqueItems"):
            lines.append("if repeats(value): return False")
        return lines

    def _object(self, schema: Rules) -> list[str]:
        properties, required = schema.get("properties", {}), set(schema.get("required", ()))
        lines = []
        for name, rules in properties.items():
            check = self._check(rules, f"value[{name!r}]")
            if check and name in required:
                lines += check
                required.remove(name)
            else:
                lines += _block(f"if {name!r} in value:", check)
        if required != set(schema.get("required", ())):
            lines = [*_block("try:", lines), "except KeyError: return False"]
        return [
            *map(_require, _sizes(schema, "Properties", "value")),
            *(_require(f"{name!r} in value") for name in sorted(required)),
            *lines,
            *_block("for item in value:", self._check(schema.get("propertyNames", True))),
            *self._other_properties(schema),
        ]

    def _other_properties(self, schema: Rules) -> list[str]:
        patterns = {self._pattern(p): s for p, s in schema.get("patternProperties", {}).items()}
        inside = []
        for pattern, rules in patterns.items():
            inside += _block(f"if {pattern}(name):", self._check(rules))
        rest, known = schema.get("additionalProperties", True), list(schema.get("properties", ()))
        if rest is False and not patterns and set(known) == set(schema.get("required", ())):
            return [_require(f"len(value) == {len(known)}")]
        if rest not in (True, {}):
            if not known and not patterns:
                return _block("for item in value.values():", self._check(rest))
            names = self._constant(f"frozenset({known!r})")
            if rest is False and not patterns:
                return [_require(f"{names}.issuperset(value)")]
            is_other = _all([f"name not in {names}", *(f"not {p}(name)" for p in patterns)])
            inside += _block(f"if {is_other}:", self._check(rest))
        return _block("for name, item in value.items():", inside)

    def _check(self, schema: Rules | bool, item: str = "item") -> list[str]:
        """Lines that return False unless `item` is valid, or none if everything is."""
        test = self.test(schema, "item")
        if test == "True":
            return []
        if item == "item" or _ONE_CALL.fullmatch(test):
            return [_require(test if item == "item" else test.replace("(item)", f"({item})"))]
        return [f"item = {item}", _require(test)]

    def _function(self, parameter: str, lines: list[str]) -> str:
        rest = "\n".join(_block(f"({parameter}):", lines))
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


def _require(test: str) -> str:
    return f"if not ({test}): return False"


def _block(header: str, lines: list[str]) -> list[str]:
    """Nothing, if there are no lines."""
    return [header, *(f"    {line}" for line in lines)] if lines else []
