"""`portside init`: a porter project, with its guard in CI."""

import json
import keyword
import os
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ...project import ProjectError
from ..state.approvals import APPROVALS_FOLDER
from ..state.files import Scaffold, write_text
from ..state.git import git
from ..state.lock import LOCK_NAME, write_lock

_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "{distribution}"
version = "0.1.0"
requires-python = ">=3.11"
# Libraries that porters import. Do not list Portside: it is on no index, where its name may be
# someone else's. Install it from its path or git URL.
dependencies = []

[tool.hatch.build.targets.wheel]
packages = ["{package}"]

[tool.portside]
package = "{package}"
"""

_WORKFLOW = """\
name: Portside

on:
  pull_request:
  merge_group:
  push:
    branches: [main, master]

permissions:
  contents: read

jobs:
  check:
    # Make this job a required status check.
    name: Persistence schema compatibility
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: PROJECT_FOLDER
    env:
      # Portside's git URL, pinned (git+https://HOST/PATH.git@COMMIT), or a ./path. It is written
      # here because a pull request from a fork cannot read the repository's variables.
      PORTSIDE_URL: PORTSIDE_SOURCE
      # A pull request is checked out as a merge commit, whose first parent is the base branch as
      # it is now. The event's own base.sha may be older, and would make a shipped step look new.
      BASE: >-
        ${{ (github.event.pull_request && 'HEAD^1') || github.event.merge_group.base_sha
        || (github.event.created && github.sha) || github.event.before }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install
        run: |
          case "$PORTSIDE_URL" in
            *://* | ./* | ../*) python -m pip install "$PORTSIDE_URL" . ;;
            *) echo "::error::Set PORTSIDE_URL in portside.yml to a git URL or a ./path"
               exit 1 ;;
          esac
      - name: Check
        run: portside check --base "$BASE" --format github
      - name: Publish the report
        if: ${{ !cancelled() }}
        run: portside check --base "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
"""

_CODEOWNERS = """\
# Put your own team here, and require a review from code owners on the main branch.
{owned}
/.github/workflows/portside.yml @your-org/persistence-owners
/.github/CODEOWNERS @your-org/persistence-owners
"""


def init(folder: Path, package: str = "app_porters") -> Scaffold:
    """Write the files of a new project. A file that exists already is never changed."""
    if not (package.isascii() and package.isidentifier()) or keyword.iskeyword(package):
        raise ProjectError(f"{package!r} cannot name a package: use letters, digits and _")
    if package.lower() == "portside":
        raise ProjectError("the package needs a name of its own, such as app_porters")
    folder = folder.resolve()
    for name in ("pyproject.toml", package, LOCK_NAME):
        if (folder / name).exists():
            raise ProjectError(
                f"{folder / name} exists. Give the porters a folder of their own: "
                "run `portside init porters`"
            )
    folder.mkdir(parents=True, exist_ok=True)
    prefix = git(folder, "rev-parse", "--show-prefix", optional=True).rstrip("\n")
    owned = [f"{package}/", "pyproject.toml", LOCK_NAME, f"{APPROVALS_FOLDER}/"]
    distribution = package.strip("_").replace("_", "-")
    source = _portside_source(folder)
    files = {
        "pyproject.toml": _PYPROJECT.format(package=package, distribution=distribution),
        f"{package}/__init__.py": '"""The schemas and porters of what the app stores."""\n',
        ".gitignore": "__pycache__/\n.hypothesis/\n",
        ".github/workflows/portside.yml": _WORKFLOW.replace(
            "PROJECT_FOLDER", json.dumps(prefix.rstrip("/") or ".")
        ).replace("PORTSIDE_SOURCE", json.dumps(source)),
        ".github/CODEOWNERS": _CODEOWNERS.format(
            owned="\n".join(
                f"/{prefix}{name}".replace(" ", "\\ ") + " @your-org/persistence-owners"
                for name in owned
            )
        ),
    }
    kept = [name for name in files if (folder / name).exists()]
    written = [write_text(folder / name, text) for name, text in files.items() if name not in kept]
    write_lock(folder, {})
    advice = [f"{name} exists, so add this to it:\n{files[name]}" for name in kept]
    if prefix:
        advice.append("Move what is in .github to the .github at the top of the repository.")
    if not source:
        advice.append("Set PORTSIDE_URL in .github/workflows/portside.yml to Portside's git URL.")
    advice.append("Put your team in .github/CODEOWNERS.")
    advice.append(
        "Register what the app stores with `portside new DOMAIN --from src/schemas.ts#Name`, or "
        "with --schema FILE or --infer FILE... in place of --from."
    )
    return Scaffold([*written, folder / LOCK_NAME], advice)


def _portside_source(folder: Path) -> str:
    """Where this Portside was installed from, if CI can install it from there too."""
    try:
        origin = json.loads(metadata.distribution("portside").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return ""
    url = urlsplit(origin.get("url", ""))
    if url.scheme == "file":
        top = git(folder, "rev-parse", "--show-toplevel", optional=True).rstrip("\n")
        path = Path(url2pathname(url.path)).resolve()
        if not path.is_relative_to(Path(top or folder).resolve()) or "vcs_info" in origin:
            return ""
        return f"./{Path(os.path.relpath(path, folder)).as_posix()}"
    if "vcs_info" not in origin:
        return ""
    if url.scheme != "ssh":  # A user name or a password must not be committed.
        url = url._replace(netloc=url.netloc.rpartition("@")[2])
    return f"{origin['vcs_info']['vcs']}+{url.geturl()}@{origin['vcs_info']['commit_id']}"
