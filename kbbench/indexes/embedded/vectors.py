"""A collection's vectors: a flat file that is mapped into memory, and a table that says which row lies where."""

import json
import os
import sqlite3
import threading
from collections.abc import Collection as Many
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np

from kbbench.database import connect, scrub
from kbbench.embedders.base import Vectors
from kbbench.errors import KbbenchError
from kbbench.indexes.base import OTHER_LENGTH, Hit, Row, Scope, best_first
from kbbench.indexes.embedded.scan import Layout, Run, copies, nearest

COMPACT_ABOVE = 0.25
"""The share of the file that deleted rows may take before it is written anew."""
_SCHEMA = """
CREATE TABLE IF NOT EXISTS file (generation INTEGER, width INTEGER, slots INTEGER);
INSERT INTO file SELECT 0, 0, 0 WHERE NOT EXISTS (SELECT 1 FROM file);
CREATE TABLE IF NOT EXISTS rows (slot INTEGER PRIMARY KEY, id BLOB UNIQUE);
CREATE TABLE IF NOT EXISTS cards (id BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS runs (first INTEGER PRIMARY KEY, length INTEGER, document TEXT, access TEXT);
CREATE TABLE IF NOT EXISTS freed (slot INTEGER)
"""
"""Within a generation the file, `runs` and `freed` only grow, so a reader catches up by reading what is new."""


class VectorTable:
    """The file is written before the table, so a crash leaves at worst a tail that the next write covers."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._db = connect(folder / "vectors.sqlite", _SCHEMA)
        self._lock = threading.Lock()
        self._layout = Layout.empty(-1)
        with self._transaction():
            self._catch_up()

    def add(self, rows: Sequence[Row]) -> None:
        with self._transaction("IMMEDIATE") as db:
            cards = ((bytes.fromhex(row.id),) for row in rows if row.vector is None)
            db.executemany("INSERT OR IGNORE INTO cards VALUES (?)", cards)
            generation, width, first = db.execute("SELECT * FROM file").fetchone()
            fresh: list[Row] = []
            for row in rows:
                if row.vector is not None:
                    values = first + len(fresh), bytes.fromhex(row.id)
                    fresh += [row] * db.execute("INSERT OR IGNORE INTO rows VALUES (?, ?)", values).rowcount
            if not fresh:
                return
            # Half precision halves memory and scan time, and moves a cosine by about 0.0001.
            vectors = np.array([row.vector for row in fresh], np.float16)
            if first and width != vectors.shape[1]:
                raise KbbenchError(OTHER_LENGTH)
            self._write(generation, first * vectors[0].nbytes, iter([vectors.tobytes()]))
            for (document, access), members in groupby(fresh, lambda row: (row.document, row.access)):
                run = Run(first, len(list(members)), document, json.dumps(access))
                db.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", run)
                first += run.length
            db.execute("UPDATE file SET width=?, slots=?", (vectors.shape[1], first))

    def delete(self, ids: Many[str]) -> None:
        keys = [(bytes.fromhex(row_id),) for row_id in ids]
        with self._transaction("IMMEDIATE") as db:
            db.executemany("INSERT INTO freed SELECT slot FROM rows WHERE id=?", keys)
            db.executemany("DELETE FROM rows WHERE id=?", keys)
            db.executemany("DELETE FROM cards WHERE id=?", keys)
        self._compact(COMPACT_ABOVE)

    def ids(self) -> Iterator[str]:
        with closing(connect(self._folder / "vectors.sqlite")) as db:
            for (key,) in db.execute("SELECT id FROM rows UNION ALL SELECT id FROM cards"):
                yield key.hex()

    def erase(self) -> None:
        self._compact(0)
        with self._transaction("IMMEDIATE"):
            layout = self._catch_up()
            self._write(layout.generation, layout.vectors.nbytes, iter([]))
        with self._lock:
            scrub(self._db)

    def close(self) -> None:
        self._db.close()

    def nearest(self, vector: Vectors, scope: Scope, limit: int) -> list[Hit]:
        while True:
            with self._transaction():
                layout = self._catch_up()
            # Outside the lock, so that threads search side by side.
            scores = nearest(layout, vector, scope, limit)
            with self._transaction() as db:
                if db.execute("SELECT generation FROM file").fetchone()[0] == layout.generation:
                    query = "SELECT slot, id FROM rows WHERE slot IN (SELECT value FROM json_each(?))"
                    found = db.execute(query, (json.dumps(list(scores)),))
                    return best_first([Hit(key.hex(), scores[slot]) for slot, key in found])[:limit]

    def _catch_up(self) -> Layout:
        generation, width, slots = self._db.execute("SELECT * FROM file").fetchone()
        layout = self._layout if self._layout.generation == generation else Layout.empty(generation)
        freed = [slot for (slot,) in self._db.execute("SELECT slot FROM freed WHERE rowid>?", (layout.freed,))]
        if freed or slots > len(layout.vectors):
            try:
                vectors = np.asarray(np.memmap(self._path(generation), np.float16, "r", shape=(slots, width)))
            except FileNotFoundError:
                # It may have been compacted since this transaction began.
                self._db.commit()
                if self._db.execute("BEGIN").execute("SELECT generation FROM file").fetchone()[0] == generation:
                    raise
                return self._catch_up()
            runs = self._db.execute("SELECT * FROM runs WHERE first>=?", (len(layout.vectors),))
            layout = layout.extended(vectors, list(map(Run._make, runs)), freed)
        self._layout = layout
        return layout

    def _compact(self, above: float) -> None:
        with self._transaction("IMMEDIATE") as db:
            old = self._catch_up()
            generation = old.generation
            if old.freed > above * len(old.vectors):
                generation += 1
                kept = np.flatnonzero(old.alive)
                self._write(generation, 0, (block.tobytes() for block in copies(old.vectors, kept)))
                # In rising order, each row moves to a slot that is free by then.
                db.executemany("UPDATE rows SET slot=? WHERE slot=?", ((i, int(slot)) for i, slot in enumerate(kept)))
                runs = list(map(Run._make, db.execute("SELECT * FROM runs")))
                db.execute("DELETE FROM runs")
                for run in runs:
                    first, end = kept.searchsorted([run.first, run.first + run.length]).tolist()
                    if end > first:
                        db.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", (first, end - first, *run[2:]))
                db.execute("DELETE FROM freed")
                db.execute("UPDATE file SET generation=?, slots=?", (generation, len(kept)))
                self._layout = Layout.empty(generation)
        for path in self._folder.glob("vectors.*.f16"):
            if path != self._path(generation):
                path.unlink()

    def _write(self, generation: int, offset: int, blocks: Iterator[bytes]) -> None:
        with self._path(generation).open("ab") as file:
            file.truncate(offset)
            file.writelines(blocks)
            file.flush()
            os.fsync(file.fileno())

    def _path(self, generation: int) -> Path:
        return self._folder / f"vectors.{generation}.f16"

    @contextmanager
    def _transaction(self, mode: str = "") -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute(f"BEGIN {mode}")
            yield self._db
