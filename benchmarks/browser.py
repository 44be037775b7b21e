"""Chromium with a profile on disk, and a site that serves Brotli over a link of a given speed."""

import json
import mimetypes
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache, partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from playwright.sync_api import BrowserContext, Page, Playwright, sync_playwright

from e2e.harness import Site, chromium_path, visit

from . import projects, with_pyrmute
from .shapes import CURRENT, Shape
from .stock import stock_files
from .timing import Run

_HERE = Path(__file__).parent
_CHUNK = 2**15


class BenchmarkSite(Site):
    """All requests share the link. `sent` counts the bytes of precompressed files."""

    def __init__(self, folder: Path, bundles: dict[str, Path], megabits: float | None = None):
        mounts = {"/page": _page(folder), "/stock": stock_files(folder), **bundles}
        super().__init__(mounts, csp=None)
        self.intercept = self._send
        self.sent = 0
        self._seconds_per_byte = 8 / (megabits * 1e6) if megabits else 0
        self._link, self._free_at = threading.Lock(), 0.0

    def _send(self, handler: BaseHTTPRequestHandler, path: str) -> bool:
        if not (compressed := self.file(f"{path}.br")):
            return False
        data = compressed.read_bytes()
        headers = {"Content-Encoding": "br", "Cache-Control": "max-age=31536000, immutable"}
        handler.begin(len(data), mimetypes.guess_type(path)[0], headers=headers)
        for start in range(0, len(data), _CHUNK):
            chunk = data[start : start + _CHUNK]
            with self._link:
                self.sent += len(chunk)
                # A sleep that overran by a little is made up for, so that busy cores cost no speed.
                begins = max(self._free_at, time.monotonic() - 0.01)
                self._free_at = arrives = begins + len(chunk) * self._seconds_per_byte
            time.sleep(max(0, arrives - time.monotonic()))
            handler.wfile.write(chunk)
        return True


@cache
def _page(folder: Path) -> Path:
    esbuild = _HERE.parent / "web/node_modules/.bin/esbuild"
    options = ["--bundle", "--format=esm", "--log-level=error", f"--outdir={folder / 'page'}"]
    subprocess.run([esbuild, _HERE / "page/page.js", *options], check=True)
    shutil.copy(_HERE / "page/stock-worker.js", folder / "page")
    return folder / "page"


@contextmanager
def profile(playwright: Playwright) -> Iterator[BrowserContext]:
    """Not a private one, whose cache is too small for the wasm and whose IndexedDB has no disk."""
    with tempfile.TemporaryDirectory() as folder:
        launch = playwright.chromium.launch_persistent_context
        with closing(launch(folder, executable_path=chromium_path())) as context:
            yield context


def load(context: BrowserContext, site: Site, bundle: str = "/porters") -> Page:
    page = visit(context, site.url, bundle)
    page.evaluate("async () => { window.bench = await import('/page/page.js'); }")
    return page


def page_with_every_shape(folder: Path) -> AbstractContextManager[tuple[Page, Site]]:
    return page_with(folder, projects.every_shape(folder))


@contextmanager
def page_with(folder: Path, project: Path) -> Iterator[tuple[Page, Site]]:
    """A page with the project's bundle, in which Python keeps running once it has started."""
    bundles = {"/porters": projects.bundled(project)}
    with (
        closing(BenchmarkSite(folder, bundles)) as site,
        sync_playwright() as playwright,
        profile(playwright) as context,
    ):
        page = load(context, site)
        page.evaluate("portside.configure({ idleTimeout: 1e9 })")
        yield page, site


def prepare(page: Page, shape: Shape, text: str) -> None:
    """The page checks each contender's document against pyrmute's."""
    given = {
        "domain": shape.name,
        "text": text,
        "expected": with_pyrmute.validating_the_result(shape, text),
        "schemas": [shape.schema(version) for version in range(CURRENT + 1)],
    }
    page.evaluate("(json) => bench.prepare(json)", json.dumps(given))


def in_page(page: Page, function: str, *arguments: object) -> Run:
    return partial(page.evaluate, f"(all) => bench.{function}(...all)", list(arguments))
