import json

import pytest

from evenspeak.cli.main import main


@pytest.fixture
def embeddings(capsys):
    """Run `evenspeak embeddings`. Return its JSON or text; with `fails`, its message."""

    def run(*arguments, fails=False):
        status = main(["embeddings", *map(str, arguments)])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        return err if fails else json.loads(out) if "--json" in arguments else out

    return run
