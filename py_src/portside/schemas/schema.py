"""A schema and its validators. Imports are late because the browser fetches them on demand."""

import importlib
import json
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import codec
from ..errors import ChainError, InvalidValueError, Violation

PRECOMPILED_PACKAGE = "_portside_schemas"
"""Written by `portside bundle`: a module for each schema, so the browser translates nothing."""


class Schema:
    """JSON Schema (draft 4, 7 or 2020-12) or, with `jtd=True`, JSON Type Definition."""

    def __init__(self, source: Any, *, jtd: bool = False) -> None:
        self.source = source
        self.jtd = jtd
        self.name = "schema"
        self._root: Path | None = None

    @classmethod
    def from_file(cls, path: Path, root: Path, *, self_contained: bool = False) -> "Schema":
        """Unless it must be self-contained, the schema may `$ref` files under `root`."""
        name = path.relative_to(root.parent).as_posix()
        schema = cls(_read(path, name), jtd=path.name.endswith(".jtd.json"))
        schema.name = name
        schema._root = None if self_contained else root
        return schema

    def check(self) -> None:
        """Raise ChainError unless every runtime can give the same verdicts for this schema."""
        if self._precompiled is None:
            _ = self.portable

    def errors(self, document: Any) -> list[Violation]:
        """Why a document is invalid. The fast validator only accepts: jsonschema rejects."""
        try:
            if self._accepts(document):
                return []
        except Exception:  # It rejected by raising, or met a value it cannot read.
            pass
        return self._explain(document)

    @cached_property
    def draft7(self) -> dict[str, Any]:
        """The same rules as self-contained draft 7. Its only annotation is `description`."""
        from . import jtd, translate

        try:
            if self.jtd:
                return jtd.to_draft7(self.source)
            return translate.to_draft7(self.source, self.name, self._read_reference)
        except ChainError as error:
            raise ChainError(f"{self.name}: {error}") from None

    @cached_property
    def portable(self) -> dict[str, Any]:
        """`draft7`, spelled so that every validator reads it the same way."""
        if self._precompiled is not None:
            return dict(json.loads(self._precompiled.PORTABLE))
        from .portable import to_portable

        draft7 = self.draft7
        try:
            return to_portable(draft7)
        except ChainError as error:
            raise ChainError(f"{self.name}: {error}") from None

    @cached_property
    def precompiled_name(self) -> str:
        # Checksums tell one project's schemas apart, and hashlib is slow to import in the browser.
        identity = json.dumps([self.name, self.jtd, self.source]).encode()
        return f"s{zlib.crc32(identity):08x}{zlib.adler32(identity):08x}{len(identity)}"

    @cached_property
    def _precompiled(self) -> Any:
        if sys.platform == "emscripten":
            with suppress(ModuleNotFoundError):
                return importlib.import_module(f"{PRECOMPILED_PACKAGE}.{self.precompiled_name}")
        return None

    @cached_property
    def _accepts(self) -> Callable[[Any], bool]:
        if self._precompiled is not None:
            return self._precompiled.accepts  # type: ignore[no-any-return]
        try:
            import jsonschema_rs

            return jsonschema_rs.Draft7Validator(self.portable).is_valid
        except (ImportError, ValueError):
            return lambda _: False

    @cached_property
    def _explain(self) -> Callable[[Any], list[Violation]]:
        from .explain import explainer

        return explainer(self.portable)

    def _read_reference(self, name: str) -> Any:
        if self._root is None:
            raise ChainError("this schema must be self-contained, so copy the target into it")
        path = (self._root.parent / name).resolve()
        if not path.is_relative_to(self._root.resolve()) or not path.is_file():
            raise ChainError(f"there is no file {name} in the package")
        return _read(path, name)

    def __getstate__(self) -> dict[str, Any]:
        # Compiled validators cannot be pickled, and are quick to make again.
        return {name: vars(self)[name] for name in ("source", "jtd", "name", "_root")}


def _read(path: Path, name: str) -> Any:
    try:
        return codec.loads(codec.decode(path.read_bytes()))
    except InvalidValueError as error:
        raise ChainError(f"{name} {error.violation.message}") from None
