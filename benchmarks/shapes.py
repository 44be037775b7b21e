"""The documents. Each is a list of items, and each hop renames one field of every item.

Pydantic models define them, so that every contender validates the same rules: pyrmute uses the
models, and the others use the JSON Schema (2020-12) that Pydantic exports.
"""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

SIZES = {"2 KB": 2_000, "50 KB": 50_000, "1 MB": 1_000_000, "4 MB": 4_000_000}
HOPS = (1, 5, 30)
CURRENT = max(HOPS)

PORTER = """
def port(doc, report):
    for item in doc["items"]:
        item["label{next}"] = item.pop("label{version}")
    return doc
"""


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Layout(Closed):
    x: int
    y: int
    width: float
    height: float


class Series(Closed):
    name: str
    colour: str
    visible: bool


class Module(Closed):
    id: str
    kind: Literal["curve", "map", "table"]
    layout: Layout
    cases: list[str]
    series: list[Series]


class Trace(Closed):
    id: int
    depths: list[int]
    values: list[float]


class Message(Closed):
    author: str
    paragraphs: list[str]


class Card(Closed):
    method: Literal["card"]
    last_digits: Annotated[str, Field(pattern="^[0-9]{4}$")]


class Invoice(Closed):
    method: Literal["invoice"]
    days: Annotated[int, Field(ge=1, le=90)]


class Line(Closed):
    sku: Annotated[str, Field(min_length=3, max_length=20)]
    quantity: Annotated[int, Field(gt=0)]
    note: str | None


class Order(Closed):
    payment: Annotated[Card | Invoice, Field(discriminator="method")]
    lines: Annotated[list[Line], Field(min_length=1)]
    attributes: dict[str, str]


def _module(chance: random.Random) -> dict[str, Any]:
    width, height = round(chance.random(), 3), round(chance.random(), 3)
    return {
        "id": f"{chance.getrandbits(128):032x}",
        "kind": chance.choice(["curve", "map", "table"]),
        "layout": {"x": chance.randrange(12), "y": 3, "width": width, "height": height},
        "cases": [f"case-{chance.randrange(10**6)}" for _ in range(3)],
        "series": [
            {"name": f"Well {n}", "colour": f"#{chance.getrandbits(24):06x}", "visible": n != 1}
            for n in range(3)
        ],
    }


def _trace(chance: random.Random) -> dict[str, Any]:
    depths = [chance.randrange(5000) for _ in range(30)]
    return {"id": 1, "depths": depths, "values": [chance.uniform(1, 1000) for _ in depths]}


def _message(chance: random.Random) -> dict[str, Any]:
    words = ["черновик", "下書き", "مسودة", "προσχέδιο", "초안", "मसौदा", "🌊"]
    paragraphs = [" ".join(chance.choices(words, k=15)) for _ in range(3)]
    return {"author": chance.choice(words), "paragraphs": paragraphs}


def _order(chance: random.Random) -> dict[str, Any]:
    payments = [{"method": "card", "last_digits": "0042"}, {"method": "invoice", "days": 30}]
    lines = [
        {"sku": f"SKU-{chance.randrange(9999)}", "quantity": n, "note": chance.choice([None, "a"])}
        for n in range(1, chance.randrange(2, 7))
    ]
    return {"payment": chance.choice(payments), "lines": lines, "attributes": {"channel": "web"}}


@dataclass(frozen=True)
class Shape:
    name: str
    item: type[BaseModel]
    draw: Callable[[random.Random], dict[str, Any]]

    def model(self, version: int) -> type[BaseModel]:
        return _model(self.item, version)

    def schema(self, version: int) -> dict[str, Any]:
        return self.model(version).model_json_schema()

    def text(self, size: int, hops: int) -> str:
        """About `size` bytes, `hops` versions behind."""
        chance, items, version = random.Random(size), [], CURRENT - hops
        while size > 0:
            items.append({**self.draw(chance), f"label{version}": f"Item {len(items)}"})
            size -= len(compact(items[-1]).encode()) + 1
        return compact({"version": version, "items": items})


@cache
def _model(item: type[BaseModel], version: int) -> type[BaseModel]:
    labelled = create_model("Item", __base__=item, **{f"label{version}": str})
    return create_model("Draft", __base__=Closed, version=Literal[version], items=list[labelled])


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


DASHBOARD = Shape("dashboard", Module, _module)
OTHER_SHAPES = (
    Shape("numbers", Trace, _trace),
    Shape("non_latin", Message, _message),
    Shape("unions", Order, _order),
)
SHAPES = (DASHBOARD, *OTHER_SHAPES)


def cases() -> list[tuple[Shape, str, int]]:
    """The dashboard at every size and distance, and each other shape small and large."""
    grid = [(DASHBOARD, size, hops) for size in SIZES for hops in HOPS]
    return grid + [(shape, size, 5) for shape in OTHER_SHAPES for size in ("2 KB", "1 MB")]
