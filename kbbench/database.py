"""SQLite, opened the one way that kbbench uses it."""

import sqlite3
from pathlib import Path

from filelock import FileLock

BUSY_SECONDS = 120


def connect(path: Path, schema: str = "") -> sqlite3.Connection:
    """Readers never wait for the writer, and deleted text is overwritten. With a schema, a new file is set up."""
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, check_same_thread=False)
    db.execute("PRAGMA secure_delete=ON")
    if schema and not db.execute("PRAGMA schema_version").fetchone()[0]:
        # Switching to WAL does not wait for a busy database, so two first runs must take turns.
        with FileLock(path.with_suffix(".lock")):
            db.executescript(f"PRAGMA page_size=8192; PRAGMA journal_mode=WAL; BEGIN IMMEDIATE; {schema}; COMMIT")
    return db


def outwait_readers(db: sqlite3.Connection, seconds: float) -> bool:
    """Whether, within that time, everyone who was reading an earlier state of the database has finished."""
    db.execute(f"PRAGMA busy_timeout={round(seconds * 1000)}")
    try:
        return not db.execute("PRAGMA wal_checkpoint(FULL)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")


def scrub(db: sqlite3.Connection) -> None:
    """Leave nothing of deleted rows in the database's file or its log."""
    db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another process is still reading it; try again")
