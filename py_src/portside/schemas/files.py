"""The files that a live schema may refer to, found by their path or by their `$id`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin

from ..errors import ChainError, OutsideReferenceError
from ..folders import STEP_FOLDER
from .schema import read_schema_file

_BASE = "file:///"


class SchemaFiles:
    """`name` is the schema's path from the folder above `root`. With no root there are no files."""

    def __init__(self, name: str, source: Any, root: Path | None) -> None:
        self.uri = _BASE + quote(name)
        self._name, self._root = name, root
        self._own_id = _id_of(source, self.uri)
        self._contents: dict[Path, Any] = {}

    def read(self, uri: str) -> Any:
        is_path = uri.startswith(_BASE)
        if self._root is None:
            hint = "" if is_path else "nothing is fetched, and "
            raise OutsideReferenceError(
                f"{hint}this schema must be self-contained, so copy the target into it"
            )
        root = self._root.resolve()
        folder = (self._root.parent / self._name).parent
        name = unquote(uri.removeprefix(_BASE))
        found = (
            (is_path and _inside(root, self._root.parent / name))
            or self._with_id(uri, folder.glob("*.json"))
            or self._as_published(uri, root, folder)
            or self._with_id(uri, _package_files(self._root))
        )
        if found:
            return self._read(found)
        if is_path:
            raise ChainError(f"there is no file {name} in the package")
        raise ChainError(f"nothing is fetched, so save it in the package with the $id {uri}")

    def _as_published(self, uri: str, root: Path, folder: Path) -> Path | None:
        """Under an `$id` that is a URL, a relative path still leads to the file at that path."""
        published = urljoin(self._own_id or self.uri, ".")
        if not uri.startswith(published):
            return None
        return _inside(root, folder / unquote(uri.removeprefix(published)))

    def _with_id(self, uri: str, paths: Iterable[Path]) -> Path | None:
        found = []
        for path in sorted(paths):
            with suppress(ChainError, OSError):  # A file that is not JSON is not the one meant.
                if _id_of(self._read(path), _BASE + quote(self._name_of(path))) == uri:
                    found.append(path)
        if any(self._read(path) != self._read(found[0]) for path in found):
            names = " and ".join(map(self._name_of, found))
            raise ChainError(f"{names} have this same $id, so give each an $id of its own")
        return found[0] if found else None

    def _read(self, path: Path) -> Any:
        if (key := path.resolve()) not in self._contents:
            self._contents[key] = read_schema_file(path, self._name_of(path))
        return self._contents[key]

    def _name_of(self, path: Path) -> str:
        assert self._root is not None
        return Path(os.path.relpath(path, self._root.parent)).as_posix()


def _inside(root: Path, path: Path) -> Path | None:
    return path if path.resolve().is_relative_to(root) and path.is_file() else None


def _id_of(schema: Any, uri: str) -> str | None:
    declared = schema.get("$id", schema.get("id")) if isinstance(schema, dict) else None
    with suppress(ValueError):
        return urldefrag(urljoin(uri, declared)).url if isinstance(declared, str) else None
    return None


def _package_files(root: Path) -> Iterator[Path]:
    """Steps are left out, because a frozen schema has the same `$id` as the live one."""
    for folder, inside, names in os.walk(root) if (root / "__init__.py").is_file() else ():
        inside[:] = [name for name in inside if not STEP_FOLDER.fullmatch(name)]
        yield from (Path(folder, name) for name in names if name.endswith(".json"))
