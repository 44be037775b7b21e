"""Zip files and wheels that are the same, byte for byte, whenever their contents are."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Wheel:
    name: str
    """The file's name."""
    data: bytes


def pack(files: Files, *, deflate: bool = False) -> bytes:
    """Stored by default: Brotli over the whole file is a third smaller than deflated entries."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED if deflate else None)
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def read_wheel(path: Path) -> Wheel:
    return Wheel(path.name, path.read_bytes())


def make_wheel(name: str, files: Files, requires: Iterable[str] = (), version: str = "0") -> Wheel:
    info = f"{name}-{version}.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
    contents = {
        **files,
        f"{info}/METADATA": "\n".join([*metadata, ""]).encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = [
        f'"{path}",sha256={_hash(data)},{len(data)}' for path, data in sorted(contents.items())
    ]
    contents[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,", ""]).encode()
    return Wheel(f"{name}-{version}-py3-none-any.whl", pack(contents))


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
