"""benchmarks/sweep_at_scale.py, with fewer rows."""

import pytest

from benchmarks.sweep_at_scale import measure, survive

pytestmark = pytest.mark.slow


def test_corrupt_rows_a_concurrent_writer_and_a_kill(tmp_path):
    figures = survive(tmp_path, 10_000)
    assert 0 < figures["ported before the kill"] < 9_900
    assert figures["concurrent edits"] > 0
    assert (figures["edits lost"], figures["rows left unported"]) == (0, 0)
    assert (figures["rows reported"], figures["rows reported wrongly or missed"]) == (100, 0)


def test_peak_memory_does_not_grow_with_the_rows(tmp_path):
    (_, small), (_, large) = (measure(tmp_path, n, "--workers", "1") for n in (3_000, 30_000))
    assert large < small * 1.2
