"""The worker's entry point. Only text crosses it: a line of JSON, and then the ported document."""

import importlib
import json
from collections.abc import Iterable, Iterator
from types import TracebackType
from typing import Any

from . import runner
from .chain import Chain
from .errors import MOVE_PREFIX, PortingError
from .moves import Move
from .results import Result

_modules: dict[str, str] = {}


def start(modules: dict[str, str]) -> None:
    _modules.update(modules)


def run(request: dict[str, Any], text: str) -> str:
    outcome, ported = answer(request, text, _modules)
    return f"{json.dumps(outcome)}\n{ported}"


def answer(request: dict[str, Any], text: str, modules: dict[str, str]) -> tuple[Any, str]:
    """The outcome as web/src/worker/protocol.ts has it, and the text if it changed."""
    if request["domain"].startswith(MOVE_PREFIX):
        return _answer_move(request["domain"], text, modules)

    def load(domain: str) -> Chain:
        chain: Chain = importlib.import_module(modules[domain]).chain
        return chain

    pending = [(pointer, load(domain)) for domain, pointer in request.get("parts", ())]

    def find_parts(chain: Chain, document: Any) -> Iterable[tuple[str, Chain]]:
        # The requested parts belong to the top document, and it is the first to ask.
        asked, pending[:] = pending[:], []
        return asked

    try:
        chain, salvage = load(request["domain"]), bool(request.get("salvage"))
        result = runner.port_text(chain, text, request["at"], find_parts, salvage)
    except PortingError as error:
        return _refusal(error), ""
    return _success(result), result.text if result.changed else ""


def _answer_move(id: str, text: str, modules: dict[str, str]) -> tuple[Any, str]:
    """The texts travel as lists, in the order in which the move declares their keys."""
    move: Move = importlib.import_module(modules[id]).move
    job = json.loads(text)
    stored = zip((*move.reads, *move.consults), job["texts"], strict=True)
    try:
        results = move.run(id, {key: old for key, old in stored if old is not None}, job["name"])
    except PortingError as error:
        return _refusal(error), ""
    outcome = {"status": "ready", "fromVersion": 0, "issues": [], "lossy": False, "parts": []}
    return outcome, json.dumps([results.get(key) for key in move.writes])


def _success(result: Result) -> dict[str, Any]:
    return {
        "status": "ready",
        "fromVersion": result.from_version,
        "issues": [issue.to_json() for issue in result.issues],
        "lossy": result.lossy,
        "parts": [
            _success(part.result) if part.result else part.error and _refusal(part.error)
            for part in result.parts
        ],
    }


def _refusal(error: PortingError) -> dict[str, Any]:
    fields = {_camel_case(name): value for name, value in error.to_json().items()}
    if error.__cause__:
        # The exception's text is left out: it may be long, and the message has its beginning.
        lines = list(_places(error.__cause__.__traceback__))
        fields["cause"] = "\n".join([*lines[-10:], type(error.__cause__).__name__])
    return fields


def _places(trace: TracebackType | None) -> Iterator[str]:
    """The module `traceback` could do this, but every user would have to download it."""
    while trace:
        code = trace.tb_frame.f_code
        yield f"{code.co_filename}:{trace.tb_lineno} in {code.co_name}"
        trace = trace.tb_next


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))
