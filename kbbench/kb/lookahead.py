"""Work done ahead of its consumer, as far as a budget allows. That overlaps the two and bounds memory."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def ahead(
    work: Callable[[Task], Result], tasks: Sequence[Task], width: int, weight: Callable[[Result], int], budget: int
) -> Generator[Result, None, None]:
    """Results as they finish. No task is begun while those that wait weigh `budget`, or once this is closed."""
    finished: SimpleQueue[Result | BaseException] = SimpleQueue()
    room = threading.Condition()
    pending, waiting = list(reversed(tasks)), 0

    def run() -> None:
        nonlocal waiting
        try:
            while True:
                with room:
                    while pending and waiting >= budget:
                        room.wait()
                    if not pending:
                        return
                    task = pending.pop()
                result = work(task)
                with room:
                    waiting += weight(result)
                finished.put(result)
        except BaseException as error:
            finished.put(error)

    pool = ThreadPoolExecutor(width)
    try:
        for _ in range(min(width, len(tasks))):
            pool.submit(run)
        for _ in tasks:
            if isinstance(result := finished.get(), BaseException):
                raise result
            with room:
                waiting -= weight(result)
                room.notify_all()
            yield result
    finally:
        with room:
            pending.clear()
            room.notify_all()
        pool.shutdown(wait=False)
