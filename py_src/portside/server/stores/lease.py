"""A lock for stores that have none: a record that its holder keeps rewriting."""

import json
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .errors import ConflictError, StoreError
from .store import Record, Store

LEASE_SECONDS = 30.0
_POLL_SECONDS = 0.1


@contextmanager
def lease(store: Store, name: str) -> Iterator[None]:
    record = _acquire(store, f"lock.{name}")
    done = threading.Event()

    def renew() -> None:
        nonlocal record
        while not done.wait(LEASE_SECONDS / 6):
            with suppress(StoreError):  # The next beat tries again.
                record = store.replace(record, _beat())

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(StoreError):  # It then runs out.
            store.delete(record)


def _acquire(store: Store, key: str) -> Record:
    """Only this machine's clock is read: a lease is over once it has been seen not to change."""
    seen, since = None, time.monotonic()
    while True:
        held = store.read(key)
        if held is None:
            if record := store.create(key, _beat()):
                return record
        elif held.text != seen:
            seen, since = held.text, time.monotonic()
        elif time.monotonic() - since > LEASE_SECONDS:
            with suppress(ConflictError):
                return store.replace(held, _beat())
        time.sleep(_POLL_SECONDS)


def _beat() -> str:
    return json.dumps({"format": "portside-lease", "version": 1, "beat": uuid.uuid4().hex})
