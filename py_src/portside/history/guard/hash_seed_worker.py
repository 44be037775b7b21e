"""A script that prints a digest of each fixture's result. It starts often, so it loads little."""

import hashlib
import importlib
import json
import sys
from pathlib import Path
from types import ModuleType


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    sys.path[:] = request["path"]
    for step, before in request["jobs"]:
        result = _result(Path(request["root"]), step, Path(before))
        print(hashlib.sha256(result.encode()).hexdigest())


def _result(root: Path, step: str, before: Path) -> str:
    from portside import Report
    from portside.project.errors import EndlessPorterError
    from portside.project.runner import captured_output, run_porters

    # A step stands alone, so the packages above it, which would build every chain, stay empty.
    names = step.split(".")
    for depth in range(1, len(names)):
        name = ".".join(names[:depth])
        package = sys.modules.setdefault(name, ModuleType(name))
        package.__path__ = [str(root.joinpath(*names[:depth]))]
    report = Report()
    try:
        with captured_output():
            port = importlib.import_module(f"{step}.port").port
        document = run_porters(lambda: port(json.loads(before.read_bytes()), report), before)
        return json.dumps([document, [issue.to_json() for issue in report.issues]])
    except EndlessPorterError as error:
        sys.exit(str(error))
    except (Exception, SystemExit) as error:  # The fixture contract explains it.
        return type(error).__name__


if __name__ == "__main__":
    main()
