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
    for module, before in request["jobs"]:
        result = _result(Path(request["root"]), module, Path(before))
        print(hashlib.sha256(result.encode()).hexdigest())


def _result(root: Path, module: str, before: Path) -> str:
    from portside import Report
    from portside.project.errors import EndlessPorterError
    from portside.project.runner import captured_output, run_porters

    # A step stands alone, so the packages above it, which would build every chain, stay empty.
    names = module.split(".")[:-1]
    for depth in range(1, len(names)):
        name = ".".join(names[:depth])
        package = sys.modules.setdefault(name, ModuleType(name))
        package.__path__ = [str(root.joinpath(*names[:depth]))]
    report = Report()
    try:
        with captured_output():
            loaded = importlib.import_module(module)
        if module.endswith(".move"):
            from portside.project.moves import LoadedMove, MoveFixture

            found = LoadedMove(names[-1], before.parents[1], module, loaded.move)
            return json.dumps(MoveFixture(found, before).golden())
        document = run_porters(lambda: loaded.port(json.loads(before.read_bytes()), report), before)
        return json.dumps([document, [issue.to_json() for issue in report.issues]])
    except EndlessPorterError as error:
        sys.exit(str(error))
    except (Exception, SystemExit) as error:  # `check` reports this failure itself.
        return type(error).__name__


if __name__ == "__main__":
    main()
