"""A note with widgets as parts. Tests import this, and also copy it into a porter project."""

import asyncio
import contextlib
import hashlib
import itertools
import os
import re
import signal
import time

from portside import Chain, Field, Part, PortingRefusedError, Step, porter
from portside.server import PassBy, Policy


def needs(name):
    return {"type": "object", "required": [name], "properties": {name: {"type": "string"}}}


def rename(old, new):
    @porter(quality="potentially-lossy")
    def port(doc, report):
        doc[new] = doc.pop(old)
        if doc[new] == "":
            report.warning(f"empty-{new}")
        if doc[new] == "raise":
            raise KeyError("boom")
        if doc[new] == "refuse":
            raise PortingRefusedError("misleading")
        if doc[new] == "print":
            print("from a porter")
        if "pid" in doc:
            doc["pid"] = os.getpid()
        if "sleep" in doc:
            time.sleep(doc["sleep"])
        if "trouble" in doc:
            make_trouble(doc["trouble"])
        return doc

    return port


def make_trouble(kind):
    while kind == "loop":
        pass
    if kind == "pattern":
        re.fullmatch("(a+)+", "a" * 100 + "b")
    if kind == "caught":
        with contextlib.suppress(BaseException):  # A bare `except` does the same.
            make_trouble("loop")
    if kind == "native":  # Python handles no signal during this call.
        sum(itertools.repeat(0))
    if kind == "memory":  # The system kills a worker that takes too much, as this does.
        os.kill(os.getpid(), signal.SIGKILL)


widget = Chain(
    id="widget",
    stamp=Field("/v", missing=0),
    schema=needs("color"),
    steps=[Step(needs("colour"), rename("colour", "color"))],
)
chain = Chain(
    id="note",
    stamp=Field("/version", missing=0),
    schema=needs("heading"),
    steps=[
        Step(needs("name"), rename("name", "title")),
        Step(needs("title"), rename("title", "heading")),
    ],
    parts=[Part("/widgets/*/state", by="../kind", domains={"Swatch": "widget"})],
)


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def keep_hash(change):
    change.fields["hash"] = sha256(change.text)
    change.fields["revision"] += 1


async def sign(change):
    await asyncio.sleep(0)
    change.stored["signed"] = True


class LeaveSnapshots(Policy):
    def before(self, stored, fields):
        return PassBy("snapshots") if stored.get("snapshot") else None
