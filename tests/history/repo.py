"""A real git repository with a porter project in it, driven through the command line."""

import io
import json
import re
import shlex
import subprocess
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from portside.cli import main

DOMAIN = "app_porters/session"
LIVE = f"{DOMAIN}/schema.json"
STEP = f"{DOMAIN}/v0"
IDENTITY = ("-c", "user.name=Tests", "-c", "user.email=tests@example.invalid")
RENAME = 'doc["title"] = doc.pop("name")\nreturn doc'
STRING = {"type": "string"}


class Run(NamedTuple):
    status: int
    out: str
    err: str


def closed(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def porter_source(body, top="", quality="lossless"):
    return (
        f"from portside import porter\n{top}\n\n"
        f'@porter(quality="{quality}")\ndef port(doc, report):\n{textwrap.indent(body, "    ")}\n'
    )


def declaration(id="session", stamp='Field("/version", missing=0)', more=""):
    return (
        "from portside import Chain, Envelope, Field, Part\n\n"
        f'chain = Chain.from_package(__name__, id="{id}", stamp={stamp}{more})\n'
    )


class Repo:
    def __init__(self, root):
        self.root = root

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *IDENTITY, *arguments], cwd=self.root, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr + done.stdout
        return done.stdout.strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Change", "--allow-empty")

    def branch(self, name, start="main"):
        self.git("checkout", "-qB", name, start)

    def ship(self):
        """Merge the work into main, and start another branch."""
        self.commit()
        self.branch("main", "HEAD")
        self.branch("work")

    def run(self, command, *more):
        out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            try:
                status = main([*shlex.split(command), *map(str, more), "--project", str(self.root)])
            except SystemExit as exit:
                status = exit.code
        out.seek(0)
        return Run(status, out.read(), err.getvalue())

    def ok(self, command, *more):
        run = self.run(command, *more)
        assert run.status == 0, run.out + run.err
        return run.out

    def findings(self, options=""):
        run = self.run(f"check --format json {options}")
        assert run.status in (0, 1), run.err
        findings = json.loads(run.out)["findings"]
        assert run.status == bool(findings)
        for finding in findings:
            assert re.search(r"`(portside|git) [^`]+`$", finding["fix"])
        return findings

    def ids(self, options=""):
        return {finding["id"] for finding in self.findings(options)}

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def json(self, name):
        return json.loads(self.read(name))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def fill_gap(self, name, code):
        gap = re.compile(r"raise NotImplementedError\(\n.*?\n *\)", re.DOTALL)
        (text,) = gap.findall(self.read(name))
        self.replace(name, text, code)

    def files(self):
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def new(self, domain, schema, options=""):
        file = self.root.parent / "given.json"
        file.write_text(json.dumps(schema))
        return self.ok(f"new {domain} {options} --schema", file)

    def bump_for_a_porter_by_hand(self):
        """Leave the step without the drafted fixtures, so that a test's own are the only ones."""
        self.ok("bump session")
        for path in self.root.glob(f"{DOMAIN}/v*/fixtures/drafted-*"):
            path.unlink()

    def rename_step(self, body=RENAME, top="", quality="lossless"):
        """Version 1 of the session calls its name a title."""
        self.replace(LIVE, '"name"', '"title"')
        self.bump_for_a_porter_by_hand()
        self.write(f"{STEP}/port.py", porter_source(body, top, quality))
        self.write(f"{STEP}/fixtures/basic.before.json", {"name": "Plan"})
        return self.run("record session")

    def next_step(self, body="return doc"):
        self.bump_for_a_porter_by_hand()
        self.write(f"{DOMAIN}/v1/port.py", porter_source(body))
        return self.run("record session")
