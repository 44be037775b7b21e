"""The `portside` command. Each module here adds commands, and this one turns errors to messages."""

import argparse
import io
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..errors import ChainError, PortingError
from ..project import ProjectError
from . import authoring, bundle, port, storage_state, sweep

_SECRET = re.compile(r"(://[^\s:/]*:)\S*(?=@)|((?:password|AccountKey)=)\S+", re.IGNORECASE)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(_without_secrets(message))


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 fine, 1 findings or documents that failed, 2 wrong usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows console or pipe may lack a character of a key or path. Show its escape.
            stream.reconfigure(errors="backslashreplace")
    parser = _Parser(
        prog="portside", description="Upgrade stored JSON documents with porters in plain Python."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (authoring, port, bundle, sweep, storage_state):
        module.register(commands)
    project_help = "the porter project (default: the one that holds the current folder)"
    parser.add_argument("--project", metavar="DIR", default=".", help=project_help)
    for command in commands.choices.values():
        command.add_argument(
            "--project", metavar="DIR", default=argparse.SUPPRESS, help=project_help
        )
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except (PortingError, ChainError) as error:
        return _fail(error, 1)
    except ProjectError as error:
        return _fail(error, error.exit_status)
    except OSError as error:
        return _fail(error, 2)
    except KeyboardInterrupt:
        return 130


def _fail(error: Exception, status: int) -> int:
    print(f"portside: {_without_secrets(str(error))}", file=sys.stderr)
    return status


def _without_secrets(message: str) -> str:
    """An error quotes what was typed, which may be a store's address in the wrong place."""
    return _SECRET.sub(r"\1\2***", message)
