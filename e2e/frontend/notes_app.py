"""A copy of examples/react-notes that Vite can run."""

import os
import shutil
import sys
from pathlib import Path

from e2e.frontend.support import EXAMPLE, MODULES, make_app

VITE = MODULES / ".bin/vite"
ACTIVATED = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def copy_example(folder, bundle_of):
    generated = shutil.ignore_patterns("node_modules", "porters", "dist", "__pycache__")
    shutil.copytree(EXAMPLE, folder / "app", ignore=generated)
    return make_app(folder / "app", bundle_of("react-notes", EXAMPLE))


def notes(page):
    return page.get_by_role("list", name="Notes").get_by_role("textbox")
