import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from kbbench.runners.base import Runner, WorkerLostError


def test_work_runs_in_another_process_and_its_errors_come_back():
    with Runner.build("local").start() as workers:
        assert workers.call(os.getpid) != os.getpid()
        with pytest.raises(ValueError, match="invalid literal"):
            workers.call(int, "x")


def test_a_crash_loses_only_its_own_call():
    with Runner.build("local").start() as workers, ThreadPoolExecutor() as threads:
        innocent = threads.submit(workers.call, lambda: time.sleep(1) or "done")
        with pytest.raises(WorkerLostError, match="crashed"):
            workers.call(os._exit, 1)
        assert innocent.result() == "done"
        assert workers.call(abs, -2) == 2


def test_a_hang_is_cut_off():
    with (
        Runner.build({"use": "local", "timeout": 0.5}).start() as workers,
        pytest.raises(WorkerLostError, match=r"more than 0\.5 seconds"),
    ):
        workers.call(time.sleep, 600)
