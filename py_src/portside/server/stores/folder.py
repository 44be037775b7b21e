"""A folder with a file, such as KEY.json, for each document."""

import heapq
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ... import codec
from .errors import ConflictError, RejectedError, StoreError, spell_key
from .ownership import file_lock, give, shared_folder
from .store import Content, Fields, Record, Store, Unreadable

PATTERN = "*.json"
_PATTERN = re.compile(r"(?P<deep>\*\*/)?(?P<names>[^/\\]+?(?P<suffix>\.\w+)?)")
_OWN_FOLDER = ".portside"
_NAMES_AT_ONCE = 50_000


class FolderStore(Store):
    """Files are replaced atomically. Only writers that use this class are seen by its lock."""

    def __init__(self, path: Path | str, *, pattern: str = PATTERN, create: bool = False) -> None:
        """A key is the path of a file inside the folder, without the pattern's extension."""
        match = _PATTERN.fullmatch(pattern)
        if match is None:
            raise StoreError("a pattern is like *.ipynb, or like **/*.ipynb to enter subfolders")
        self._deep, self._names, self._suffix = match["deep"], match["names"], match["suffix"] or ""
        self.path, self.pattern = Path(path).resolve(), pattern
        self.name = str(self.path) if pattern == PATTERN else f"{self.path}#{pattern}"
        self.target = "" if self._suffix == ".json" else f"*{self._suffix}"
        if create:
            self.ensure()

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        with self._writing(fields):
            return None if os.path.lexists(self._file(key)) else self._put(key, text)

    def replace(self, record: Record, text: Content, fields: Fields | None = None) -> Record:
        with self._writing(fields):
            return self._put(record.key, self.text_of(text), record)

    def delete(self, record: Record) -> None:
        with self._writing(None):
            self._check_unchanged(record)
            self._file(record.key).unlink()

    def places(self) -> Iterator[str]:
        # A single pass of scandir may skip or repeat the files that are replaced meanwhile.
        keys = heapq.nsmallest(_NAMES_AT_ONCE, self.census())
        while keys:
            yield from keys
            keys = heapq.nsmallest(_NAMES_AT_ONCE, filter(keys[-1].__lt__, self.census()))

    def census(self) -> Iterator[str]:
        self._check_exists()
        try:
            yield from self._keys_under("")
        except OSError as error:
            raise StoreError(f"{error.filename}: {error.strerror}") from None

    def count(self) -> int:
        return sum(1 for _ in self.census())

    def keys(self, prefix: str) -> list[str]:
        return sorted(key for key in self.census() if key.startswith(prefix))

    def fetch(self, places: Sequence[Any], *, fields: bool = True) -> Iterator[Record]:
        self._check_exists()
        for key in places:
            text: bytes | Unreadable
            try:
                with self._file(key).open("rb") as file:
                    too_large = os.fstat(file.fileno()).st_size > 4 * codec.MAX_BYTES
                    text = Unreadable("is too large a file") if too_large else file.read()
            except FileNotFoundError:
                continue
            except OSError as error:
                text = Unreadable(f"cannot be read: {error.strerror}")
            yield Record(key, text, {}, key, text)

    def lock(self, name: str) -> AbstractContextManager[object]:
        return file_lock(self.path / _OWN_FOLDER / f"{name}.lock", like=self.path)

    def sibling(self, name: str) -> Store:
        self._check_exists()
        return _OwnFolder(self, name)

    def exists(self) -> bool:
        return self.path.is_dir()

    def ensure(self) -> None:
        try:
            self._make()
        except OSError as error:
            raise StoreError(f"{self.name}: {error.strerror}") from None

    def _make(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)

    def _file(self, key: Any) -> Path:
        name = f"{key}{self._suffix}"
        steps = name.split("/") if self._deep else [name]
        if not isinstance(key, str) or "\0" in name or not all(map(_stays_inside, steps)):
            raise RejectedError(f"the key {spell_key(key)} cannot be the name of a file")
        return self.path / name

    def _keys_under(self, folder: str) -> Iterator[str]:
        with os.scandir(self.path / folder) as entries:
            for entry in entries:
                if entry.name.startswith(_OWN_FOLDER):
                    continue
                if fnmatchcase(entry.name, self._names) and entry.is_file():
                    yield folder + entry.name.removesuffix(self._suffix)
                elif self._deep and entry.is_dir(follow_symlinks=False):
                    yield from self._keys_under(f"{folder}{entry.name}/")

    @contextmanager
    def _writing(self, fields: Fields | None) -> Iterator[None]:
        if fields:
            raise RejectedError("a file has no fields beside its document")
        self._check_exists()
        try:
            with self.lock("write"):
                yield
        except OSError as error:
            raise RejectedError(f"{self.name}: {error.strerror}") from None

    def _put(self, key: str, text: str | bytes, previous: Record | None = None) -> Record:
        data = text.encode() if isinstance(text, str) else text
        file = self._file(key).resolve()  # A link stays a link.
        temporary = file.with_name(f"{_OWN_FOLDER}-{uuid.uuid4().hex}.tmp")
        try:
            with temporary.open("xb") as stream:
                if previous:
                    _copy_permissions(file, temporary)
                elif temporary.stat().st_uid == 0:
                    give(temporary, like=file.parent)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if previous:
                # This comes last, to leave the least time to a writer that takes no lock.
                self._check_unchanged(previous)
            temporary.replace(file)
        finally:
            temporary.unlink(missing_ok=True)
        return Record(key, data, {}, key, data)

    def _check_unchanged(self, record: Record) -> None:
        stored = self.read(record.key)
        if stored is None or stored.token != record.token:
            raise ConflictError(record.key)

    def _check_exists(self) -> None:
        if not self.exists():
            raise StoreError(f"there is no folder {self.name}")


class _OwnFolder(FolderStore):
    """Portside's own records. They are private, because the documents' files may be."""

    def __init__(self, documents: FolderStore, name: str) -> None:
        super().__init__(documents.path / _OWN_FOLDER / name)
        self._documents = documents

    def _make(self) -> None:
        owned = folder = self._documents.path
        if folder.stat().st_uid == 0:
            # Root's folder may be open to the app's user, who then owns the files in it.
            owned = next(map(self._documents._file, self._documents.census()), folder)
        shared_folder(self.path.parent, like=folder)
        self.path.mkdir(0o700, exist_ok=True)
        if self.path.stat().st_uid == 0:
            give(self.path, like=owned)


def _stays_inside(name: str) -> bool:
    return name not in ("", "..", _OWN_FOLDER) and Path(name).name == name


def _copy_permissions(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):  # The comparison reports a file that was deleted.
        shutil.copymode(source, target)
        give(target, like=source)
