"""Bundle the example dashboard and serve it on loopback."""

import argparse
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples" / "dashboard"
POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'"


class Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Content-Security-Policy", POLICY)
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests would scroll the address out of sight."""


def build(site: Path) -> None:
    """Write the page into `site`, with the bundle beside it. Raises CalledProcessError."""
    shutil.copytree(EXAMPLE / "site", site, dirs_exist_ok=True)
    bundle = [sys.executable, "-m", "portside", "bundle", "--out", str(site.resolve() / "porters")]
    subprocess.run(bundle, cwd=EXAMPLE, check=True)


def listen(site: Path, port: int = 0) -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=str(site)))


def address(server: ThreadingHTTPServer) -> str:
    return f"http://127.0.0.1:{server.server_port}/"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="by default, any free one")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "demo", help="where to build")
    options = parser.parse_args()
    try:
        server = listen(options.out, options.port)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port}: {error}")
    with server, suppress(KeyboardInterrupt):
        try:
            build(options.out)
        except subprocess.CalledProcessError as error:
            sys.exit(error.returncode)  # The command has said why.
        print(f"The demo is at {address(server)} (Ctrl+C stops it)", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
