import json

import pytest
from portside import Schema
from portside.history.state.diff import schema_changes

from tests.history.repo import LIVE, RENAME, STRING, closed

NUMBER = {"type": "number"}


def union(**variants):
    return {"anyOf": [closed(kind={"const": tag}, value=v) for tag, v in variants.items()]}


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (
            closed(a=STRING),
            closed(b=NUMBER),
            ["a: removed (was required)", "b: added, required (number)"],
        ),
        (closed(a=STRING) | {"required": []}, closed(a=STRING), ["a: now required"]),
        (
            STRING,
            {"type": ["null", "string"]},
            ["(top level): retyped from string to string or null"],
        ),
        (
            closed(a={"items": closed(b={"enum": [1, 2]})}),
            closed(a={"items": closed(b={"enum": [2, None]})}),
            ["a[].b: enum members removed: 1", "a[].b: enum members added: null"],
        ),
        (
            {"additionalProperties": STRING},
            {"additionalProperties": STRING | {"maxLength": 3}},
            ["{}: maxLength changed from nothing to 3"],
        ),
        (
            union(one=STRING, two=STRING),
            union(three=STRING, one=NUMBER),
            [
                '(top level): variant kind="two" removed',
                '(top level): variant kind="three" added',
                '(kind="one").value: retyped from string to number',
            ],
        ),
        (union(one=STRING, two=STRING), union(two=STRING, one=STRING), []),
    ],
)
def test_the_schema_diff(old, new, lines):
    assert schema_changes(Schema(old), Schema(new)) == lines


def test_the_report_of_a_lossy_bump(v0):
    body = f'"""The name is guessed."""\nreport.warning("guessed")\n{RENAME}'
    v0.rename_step(body, quality="potentially-lossy")
    lines = v0.ok("check --format markdown").splitlines()
    assert lines[0] == "## Persistence compatibility: passed"
    assert {
        "### `session`: version 0 → 1",
        "> **Needs an owner's review.** The step from 0 to 1 may lose data.",
        "> - Fallback: `The name is guessed.`",
        "- `name: removed (was required)`",
        "- `title: added, required (string)`",
        "- `v0/fixtures/basic`",
    } <= set(lines)
    (change,) = json.loads(v0.ok("check --format json"))["changes"]
    assert [review["kind"] for review in change["reviews"]] == ["lossy-step"]
    assert "::warning title=needs an owner's review::" in v0.ok("check --format github")


def test_text_gives_the_place_the_id_and_the_fix(v0):
    v0.replace(LIVE, '"name"', '"title"')
    place, fix, *_ = v0.run("check").out.splitlines()
    assert place.startswith(f"{LIVE}:1: schema-changed: ")
    assert fix == "  fix: run `portside bump session`"


def test_a_field_name_stays_text(v0):
    v0.write(LIVE, closed(name=STRING, **{"`<b>%0A\n::error::": STRING}))
    annotation, _ = v0.run("check --format github").out.splitlines()
    assert "<b>%250A\\n::error::" in annotation
    line = "- `` `<b>%0A\\n::error::: added, required (string) ``"
    assert line in v0.run("check --format markdown").out.splitlines()


def test_a_new_stamp_is_not_listed_as_a_change_of_the_schema(v1):
    v1.replace(LIVE, '"title"', '"heading"')
    v1.ok("bump session --rename /title=/heading")
    (change,) = json.loads(v1.ok("check --format json"))["changes"]
    assert [line.partition(":")[0] for line in change["schema_changes"]] == ["title", "heading"]
