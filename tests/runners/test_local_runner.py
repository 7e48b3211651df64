import os
import subprocess
import sys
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


def run_script(work):
    """It returns only once every process that holds its output has ended."""
    script = f"""
import os, time
from kbbench.runners.base import Runner
with Runner.build("local").start() as workers:
    workers.call({work})
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)


def test_a_process_with_idle_workers_ends_in_silence():
    assert run_script("os.getpid").stderr == ""


def test_a_busy_worker_ends_when_its_parent_is_killed():
    assert run_script("lambda: os.kill(os.getppid(), 9) or time.sleep(600)").returncode == -9
