"""An asyncio app gets the same rules, and its loop keeps running."""

import asyncio
import threading

import pytest
from portside import PortingRefusedError
from portside.server import ConflictError, MemoryStore, MigrationError, PassBy, Policy, sweep
from portside.server.awaiting import AT_ONCE

from tests.server import porters
from tests.server.helpers import fill, notes, value
from tests.server.test_scopes import LEGACY, ROWS, scope


def test_open_save_and_discard_with_an_async_hook(store):
    fill(store, {"a": {"name": "x"}})

    async def app():
        loop, seen = asyncio.get_running_loop(), []

        async def hook(change):
            seen.append(asyncio.get_running_loop() is loop)
            await porters.sign(change)

        documents = notes(store, hook=hook)
        opened = await documents.open_async("a")
        await documents.save_async(opened, {**opened.document, "heading": "y"})
        with pytest.raises(ConflictError):
            await documents.save_async(opened, opened.document)
        assert value(store, "a") == {"version": 2, "heading": "y", "signed": True}
        assert (seen, len(await documents.copies_async("a"))) == ([True] * 3, 1)
        await documents.discard_async("a")
        assert (await documents.create_async("a", {"heading": "z"})).document["signed"]

    asyncio.run(app())


def test_an_async_policy():
    class Careful(Policy):
        async def after(self, document):
            raise PortingRefusedError("unknown-step")

        async def on_error(self, error):
            return PassBy(error.code)

    documents = notes(MemoryStore({"a": {"name": "x"}}), policy=Careful())
    assert asyncio.run(documents.open_async("a")).reason == "unknown-step"
    assert sweep(documents).passed_by == {"unknown-step": 1}


def test_an_async_hook_runs_in_a_sweep_and_is_never_skipped():
    store = MemoryStore({"a": {"name": "x"}})
    with pytest.raises(TypeError, match="_async"):
        notes(store, hook=porters.sign).open("a")
    assert value(store, "a") == {"name": "x"}
    assert sweep(notes(store, hook=porters.sign), write=True).ok
    assert value(store, "a")["signed"]


def test_the_loop_runs_while_the_store_is_slow(monkeypatch):
    store, release = MemoryStore({"a": {"name": "x"}}), threading.Event()
    for name in ("read", "sibling"):
        slow = getattr(store, name)
        monkeypatch.setattr(store, name, lambda key, slow=slow: release.wait(30) and slow(key))

    async def app():
        calls = asyncio.gather(notes(store).open_async("a"), scope(store).migrate_async(1, str))
        await asyncio.sleep(0.05)
        assert not calls.done()
        release.set()
        return await calls

    opened, ran = asyncio.run(app())
    assert (opened.status, ran) == ("ready", True)


def test_an_async_migration_imports_legacy_rows():
    mine = scope(MemoryStore(legacy=LEGACY))

    async def upgrade(previous):
        for record in (await mine.read_legacy_async("old_notes"))["records"]:
            await mine.collection("notes").create_if_absent_async(record["id"], record)

    async def app():
        assert await mine.migrate_async(1, upgrade)
        return await mine.version_async(), await mine.collection("notes").items_async()

    assert asyncio.run(app()) == (1, [("mine", ROWS[1]), ("shared", ROWS[0])])


def test_more_calls_than_threads_serialise_and_leave_other_scopes_available(store):
    async def app():
        inside, release = asyncio.Event(), asyncio.Event()

        async def slow(previous):
            inside.set()
            await release.wait()
            await scope(store).collection("notes").update_async("runs", lambda n: (n or 0) + 1)

        calls = asyncio.gather(*(scope(store).migrate_async(1, slow) for _ in range(2 * AT_ONCE)))
        await inside.wait()
        assert await scope(store, scope="other").migrate_async(1, str)
        release.set()
        return await calls

    scope(store).collection("notes").put("runs", 0)
    assert sum(asyncio.run(app())) == 1
    assert scope(store).collection("notes").get("runs") == 1


def test_callbacks_that_have_every_turn_can_still_use_the_store():
    store = MemoryStore({n: {"name": "x"} for n in range(2 * AT_ONCE)})

    async def hook(change):
        await scope(store).collection("log").put_async(str(change.key), True)

    async def app():
        await asyncio.gather(*map(notes(store, hook=hook).open_async, range(2 * AT_ONCE)))

    asyncio.run(app())
    assert len(scope(store).collection("log").items()) == 2 * AT_ONCE


def test_a_failed_recursive_or_cancelled_callback_does_not_advance_the_checkpoint(store):
    mine, ended = scope(store), []

    async def app():
        with pytest.raises(MigrationError, match="own callback"):
            await mine.migrate_async(1, lambda _: mine.migrate_async(1, pytest.fail))
        inside = asyncio.Event()

        async def endless(previous):
            try:
                inside.set()
                await asyncio.Event().wait()
            finally:
                await asyncio.sleep(0.05)
                ended.append("cancelled")

        call = asyncio.create_task(mine.migrate_async(1, endless))
        await inside.wait()
        call.cancel()
        assert await mine.migrate_async(1, ended.append)

    asyncio.run(app())
    assert ended == ["cancelled", 0]


def test_a_coroutine_that_the_callback_only_returns_runs_before_the_checkpoint():
    mine = scope(MemoryStore())

    async def forgets_to_await(previous):
        return mine.collection("notes").put_async("a", 1)

    assert asyncio.run(mine.migrate_async(1, forgets_to_await))
    assert mine.collection("notes").get("a") == 1
