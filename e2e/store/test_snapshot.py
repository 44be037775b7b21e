"""The browser keeps a started Python's memory. It holds nobody's data, and is never needed."""

import pytest

from e2e.harness import visit
from e2e.store.branches import ASK, run_first, write_branches

pytestmark = pytest.mark.slow

SECRET = "a-customer's-own-words"
DRAFT = f'{{"version": 0, "branch": "echo", "text": "{SECRET}"}}'
ANSWERS = [ascii(SECRET)]

# Only an ordinary start asks for random bytes, which are the seed of Python's hashes.
SPY = """const randomUnwatched = crypto.getRandomValues.bind(crypto);
    self.ordinaryStart = false;
    crypto.getRandomValues = (bytes) => ((ordinaryStart = true), randomUnwatched(bytes));"""
# However slow the machine is, a worker with no timers waits for the snapshot.
WAIT = "self.setTimeout = () => {};"
WITH_SNAPSHOT = """async () => {{
    const cache = await caches.open("portside-python");
    const [address] = await cache.keys();
    const kept = await cache.match(address);
    const [bytes, headers] = [new Uint8Array(await kept.arrayBuffer()), kept.headers];
    {}
}}"""


@pytest.fixture
def site(serve, bundle_of):
    site = serve({"/porters": bundle_of("branches", write_branches)})
    run_first(site, SPY)
    return site


@pytest.fixture
def first(context, site):
    """A page that has ported a draft, and left a snapshot."""
    page = visit(context, site.url)
    assert page.evaluate(ASK, [DRAFT, None]) == ANSWERS
    run_first(site, SPY + WAIT)
    return page


def starts_as_usual(context, site):
    page = visit(context, site.url)
    assert page.evaluate(ASK, [DRAFT]) == ANSWERS
    return page.workers[0].evaluate("ordinaryStart")


def test_the_next_visit_starts_from_the_snapshot(context, site, first):
    assert first.workers[0].evaluate("ordinaryStart")
    assert not starts_as_usual(context, site)


def test_it_holds_neither_a_document_nor_a_porter(first):
    search = f"""const text = new TextDecoder("latin1").decode(bytes);
        return [{SECRET!r}, "branch_porters", "portside.bridge"].map((s) => text.includes(s));"""
    assert first.evaluate(WITH_SNAPSHOT.format(search)) == [False, False, True]


@pytest.mark.parametrize(
    ("change", "body"), [("bytes[5e6] ^= 1", "bytes"), ("", "bytes.slice(0, -1)"), ("", "''")]
)
def test_a_damaged_snapshot_is_not_used(context, site, first, change, body):
    damage = f"{change}; await cache.put(address, new Response({body}, {{ headers }}));"
    first.evaluate(WITH_SNAPSHOT.format(damage))
    assert starts_as_usual(context, site)


@pytest.mark.parametrize("before", [b'"loader": "', b'"lean": {"glue": "'])
def test_another_runtime_does_not_use_it(context, site, first, before):
    run_first(site, SPY + WAIT, lambda script: script.replace(before, before + b"./"))
    assert starts_as_usual(context, site)


@pytest.mark.parametrize("answer", ["new Promise(() => {})", "Promise.reject(new Error('denied'))"])
def test_storage_that_hangs_or_refuses_does_not_stop_a_port(context, site, answer):
    run_first(site, f"{SPY} caches.match = caches.open = caches.delete = () => {answer};")
    assert starts_as_usual(context, site)


@pytest.mark.parametrize(("free", "written"), [(5e7, False), (5e8, True)])
def test_none_is_written_when_the_site_has_little_room_left(context, site, free, written):
    # A write begins with its checksum, in the same task in which it hears how much room there is.
    spy = f"""const replied = new Promise((resolve) => {{
        const post = postMessage;
        self.postMessage = (message) => (message.reply && resolve(), post(message));
    }});
    self.written = new Promise((resolve) => {{
        navigator.storage.estimate = async () => {{
            await replied; // No download is being checked by then.
            const digest = crypto.subtle.digest.bind(crypto.subtle);
            crypto.subtle.digest = (...all) => (resolve(true), digest(...all));
            setTimeout(() => resolve(false));
            return {{ quota: 1e9, usage: 1e9 - {free} }};
        }};
    }});"""
    run_first(site, spy)
    page = visit(context, site.url)
    assert page.evaluate(ASK, [DRAFT]) == ANSWERS
    assert page.workers[0].evaluate("written") is written
