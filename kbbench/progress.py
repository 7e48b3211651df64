"""Progress of long work: a bar in a terminal or a notebook, and a line now and then in a log."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from kbbench.text.printing import printable

QUIET_SECONDS = 1.0
"""Work that ends sooner shows nothing."""
REDRAW_SECONDS = {"terminal": 0.2, "notebook": 0.3, "log": 5.0}
STYLE_VARIABLE = "KBBENCH_PROGRESS"
"""`terminal` or `log`. It tells a kernel that its standard error is passed on to one, and nobody sees the notebook."""
BAR_WIDTH = 20
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives a function to call, from any thread, with the number of steps just done."""
    meter = _Meter(description, total)
    try:
        yield meter.advance
    finally:
        meter.finish()


def announce(message: str) -> None:
    """A line that stays, between bars."""
    style = progress_style()
    # A notebook shows standard error in red.
    stream = sys.stdout if style == "notebook" else sys.stderr
    print(CLEAR_LINE * (style == "terminal") + printable(message), file=stream, flush=True)


def progress_style() -> str:
    if (style := os.environ.get(STYLE_VARIABLE, "")) in REDRAW_SECONDS:
        return style
    if type(sys.stderr).__module__.startswith("ipykernel"):
        return "notebook"
    return "terminal" if sys.stderr.isatty() else "log"


class _Meter:
    def __init__(self, description: str, total: int | None) -> None:
        self._description, self._total, self._done = printable(description), total, 0
        self._style, self._lock = progress_style(), threading.Lock()
        self._started = time.monotonic()
        self._due = self._started + QUIET_SECONDS
        self._visible = False
        self._display: Any = None

    def advance(self, steps: int) -> None:
        with self._lock:
            self._done += steps
            if time.monotonic() >= self._due and self._done != self._total:
                self._due, self._visible = time.monotonic() + REDRAW_SECONDS[self._style], True
                self._show(finished=False)

    def finish(self) -> None:
        if self._visible:
            self._show(finished=True)

    def _show(self, finished: bool) -> None:
        elapsed = time.monotonic() - self._started
        state = f"{self._done:,}" + (f" of {self._total:,}" if self._total else "")
        if finished:
            state += f" in {_clock(elapsed)}"
        elif self._total and self._done:
            state += f", {_clock(elapsed * max(self._total - self._done, 0) / self._done)} left"
        share = min(self._done / self._total, 1) if self._total else None
        if self._style == "notebook":
            self._show_in_notebook(state, 1 if finished and share is None else share)
        elif self._style == "terminal" and not finished:
            bar = "" if share is None else ("━" * round(share * BAR_WIDTH)).ljust(BAR_WIDTH, "·") + " "
            # A line that wraps cannot be redrawn.
            line = f"  {self._description} {bar}{state}"[-shutil.get_terminal_size().columns + 1 :]
            print(CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
        else:
            announce(f"  {self._description}: {state}")

    def _show_in_notebook(self, state: str, share: float | None) -> None:
        from IPython.display import DisplayHandle

        value = "" if share is None else f'value="{share:.3f}"'
        bar = f'<progress style="vertical-align:middle;margin:0 .5em 0 1em" {value}></progress>'
        content = {"text/html": f"{bar} {escape(self._description)}: {state}", "text/plain": state}
        if self._display is None:
            self._display = DisplayHandle()  # type: ignore[no-untyped-call]
            self._display.display(content, raw=True)
        else:
            self._display.update(content, raw=True)


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
