"""A schema and its validators. Imports are late because the browser fetches them on demand."""

import importlib
import json
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import codec, values
from ..errors import ChainError, InvalidValueError, Violation
from .comparisons import is_multiple

PRECOMPILED_PACKAGE = "_portside_schemas"
"""Written by `portside bundle`: a module for each schema, so the browser translates nothing."""


class Schema:
    """JSON Schema (drafts 4 to 2020-12) or, with `jtd=True`, JSON Type Definition."""

    def __init__(self, source: Any, *, jtd: bool = False) -> None:
        self.source = source
        self.jtd = jtd
        self.name = "schema"
        self._root: Path | None = None

    @classmethod
    def from_file(cls, path: Path, root: Path, *, self_contained: bool = False) -> "Schema":
        """Unless it must be self-contained, the schema may `$ref` files under `root`."""
        name = path.relative_to(root.parent).as_posix()
        schema = cls(read_schema_file(path, name), jtd=path.name.endswith(".jtd.json"))
        schema.name = name
        schema._root = None if self_contained else root
        return schema

    def check(self) -> None:
        """Raise ChainError unless every runtime can give the same verdicts for this schema."""
        if self._precompiled is None:
            _ = self.portable

    def errors(self, document: Any) -> list[Violation]:
        """Why a document is invalid. The fast validator only accepts: jsonschema rejects."""
        return [] if self._accepts_quickly(document) else self._explain(document)

    def accepts(self, document: Any) -> bool:
        """The verdict alone, which is much quicker than `errors` for an invalid document."""
        verdict = self._accepts_quickly(document)
        return not self._explain(document) if verdict is None else verdict

    @cached_property
    def draft7(self) -> dict[str, Any]:
        """The same rules as self-contained draft 7. Its only annotation is `description`."""
        return self._translated()

    @cached_property
    def draft7_with_defaults(self) -> dict[str, Any]:
        """`draft7` with each `default` kept, for drafting a porter."""
        return self._translated(defaults=True)

    @cached_property
    def draft7_ignoring_nullable(self) -> dict[str, Any]:
        """Portside 0.1.0 ignored `nullable`, and took the fingerprints in its locks from this."""
        return self._translated(nullable=False)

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

    def _accepts_quickly(self, document: Any) -> bool | None:
        """None if the fast validator cannot read the schema or the document."""
        try:
            return self._fast_validator(values.rounded(document))
        except Exception:  # Such as Rust with a lone surrogate, or Python with deep recursion.
            return None

    @cached_property
    def _fast_validator(self) -> Callable[[Any], bool | None]:
        if self._precompiled is not None:
            return self._precompiled.accepts  # type: ignore[no-any-return]
        try:
            import jsonschema_rs

            # Its own `multipleOf` is quicker, but agrees with ours only on whole divisors.
            has_fraction = re.search(r'"multipleOf": \d+[.e]', json.dumps(self.portable))
            keywords: Any = {"multipleOf": _MultipleOf} if has_fraction else None
            return jsonschema_rs.Draft7Validator(self.portable, keywords=keywords).is_valid
        except (ImportError, ValueError):
            return lambda _: None

    @cached_property
    def _explain(self) -> Callable[[Any], list[Violation]]:
        from .explain import explainer

        return explainer(self.portable)

    def _translated(self, *, nullable: bool = True, defaults: bool = False) -> dict[str, Any]:
        from . import jtd, translate

        try:
            if self.jtd:
                return jtd.to_draft7(self.source, defaults=defaults)
            return translate.to_draft7(
                self.source, self.name, self._root, nullable=nullable, defaults=defaults
            )
        except ChainError as error:
            raise type(error)(f"{self.name}: {error}") from None

    def __getstate__(self) -> dict[str, Any]:
        # Compiled validators cannot be pickled, and are quick to make again.
        return {name: vars(self)[name] for name in ("source", "jtd", "name", "_root")}


class _MultipleOf:
    """A keyword in the form that jsonschema-rs asks for."""

    def __init__(self, parent_schema: Any, value: Any, schema_path: Any) -> None:
        self._divisor = value

    def validate(self, instance: Any) -> None:
        if type(instance) in (int, float) and not is_multiple(instance, self._divisor):
            raise ValueError("not a multiple")


def read_schema_file(path: Path, name: str) -> Any:
    try:
        return values.rounded(codec.loads(codec.decode(path.read_bytes())))
    except InvalidValueError as error:
        raise ChainError(f"{name} {error.violation.message}") from None
