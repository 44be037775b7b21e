"""The same porters in pyrmute, text in and text out."""

import json
from functools import cache, partial

from pyrmute import ModelManager

from .projects import porter_source
from .shapes import CURRENT, Shape


@cache
def _manager(shape: Shape) -> ModelManager:
    manager = ModelManager()
    for version in range(CURRENT + 1):
        manager.model("Draft", f"{version}.0.0")(shape.model(version))
    for version in range(CURRENT):
        names: dict = {}
        exec(porter_source(version), names)
        migration = partial(_migrate, names["port"], version + 1)
        manager.migration("Draft", f"{version}.0.0", f"{version + 1}.0.0")(migration)
    return manager


def _migrate(port, version: int, data: dict) -> dict:
    data = port(data, None)
    data["version"] = version
    return data


def migrating_hop_by_hop(shape: Shape, text: str) -> str:
    """`migrate` validates what it returns, so this is how its own API validates every hop."""
    manager, data = _manager(shape), json.loads(text)
    first = data["version"]
    shape.model(first).model_validate(data)
    for version in range(first, CURRENT):
        model = manager.migrate(data, "Draft", f"{version}.0.0", f"{version + 1}.0.0")
        if version + 1 < CURRENT:
            data = model.model_dump()
    return model.model_dump_json()


def validating_every_hop(shape: Shape, text: str) -> str:
    """The quickest way: the data stays plain, and each model is built only to be dropped."""
    manager, data = _manager(shape), json.loads(text)
    for version in range(data["version"], CURRENT):
        shape.model(version).model_validate(data)
        data = manager.migrate_data(data, "Draft", f"{version}.0.0", f"{version + 1}.0.0")
    return shape.model(CURRENT).model_validate(data).model_dump_json()


def validating_the_result(shape: Shape, text: str) -> str:
    data = json.loads(text)
    model = _manager(shape).migrate(data, "Draft", f"{data['version']}.0.0", f"{CURRENT}.0.0")
    return model.model_dump_json()
