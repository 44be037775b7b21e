"""A schema with documents, and the verdict that somebody else gives each."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from portside import Schema

ROOT = Path(__file__).parents[2]


@dataclass
class Group:
    name: str
    source: Any
    documents: list
    verdicts: list
    jtd: bool = False

    def schema(self):
        return Schema(self.source, jtd=self.jtd)

    def disagreements(self, verdicts):
        rows = zip(self.documents, self.verdicts, verdicts, strict=True)
        return [
            f"{self.name}: {json.dumps(document)[:200]} should be {'valid' if due else 'invalid'}"
            for document, due, given in rows
            if given is not None and given != due
        ]


def outside_data(name):
    folder = ROOT.parent / "shared" / "data" / name
    if not folder.is_dir():
        # A run that skipped these tests must not pass for one that held us to them.
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"the outside data ../shared/data/{name} is absent")
    return folder


def ask_node(oracle, question):
    command = ["node", str(Path(__file__).with_name("oracles.mjs")), oracle]
    done = subprocess.run(command, input=json.dumps(question).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)
