"""The bundle behind nginx, with its large assets on a CDN, and under Trusted Types."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from e2e.frontend.support import OPEN_NOTES, recipe, shows, stored
from e2e.harness import CSP, load_bundle

pytestmark = pytest.mark.slow

TRUSTED_TYPES = f"{CSP}; require-trusted-types-for 'script'"
ISOLATED = {
    "cross-origin-embedder-policy": "require-corp",
    "cross-origin-opener-policy": "same-origin",
}


@pytest.fixture(autouse=True)
def old_notes(portside_drafts):
    portside_drafts.add_fixture("notes", "notes", "v0/typical")


def open_notes(page, bundle="/porters", before=""):
    """The first note's text, or why the draft did not open."""
    load_bundle(page, bundle)
    page.evaluate(
        f"async () => {{ const {{ configure, createStore }} = portside; {before}; {OPEN_NOTES} }}"
    )
    return page.locator("body").text_content()


@pytest.fixture
def nginx(tmp_path):
    """`nginx(lines)` runs a server block with the stock MIME types, and gives its address."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not program or not Path("/etc/nginx/mime.types").is_file():
        pytest.skip("nginx is not installed")
    servers = []

    def start(lines):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = probe.getsockname()
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (tmp_path / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid {tmp_path}/pid; error_log stderr; events {{}}
            http {{
              include /etc/nginx/mime.types; default_type application/octet-stream; access_log off;
              {" ".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)}
              server {{ listen 127.0.0.1:{address[1]}; {lines} }}
            }}"""
        )
        servers.append(subprocess.Popen([program, "-c", tmp_path / "nginx.conf"]))
        while servers[-1].poll() is None:
            with suppress(ConnectionError), socket.create_connection(address):
                return f"http://127.0.0.1:{address[1]}"
            time.sleep(0.02)
        pytest.fail("nginx did not start")

    yield start
    for server in servers:
        server.terminate()
        server.wait()


@pytest.mark.parametrize("tuned", [False, True], ids=["stock", "the docs' settings"])
@pytest.mark.parametrize("place", ["server", "location"])
def test_a_plain_script_under_a_sub_path_behind_nginx(tmp_path, lab, nginx, open_tab, tuned, place):
    shutil.copytree(lab, tmp_path / "team/app/porters")
    (tmp_path / "team/app/index.html").write_text(
        '<!doctype html><body><script type="module">'
        f'import {{ createStore }} from "./porters/index.js"; {OPEN_NOTES}</script>'
    )
    own = f"root {tmp_path};" + "".join(f"add_header {h} {v};" for h, v in ISOLATED.items())
    outside, inside = (own, "") if place == "server" else ("", own)
    block = recipe("bundle.md", "Hosting", "nginx") if tuned else "location / {}"
    url = nginx(outside + block.replace("location / {", f"location / {{ {inside}")) + "/team/app/"
    page = open_tab(url)
    shows(page.locator("body"), "Buy milk")
    assert page.evaluate("crossOriginIsolated")
    if tuned:
        wasm = next(lab.glob("assets/*.wasm")).name
        headers = page.request.head(f"{url}porters/assets/{wasm}").headers
        assert headers["content-encoding"] == "gzip" and "max-age=3" in headers["cache-control"]
        assert "cache-control" not in page.request.head(f"{url}porters/index.js").headers


@pytest.fixture
def cdn(serve, lab):
    site = serve({"/portside": lab / "assets", "/porters": lab})
    site.headers = {"Access-Control-Allow-Origin": "*"}
    return site


@pytest.fixture
def use_cdn(cdn):
    return recipe("bundle.md", "A CDN", "js").replace("https://cdn.example.com", cdn.url)


@pytest.fixture
def home(serve, lab, cdn):
    site = serve({"/porters": lab}, csp=f"{CSP}; connect-src 'self' {cdn.url}")
    site.headers = ISOLATED
    return site


def test_all_but_the_two_scripts_come_from_a_cdn(home, cdn, use_cdn, open_tab):
    assert open_notes(open_tab(home.url), before=use_cdn) == "Buy milk"
    assert [Path(path).suffix for path in home.runtime_requests()] == [".js", ".js"]
    assert {Path(path).suffix for path in cdn.requests} == {".wasm", ".zip", ".whl"}


@pytest.mark.parametrize("asset", [".wasm", "/stdlib-", "/lab_porters-"])
def test_a_file_that_the_cdn_has_changed_is_refused(home, cdn, use_cdn, open_tab, asset):
    def change(handler, path):
        data = cdn.file(path).read_bytes()
        return asset in path and not handler.answer(data[:-1] + bytes([data[-1] ^ 1]), None)

    cdn.intercept = change
    page = open_tab(home.url)
    before = stored(page)
    assert "not the file that was bundled" in open_notes(page, before=use_cdn)
    assert stored(page) == before


def test_a_cdn_without_cors_is_named(home, cdn, use_cdn, open_tab):
    cdn.headers = {}
    message = open_notes(open_tab(home.url), before=use_cdn)
    assert cdn.url in message and "CORS" in message


def test_an_app_whose_own_code_is_on_the_cdn_says_where_the_scripts_are(serve, lab, cdn, open_tab):
    page = open_tab(serve({"/own": lab / "assets"}, csp=None).url)
    bundle = f"{cdn.url}/porters"
    assert "cannot be accessed from origin" in open_notes(page, bundle)
    assert open_notes(page, bundle, 'configure({ scripts: "/own" })') == "Buy milk"


@pytest.mark.parametrize("allowed", ["", "; trusted-types portside"])
def test_trusted_types_block_nothing_and_report_nothing(serve, lab, open_tab, allowed):
    site = serve({"/porters": lab}, csp=TRUSTED_TYPES + allowed)
    page = open_tab(site.url)
    load_bundle(page)
    logged = []
    page.context.on("console", lambda message: logged.append(message.text))
    # The failure replaces the worker, so the second draft needs the policy a second time.
    page.evaluate(
        """async () => {
            localStorage.broken = '{"version": 0}';
            const drafts = portside.createStore({ domain: "fragile" });
            dialog.showRecovery(drafts, [await drafts.open("broken")]);
        }"""
    )
    page.get_by_role("dialog").wait_for()
    assert open_notes(page) == "Buy milk"
    assert [text for text in logged if "Trusted" in text] == []


def test_a_page_that_allows_only_its_default_policy_ports_too(serve, lab, open_tab):
    site = serve({"/porters": lab}, csp=f"{TRUSTED_TYPES}; trusted-types default")
    policy = 'trustedTypes.createPolicy("default", { createScriptURL: (url) => url })'
    assert open_notes(open_tab(site.url), before=policy) == "Buy milk"
