"""A folder with a KEY.json file for each document."""

import heapq
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ... import codec
from .errors import ConflictError, RejectedError, StoreError, spell_key
from .store import Fields, Record, Store, Unreadable

_SUFFIX = ".json"
_OWN_FOLDER = ".portside"
_NAMES_AT_ONCE = 50_000


class FolderStore(Store):
    """Files are replaced atomically. Only writers that use this class are seen by its lock."""

    def __init__(self, path: Path | str, *, create: bool = False) -> None:
        self.path = Path(path).resolve()
        self.name = str(self.path)
        if create:
            self.ensure()

    def create(self, key: Any, text: str, fields: Fields | None = None) -> Record | None:
        with self._writing(fields):
            return None if os.path.lexists(self._file(key)) else self._put(key, text)

    def replace(self, record: Record, text: str | bytes, fields: Fields | None = None) -> Record:
        with self._writing(fields):
            return self._put(record.key, text, record)

    def delete(self, record: Record) -> None:
        with self._writing(None):
            self._check_unchanged(record)
            self._file(record.key).unlink()

    def places(self) -> Iterator[str]:
        # Not one pass of scandir, which may skip or repeat the files that are replaced meanwhile.
        self._check_exists()
        last = ""
        while names := heapq.nsmallest(_NAMES_AT_ONCE, self._names_after(last)):
            yield from (name.removesuffix(_SUFFIX) for name in names)
            last = names[-1]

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
        return FileLock(self.path / _OWN_FOLDER / f"{name}.lock")

    def sibling(self, name: str) -> Store:
        self._check_exists()
        return FolderStore(self.path / _OWN_FOLDER / name)

    def exists(self) -> bool:
        return self.path.is_dir()

    def ensure(self) -> None:
        # Ours hold copies of documents, whose own files may be private.
        mode = 0o700 if self.path.parent.name == _OWN_FOLDER else 0o777
        try:
            self.path.mkdir(mode, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"{self.name}: {error.strerror}") from None

    def _file(self, key: Any) -> Path:
        name = f"{key}{_SUFFIX}"
        if not isinstance(key, str) or "\0" in name or Path(name).name != name:
            raise RejectedError(f"the key {spell_key(key)} cannot be the name of a file")
        return self.path / name

    def _names_after(self, last: str) -> Iterator[str]:
        with os.scandir(self.path) as entries:
            for entry in entries:
                if entry.name > last and entry.name.endswith(_SUFFIX) and entry.is_file():
                    yield entry.name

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
        temporary = file.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with temporary.open("xb") as stream:
                if previous:
                    _copy_permissions(file, temporary)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if previous:
                # Last, to leave the least time to a writer that does not take the lock.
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


def _copy_permissions(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):  # Deleted meanwhile, which the comparison reports.
        shutil.copymode(source, target)
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(target, source.stat().st_uid, source.stat().st_gid)
