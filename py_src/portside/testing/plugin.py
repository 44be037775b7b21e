"""The pytest plugin. Every pytest run imports it, so it does nothing until it meets a domain."""

from pathlib import Path

import pytest

from ..folders import SCHEMA_NAMES, STEP_FOLDER


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("portside")
    group.addoption(
        "--portside-examples",
        metavar="N",
        type=int,
        default=100,
        help="documents to generate for each step, or 0 for none (default: 100)",
    )
    group.addoption(
        "--portside-seed", metavar="N", type=int, default=0, help="for generated documents"
    )


def pytest_configure(config: pytest.Config) -> None:
    """A project's `testpaths` must not leave its porters untested."""
    pyproject = config.rootpath / "pyproject.toml"
    if config.args_source is config.ArgsSource.TESTPATHS and _mentions_portside(pyproject):
        from .collection import package_folders

        known = [config.invocation_params.dir / argument for argument in config.args]
        for folder in package_folders(config):
            if not any(map(folder.is_relative_to, known)):
                config.args.append(str(folder))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """A domain's tests hang from its live schema, and a move's from its move.py."""
    if file_path.name not in (*SCHEMA_NAMES, "move.py") or STEP_FOLDER.fullmatch(
        file_path.parent.name
    ):
        return None
    if not any(_mentions_portside(folder / "pyproject.toml") for folder in file_path.parents):
        return None
    from .collection import domain_tests

    return domain_tests(file_path, parent.session)


def _mentions_portside(pyproject: Path) -> bool:
    return pyproject.is_file() and b"tool.portside" in pyproject.read_bytes()
