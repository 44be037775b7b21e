"""Portside's own files belong to whoever owns the data, also when root runs a sweep."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


def give(path: Path, like: Path) -> None:
    """Give `path` the owner and group of `like`, as far as this user may."""
    if hasattr(os, "chown"):
        wanted = like.stat()
        for owner in (wanted.st_uid, -1):  # Anyone but root can change only the group.
            with suppress(OSError):
                return os.chown(path, owner, wanted.st_gid, follow_symlinks=False)


def shared_folder(path: Path, like: Path) -> None:
    """Make a folder for everyone who may read or write `like`, which can be a file."""
    with suppress(FileExistsError):
        path.mkdir()
        mode = stat.S_IMODE(like.stat().st_mode)
        with suppress(OSError):  # Some file systems have no modes.
            path.chmod(mode if like.is_dir() else mode | (mode & 0o444) >> 2)
    give(path, like)


@contextmanager
def file_lock(path: Path, like: Path) -> Iterator[None]:
    """A lock that everyone who may write `like` can take."""
    shared_folder(path.parent, like)
    mode = like.stat().st_mode & 0o666
    with suppress(OSError):  # Usually it exists. The lock reports any other problem.
        path.touch(exist_ok=False)
        path.chmod(mode)
    give(path, like)
    with FileLock(path, mode=mode):
        yield
