"""The assets folder: files named by their content, with precompressed copies."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from filelock import FileLock

from ..project.cache import cache_root
from ..project.node import Node, Progress

ENCODINGS = (".br", ".gz")
_SLOW_TO_COMPRESS = 2**20


class Asset(TypedDict):
    file: str
    sha256: str
    size: int


class Assets:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()

    def add(self, name: str, data: bytes) -> Asset:
        sha256 = hashlib.sha256(data).hexdigest()
        stem, _, extension = name.rpartition(".")
        file = f"{stem.partition('-')[0]}-{sha256[:12]}.{extension}"
        (self.folder / file).write_bytes(data)
        return Asset(file=file, sha256=sha256, size=len(data))

    def keep_only(self, files: Iterable[str]) -> None:
        for name in {path.name for path in self.folder.iterdir()} - set(files):
            (self.folder / name).unlink()

    def brotli_size(self, files: Iterable[str]) -> int:
        return sum((self.folder / f"{name}.br").stat().st_size for name in files)

    def compress(self, files: Iterable[str], node: Node, progress: Progress) -> None:
        files = list(files)
        store = cache_root() / "compressed"
        store.mkdir(parents=True, exist_ok=True)
        large = [f for f in files if (self.folder / f).stat().st_size > _SLOW_TO_COMPRESS]
        if _missing(large, store):
            progress("Compressing the runtime (once)")
            with FileLock(store / "lock"):  # Another build may be doing the same.
                self._compress(_missing(files, store), store, node)
        self._compress(_missing(files, store), store, node)
        for name in (file + encoding for file in files for encoding in ENCODINGS):
            shutil.copyfile(store / name, self.folder / name)

    def _compress(self, files: list[str], store: Path, node: Node) -> None:
        if not files:
            return
        with tempfile.TemporaryDirectory(dir=store) as scratch:
            jobs = [{"source": self.folder / f, "target": Path(scratch, f)} for f in files]
            node.run("compress", jobs, "compressing the assets")
            for path in Path(scratch).iterdir():
                path.replace(store / path.name)


def _missing(files: list[str], store: Path) -> list[str]:
    return [f for f in files if not all((store / (f + e)).is_file() for e in ENCODINGS)]
