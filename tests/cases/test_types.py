"""The TypeScript types admit every valid document. One run of tsc judges all the cases."""

import json
import re
import subprocess

import pytest
from portside import Chain, Envelope, Field, Schema
from portside.bundle.typescript import document_types

from tests.cases import exports, generated
from tests.cases.groups import ROOT, Group
from tests.cases.quirks import quirk_groups
from tests.cases.spellings import spelling_groups
from tests.cases.suite import suite

STRING, NUMBER = {"type": "string"}, {"type": "number"}


def closed(**properties):
    rules = {"properties": properties, "required": list(properties), "additionalProperties": False}
    return {"type": "object", **rules}


def assert_types(folder, groups, stamp=None, *, exact=False):
    """If the types must be `exact`, they also reject each invalid document."""
    lines, due = ["export {};"], {}
    for number, group in enumerate(groups):
        chain = Chain(id="case", stamp=stamp or Envelope("case"), schema=group.schema())
        lines += f"declare namespace N{number} {{\n{document_types(chain)}}}".split("\n")
        for document, is_valid in zip(group.documents, group.verdicts, strict=True):
            if is_valid or exact:
                lines.append(f"const d{len(lines)}: N{number}.Document = {json.dumps(document)};")
                due[len(lines)] = (is_valid, f"{group.name}: {json.dumps(document)[:200]}")
    (folder / "cases.ts").write_text("\n".join(lines), encoding="utf-8")
    tsc = ["node", ROOT / "web/node_modules/typescript/bin/tsc", "cases.ts", "--noEmit", "--strict"]
    options = ["--target", "es2022", "--lib", "es5", "--skipDefaultLibCheck"]
    output = subprocess.run([*tsc, *options], cwd=folder, capture_output=True, text=True)
    rejected = {int(line) for line in re.findall(r"^cases\.ts\((\d+),", output.stdout, re.M)}
    assert bool(rejected) == bool(output.returncode), output.stdout + output.stderr
    assert [lines[line - 1] for line in rejected - due.keys()] == [], output.stdout[:2000]
    assert [case for line, (is_valid, case) in due.items() if is_valid == (line in rejected)] == []


def group(source, valid, invalid=()):
    verdicts = [True] * len(valid) + [False] * len(invalid)
    return Group(json.dumps(source)[:120], source, [*valid, *invalid], verdicts)


@pytest.mark.slow
def test_every_valid_instance_of_the_official_suite(tmp_path):
    assert_types(tmp_path, suite()[0])


@pytest.mark.slow
def test_exported_and_generated_documents(tmp_path):
    groups = [
        *exports.zod_groups(exports.zod_exports()),
        *exports.pydantic_groups(),
        *generated.schema_groups(500),
        # In an intersection, TypeScript itself mistakes an undeclared toString for the method.
        *(g for g in generated.unevaluated_groups(100) if "toString" not in str(g.documents)),
        *generated.jtd_groups(100),
        *quirk_groups(),
        *spelling_groups(),
    ]
    assert_types(tmp_path, groups)


def test_the_types_still_reject_what_a_type_can(tmp_path):
    library = {**STRING, "anyOf": [{"enum": ["ES5"]}, {"pattern": "^[Ee][Ss]5$"}]}
    either = [{"anyOf": [closed(**{f"a{n}": STRING}), {"type": "object"}]} for n in range(20)]
    named = {"type": "object", "allOf": [{"$ref": "#/$defs/string"}]}
    groups = [
        group(closed(value={"description": "Any */ JSON."}), [{"value": 1}], [{}, 1]),
        group(closed(lib=library), [{"lib": "es5"}], [{"lib": 5}, {"lib": "es5", "more": 1}]),
        group(closed(a={"enum": ["x", 1, {"$ref": []}]}), [{"a": {"$ref": []}}], [{"a": "y"}]),
        group(
            {**closed(a=STRING), "additionalProperties": NUMBER}, [{"a": "", "b": 1}], [{"b": 1}]
        ),
        group({"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2}, [[1, 2]], [[1]]),
        group({"type": "array", "prefixItems": [STRING], "items": NUMBER}, [[], ["", 1]], [[1]]),
        group(
            closed(next={"anyOf": [{"$ref": "#"}, STRING]}),
            [{"next": {"next": ""}}],
            [{"next": {}}],
        ),
        group({**named, "$defs": {"string": {"required": ["a"]}}}, [{"a": 1}], ["a", {}]),
        group({"allOf": either}, [{}], [1]),
    ]
    assert_types(tmp_path, groups, exact=True)


def test_the_stamp_is_optional_wherever_the_schema_requires_it(tmp_path):
    def variant(kind, **more):
        return closed(kind={"const": kind}, meta=closed(version={"const": 0}), **more)

    source = {
        "oneOf": [variant("dot"), {"allOf": [{"$ref": "#/$defs/group"}]}],
        "$defs": {"group": variant("group", child={"$ref": "#"})},
    }
    dot, stamped_dot = {"kind": "dot", "meta": {}}, {"kind": "dot", "meta": {"version": 0}}
    valid = [dot, stamped_dot, {"kind": "group", "meta": {}, "child": stamped_dot}]
    # Only the document itself is stamped by `save`, and not one inside it.
    invalid = [{"kind": "group", "meta": {}, "child": dot}, {"meta": {}}]
    assert_types(tmp_path, [group(source, valid, invalid)], Field("/meta/version"), exact=True)


def test_the_text_of_nested_maps_does_not_double_at_each_level():
    source = STRING
    for _ in range(30):
        source = {**closed(inner=source), "additionalProperties": NUMBER}
    chain = Chain(id="case", stamp=Envelope("case"), schema=Schema(source))
    assert len(document_types(chain)) < 10_000
