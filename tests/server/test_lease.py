import threading

import pytest
from portside.server import MemoryStore
from portside.server.stores import lease


@pytest.fixture(autouse=True)
def _short_lease(monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 1.0)


def test_the_lease_of_a_holder_that_died_runs_out():
    store = MemoryStore({"lock.a": {"beat": "never renewed"}})
    with lease.lease(store, "a"):
        assert "never renewed" not in store.read("lock.a").text
    assert store.read("lock.a") is None


def test_a_holder_that_lives_keeps_its_lease():
    store, entered = MemoryStore(), threading.Event()

    def enter():
        with lease.lease(store, "a"):
            entered.set()

    waiter = threading.Thread(target=enter)
    with lease.lease(store, "a"):
        waiter.start()
        assert not entered.wait(2)
    waiter.join()
    assert entered.is_set()
