"""Start Snakemake by forking a process that has imported it, which is half of a dry run's time.

That process has not imported evenspeak, so each run takes the code of its own project.
"""

import atexit
import gc
import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path


@cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-P", __file__], **pipes)
    atexit.register(server.communicate)
    return server


def run_snakemake(arguments, folder, env=None):
    """Act as `python -m snakemake`. The result's stdout holds both streams."""
    with tempfile.NamedTemporaryFile() as output:
        request = [arguments, str(Path(folder).absolute()), dict(env or os.environ), output.name]
        print(json.dumps(request), file=_server().stdin, flush=True)
        status = int(_server().stdout.readline())
        return subprocess.CompletedProcess(arguments, status, Path(output.name).read_text())


def _enter(arguments, folder, env, output):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments


def _serve():
    from snakemake import cli

    cli.get_argument_parser()  # This imports the plugins.
    gc.freeze()
    for line in sys.stdin:
        if not (child := os.fork()):
            _enter(*json.loads(line))
            cli.main()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
