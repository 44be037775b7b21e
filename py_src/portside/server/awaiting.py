"""An asyncio app calls the same code as any other: in a thread, with callbacks on its loop."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Iterator
from concurrent import futures
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    contextmanager,
    nullcontext,
)
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

AT_ONCE = 16
"""Each call that is running may hold a connection, so a loop's further calls wait."""
_this_thread = threading.local()
_called_back = ContextVar("called_back", default=False)
_turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()


def finished(returned: _Result | Awaitable[_Result]) -> _Result:
    """The result of one of the app's functions, which may be async."""
    if not inspect.isawaitable(returned):
        return returned
    if wait := getattr(_this_thread, "wait", None):
        # An async function may return a coroutine that it forgot to await, which has to run too.
        return finished(wait(returned))  # type: ignore[no-any-return]
    _abandon(returned)
    raise TypeError("an async callback, hook or policy needs the method that ends in _async")


def asynchronous(
    method: Callable[_Arguments, _Result],
) -> Callable[_Arguments, Coroutine[Any, Any, _Result]]:
    async def call(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        async with turn("calls", AT_ONCE):
            return await in_thread(partial(method, *arguments, **options))

    call.__doc__ = f"`{method.__name__}`, without blocking the event loop."
    return call


def turn(name: Hashable, at_once: int) -> AbstractAsyncContextManager[object]:
    """Wait, without a thread, until fewer than `at_once` of this loop's tasks have this name."""
    if _called_back.get():
        return nullcontext()  # Its caller has a turn and waits for it, so queueing could deadlock.
    return _turns.setdefault((asyncio.get_running_loop(), name), asyncio.Semaphore(at_once))


async def in_thread(work: Callable[[], _Result]) -> _Result:
    """Cancelling this cancels the app's function that `work` is waiting for, and any later one."""
    loop, cancelled = asyncio.get_running_loop(), False
    running: list[asyncio.Task[Any]] = []

    async def call_back(awaitable: Awaitable[Any]) -> Any:
        if cancelled:
            _abandon(awaitable)
            raise asyncio.CancelledError
        _called_back.set(True)
        running.extend(filter(None, [asyncio.current_task()]))
        return await awaitable

    def wait(awaitable: Awaitable[Any]) -> Any:
        result = asyncio.run_coroutine_threadsafe(call_back(awaitable), loop)
        while not futures.wait([result], timeout=1).done:
            if result.cancelled() or loop.is_closed():
                raise futures.CancelledError
        return result.result()

    def run() -> _Result:
        with _waiting_with(wait):
            return work()

    # The loop's own few threads could all be waiting for callbacks that need one more.
    thread = futures.ThreadPoolExecutor(1, "portside")
    try:
        return await loop.run_in_executor(thread, copy_context().run, run)
    finally:
        cancelled = True
        for task in running:
            task.cancel()
        thread.shutdown(wait=False)


def on_loop(runner: asyncio.Runner) -> AbstractContextManager[None]:
    """For code with no loop of the app's: within this context, async functions run on `runner`."""

    async def call(awaitable: Awaitable[Any]) -> Any:
        return await awaitable

    return _waiting_with(lambda awaitable: runner.run(call(awaitable)))


@contextmanager
def _waiting_with(wait: Callable[[Awaitable[Any]], Any]) -> Iterator[None]:
    outer, _this_thread.wait = getattr(_this_thread, "wait", None), wait
    try:
        yield
    finally:
        _this_thread.wait = outer


def _abandon(awaitable: Awaitable[Any]) -> None:
    if inspect.iscoroutine(awaitable):
        awaitable.close()  # Otherwise Python warns that it was never awaited.
