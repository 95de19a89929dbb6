import json

import pytest

from evenspeak.cli.main import main


@pytest.fixture
def command(capsys):
    """Run `evenspeak translation ...`, and return its output: parsed, if it asked for JSON."""

    def run(*arguments, fails=False):
        status = main(["translation", *map(str, arguments)])
        out, err = capsys.readouterr()
        assert status == fails, err
        return err if fails else json.loads(out) if "--json" in arguments else out

    return run
