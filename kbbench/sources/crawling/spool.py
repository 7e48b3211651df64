"""Downloaded bodies, kept on disk until the sync reads them."""

import os
import tempfile
import threading
import weakref
from collections.abc import Callable
from functools import partial


class Spool:
    """One nameless file, which vanishes with the last reader or with the process."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, body: bytes) -> Callable[[], bytes]:
        """Gives the function that reads it back."""
        with self._lock:
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(body)
        return partial(self._read, start, len(body))

    def _read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)
