"""The lean runtime gives CPython's answers, and fetches no more than each job needs."""

import json
import subprocess
from pathlib import Path

import pytest
from portside.history.guard.purity import _PURE

from e2e.harness import visit
from e2e.store.branches import ASK, ORDINARY, RARE, drafts, on_cpython, run_first, write_branches
from e2e.store.test_firefox import FIREFOX
from e2e.webkit.conftest import webkit  # noqa: F401

pytestmark = pytest.mark.slow

INVALID = '{"version": 0, "size": "large"}'


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return on_cpython(tmp_path_factory.mktemp("branches"))


@pytest.fixture
def site(serve, bundle_of):
    return serve({"/porters": bundle_of("branches", write_branches)})


def wasm_files(site):
    return {path for path in site.requests if path.endswith(".wasm")}


@pytest.fixture(params=["chromium", "firefox", "webkit"])
def ask(request, site):
    """Ports the texts one by one, in a new page and so in a new worker."""

    def in_firefox(texts):
        job = {"executablePath": FIREFOX, "url": site.url, "ask": ASK, "texts": texts}
        command = ["node", Path(__file__).with_name("ask_firefox.mjs"), json.dumps(job)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    if request.param == "firefox":
        return in_firefox if FIREFOX else pytest.skip("there is no Firefox on PATH")
    browser = request.getfixturevalue("context" if request.param == "chromium" else "webkit")
    return lambda texts: visit(browser, site.url).evaluate(ASK, texts)


def test_each_browser_needs_the_full_runtime_only_for_rare_branches(ask, site, expected):
    # Safari can say how much room is left, but WebKitGTK cannot, and so would keep no snapshot.
    run_first(site, "navigator.storage ??= { estimate: () => ({ quota: 1e9 }) };")
    explained, *answers = ask([INVALID, *drafts(ORDINARY)])
    assert "must be of type integer" in explained
    assert dict(zip(ORDINARY, answers, strict=True)) == {name: expected[name] for name in ORDINARY}
    assert len(wasm_files(site)) == 1

    # The first import that is missing starts a new Python, which now comes from the snapshot.
    again = ask([*drafts(["re"]), None, *drafts(ORDINARY)])
    assert again == [expected[name] for name in ("re", *ORDINARY)]
    assert len(wasm_files(site)) == 1

    assert ask(drafts(RARE)) == [expected[name] for name in RARE]
    assert len(wasm_files(site)) == 2


@pytest.mark.parametrize("name", RARE)
def test_a_porter_cannot_catch_what_the_lean_runtime_lacks(context, site, expected, name):
    page = visit(context, site.url)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    # The first branch fetches `more`, so that this stage is tried too.
    names = ["uuid", name, "re"]
    assert page.evaluate(ASK, drafts(names)) == [expected[name] for name in names]
    assert (len(wasm_files(site)), errors) == (2, [])


def test_a_porter_that_an_import_interrupted_runs_again_in_a_new_python(context, site):
    assert visit(context, site.url).evaluate(ASK, drafts(["half-done"])) == ["finished"]
    assert len(wasm_files(site)) == 1


def test_a_porter_that_catches_everything_in_a_loop_still_gets_its_module(context, site):
    assert visit(context, site.url).evaluate(ASK, drafts(["stubborn"])) == ["tomllib"]


def test_the_full_stage_has_pyodide_s_bridge_to_javascript(context, site):
    assert visit(context, site.url).evaluate(ASK, drafts(["bridge"])) == ["1+2"]


def test_a_text_reaches_python_as_it_is(context, site):
    ask = f"""({ASK})(["é😀", "\\ud800 \\udc00"].map(
        (text) => `\\ufeff{{"version": 0,\\n"branch": "echo", "text": "${{text}}"}}`))"""
    assert visit(context, site.url).evaluate(ask) == [ascii("é😀"), ascii("\ud800 \udc00")]


def test_files_are_found_though_the_browser_s_clock_stands_still(context, site, expected):
    run_first(site, "Date.now = () => 1e12;")
    explained, answer = visit(context, site.url).evaluate(ASK, [INVALID, *drafts(["uuid"])])
    assert ("must be of type integer" in explained, answer) == (True, expected["uuid"])


def test_every_module_that_the_guard_allows_has_a_branch():
    tried = {name for modules, _ in (ORDINARY | RARE).values() for name in modules.split(", ")}
    assert {name for name in _PURE if not {name, name.partition(".")[0]} & tried} == {"portside"}


def watch_starts(site, statement=""):
    """The worker counts Python's `starts`, and runs `statement` on the imports of each."""
    spy = f"""const instantiateUnwatched = WebAssembly.instantiate;
        WebAssembly.instantiate = (module, imports) => {{
            if (imports?.env?._abort_js) {{ self.starts = (self.starts ?? 0) + 1; {statement} }}
            return instantiateUnwatched(module, imports);
        }};"""
    run_first(site, spy)


def test_an_invalid_draft_is_explained_by_the_python_that_is_already_running(context, site):
    watch_starts(site)
    page = visit(context, site.url)
    assert "must be of type integer" in page.evaluate(ASK, [INVALID])[0]
    assert page.workers[0].evaluate("starts") == 1
    fetched = sum(site.file(f"{path}.br").stat().st_size for path in site.runtime_requests())
    assert fetched < 2_400_000


def test_a_lean_wasm_that_cannot_start_gives_way_to_the_whole_one(context, site, expected):
    watch_starts(site, "if (starts === 1) imports.env.environ_sizes_get = imports.env._abort_js;")
    assert visit(context, site.url).evaluate(ASK, drafts(["re"])) == [expected["re"]]
    assert len(wasm_files(site)) == 2


def test_a_name_that_the_lean_glue_lacks_sends_the_job_to_the_full_stage(context, site, expected):
    watch_starts(site, "if (starts === 1) imports.env._localtime_js = () => notInTheGlue();")
    assert visit(context, site.url).evaluate(ASK, drafts(["re"])) == [expected["re"]]
    assert len(wasm_files(site)) == 2
