"""Random schemas and random changes to them, with an independent account of what each change means.

A schema here is a tree of `Node`s. A change marks the tree, so one tree gives the old schema, the
new schema, the options for `bump`, and what a right porter must make of any document.
"""

import json
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from portside.history.authoring.drafting.answers import Option

SCALARS = {"string": "text", "integer": 7, "boolean": True}
JTD_TYPES = {"string": "string", "integer": "int32", "boolean": "boolean"}


@dataclass(eq=False)
class Node:
    kind: str
    inner: Any = None
    """A list's or map's node, an enum's members, an object's slots, or a union's objects by tag."""
    nullable: bool = False
    renamed: dict = field(default_factory=dict)
    """New names of an enum's members or a union's tags."""
    change: str | None = None


@dataclass(eq=False)
class Slot:
    name: str
    node: Node
    required: bool
    change: str | None = None
    new_name: str | None = None
    parent: str | None = None
    """The new object that the field moves into."""


class Case:
    def __init__(self, random, jtd):
        self.random, self.jtd, self._numbers = random, jtd, count()
        self.definition = self._object(2)
        # The definition holds itself, and the document uses it twice.
        self.definition.inner.append(Slot(self._name(), Node("list", Node("ref")), False))
        self.root = self._object(3)
        self.root.inner += [Slot(self._name(), Node("ref"), random.random() < 0.5) for _ in "ab"]
        places = list(self._places(self.root, [False]))
        for node in random.sample(places, min(len(places), random.randint(1, 4))):
            self._change(node)

    def _name(self):
        return f"{self.random.choice(['a', 'items', 'b c', 'é', 'x/y'])}{next(self._numbers)}"

    def _node(self, depth):
        kinds = [*SCALARS, "enum", *["object", "object", "list", "map", "union"] * (depth > 0)]
        kind = self.random.choice(kinds)
        if kind == "object":
            node = self._object(depth)
        elif kind == "union":
            node = Node(kind, {self._name(): self._object(depth) for _ in "ab"})
        elif kind == "enum":
            node = Node(kind, [self._name() for _ in "abc"])
        else:
            node = Node(kind, None if kind in SCALARS else self._node(depth - 1))
        node.nullable = self.random.random() < 0.2
        return node

    def _object(self, depth):
        size = range(self.random.randint(1, 3))
        slots = [
            Slot(self._name(), self._node(depth - 1), self.random.random() < 0.6) for _ in size
        ]
        return Node("object", slots)

    def _places(self, node, entered):
        if node.kind == "ref":
            if not entered[0]:
                entered[0] = True
                yield from self._places(self.definition, entered)
            return
        yield node
        if node.kind == "object":
            inner = [slot.node for slot in node.inner]
        else:
            inner = node.inner.values() if node.kind == "union" else [node.inner]
        for child in inner:
            if isinstance(child, Node):
                yield from self._places(child, entered)

    def _change(self, node):
        choose = self.random.choice
        if node.kind in ("enum", "union"):
            node.change = choose(["rename", "extend"])
            if node.change == "rename":
                node.renamed[choose(list(node.inner))] = self._name()
        elif node.kind in ("integer", "boolean"):
            node.change = "to text"
        elif node.kind == "object":
            change = choose(["rename", "move", "drop", "require", "add", "list", "loosen"])
            if change in ("require", "add"):
                node.inner.append(
                    Slot(self._name(), Node(choose([*SCALARS])), change == "require", "add")
                )
                return
            slot = choose([slot for slot in node.inner if slot.node.kind != "ref"])
            if change != "list" or slot.node.kind != "list":
                slot.change = change
            if change in ("rename", "move"):
                slot.new_name = self._name()
                slot.parent = self._name() if change == "move" else None

    def schema(self, new):
        root, definition = (self._rules(node, new) for node in (self.root, self.definition))
        return root | {"definitions" if self.jtd else "$defs": {"it": definition}}

    def _rules(self, node, new, tag=None):
        kind, rules = "string" if new and node.change == "to text" else node.kind, None
        more = ["extra"] if new and node.change == "extend" else []
        if kind == "ref":
            rules = {"ref": "it"} if self.jtd else {"$ref": "#/$defs/it"}
        elif kind in SCALARS:
            rules = {"type": JTD_TYPES[kind] if self.jtd else kind}
        elif kind == "enum":
            rules = {"enum": [node.renamed.get(m, m) if new else m for m in node.inner] + more}
        elif kind == "list":
            rules = self._list(self._rules(node.inner, new))
        elif kind == "map":
            value = self._rules(node.inner, new)
            rules = (
                {"values": value} if self.jtd else {"type": "object", "additionalProperties": value}
            )
        elif kind == "union":
            variants = {node.renamed.get(t, t) if new else t: o for t, o in node.inner.items()}
            variants |= {name: Node("object", []) for name in more}
            mapping = {name: self._rules(one, new, name) for name, one in variants.items()}
            rules = (
                {"discriminator": "kind", "mapping": mapping}
                if self.jtd
                else {"oneOf": [*mapping.values()]}
            )
        else:
            fields = [("kind", {"const": tag}, True)] if tag and not self.jtd else []
            rules = self._record(
                fields + [f for slot in node.inner if (f := self._field(slot, new))]
            )
        return self._or_null(rules) if node.nullable else rules

    def _field(self, slot, new):
        if slot.change == ("drop" if new else "add"):
            return None
        rules = self._rules(slot.node, new)
        if not new:
            return slot.name, rules, slot.required
        if slot.change == "list":
            item = self._rules(Node(**vars(slot.node) | {"nullable": False}), new)
            rules = self._or_null(self._list(item)) if slot.node.nullable else self._list(item)
        found = slot.new_name or slot.name, rules, slot.required and slot.change != "loosen"
        return (slot.parent, self._record([found]), slot.required) if slot.parent else found

    def _record(self, fields):
        if self.jtd:
            return {
                word: {name: rules for name, rules, required in fields if required == wanted}
                for word, wanted in (("properties", True), ("optionalProperties", False))
            }
        return {
            "type": "object",
            "properties": {name: rules for name, rules, _ in fields},
            "required": [name for name, _, required in fields if required],
            "additionalProperties": False,
        }

    def _list(self, item):
        return {"elements": item} if self.jtd else {"type": "array", "items": item}

    def _or_null(self, rules):
        return rules | {"nullable": True} if self.jtd else {"anyOf": [rules, {"type": "null"}]}

    def options(self):
        """Each change is named once, by the first pointer that leads to it."""
        return list(self._options(self.root, "", set()))

    def _options(self, node, at, seen):
        node = self.definition if node.kind == "ref" else node
        if node in seen:
            return
        seen.add(node)
        holder = f"{at}/kind" if node.kind == "union" else at
        for old, new in node.renamed.items():
            yield Option("--rename", f"{below(holder, old)}={below(holder, new)}")
        if node.kind in ("list", "map"):
            yield from self._options(node.inner, f"{at}/*", seen)
        for variant in node.inner.values() if node.kind == "union" else ():
            yield from self._options(variant, at, seen)
        for slot in node.inner if node.kind == "object" else ():
            old = below(at, slot.name)
            new = below(at, *filter(None, (slot.parent, slot.new_name or slot.name)))
            if slot.change == "drop":
                yield Option("--drop", old)
                continue
            if slot.new_name:
                yield Option("--rename", f"{old}={new}")
            if slot.change == "add" and slot.required:
                yield Option("--default", f"{new}={json.dumps(SCALARS[slot.node.kind])}")
            yield from self._options(slot.node, new + "/*" * (slot.change == "list"), seen)

    def expected(self, value, node=None):
        """What a right porter gives, and how many values it drops or makes up."""
        node = self.definition if node and node.kind == "ref" else node or self.root
        if value is None:
            return None, 0
        if node.kind in ("list", "map"):
            keys = range(len(value)) if node.kind == "list" else value
            results = {key: self.expected(value[key], node.inner) for key in keys}
            ported = {key: result for key, (result, _) in results.items()}
            losses = sum(losses for _, losses in results.values())
            return [*ported.values()] if node.kind == "list" else ported, losses
        if node.kind == "union":
            result, losses = self.expected(value, node.inner[value["kind"]])
            return result | {"kind": node.renamed.get(value["kind"], value["kind"])}, losses
        if node.kind == "object":
            return self._expected_object(value, node)
        if node.change == "to text":
            return json.dumps(value if node.kind == "boolean" else int(value)), 0
        return node.renamed.get(value, value), 0

    def _expected_object(self, value, node):
        result, losses = {}, 0
        for slot in node.inner:
            if slot.change == "add" and slot.required:
                result[slot.name], losses = SCALARS[slot.node.kind], losses + 1
            elif slot.name in value and slot.change == "drop":
                losses += 1
            elif slot.name in value:
                inner, more = self.expected(value[slot.name], slot.node)
                inner = [inner] if slot.change == "list" and inner is not None else inner
                entry = {slot.new_name or slot.name: inner}
                result, losses = (
                    result | ({slot.parent: entry} if slot.parent else entry),
                    losses + more,
                )
        return result, losses


def below(pointer, *names):
    return pointer + "".join("/" + name.replace("/", "~1") for name in names)
