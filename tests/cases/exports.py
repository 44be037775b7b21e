"""What Zod and Pydantic really export, with their own verdicts."""

import datetime
import decimal
import enum
import json
import uuid
from typing import Annotated, Any, Literal, NamedTuple

import pydantic
from pydantic import BaseModel, Field, StringConstraints, TypeAdapter

from tests.cases.groups import Group, ask_node

_UUID = "123e4567-e89b-42d3-a456-426614174000"
_LEAF = {"name": "a", "children": []}
SAMPLES = [
    *(None, True, 0, 1, 5, -5, 2.5, 2**31, 1e39),
    *("", "a", "b", "A", "12px", "1.50", "a@example.com", "a@example.com\n", "é@example.com"),
    *(_UUID, "😀", "👩‍👩‍👧", "a😀", "2024-02-29", "2023-02-29", "12:30:00", "P1DT2H", "P1W2D"),
    *("2024-02-29T12:30:00Z", "2024-02-29T12:30:00+01:00", "٢٠٢٤-02-29T12:30:00Z"),
    *("192.0.2.1", "192.0.2.0/24", "2001:db8::1", "2001:db8::/32", "00:1a:2b:3c:4d:5e", "aGk="),
    *("+15555550100", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "cjld2cjxh0000qzrmn831i7rn", "0" * 32),
    *("9m4e2mr0ui3e8a215n4g", "0ujtsYcgvSTl8PAuAdqWYSMnLOv", "V1StGXR8_Z5jdHi6B-myT"),
    *([], [1], [1, 2, 3], ["a"], ["a", 1], ["a", 1, 2], ["a", "b"], [{"x": 1}, None], [_LEAF]),
    *({}, {"x": 1}, {"x": "a"}, {"xy": 1}, {"kind": "dot"}, {"kind": "circle"}),
    *({"kind": "circle", "x": 1}, {"name": "b", "children": [_LEAF]}),
    {"name": "b", "children": [{"name": 1, "children": []}]},
]


def zod_exports():
    return ask_node("zod", SAMPLES)


def zod_groups(exports):
    return [Group(f"zod {e['name']}", e["input"], SAMPLES, e["verdicts"]) for e in exports]


class Letter(enum.Enum):
    A = "a"
    B = "b"


class Circle(BaseModel):
    kind: Literal["circle"]
    x: float


class Dot(BaseModel):
    kind: Literal["dot"]


class Closed(BaseModel, extra="forbid"):
    """A description."""

    value: int = Field(0, alias="x", ge=0, examples=[1], deprecated=True)
    letter: Letter = Field(Letter.A, description="Beside a reference")


class Tree(BaseModel):
    name: str
    children: list["Tree"]


class Pair(NamedTuple):
    name: str
    count: int = 0


# Types whose schema says all that Pydantic checks.
EXACT = {
    "any": Any,
    "optional": str | None,
    "enum": Letter,
    "literal": Literal["a", "b", None],
    "range": Annotated[float, Field(gt=0, le=5)],
    "step": Annotated[int, Field(multiple_of=5, lt=2**53)],
    "pattern": Annotated[str, StringConstraints(pattern=r"^\p{Ll}+$", max_length=3)],
    "tuple": tuple[str, int],
    "long tuple": tuple[int, ...],
    "empty tuple": tuple[()],
    "set": set[int],
    "dict": dict[str, int],
    "enum keys": dict[Literal["x", "kind"], int],
    "closed": Closed,
    "discriminated": Annotated[Circle | Dot, Field(discriminator="kind")],
    "tree": Tree,
    "forest": list[Tree],
    "json": pydantic.JsonValue,
}
# Types whose schema says less, such as only a format, each with a value as Pydantic writes it.
LOOSE = {
    "datetime": (datetime.datetime, "2024-02-29T12:30:00Z"),
    "timedelta": (datetime.timedelta, "P1DT2H"),
    "uuid": (uuid.UUID, _UUID),
    "url": (pydantic.HttpUrl, "https://example.com/"),
    "address": (pydantic.IPvAnyAddress, "192.0.2.1"),
    "bytes": (pydantic.Base64Bytes, "aGk="),
    "size": (pydantic.ByteSize, 1024),
    "decimal": (decimal.Decimal, "1.50"),
    "money": (Annotated[decimal.Decimal, Field(max_digits=5, decimal_places=2)], "1.50"),
    "named tuple": (Pair, ["a", 1]),
    "pattern keys": (dict[Annotated[str, Field(pattern="^x")], int], {"x": 1}),
}


def pydantic_groups():
    groups = []
    for name, annotation in EXACT.items():
        adapter = TypeAdapter(annotation)
        verdicts = [_accepts(adapter, sample) for sample in SAMPLES]
        groups.append(Group(f"pydantic {name}", adapter.json_schema(), SAMPLES, verdicts))
    for name, (annotation, value) in LOOSE.items():
        for mode in ("validation", "serialization"):
            source = TypeAdapter(annotation).json_schema(mode=mode)
            groups.append(Group(f"pydantic {name} {mode}", source, [value, None], [True, False]))
    return groups


def _accepts(adapter, sample):
    try:
        adapter.validate_json(json.dumps(sample), strict=True)
    except pydantic.ValidationError:
        return False
    return True
