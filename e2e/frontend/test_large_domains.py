"""A page fetches a large validator only if it uses that domain, and loses nothing without it."""

import json

import pytest

from e2e.frontend.support import MODULES, make_app, run, run_module
from e2e.harness import visit, write_project

pytestmark = pytest.mark.slow

CHART = {"version": 0, "field7": "mine"}
BOARD = {"version": 0, "chart": CHART}


def write_domains(folder):
    declaration = """
        from portside import Chain, Field
        chain = Chain.from_package(__name__, id="{}", stamp=Field("/version"))
    """
    fields = {f"field{n}": {"type": "string", "maxLength": n} for n in range(300)}
    files = {
        "board/__init__.py": declaration.format("board"),
        "board/schema.json": {"type": "object"},
        "chart/__init__.py": declaration.format("chart"),
        "chart/schema.json": {"type": "object", "properties": fields},
    }
    write_project(folder, "large_porters", files)


@pytest.fixture
def bundle(bundle_of):
    return bundle_of("large-domains", write_domains)


@pytest.fixture
def site(serve, bundle):
    return serve({"/porters": bundle})


@pytest.fixture
def page(context, site):
    page = visit(context, site.url)
    texts = {"board": json.dumps(BOARD), "chart": json.dumps(CHART)}
    page.evaluate(
        """(texts) => {
            Object.assign(localStorage, texts);
            window.store = (domain) => portside.createStore({ domain, keys: /^chart/ });
            window.openBoard = () => portside.createStore({ domain: "board" }).open("board");
            window.outcome = (saving) => saving.then(() => "saved", (error) => error.reason);
        }""",
        texts,
    )
    return page


def validator_requests(site):
    return [path for path in site.requests if "/validators/" in path]


def test_a_page_that_uses_another_domain_does_not_fetch_it(page, site, bundle):
    assert page.evaluate("openBoard().then((draft) => draft.document)") == BOARD
    assert validator_requests(site) == []
    assert "field299" not in (bundle / "index.js").read_text()


@pytest.mark.parametrize(
    "call",
    [
        "(await store('chart').open('chart')).status === 'ready'",
        "(await store('chart').list())[0].state === 'current'",
        "(await portside.portText('chart', localStorage.chart)).status === 'ready'",
        "(await (await openBoard()).part('chart', '/chart')).status === 'ready'",
        "(await (await openBoard()).part('chart', '/absent')).status === 'missing'",
        "(await store('chart').open('chart-new')).status === 'missing'",
        "!(await portside.loadDomain('chart'))",
    ],
)
def test_the_first_use_fetches_it_and_needs_no_python(page, site, call):
    assert page.evaluate(f"async () => {call}") is True
    assert page.evaluate("portside.serialize('chart', { field2: 'ab' })")
    with pytest.raises(Exception, match="invalid at /field2"):
        page.evaluate("portside.serialize('chart', { field2: 'abc' })")
    assert (len(validator_requests(site)), site.runtime_requests()) == (1, [])


def test_serialize_names_the_call_that_must_come_first(page):
    with pytest.raises(Exception, match=r'await loadDomain\("chart"\) first'):
        page.evaluate("portside.serialize('chart', {})")


def test_without_it_nothing_opens_as_invalid_and_nothing_is_replaced(page):
    page.route("**/validators/*", lambda route: route.abort())
    found = page.evaluate(
        """async () => {
            const board = await openBoard();
            return [
                (await store("chart").open("chart")).status,
                (await store("chart").open("chart-new")).status,
                (await board.part("chart", "/chart")).status,
                await outcome(board.save({ chart: {} })),
                await store("chart").list().catch(({ message }) => message.split(":")[0]),
            ];
        }"""
    )
    unlisted = "The validator of chart did not load"
    assert found == [*["runtime-unavailable"] * 3, "part-unavailable", unlisted]
    assert json.loads(page.evaluate("localStorage.board")) == BOARD
    page.unroute("**/validators/*")
    assert page.evaluate("store('chart').open('chart').then(({ status }) => status)") == "ready"


def test_a_save_while_it_is_on_its_way_keeps_the_part(page):
    texts = page.evaluate(
        """async () => {
            const board = await openBoard();
            await Promise.all([board.part("chart", "/chart"), board.save({ chart: {} })]);
            return (await board.store.copies("board")).map(({ text }) => text);
        }"""
    )
    assert list(map(json.loads, texts)) == [BOARD]


def test_node_and_a_vite_build_find_it(tmp_path, bundle, serve, context):
    app = make_app(tmp_path, bundle)
    source = f"""
        import {{ portText }} from "./porters/index.js";
        const {{ status }} = await portText("chart", '{json.dumps(CHART)}');
    """
    assert run_module(f"{source} console.log(status);", app) == "ready\n"
    (app / "main.js").write_text(f"{source} document.body.textContent = status;")
    (app / "index.html").write_text('<!doctype html><script type="module" src="main.js"></script>')
    run(MODULES / ".bin/vite", "build", cwd=app)
    [entry] = app.glob("dist/assets/index-*.js")
    assert "field299" not in entry.read_text()
    page = context.new_page()
    page.goto(serve({"/": app / "dist"}).url)
    page.get_by_text("ready").wait_for()
