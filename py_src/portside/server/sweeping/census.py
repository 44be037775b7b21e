"""Check that a sweep met every record, against a listing that does not share the sweep's paging."""

import pickle
import sqlite3
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any

from ..stores.store import Store

_SHORT = """
    SELECT mark FROM (SELECT mark, 1 AS n FROM {} UNION ALL SELECT mark, -1 FROM seen)
    GROUP BY mark HAVING sum(n) > 0
"""
"""The marks that a table has more often than they were seen. Keys may repeat in SQLite."""


def mark_of(store: Store, place: Any) -> int:
    """A positive number that stands for one record."""
    name = repr(store.identity(place)).encode(errors="surrogatepass")
    return int.from_bytes(blake2b(name, digest_size=8).digest()) >> 1 or 1


class Census:
    """The marks are in a temporary file, so that memory does not grow with the store."""

    def __init__(self, store: Store) -> None:
        self._store, self._sum = store, 0
        self._marks = sqlite3.connect("")
        for table in "seen (mark)", "listed (mark, place)", "again (mark)":
            self._marks.execute(f"CREATE TABLE {table}")

    def add(self, marks: Sequence[int]) -> None:
        """Note the records that the sweep has counted."""
        self._sum += sum(marks)
        self._marks.executemany("INSERT INTO seen VALUES (?)", zip(marks))

    def find_missed(self) -> int:
        """How many records the sweep has not met. They were skipped, or created meanwhile."""
        if sum(mark for mark, _ in self._list()) == self._sum:
            return 0
        rows = ((mark, pickle.dumps(place)) for mark, place in self._list())
        self._marks.executemany("INSERT INTO listed VALUES (?, ?)", rows)
        missed = f"SELECT * FROM listed WHERE mark IN ({_SHORT.format('listed')})"
        self._marks.execute(f"CREATE TABLE missed AS {missed}")
        return self._count("SELECT mark FROM missed")

    def missed(self) -> Iterator[Any]:
        return (pickle.loads(place) for (place,) in self._marks.execute("SELECT place FROM missed"))

    def count_unreachable(self) -> int:
        """How many of the missed records are still not met, although the store still has them."""
        if not self._count(_SHORT.format("missed")):
            return 0
        self._marks.executemany("INSERT INTO again VALUES (?)", ([m] for m, _ in self._list()))
        return self._count(f"{_SHORT.format('again')} AND mark IN (SELECT mark FROM missed)")

    def close(self) -> None:
        self._marks.close()

    def _list(self) -> Iterator[tuple[int, Any]]:
        return ((mark_of(self._store, place), place) for place in self._store.census())

    def _count(self, select: str) -> int:
        return int(self._marks.execute(f"SELECT count(*) FROM ({select})").fetchone()[0])
