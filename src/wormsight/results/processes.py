"""An object in a process of its own, whose methods are called through a pipe.

`multiprocessing` would run the caller's script again in each process, unless it has a `__main__` guard.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

WORKER_FLAG = "--worker"  # for `wormsight`, whose standalone build has no other Python to start
_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # no file among the user's images is taken for a module
    "PYINSTALLER_RESET_ENVIRONMENT": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
}


class ProcessEnded(Exception):
    """It crashed, was killed, or could not start."""


class WorkerProcess:
    """For one thread at a time, but any may `kill` it. It also ends with the process that started it."""

    def __init__(self) -> None:
        program = [] if getattr(sys, "frozen", False) else ["-m", "wormsight"]
        # Out of the terminal's reach, so that Ctrl-C is the caller's alone to handle.
        self._process = subprocess.Popen(
            [sys.executable, *program, WORKER_FLAG],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def create(self, kind: Callable[..., object], *arguments: object) -> None:
        self._ask(kind, arguments)

    def call(self, method: str, *arguments: object) -> Any:
        return self._ask(method, arguments)

    def kill(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes its pipes, and waits
            pass

    def _ask(self, *request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        message = pickle.dumps(request)
        try:
            self._process.stdin.write(message)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:  # ValueError: a closed pipe
            self.kill()
            raise ProcessEnded from error


def serve() -> None:
    """The other end of a `WorkerProcess`."""
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what a library prints is no answer
    with suppress(EOFError, OSError, pickle.UnpicklingError):  # the caller has gone
        kind, arguments = pickle.load(requests)
        served, answer = kind(*arguments), None
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            method, arguments = pickle.load(requests)
            answer = getattr(served, method)(*arguments)
    os._exit(0)
