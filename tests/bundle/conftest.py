import pytest
from portside.cli import main


@pytest.fixture
def portside(capsys):
    """Runs the command in this process, and gives its status, stdout and stderr."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run
