"""The content-addressed store that every step's result goes through."""

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from weakref import WeakValueDictionary

from platformdirs import user_cache_path

from kbbench.database import connect, scrub
from kbbench.errors import KbbenchError

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB)"
_CLAIMS = "CREATE TABLE IF NOT EXISTS claims (files TEXT, key TEXT, PRIMARY KEY (files, key)) WITHOUT ROWID"
_files: ContextVar[str] = ContextVar("files", default="")
_borrowed: list["Store"] = []


def cache_folder() -> Path:
    """`KBBENCH_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("KBBENCH_CACHE") or user_cache_path("kbbench")).expanduser().absolute()


def default_store() -> "Store":
    return _borrowed[-1] if _borrowed else _store_in(cache_folder())


@contextmanager
def using_store(folder: Path) -> Iterator[None]:
    """Another store for the whole process, to measure work from a cold start. Models stay where they are."""
    _borrowed.append(Store(folder))
    try:
        yield
    finally:
        _borrowed.pop().close()


@contextmanager
def derived_from(*content_hashes: str) -> Iterator[None]:
    """Entries that this thread reads or writes in here hold text of these files, so `Store.erase` can find them."""
    token = _files.set(" ".join(sorted(set(content_hashes))))
    try:
        yield
    finally:
        _files.reset(token)


class Store:
    """Bytes by key, shared safely between threads and processes. A damaged entry reads as a missing one."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "store.sqlite"
        self._lock = threading.Lock()
        self._computing: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        with self._guarded():
            # The store holds the text of private documents.
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = connect(self.path, _SCHEMA)
            # A power cut may lose the last entries, which are only computed again.
            self._db.execute("PRAGMA synchronous=NORMAL")
            self._db.execute(_CLAIMS)

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        found = {}
        with self._guarded():
            for key in keys:
                row = self._db.execute(
                    "SELECT checksum, CAST(value AS BLOB) FROM entries WHERE key=? AND value NOT NULL", (key,)
                ).fetchone()
                if row and zlib.crc32(row[1]) == row[0]:
                    found[key] = row[1]
        self.claim(found)
        return found

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        rows = ((key, zlib.crc32(value), value) for key, value in entries.items())
        with self._guarded(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            self._claim(entries)

    def cached(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """The stored value, or else the computed one, which is stored. A failure is never stored.

        Threads that want the same key at once compute it once.
        """
        with self._lock:
            turn = self._computing.setdefault(key, threading.Lock())
        with turn:
            value = self.get(key)
            if value is None:
                self.put(key, value := compute())
            return value

    def claim(self, keys: Iterable[str]) -> None:
        """Inside `derived_from`, note entries that are written elsewhere or later."""
        if _files.get():
            with self._guarded(), self._db:
                self._claim(keys)

    def erase(self, content_hashes: Set[str]) -> int:
        """Remove what derives from these files and from no other, leaving none of its bytes. Returns how much."""
        with self._guarded():
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                claimants = self._db.execute("SELECT DISTINCT files FROM claims").fetchall()
                gone = [row for row in claimants if not content_hashes.isdisjoint(row[0].split())]
                keys = {key for row in gone for (key,) in self._db.execute("SELECT key FROM claims WHERE files=?", row)}
                self._db.executemany("DELETE FROM claims WHERE files=?", gone)
                keys.difference_update(key for (key,) in self._db.execute("SELECT key FROM claims"))
                erased = self._db.executemany("DELETE FROM entries WHERE key=?", ((key,) for key in keys)).rowcount
            scrub(self._db)
        return erased

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _claim(self, keys: Iterable[str]) -> None:
        if files := _files.get():
            self._db.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?)", ((files, key) for key in keys))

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
