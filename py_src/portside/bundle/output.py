"""Put a finished bundle in place, and delete or replace no file but the previous bundle's."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..project import ProjectError
from .package import FORMAT


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder, whose contents go to `out` if the block ends well."""
    _previous_files(out)  # Refuse before the slow part.
    with tempfile.TemporaryDirectory() as scratch:
        staging = Path(scratch)
        yield staging
        files = sorted(p.relative_to(staging).as_posix() for p in staging.rglob("*") if p.is_file())
        manifest = json.loads((staging / "package.json").read_bytes())
        # Twice, because someone may add a file of their own to npm's list.
        manifest["files"] = manifest["portside"]["files"] = files
        (staging / "package.json").write_bytes(f"{json.dumps(manifest, indent=2)}\n".encode())
        _install(staging, files, out)


def _install(staging: Path, files: list[str], out: Path) -> None:
    owned = _previous_files(out)
    changed = [name for name in files if not _is_same(staging / name, out / name)]
    for name in changed:
        if name not in owned and (out / name).exists():
            raise ProjectError(f"{out / name} is not the bundle's, and is in its way: move it")
    # index.js goes last: a page that loads it meanwhile finds the assets that it names.
    for name in sorted(changed, key=lambda name: (name != "package.json", name == "index.js")):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(staging / name, out / f"{name}.partial")
        (out / f"{name}.partial").replace(out / name)
    for name in owned - set(files):
        if (out / name).resolve().is_relative_to(out):
            (out / name).unlink(missing_ok=True)


def _is_same(new: Path, old: Path) -> bool:
    return old.is_file() and old.read_bytes() == new.read_bytes()


def _previous_files(out: Path) -> set[str]:
    # A fresh clone may hold just the .gitignore that keeps the bundle out of git.
    if not out.exists() or (out.is_dir() and all(map(_is_bystander, out.iterdir()))):
        return set()
    try:
        manifest = json.loads((out / "package.json").read_bytes())
        record = manifest["portside"]
        if record["format"] == FORMAT["format"]:
            if record["version"] > FORMAT["version"]:
                raise ProjectError(f"a newer Portside made {out}: upgrade, or delete that folder")
            return set(map(str, record.get("files", manifest["files"])))
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise ProjectError(f"{out} is neither empty nor a bundle: give --out a folder of its own")


def _is_bystander(path: Path) -> bool:
    return path.name == "node_modules" or (path.name.startswith(".") and path.is_file())
