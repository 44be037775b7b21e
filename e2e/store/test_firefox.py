import json
import shutil
import subprocess
from pathlib import Path

import pytest

from e2e.store.app import COUNT_TO, LOSSY, note

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.mark.slow
@pytest.mark.skipif(not FIREFOX, reason="there is no Firefox on PATH")
def test_port_write_back_dialog_and_four_tabs_in_firefox(site):
    request = {
        "executablePath": FIREFOX,
        "url": site.url,
        "old": LOSSY,
        "counter": note(count=0),
        "countTo": COUNT_TO,
    }
    script = Path(__file__).with_name("firefox.mjs")
    done = subprocess.run(["node", script, json.dumps(request)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["ported"] == {
        "status": "ready",
        "codes": ["colour-dropped"],
        "persisted": True,
        "stored": '{"text":"hello","version":3,"tags":[]}',
        "originals": [LOSSY],
    }
    assert {"Download a copy", "Discard", "Not now"} <= set(seen["buttons"])
    assert seen["afterEscape"] == '{"version":1}'
    assert seen["counts"] == [1000, 1000]
