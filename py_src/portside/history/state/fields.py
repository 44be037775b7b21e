"""What a schema says about the top of a document, through its references, unions and `allOf`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ...project.references import targets
from ...schemas import Schema

Rules = dict[str, Any]


class Fields:
    def __init__(self, schema: Schema) -> None:
        self._targets = targets(schema.draft7)
        self.root = self._targets["#"]

    def rules_at(self, path: Sequence[str]) -> list[Rules]:
        """Every schema that may apply to the value at `path` by name."""
        found = self._with_branches([self.root])
        for name in path:
            named = (rules["properties"] for rules in found if name in rules.get("properties", ()))
            found = self._with_branches(properties[name] for properties in named)
        return found

    def mentions(self, path: Sequence[str]) -> bool:
        return bool(self.rules_at(path)) or any(
            path[-1] in rules.get("required", ()) for rules in self.rules_at(path[:-1])
        )

    def requires(self, path: Sequence[str], rules: Rules | None = None) -> bool:
        """Whether every valid document has a value at `path`."""
        name, *inside = path

        def has_it(own: Rules) -> bool:
            described = own.get("properties", {}).get(name, {})
            is_required = name in own.get("required", ())
            return is_required and (not inside or self.requires(inside, described))

        return self.always(has_it, rules)

    def always(self, test: Callable[[Rules], bool], rules: Rules | None = None) -> bool:
        """Whether every valid document matches some schema that passes `test`."""
        rules = self.root if rules is None else self._targets.get(rules.get("$ref", ""), rules)
        unions = [rules[word] for word in ("anyOf", "oneOf") if word in rules]
        parts = [rules] if "$ref" in rules else rules.get("allOf", ())
        return (
            test(rules)
            or any(self.always(test, part) for part in parts)
            or any(all(self.always(test, branch) for branch in union) for union in unions)
        )

    def _with_branches(self, schemas: Iterable[Rules]) -> list[Rules]:
        found, waiting = dict[int, Rules](), list(schemas)
        while waiting:
            rules = waiting.pop()
            if id(rules) in found:
                continue
            found[id(rules)] = rules
            waiting += [self._targets[rules["$ref"]]] if "$ref" in rules else []
            waiting += [b for word in ("allOf", "anyOf", "oneOf") for b in rules.get(word, ())]
            waiting += [rules[word] for word in ("if", "then", "else") if word in rules]
        return list(found.values())
