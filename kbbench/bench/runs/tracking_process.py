"""MLflow in a process of its own, so that its seconds of start-up pass while the notebook runs."""

import json
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Self

from kbbench.errors import KbbenchError


class TrackingProcess:
    """It loads MLflow at once, opens the store on `connect`, and logs one run. It ends if its parent does."""

    def __enter__(self) -> Self:
        # In a session of its own, Ctrl-C reaches only the parent.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()

    def connect(self) -> None:
        self._send("connect")

    def log(self, folder: Path) -> str:
        """The id of the new parent run."""
        assert self._process.stdout
        self._send(str(folder))
        reply = json.loads(self._process.stdout.readline() or '{"error": "MLflow stopped unexpectedly."}')
        if "error" in reply:
            raise KbbenchError(reply["error"])
        return str(reply["run"])

    def _send(self, message: str) -> None:
        with suppress(BrokenPipeError):  # It has failed already, and its reply says why.
            print(json.dumps(message), file=self._process.stdin, flush=True)


def _serve() -> None:
    from kbbench.bench.report import Report
    from kbbench.bench.runs.tracking import Tracker, import_mlflow

    replies, sys.stdout = sys.stdout, sys.stderr
    import_mlflow()
    import_module("pandas")  # MLflow would load it only for the first table, while the user waits.
    try:
        input()
        tracker = Tracker()
        reply = {"run": tracker.log(Report.load(json.loads(input())))}
    except EOFError:
        return
    except KbbenchError as error:
        reply = {"error": str(error)}
    print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
