import json
import shutil
from pathlib import Path

import pytest

from e2e.frontend.support import EXAMPLE, MODULES, run

pytestmark = pytest.mark.slow


def test_what_must_compile_does_and_what_must_not_does_not(app):
    """Also the example's sources, and the bundle's own declarations, under the strictest rules."""
    shutil.copy(Path(__file__).with_name("types.ts"), app)
    shutil.copytree(EXAMPLE / "src", app / "src")
    config = json.loads((EXAMPLE / "tsconfig.json").read_text())
    config["compilerOptions"] |= {"module": "NodeNext", "moduleResolution": "NodeNext"}
    config["compilerOptions"] |= {"skipDefaultLibCheck": True, "noUncheckedIndexedAccess": True}
    (app / "tsconfig.json").write_text(json.dumps({**config, "include": ["src", "types.ts"]}))
    assert run(MODULES / ".bin/tsc", cwd=app) == ""
