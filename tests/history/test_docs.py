import os
import re
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)


def test_the_tutorial_from_init_to_a_merged_bump(tmp_path):
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    command = f'portside() {{ "{sys.executable}" -m portside "$@"; }}\n'
    identity = {
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in (("NAME", "Tests"), ("EMAIL", "tests@example.invalid"))
    }
    done = subprocess.run(
        ["sh", "-ec", command + "".join(blocks(page, "sh"))],
        cwd=tmp_path,
        env={**os.environ, **identity},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    outputs = blocks(page, "text")
    assert len(outputs) == 4
    for output in outputs:
        assert output in done.stdout
