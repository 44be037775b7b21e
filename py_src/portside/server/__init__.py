"""The same porters on the server: port on read, scoped migrations, and the sweep."""

from .documents import Documents, Opened
from .legacy import retain_legacy
from .originals import Copy
from .policy import Change, PassBy, Policy, Reset
from .scopes import Collection, MigrationError, Scope
from .stores.address import open_store
from .stores.errors import ConflictError, RejectedError, StoreError
from .stores.folder import FolderStore
from .stores.memory import MemoryStore
from .stores.sql import SqlStore
from .stores.store import Record, Store
from .sweeping.findings import Failure
from .sweeping.run import sweep
from .sweeping.summary import Summary
from .sweeping.undo import forget, undo

__all__ = [
    "Change",
    "Collection",
    "ConflictError",
    "Copy",
    "Documents",
    "Failure",
    "FolderStore",
    "MemoryStore",
    "MigrationError",
    "Opened",
    "PassBy",
    "Policy",
    "Record",
    "RejectedError",
    "Reset",
    "Scope",
    "SqlStore",
    "Store",
    "StoreError",
    "Summary",
    "forget",
    "open_store",
    "retain_legacy",
    "sweep",
    "undo",
]
