"""examples/conversation."""

import json
import runpy
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from portside import Chain, PorterFailedError, PortingValidationError, Step, porter
from portside.cli import main
from portside.project import Project, find_fixtures, run_step
from portside.project.fixtures import read_json
from portside.server import ConflictError, MemoryStore, sweep

from tests.server.helpers import edit, fill

EXAMPLE = Path(__file__).parents[2] / "examples" / "conversation"
FIXTURES = {1.3: "v0/fixtures/name-given.before", 1.4: "v1/fixtures/name-given.before"}
FIXTURES[1.5] = "v1/fixtures/name-given.after"


@pytest.fixture(scope="module")
def app():
    Project(EXAMPLE).activate()
    return SimpleNamespace(**runpy.run_path(str(EXAMPLE / "booking.py")))


def session(release, flow=None, **changes):
    document = read_json(EXAMPLE / "conversation_porters/session" / f"{FIXTURES[release]}.json")
    document["flow"].update(flow or {})
    return {**document, "savedAt": int(time.time()), **changes}


def stored(store, key="s1"):
    return json.loads(store.read(key).text)


def test_the_golden_fixtures(app):
    fixtures = find_fixtures(app.chain)
    assert {fixture.version for fixture in fixtures} == {0, 1}
    for fixture in fixtures:
        outcome = run_step(app.chain, fixture.version, read_json(fixture.before))
        assert outcome.document == read_json(fixture.after)


@pytest.mark.parametrize("release", [1.3, 1.4, 1.5])
def test_the_first_resumed_turn(app, store, release):
    fill(store, {"s1": session(release)})
    assert app.Booking(store).turn("Friday", "s1") == app.Reply(
        "s1", "Booked for Guest One on Friday."
    )
    after = stored(store)
    assert (after["version"], after["revision"]) == (1.5, 4 if release == 1.5 else 5)
    assert "GuestNameStep" not in json.dumps(after)
    assert after["flow"]["memory"] == {"guest": ["Guest One"]}
    assert after["flow"]["modelSettings"] == {"CollectGuestStep": {"temperature": 0.2}}


def test_a_session_waiting_at_the_renamed_step_resumes_there(app):
    store = MemoryStore({"s1": session(1.4, {"currentStep": "GuestNameStep"})})
    assert app.Booking(store).turn("Guest Two", "s1").text == "Which day, Guest Two?"


def test_a_repeated_port_changes_nothing(app):
    store = MemoryStore({"s1": session(1.3)})
    first, second = (app.Booking(store).sessions.open("s1") for _ in range(2))
    assert (first.from_version, second.from_version) == (0, 2)
    assert (first.document, first.record.token) == (second.document, second.record.token)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (session(1.4, runStatus="completed"), "completed"),
        (session(1.5, runStatus="aborted"), "aborted"),
        (session(1.4, {"name": "SupportFlow"}), "another-flow"),
        ({**session(1.4), "flow": []}, "broken-envelope"),
        ([], "broken-envelope"),
    ],
)
def test_passing_by(app, document, reason):
    store = MemoryStore({"s1": document})
    opened = app.Booking(store).sessions.open("s1")
    assert (opened.status, opened.reason, opened.document) == ("passed-by", reason, None)
    assert (stored(store), store.count()) == (document, 1)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (session(1.5, savedAt=0), "idle"),
        (session(1.4, savedAt=0), "idle"),
        (session(1.5, version=1.6), "too-new"),
        (session(1.3, version=1.2), "too-old"),
        (session(1.4, {"memory": {"guest-name": ["a"], "guest": ["b"]}}), "refused"),
        (session(1.4, {"currentStep": "RemovedStep"}), "refused"),
        (session(1.5, {"currentStep": "GuestNameStep"}), "refused"),
    ],
)
def test_a_reset_gives_a_new_id_and_a_reason_and_keeps_the_old(app, store, document, reason):
    fill(store, {"s1": document})
    booking = app.Booking(store)
    reply = booking.turn("Friday", "s1")
    assert reply.session_id != "s1"
    assert reply.notice == app.NOTICES[reason]
    assert stored(store) == document
    assert stored(store, reply.session_id)["id"] == reply.session_id
    assert booking.turn("Guest Two", reply.session_id).text == "Which day, Guest Two?"


def test_an_invalid_session_is_an_error_and_not_a_reset(app):
    store = MemoryStore({"s1": session(1.4, {"steps": 5})})
    with pytest.raises(PortingValidationError):
        app.Booking(store).turn("Friday", "s1")
    assert store.count() == 1


def test_a_save_cannot_stamp_down_what_a_newer_release_wrote_meanwhile(app):
    store = MemoryStore({"s1": session(1.5)})
    sessions = app.Booking(store).sessions
    opened = sessions.open("s1")
    edit(store, "s1", version=1.6)
    with pytest.raises(ConflictError):
        sessions.save(opened, opened.document)
    assert stored(store)["version"] == 1.6


@pytest.mark.parametrize("change", [{"id": "s2"}, {"revision": 9}, {"flow": {"name": "Other"}}])
def test_no_porter_may_change_an_identity_field(app, change):
    step = Step(True, porter(quality="lossless")(lambda doc, _: {**doc, **change}))
    real = app.chain
    chain = Chain(id="s", stamp=real.stamp, schema=True, steps=[step] * 2, identity=real.identity)
    with pytest.raises(PorterFailedError, match="identity field"):
        chain.port(session(1.4))


def test_finished_sessions_are_named_in_the_evidence(app):
    store = MemoryStore({"s1": session(1.4), "s2": session(1.3, runStatus="completed")})
    summary = sweep(app.Booking(store).sessions, write=True)
    assert summary.versions == {"1.3": {"passed-by": 1}, "1.4": {"ported": 1}}
    assert summary.evidence.lowest_versions == {"session": 2}
    assert summary.evidence.passed_by == {"completed": {"session": 0}}


def test_the_commands_in_its_readme(tmp_path, monkeypatch, capsys):
    Project(EXAMPLE).activate()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["booking.py", "Hello"])
    runpy.run_path(str(EXAMPLE / "booking.py"), run_name="__main__")
    command = "sweep session sqlite:///sessions.db --table sessions"
    options = "--policy booking:SessionPolicy --hook booking:count_revision"
    assert main([*command.split(), *options.split(), "--project", str(EXAMPLE)]) == 0
    assert "version 1.5: 1 current" in capsys.readouterr().out
