"""A portable schema as a JavaScript module for the page, which is small and needs no eval.

It answers yes or no. A test that fails calls `fail` with its message, and each container around
it calls `at` with a key, so the first error's path costs nothing while a document is valid. Those
two, and the other helpers, are in web/tools/validating.ts.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..errors import shorten
from ..project.references import targets
from ..schemas.explain import MESSAGES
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

_IMPORTS = """\
import { at, codePoints, count, equal, fail, isMultiple, isObject, lacks, onlyOne, pattern, repeats,
  unexpected, validator } from "./tools/validating.ts";"""
_PURE = "/* @__PURE__ */"
_IS = {
    "null": "{0} === null",
    "boolean": 'typeof {0} === "boolean"',
    "string": 'typeof {0} === "string"',
    "number": 'typeof {0} === "number"',
    "integer": "Number.isInteger({0})",
    "array": "Array.isArray({0})",
    "object": "isObject({0})",
}
# Every object has these, so only `Object.hasOwn` can tell whether a document does.
_INHERITED = {"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "valueOf"}
_INHERITED |= {"toString", "toLocaleString"}
_MOST_COMPARISONS = 8
_LONGEST_INLINE = 250


def page_validator(portable: Rules) -> str:
    """Its default export takes a value from JSON.parse."""
    found = targets(portable)
    writer = _Writer(found)
    functions = [
        f"function {function_of(reference)}(v) {{ return {writer.test(schema, 'v')}; }}"
        for reference, schema in found.items()
    ]
    export = f"export default {_PURE} validator(accepts);\n"
    return "\n".join([_IMPORTS, *writer.definitions.sources, *functions, export])


class _Writer:
    """Every test is an expression that gives true or false. `v` is a value, and `x` one in it."""

    def __init__(self, found: dict[str, Rules]) -> None:
        self.definitions = Definitions()
        self._targets = found

    def test(self, schema: Rules | bool, value: str, *, type_is_known: bool = False) -> str:
        if isinstance(schema, bool):
            return "true" if schema else _fail("not")
        if "$ref" in schema:
            return f"{function_of(schema['$ref'])}({value})"
        types = types_of(schema)
        tests = [*self._by_type(schema, value), *self._for_any_type(schema, value)]
        if types and not type_is_known:
            message = f"fail({json.dumps('must be of type ' + ' or '.join(types))})"
            tests.insert(0, _any([_has_type(types, value), message]))
        test = _all(tests)
        # Large schemas repeat themselves, and a function is written only once.
        if len(test) > _LONGEST_INLINE:
            return f"{self._function(value, f'return {test};')}({value})"
        return test

    def _by_type(self, schema: Rules, value: str) -> Iterator[str]:
        groups: dict[str, Callable[[Rules, str], Iterator[str]]] = {
            "number": _number,
            "string": self._string,
            "array": self._array,
            "object": self._object,
        }
        for name, tests_of in groups.items():
            if tests := list(tests_of(schema, value)):
                is_other = (
                    [] if implies(types_of(schema), name) else [f"!({_IS[name].format(value)})"]
                )
                yield _any([*is_other, _all(tests)])

    def _for_any_type(self, schema: Rules, value: str) -> Iterator[str]:
        if "enum" in schema:
            message = 'fail("must be one of the allowed values")'
            yield _any([self._is_among(schema["enum"], value), message])
        yield from (self.test(part, value) for part in schema.get("allOf", ()))
        # A union's own message comes first, and stays unless a branch was evidently meant.
        if "anyOf" in schema:
            yield _any([_fail("anyOf"), *(self._branch(b, value) for b in schema["anyOf"])])
        if "oneOf" in schema:
            branches = [f"({self._branch(branch, value)})" for branch in schema["oneOf"]]
            yield f"onlyOne({' + '.join([_fail('anyOf'), *branches])})"
        if "not" in schema:
            yield _any([f"!({self.test(schema['not'], value)})", _fail("not")])
        if "if" in schema:
            when, then, other = (
                self.test(schema.get(w, {}), value) for w in ("if", "then", "else")
            )
            yield f"({when} ? {then} : {other})"

    def _branch(self, branch: Rules, value: str) -> str:
        """A value of another type, or with another tag, fails without leaving a message."""
        target = self._targets.get(branch.get("$ref", ""), branch)
        types = types_of(target)
        gates = [_has_type(types, value)] if types else []
        for name in target.get("required", ()) if types == ["object"] else ():
            if len(tag := target.get("properties", {}).get(name, {}).get("enum", ())) == 1:
                gates.append(self._is_among(list(tag), _member(value, name)))
                break
        test = self.test(branch, value, type_is_known=True)
        return _all(gates if test == "true" else [*gates, test])

    def _is_among(self, members: list[Any], value: str) -> str:
        plain = [json.dumps(member) for member in members if not isinstance(member, dict | list)]
        tests = [f"{value} === {member}" for member in plain]
        if len(plain) > _MOST_COMPARISONS:
            tests = [f"{self._constant('new Set([' + ', '.join(plain) + '])')}.has({value})"]
        for member in members:
            if isinstance(member, dict | list):
                # In an object literal, the key "__proto__" would set the prototype.
                parsed = self._constant(f"JSON.parse({json.dumps(json.dumps(member))})")
                tests.append(f"equal({value}, {parsed})")
        return _any(tests)

    def _string(self, schema: Rules, value: str) -> Iterator[str]:
        yield from _sizes(schema, "Length", f"codePoints({value})")
        if "pattern" in schema:
            message = json.dumps(f"must match the pattern {shorten(schema['$comment'], 80)}")
            yield _any([f"{self._pattern(schema['pattern'])}.test({value})", f"fail({message})"])

    def _array(self, schema: Rules, value: str) -> Iterator[str]:
        yield from _sizes(schema, "Items", f"{value}.length")
        first, rest = item_rules(schema)
        body = ""
        for index, rules in enumerate(first):
            body += self._check(f"if ((x = v[{index}]) !== undefined)", rules, str(index))
        body += self._check(f"for (let i = {len(first)}; i < v.length; i++)", rest, "i", "v[i]")
        if body:
            yield f"{self._function('v', f'let x; {body} return true;')}({value})"
        if "contains" in schema:
            found = f"{value}.some((x) => {self.test(schema['contains'], 'x')})"
            yield _any([found, _fail("contains")])
        if schema.get("uniqueItems"):
            yield _any([f"!repeats({value})", _fail("uniqueItems")])

    def _object(self, schema: Rules, value: str) -> Iterator[str]:
        yield from _sizes(schema, "Properties", f"count({value})")
        properties, required = schema.get("properties", {}), schema.get("required", ())
        body = ""
        for name in {**properties, **dict.fromkeys(required)}:
            read, key = f"(x = {_member('v', name)})", json.dumps(name)
            if name in required:
                body += f"if ({read} === undefined) return lacks({key});"
            header = "" if name in required else f"if ({read} !== undefined)"
            body += self._check(header, properties.get(name, True), key)
        if each := self._each_property(schema):
            body += f"for (const k in v) {{ {each} }}"
        if body:
            yield f"{self._function('v', f'let x; {body} return true;')}({value})"

    def _each_property(self, schema: Rules) -> str:
        patterns = {self._pattern(p): s for p, s in schema.get("patternProperties", {}).items()}
        body = self._check("", schema.get("propertyNames", True), "k", "k")
        for pattern, rules in patterns.items():
            body += self._check(f"if ({pattern}.test(k))", rules, "k", "v[k]")
        rest = schema.get("additionalProperties", True)
        if rest in (True, {}):
            return body
        is_named = self._is_among(list(schema.get("properties", ())), "k")
        header = f"if (!({_any([is_named, *(f'{p}.test(k)' for p in patterns)])}))"
        if rest is False:
            return f"{body} {header} return unexpected(k);"
        return body + self._check(header, rest, "k", "v[k]")

    def _check(self, header: str, schema: Rules | bool, key: str, item: str | None = None) -> str:
        """A block that fails unless `item`, or else `x`, is valid. Nothing if everything is."""
        test, read = self.test(schema, "x"), f"x = {item};" if item else ""
        return "" if test == "true" else f"{header} {{ {read} if (!({test})) return at({key}); }}"

    def _function(self, parameter: str, body: str) -> str:
        rest = f"({parameter}) {{ {body} }}"
        return self.definitions.name("test", rest, lambda name: f"function {name}{rest}")

    def _constant(self, source: str) -> str:
        return self.definitions.name("constant", source, lambda n: f"const {n} = {_PURE} {source};")

    def _pattern(self, pattern: str) -> str:
        return self._constant(f"pattern({json.dumps(pattern)})")


def _number(schema: Rules, value: str) -> Iterator[str]:
    for keyword, sign in BOUNDS.items():
        if keyword in schema:
            yield _any([f"{value} {sign} {schema[keyword]!r}", _fail(keyword, schema[keyword])])
    if divisor := schema.get("multipleOf"):
        yield _any([f"isMultiple({value}, {divisor!r})", _fail("multipleOf", divisor)])


def _sizes(schema: Rules, of: str, size: str) -> Iterator[str]:
    for keyword, sign in ((f"min{of}", ">="), (f"max{of}", "<=")):
        if keyword in schema:
            yield _any([f"{size} {sign} {schema[keyword]!r}", _fail(keyword, schema[keyword])])


def _member(value: str, name: str) -> str:
    """The property's value, or undefined."""
    key = json.dumps(name)
    if name in _INHERITED or name.startswith("__"):
        return f"(Object.hasOwn({value}, {key}) ? {value}[{key}] : undefined)"
    return f"{value}[{key}]"


def _has_type(types: list[str], value: str) -> str:
    return _any(_IS[name].format(value) for name in types)


def _fail(keyword: str, rule: Any = None) -> str:
    return f"fail({json.dumps(MESSAGES[keyword].format(rule))})"


def _all(tests: Iterable[str]) -> str:
    return joined(" && ", tests) or "true"


def _any(tests: Iterable[str]) -> str:
    return joined(" || ", tests) or "false"
