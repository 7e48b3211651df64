"""Parsing in this machine's worker processes."""

import atexit
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import Field

from kbbench.embedders.base import Embedder, Role, Vectors
from kbbench.machine import cores
from kbbench.runners.base import STRINGS_A_CORE, Result, Runner, WorkerLostError, Workers

IDLE_SECONDS = 20
"""How long a worker waits for its next file."""
ORPHAN_SECONDS = 1
"""How often a worker looks whether its parent was killed."""

_idle: list[Any] = []
"""Started workers, kept between syncs. Each is a pool of one, so that a crash takes no other file with it."""
# Pools that are left to the interpreter's last collection print errors.
atexit.register(_idle.clear)
# loky replaces a worker that has been idle, or has grown as OCR's models make it. No work is lost.
warnings.filterwarnings("ignore", "A worker (was restarted|stopped) while", module="loky")


class LocalRunner(Runner):
    """Worker processes on this machine."""

    name = "local"

    workers: int | None = Field(None, ge=1)
    """Files parsed at once; by default, one for each core."""

    @contextmanager
    def start(self) -> Iterator[Workers]:
        workers = _LocalWorkers(self.workers or cores(), self.timeout)
        try:
            yield workers
        finally:
            workers.stop()


class _LocalWorkers:
    def __init__(self, width: int, timeout: float) -> None:
        self.width = width
        self.batch = STRINGS_A_CORE * cores()
        self._timeout = timeout
        self._busy: set[Any] = set()
        self._stopped = False
        self._lock = threading.Lock()

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        with self._lock:
            if self._stopped:
                raise WorkerLostError("was stopped")
            worker = _idle.pop() if _idle else ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=_set_up)
            self._busy.add(worker)
            future = worker.submit(function, *arguments)
        try:
            healthy = not isinstance(future.exception(self._timeout), BrokenProcessPool)
        except TimeoutError:
            healthy = False
        fault = "crashed" if future.done() else f"took more than {self._timeout:g} seconds (runner.timeout)"
        with self._lock:
            self._busy.discard(worker)
            if healthy and not self._stopped:
                _idle.append(worker)
        if not healthy:
            worker.shutdown(kill_workers=True)
            raise WorkerLostError(fault)
        result: Result = future.result()
        return result

    def encode(self, embedder: Embedder, texts: Sequence[str], role: Role) -> Vectors:
        return embedder.encode(texts, role)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            busy = list(self._busy)
        for worker in busy:
            worker.shutdown(kill_workers=True)


def _set_up() -> None:
    # The parent handles Ctrl-C, and its standard output may be promised to hold only JSON.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(ORPHAN_SECONDS)
    os._exit(1)
