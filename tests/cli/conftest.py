import pytest

from nialg.cli import invoke


@pytest.fixture
def nialg(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder; gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = invoke([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
