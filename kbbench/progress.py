"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 2.0
"""Work that ends sooner shows nothing, and a log gets a line no more often."""


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of steps just done."""
    done, shown, visible = 0, time.monotonic(), False
    ending = "\r" if sys.stderr.isatty() else "\n"

    def show(end: str) -> None:
        print(f"{description}: {done:,}" + (f" of {total:,}" if total else ""), end=end, file=sys.stderr, flush=True)

    def advance(steps: int) -> None:
        nonlocal done, shown, visible
        done += steps
        if time.monotonic() - shown >= QUIET_SECONDS:
            shown, visible = time.monotonic(), True
            show(ending)

    try:
        yield advance
    finally:
        if visible:
            show("\n")
