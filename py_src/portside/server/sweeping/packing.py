"""Send a task to another process."""

import io
import multiprocessing
import pickle
import pkgutil
import sys
from functools import lru_cache
from typing import Any

from ...chain import Chain
from ..stores.errors import StoreError
from .task import Task


class Packed:
    """A pickled task. It holds the store's credentials, which an executor's logs must not show."""

    def __init__(self, data: bytes) -> None:
        self.data = data


def for_pool(task: Task) -> Packed | None:
    """None for what only this process has, such as a memory store or a lambda."""
    if multiprocessing.current_process().daemon:  # Python lets it start no process.
        return None
    data = io.BytesIO()
    try:
        _ChainsByName(data).dump(task)
    except (pickle.PicklingError, TypeError, AttributeError):
        return None
    return Packed(data.getvalue())


def for_cluster(task: Task) -> Packed:
    """The porters' code goes with the task, so that no worker runs another release of it."""
    import cloudpickle  # type: ignore[import-untyped]

    documents = task.documents
    chains = [documents.chain, *(documents.parts or {}).values()]
    code = [documents.hook, documents.policy, *(step.port for c in chains for step in c.steps)]
    names = {getattr(each, "__module__", "").partition(".")[0] for each in code}
    names -= {"portside", *sys.stdlib_module_names, *cloudpickle.list_registry_pickle_by_value()}
    packages = [sys.modules[name] for name in names if name in sys.modules]
    for package in packages:
        cloudpickle.register_pickle_by_value(package)
    try:
        return Packed(cloudpickle.dumps(task))
    except (pickle.PicklingError, TypeError) as error:
        raise StoreError(f"the sweep cannot be sent to a cluster: {error}") from None
    finally:
        for package in packages:
            cloudpickle.unregister_pickle_by_value(package)


@lru_cache(maxsize=1)
def unpack(data: bytes) -> Task:
    """A worker does this once, and so keeps its connections and compiled schemas."""
    task: Task = pickle.loads(data)
    return task


class _ChainsByName(pickle.Pickler):
    """A worker imports a module's `chain`, whose porters may be closures that cannot be pickled."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Chain):
            for name, module in list(sys.modules.items()):
                if getattr(module, "__dict__", {}).get("chain") is value:
                    return pkgutil.resolve_name, (f"{name}:chain",)
        return NotImplemented
