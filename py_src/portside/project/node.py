"""The pinned npm tools, our TypeScript built with them, and running a step under Node."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .cache import cache_root, cached, digest
from .errors import ProjectError

Progress = Callable[[str], None]

_OLDEST_NODE = 20
_PACKAGED = Path(__file__).parents[1] / "bundle/web"
_WEB = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3] / "web"


class NodeError(ProjectError):
    """Node.js is missing, or a step that it runs has failed."""

    exit_status = 1


class Node:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._node = _find("node")
        version = _run([self._node, "--version"], "asking Node for its version").strip()
        if int(version.lstrip("v").partition(".")[0]) < _OLDEST_NODE:
            raise NodeError(f"this command needs Node.js {_OLDEST_NODE} or later, not {version}")
        tools = cached(cache_root() / f"npm-{digest(_npm_pins())}", self._install)
        self.pyodide = tools / "node_modules" / "pyodide"
        files = sorted(path for name in ("src", "tools") for path in (_WEB / name).rglob("*.*"))
        self.key = digest(*(path.read_bytes() for path in files))
        self.sources = cached(tools / f"web-{self.key}", self._build)
        self.built = self.sources / "built"

    def run(self, step: str, request: object, doing: str, timeout: float | None = None) -> Any:
        with tempfile.TemporaryDirectory() as scratch:
            question, answer = Path(scratch, "request.json"), Path(scratch, "answer.json")
            question.write_text(json.dumps(request, default=str))
            _run([self._node, self.built / "tools/main.js", step, question, answer], doing, timeout)
            return json.loads(answer.read_bytes())

    def _install(self, folder: Path) -> None:
        self._progress("Installing the pinned npm tools (once)")
        for name in ("package.json", "package-lock.json"):
            shutil.copyfile(_WEB / name, folder / name)
        flags = ["--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", f"--prefix={folder}"]
        _run([_find("npm"), "ci", *flags], "installing the npm tools", cwd=folder)

    def _build(self, folder: Path) -> None:
        self._progress("Building the client (once)")
        for name in ("src", "tools"):
            shutil.copytree(_WEB / name, folder / name)
        shutil.copyfile(_WEB / "tsconfig.json", folder / "tsconfig.json")
        _run([self._node, "tools/prepare.mjs"], "building the client", cwd=folder)


def _npm_pins() -> str:
    packages = json.loads((_WEB / "package-lock.json").read_bytes())["packages"]
    return str(
        [(name, pin["version"]) for name, pin in packages.items() if name and not pin.get("dev")]
    )


def _find(program: str) -> str:
    if path := shutil.which(program):
        return path
    raise NodeError(
        f"this command needs Node.js {_OLDEST_NODE} or later with npm, and there is no "
        f"`{program}` on PATH. Install it from https://nodejs.org"
    )


def _run(
    command: list[str | Path], doing: str, timeout: float | None = None, cwd: Path | None = None
) -> str:
    try:
        done = subprocess.run(
            command, cwd=cwd, timeout=timeout, stdin=subprocess.DEVNULL, capture_output=True
        )
    except subprocess.TimeoutExpired:
        raise NodeError(f"{doing} did not finish in {timeout:.0f} s") from None
    if done.returncode:
        last_lines = done.stderr.decode(errors="replace").strip().splitlines()[-12:]
        raise NodeError("\n".join([f"{doing} failed:", *(line[:300] for line in last_lines)]))
    return done.stdout.decode(errors="replace")
