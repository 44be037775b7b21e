"""A small chat backend whose sessions outlive its releases: python booking.py MESSAGE [SESSION]"""

import sys
import time
from dataclasses import dataclass
from typing import Any

from conversation_porters.session import chain
from portside import Document, PortingError, PortingRefusedError
from portside.server import Change, Documents, Opened, PassBy, Policy, Reset, SqlStore, Store

FLOW = "BookingFlow"
STEPS = ("CollectGuestStep", "PickDateStep")
IDLE_SECONDS = 30 * 24 * 3600
NOTICES = {
    "idle": "It has been a while, so we are starting over.",
    "too-new": "This conversation cannot continue here, so we are starting over.",
    "too-old": "This conversation is too old to continue, so we are starting over.",
    "refused": "This conversation could not be carried over, so we are starting over.",
}


class SessionPolicy(Policy):
    def before(self, stored: Any, fields: Any) -> PassBy | Reset | None:
        match stored:
            case {"runStatus": "completed" | "aborted" as status}:
                return PassBy(status)
            case {"flow": {"name": str(name)}, "savedAt": int(saved_at) | float(saved_at)}:
                if name != FLOW:
                    return PassBy("another-flow")
                return Reset("idle") if time.time() - saved_at > IDLE_SECONDS else None
        return PassBy("broken-envelope")

    def after(self, document: Document) -> None:
        flow = document["flow"]
        if flow["name"] == FLOW and flow["currentStep"] not in (None, *STEPS):
            raise PortingRefusedError("unknown-step", {"step": flow["currentStep"]})

    def on_error(self, error: PortingError) -> Reset | None:
        # An invalid document or a failed porter is our bug, and a reset would hide it.
        return Reset(error.status) if error.status in NOTICES else None

    def fresh(self, key: str) -> Document:
        empty = {"steps": [], "sequence": [], "memory": {}, "modelSettings": {}, "context": {}}
        return {
            "id": key,
            "revision": 0,
            "runStatus": "running",
            "savedAt": int(time.time()),
            "flow": {"name": FLOW, "currentStep": STEPS[0], **empty},
        }


def count_revision(change: Change) -> None:
    """No porter may change the revision. Every write raises it."""
    change.stored["revision"] += 1


@dataclass(frozen=True)
class Reply:
    session_id: str
    """Not always the one that was asked for."""
    text: str
    notice: str | None = None


class Booking:
    def __init__(self, store: Store) -> None:
        self.policy = SessionPolicy()
        self.sessions = Documents(store, chain, policy=self.policy, hook=count_revision)

    def turn(self, message: str, session_id: str | None = None) -> Reply:
        """Raises ConflictError if another request got to the session first."""
        opened = self.sessions.open(session_id) if session_id else Opened("missing", None)
        if opened.status == "reset":
            return Reply(opened.key, "What is your name?", NOTICES[str(opened.reason)])
        if opened.status != "ready":
            key = self.policy.new_key(session_id)
            self.sessions.create(key, self.policy.fresh(key))
            return Reply(key, "What is your name?")
        text = _answer(opened.document, message)
        self.sessions.save(opened, {**opened.document, "savedAt": int(time.time())})
        return Reply(opened.key, text)


def _answer(session: Document, message: str) -> str:
    flow = session["flow"]
    step = flow["currentStep"] or STEPS[0]
    flow["sequence"].append({"level": 1, "stepName": step})
    if step == "CollectGuestStep":
        _state(flow, step)["guest"] = {"displayName": message}
        flow["memory"].setdefault("guest", []).append(message)
        flow["currentStep"] = "PickDateStep"
        return f"Which day, {message}?"
    _state(flow, step)["date"] = message
    flow["currentStep"], session["runStatus"] = None, "completed"
    name = _state(flow, "CollectGuestStep").get("guest", {}).get("displayName")
    return f"Booked for {name or 'you'} on {message}."


def _state(flow: Document, name: str) -> Document:
    if not any(step["name"] == name for step in flow["steps"]):
        flow["steps"].append({"name": name, "state": {}})
    return next(step["state"] for step in flow["steps"] if step["name"] == name)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with SqlStore("sqlite:///sessions.db", "sessions", create=True) as store:
        print(Booking(store).turn(*sys.argv[1:]))
