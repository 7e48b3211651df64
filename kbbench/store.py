"""The content-addressed store that every step's result goes through."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from kbbench.database import connect
from kbbench.errors import KbbenchError

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB)"


def cache_folder() -> Path:
    """`KBBENCH_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("KBBENCH_CACHE") or user_cache_path("kbbench")).expanduser().absolute()


def default_store() -> "Store":
    return _store_in(cache_folder())


class Store:
    """Bytes by key, shared safely between threads and processes. A damaged entry reads as a missing one."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "store.sqlite"
        self._lock = threading.Lock()
        with self._guarded():
            # The store holds the text of private documents.
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = connect(self.path, _SCHEMA)
            # A power cut may lose the last entries, which are only computed again.
            self._db.execute("PRAGMA synchronous=NORMAL")

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        found = {}
        with self._guarded():
            for key in keys:
                row = self._db.execute(
                    "SELECT checksum, CAST(value AS BLOB) FROM entries WHERE key=?", (key,)
                ).fetchone()
                if row and zlib.crc32(row[1]) == row[0]:
                    found[key] = row[1]
        return found

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        rows = ((key, zlib.crc32(value), value) for key, value in entries.items())
        with self._guarded(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def cached(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """The stored value, or else the computed one, which is stored. A failure is never stored."""
        value = self.get(key)
        if value is None:
            self.put(key, value := compute())
        return value

    def erase(self, keys: Iterable[str]) -> None:
        """Remove entries and leave none of their bytes in the store's files."""
        with self._guarded():
            with self._db:
                self._db.executemany("DELETE FROM entries WHERE key=?", ((key,) for key in keys))
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise KbbenchError(
                f"The cache {self.path} cannot be used: {error}. It holds nothing that cannot be computed again: "
                "delete it, or point KBBENCH_CACHE at another folder."
            ) from error


_store_in = cache(Store)
