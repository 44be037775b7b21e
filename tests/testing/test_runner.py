"""The runner stops an endless porter and captures its output, for every tool."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from portside import Chain, Envelope, Step, porter
from portside.project import run_step, time_limit
from portside.project.errors import EndlessPorterError

from tests.bundle.helpers import write_memo
from tests.history.repo import Repo


def chain_of(port):
    step = Step(True, porter(quality="lossless")(port))
    return Chain(id="it", stamp=Envelope("it"), schema=True, steps=[step])


@pytest.fixture(autouse=True)
def short_limit(monkeypatch):
    monkeypatch.setattr(time_limit, "SECONDS", 0.2)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture(params=["with signals", "without signals", "in a thread"])
def run(request, monkeypatch):
    if request.param == "without signals":
        monkeypatch.delattr("signal.setitimer", raising=False)
    if request.param != "in a thread":
        yield run_step
        return
    with ThreadPoolExecutor(1) as pool:
        yield lambda *arguments: pool.submit(run_step, *arguments).result()


def test_an_endless_porter_is_stopped_and_the_next_one_runs(run):
    def port(doc, report):
        while doc:
            pass
        return doc

    with pytest.raises(EndlessPorterError, match=r"porting it did not end .*test_runner.py:\d+"):
        run(chain_of(port), 0, 1, "it")
    assert run(chain_of(port), 0, 0).document == 0


@pytest.mark.parametrize("interruptions", [1, 3])
def test_a_porter_cannot_catch_its_interruption_and_pass(run, interruptions):
    def port(doc, report):
        for _ in range(interruptions):
            try:
                while True:
                    str(doc)
            except BaseException:
                pass
        return doc

    with pytest.raises(EndlessPorterError):
        run(chain_of(port), 0, 1)


def test_a_porter_that_cannot_be_interrupted_ends_the_process():
    script = (
        "import time\nfrom portside.project import runner, time_limit\n"
        "time_limit._LAST_RESORT_SECONDS = 0.1\n"
        "def port(): time.sleep(60)\nrunner.run_porters(port)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "line 4 in port" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    "command",
    [
        "bundle --out {}/out",
        "storage-state memo key=v0/typical@1 --origin http://localhost",
        "fuzz",
    ],
)
def test_no_command_hangs(tmp_path, command):
    run = Repo(write_memo(tmp_path, "while True: pass")).run(command.format(tmp_path))
    assert run.status == 1
    assert "did not end within" in run.out + run.err


def test_what_a_porter_prints_stays_out_of_a_report(capsys):
    chain = chain_of(lambda doc, report: print(doc) or doc)
    run_step(chain, 0, "from a fixture", "a.before.json")
    run_step(chain, 0, "from a generated document")
    assert capsys.readouterr() == ("", "from a fixture\n")
