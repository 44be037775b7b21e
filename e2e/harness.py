"""Real bundles, served on loopback under the strict CSP that the docs promise to work with."""

import json
import mimetypes
import shutil
import textwrap
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

CSP = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'"
INTRANET_HOST = "intranet.test"
"""Chromium maps this name to loopback, which gives a page that is not a secure context."""

BLANK_PAGE = b"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>Test</title>
<main><h1>Test</h1></main></html>"""


def chromium_path():
    """The Chromium on PATH. None stands for Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright, *arguments, **options):
    return playwright.chromium.launch(
        executable_path=chromium_path(),
        args=[f"--host-resolver-rules=MAP {INTRANET_HOST} 127.0.0.1", *arguments],
        **options,
    )


def write_project(folder, package, files, dependencies=()):
    """`files` maps paths in the package to source text, or to a value for a JSON file."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pyproject.toml").write_text(
        f'[project]\nname = "{package}"\nversion = "0"\n'
        f"dependencies = {json.dumps(list(dependencies))}\n"
        f'[tool.portside]\npackage = "{package}"\n'
    )
    for name, content in {"__init__.py": "", **files}.items():
        path = folder / package / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if name.endswith(".json") else textwrap.dedent(content)
        path.write_text(text, encoding="utf-8")
    return folder


class Site:
    """Serves folders by path prefix, and a blank page at / unless a folder has an index.html."""

    def __init__(self, mounts, csp=CSP):
        self.mounts = dict(mounts)
        self.csp = csp
        self.headers = {}
        """Sent with every response."""
        self.requests = []
        self.intercept = lambda handler, path: False
        """Called first for each request. It returns True if it has answered."""
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def file(self, path):
        for prefix in sorted(self.mounts, key=len, reverse=True):
            if path.startswith(prefix):
                root = Path(self.mounts[prefix]).resolve()
                found = (root / path.removeprefix(prefix).lstrip("/")).resolve()
                found = found / "index.html" if found.is_dir() else found
                if found.is_file() and found.is_relative_to(root):
                    return found
        return None

    def runtime_requests(self):
        return [path for path in self.requests if "/assets/" in path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, path = self.server.site, unquote(urlsplit(self.path).path)
        site.requests.append(path)
        with suppress(ConnectionError):
            if site.intercept(self, path):
                return
            if file := site.file(path):
                self.answer(file.read_bytes(), mimetypes.guess_type(file)[0])
            elif path.endswith("/"):
                self.answer(BLANK_PAGE, "text/html")
            else:
                self.answer(b"", "text/plain", 404)

    def begin(self, length, content_type, status=200, headers=()):
        self.send_response(status)
        self.send_header("Content-Type", content_type or "application/octet-stream")
        self.send_header("Content-Length", str(length))
        if self.server.site.csp:  # On the worker's response too, or it would not apply there.
            self.send_header("Content-Security-Policy", self.server.site.csp)
        for name, value in (self.server.site.headers | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()

    def answer(self, body, content_type, status=200, headers=()):
        self.begin(len(body), content_type, status, headers)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def visit(context, url, bundle="/porters"):
    """A new tab, in which `portside` is the bundle's index.js and `dialog` its dialog.js."""
    page = context.new_page()
    page.goto(url)
    load_bundle(page, bundle)
    return page


def load_bundle(page, bundle="/porters"):
    page.evaluate(
        """async (bundle) => {
            window.portside = await import(`${bundle}/index.js`);
            window.dialog = await import(`${bundle}/dialog.js`);
        }""",
        bundle,
    )
