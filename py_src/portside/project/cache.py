"""Slow results, kept in the user's cache folder under a digest of what they were made from."""

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock

_LAYOUT = 1
"""Raise it when the same ingredients come to give another result."""


def cache_root() -> Path:
    chosen = os.environ.get("PORTSIDE_CACHE") or platformdirs.user_cache_dir("portside")
    return Path(chosen).resolve() / f"v{_LAYOUT}"


def digest(*ingredients: str | bytes) -> str:
    total = hashlib.sha256()
    for ingredient in ingredients:
        data = ingredient.encode() if isinstance(ingredient, str) else ingredient
        total.update(hashlib.sha256(data).digest())
    return total.hexdigest()[:16]


def cached(folder: Path, make: Callable[[Path], object]) -> Path:
    """`folder`, which `make` fills if it is new. It appears whole or not at all."""
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            make(partial)
            partial.rename(folder)
    return folder
