"""Sweep a large SQLite table with corrupt rows, a concurrent writer and a kill, and check it all.

python benchmarks/sweep_at_scale.py [ROWS]
"""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent / "examples" / "conversation"
FIXTURE = PROJECT / "conversation_porters/session/v0/fixtures/name-given.before.json"
# A child's peak starts at its parent's size, so a small process in between starts the sweep.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def is_corrupt(key: int) -> bool:
    return key % 100 == 37


def make_table(path: Path, rows: int) -> None:
    session = json.loads(FIXTURE.read_text())

    def text(key: int) -> str:
        if not is_corrupt(key):
            return json.dumps({**session, "id": f"s{key}", "revision": 0})
        kinds = json.dumps(session)[:50], json.dumps({**session, "revision": "one"}), "[]"
        return kinds[key % 3]

    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE sessions (id INTEGER PRIMARY KEY, doc TEXT)")
        db.executemany("INSERT INTO sessions VALUES (?, ?)", ((n, text(n)) for n in range(rows)))


def command(path: Path, *options: str) -> list[str]:
    store = [f"sqlite:///{path}", "--table", "sessions", "--key", "id", "--column", "doc"]
    report = ["--format", "json", "--evidence", str(path.with_suffix(".json"))]
    sweep = [sys.executable, "-m", "portside", "--project", str(PROJECT), "sweep", "session"]
    return [*sweep, *store, *report, *options]


def keep_editing(path: Path, rows: int, edits: Counter[int], stop: threading.Event) -> None:
    """Like the app: each edit raises a revision, whatever the document's version."""
    choose = random.Random(0).randrange
    edit = (
        "UPDATE sessions SET doc = json_set(doc, '$.revision', doc ->> 'revision' + 1) WHERE id=?"
    )
    with closing(sqlite3.connect(path, timeout=60)) as db:
        while not stop.wait(0.01):
            keys = [key for key in (choose(rows) for _ in range(20)) if not is_corrupt(key)]
            with db:
                db.executemany(edit, [(key,) for key in keys])
            edits.update(keys)


def kill_midway(path: Path, rows: int) -> int:
    """How many rows were ported when the sweep was killed."""
    ported = "SELECT count(*) FROM sessions WHERE id >= ? AND id < ? AND doc LIKE '%CollectGuest%'"
    with (
        closing(sqlite3.connect(path, timeout=60)) as db,
        subprocess.Popen(command(path, "--write"), stdout=subprocess.DEVNULL) as sweep,
    ):
        while not db.execute(ported, (rows // 3, rows // 3 + 2)).fetchone()[0]:
            assert sweep.poll() is None, "the sweep ended before it could be killed"
            time.sleep(0.005)
        sweep.kill()
        sweep.wait()
        return db.execute(ported, (0, rows)).fetchone()[0]


def survive(folder: Path, rows: int) -> dict[str, int]:
    path, edits, stop = folder / "busy.db", Counter(), threading.Event()
    make_table(path, rows)
    writer = threading.Thread(target=keep_editing, args=(path, rows, edits, stop))
    writer.start()
    try:
        at_kill = kill_midway(path, rows)
        rerun = subprocess.run(command(path, "--write"), capture_output=True)
    finally:
        stop.set()
        writer.join()
    reported = sorted(failure["key"] for failure in json.loads(rerun.stdout)["failures"])
    corrupt = list(filter(is_corrupt, range(rows)))
    lost = unported = 0
    with closing(sqlite3.connect(path)) as db:
        for key, text in db.execute("SELECT id, doc FROM sessions"):
            if not is_corrupt(key):
                session = json.loads(text)
                lost += edits[key] - session["revision"]
                unported += session["version"] != 1.5
    return {
        "ported before the kill": at_kill,
        "concurrent edits": edits.total(),
        "edits lost": lost,
        "rows left unported": unported,
        "corrupt rows": len(corrupt),
        "rows reported": len(reported),
        "rows reported wrongly or missed": len(set(reported) ^ set(corrupt)),
    }


def measure(folder: Path, rows: int, *options: str) -> tuple[float, float]:
    """The seconds that a whole `--write` takes, and the peak MiB of its largest process."""
    path = folder / "quiet.db"
    make_table(path, rows)
    started = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", MEASURED, *command(path, "--write", *options)]
    )
    seconds = time.perf_counter() - started
    assert json.loads(path.with_suffix(".json").read_text())["records"] == rows
    path.unlink()
    return seconds, int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def main(rows: int = 200_000) -> int:
    with tempfile.TemporaryDirectory() as name:
        figures = survive(Path(name), rows)
        print(f"{rows} rows, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
        for title, figure in figures.items():
            print(f"  {title}: {figure}")
        growth = []
        for options in (["--workers", "1"], []):
            peaks = []
            for count in (rows // 10, rows):
                seconds, peak = measure(Path(name), count, *options)
                peaks.append(peak)
                print(
                    f"  {count} rows, {' '.join(options) or 'all cores'}: {seconds:.1f} s, "
                    f"{count / seconds:.0f} rows/s, peak {peak:.1f} MiB"
                )
            growth.append(peaks[1] / peaks[0])
    wrong = "edits lost", "rows left unported", "rows reported wrongly or missed"
    return int(any(figures[title] for title in wrong) or max(growth) > 1.2)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:2])))
