"""Each schema as a Python module, so that the browser neither translates nor compiles any."""

import json
from collections.abc import Iterable

from ..chain import Chain
from ..schemas.schema import PRECOMPILED_PACKAGE
from .predicate import predicate_source


def precompiled_modules(chains: Iterable[Chain]) -> dict[str, bytes]:
    modules = {f"{PRECOMPILED_PACKAGE}/__init__.py": b""}
    for chain in chains:
        for version in range(chain.min_supported_version, chain.current_version + 1):
            schema = chain.schema_of(version)
            source = (
                f"PORTABLE = {json.dumps(schema.portable)!r}\n{predicate_source(schema.portable)}"
            )
            modules[f"{PRECOMPILED_PACKAGE}/{schema.precompiled_name}.py"] = source.encode()
    return modules
