"""Interleaved runs, and how their results are printed."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

Name = TypeVar("Name")
Run = Callable[[], float]
"""Does the work once, and gives the milliseconds that it took."""


@dataclass(frozen=True)
class Times:
    samples: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    def __str__(self) -> str:
        """The median, and half of the interquartile range as a share of it."""
        low, _, high = statistics.quantiles(self.samples, method="inclusive")
        digits = 0 if self.median >= 100 else 1 if self.median >= 1 else 3
        return f"{self.median:,.{digits}f} ms ±{(high - low) / 2 / self.median:.0%}"


def race(runs: Mapping[Name, Run], rounds: int, warm_up: int = 1) -> dict[Name, Times]:
    """Each round runs everyone once, and starts with the next, so that noise falls on all alike."""
    names = list(runs)
    samples: dict[Name, list[float]] = {name: [] for name in names}
    for turn in range(warm_up + rounds):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            samples[name].append(runs[name]())
    return {name: Times(found[warm_up:]) for name, found in samples.items()}


def timed(work: Callable[[], object], repeats: int = 1) -> Run:
    def run() -> float:
        # Nobody pays for another's garbage, or for looking through the benchmark's own objects.
        gc.collect()
        gc.freeze()
        started = time.perf_counter()
        for _ in range(repeats):
            work()
        return (time.perf_counter() - started) * 1000 / repeats

    return run


def ratio(theirs: Times, ours: Times) -> str:
    return f"{theirs.median / ours.median:.2f}x"


def header(*titles: str) -> None:
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
