"""Put a finished bundle in place, without ever deleting a folder that is not a bundle."""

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
    owned = _previous_files(out)
    with tempfile.TemporaryDirectory() as scratch:
        staging = Path(scratch)
        yield staging
        files = sorted(p.relative_to(staging).as_posix() for p in staging.rglob("*") if p.is_file())
        manifest = json.loads((staging / "package.json").read_bytes())
        manifest["files"] = files
        (staging / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        # index.js goes last: a page that loads it meanwhile finds the assets that it names.
        for name in sorted(files, key=lambda name: (name != "package.json", name == "index.js")):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            if (
                not (out / name).is_file()
                or (out / name).read_bytes() != (staging / name).read_bytes()
            ):
                shutil.copyfile(staging / name, out / f"{name}.partial")
                (out / f"{name}.partial").replace(out / name)
        for name in owned - set(files):
            if (out / name).resolve().is_relative_to(out):
                (out / name).unlink(missing_ok=True)


def _previous_files(out: Path) -> set[str]:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return set()
    try:
        manifest = json.loads((out / "package.json").read_bytes())
        if manifest["portside"]["format"] == FORMAT["format"]:
            return set(manifest["files"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise ProjectError(f"{out} is neither empty nor a bundle: give --out a folder of its own")
