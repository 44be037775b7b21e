"""Portside 0.1.0 ignored `nullable`. What it recorded stays true, and a change is now noticed."""

import pytest
from portside import Schema

from tests.history.repo import DOMAIN, LIVE, STEP, STRING, closed

NULLABLE = closed(name={**STRING, "nullable": True})


@pytest.fixture
def as_released(monkeypatch):
    """Run a function with fingerprints as 0.1.0 took them."""

    def run(function):
        with monkeypatch.context() as patch:
            patch.setattr(Schema, "draft7", property(lambda self: self.draft7_ignoring_nullable))
            function()

    return run


def test_an_earlier_lock_stays_valid_and_losing_nullable_needs_a_step(empty, as_released):
    def ship_a_step():
        empty.ok("init")
        empty.new("session", NULLABLE)
        empty.ship()
        assert empty.rename_step().status == 0
        empty.ship()

    as_released(ship_a_step)
    assert empty.findings() == []
    assert "lacks the latest fingerprints" not in empty.ok("check")
    empty.replace(LIVE, '"nullable": true', '"nullable": false')
    empty.replace(f"{STEP}/schema.json", '"nullable": true', '"nullable": false')
    assert empty.ids() == {"schema-changed", "frozen-schema-changed"}


def test_an_earlier_lock_still_pins_a_chain_that_is_built_in_code(v0, as_released):
    source = f"Chain(id='other', stamp=Field('/version', missing=0), schema={NULLABLE!r})"
    v0.write(f"{DOMAIN}_in_code.py", f"from portside import Chain, Field\nchain = {source}\n")
    as_released(lambda: v0.ok("lock"))
    v0.ship()
    assert v0.findings() == []


def test_an_earlier_amendment_stays_valid(v1, as_released):
    v1.write(f"{STEP}/schema.json", NULLABLE)
    v1.ship()
    v1.write(f"{STEP}/schema.json", closed(name={**STRING, "nullable": True, "maxLength": 99}))
    words = "--reason r --impact i --recovery r --approver a"
    as_released(lambda: v1.ok(f"amend session 0 {words}"))
    assert v1.findings() == []
