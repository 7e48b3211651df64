"""A collection's vectors: kept in SQLite, and searched exactly in memory."""

import json
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Collection as Many
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import simsimd
from numpy.typing import NDArray

from kbbench.database import connect
from kbbench.embedders.base import Vectors
from kbbench.errors import KbbenchError
from kbbench.indexes.base import Hit, Row, Scope, best_first

GATHER_BELOW = 0.2
"""The share of rows in scope under which copying them out costs less than scanning them all."""


class VectorTable:
    def __init__(self, path: Path) -> None:
        self._db = connect(path, "CREATE TABLE IF NOT EXISTS rows (id TEXT UNIQUE, document, access, vector BLOB)")
        self._lock = threading.Lock()
        self._matrix: _Matrix | None = None
        self._loaded_version = 0

    def add(self, rows: Sequence[Row]) -> None:
        values = (
            (row.id, row.document, json.dumps(row.access), None if row.vector is None else _half(row.vector).tobytes())
            for row in rows
        )
        with self._lock, self._db:
            self._matrix = None
            self._db.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?, ?, ?)", values)

    def delete(self, ids: Many[str]) -> None:
        with self._lock, self._db:
            self._matrix = None
            self._db.executemany("DELETE FROM rows WHERE id=?", ((row_id,) for row_id in ids))

    def ids(self) -> Iterator[str]:
        with self._lock:
            return iter([row_id for (row_id,) in self._db.execute("SELECT id FROM rows")])

    def erase(self) -> None:
        with self._lock:
            self._db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()

    def nearest(self, vector: Vectors, scope: Scope, limit: int) -> list[Hit]:
        with self._lock:
            # It changes when another connection commits.
            (version,) = self._db.execute("PRAGMA data_version").fetchone()
            if self._matrix is None or version != self._loaded_version:
                self._matrix = None
                self._matrix, self._loaded_version = _Matrix(self._db), version
            matrix = self._matrix
        return matrix.nearest(vector, scope, limit)


class _Matrix:
    """Every vector at one moment. Rows of one document and access list form a group, and scopes select groups."""

    def __init__(self, db: sqlite3.Connection) -> None:
        groups: dict[tuple[str, str], int] = {}
        ids, vectors, row_groups = bytearray(), bytearray(), []
        for row_id, document, access, vector in db.execute("SELECT * FROM rows WHERE vector IS NOT NULL"):
            ids += bytes.fromhex(row_id)
            vectors += vector
            row_groups.append(groups.setdefault((document, access), len(groups)))
        self._ids = np.frombuffer(ids, "V16")
        self._vectors = np.frombuffer(vectors, np.float16).reshape(len(row_groups), -1 if row_groups else 0)
        self._row_groups = np.array(row_groups, np.intp)
        self._group_count = len(groups)
        self._of_document: dict[str, list[int]] = defaultdict(list)
        of_role: dict[str | None, list[int]] = defaultdict(list)
        for (document, access), group in groups.items():
            self._of_document[document].append(group)
            for role in json.loads(access) or [None]:
                of_role[role].append(group)
        self._of_role = {role: np.array(members) for role, members in of_role.items()}

    def nearest(self, vector: Vectors, scope: Scope, limit: int) -> list[Hit]:
        rows = np.flatnonzero(self._groups_in(scope)[self._row_groups])
        if not len(rows):
            return []
        if len(vector) != self._vectors.shape[1]:
            raise KbbenchError("The embedder's vectors have another length than those in the index. Sync again.")
        if len(rows) < GATHER_BELOW * len(self._vectors):
            scores = _cosines(vector, self._vectors[rows])
        else:
            scores = _cosines(vector, self._vectors)[rows]
        best = np.flatnonzero(scores >= np.partition(scores, -limit)[-limit]) if limit < len(rows) else slice(None)
        hits = zip(self._ids[rows[best]].tolist(), scores[best].tolist(), strict=True)
        return best_first([Hit(row_id.hex(), score) for row_id, score in hits])[:limit]

    def _groups_in(self, scope: Scope) -> NDArray[np.bool_]:
        readable = np.zeros(self._group_count, bool)
        for role in self._of_role.keys() & {None, *scope.roles}:
            readable[self._of_role[role]] = True
        if scope.documents is None:
            return readable
        named = np.zeros(self._group_count, bool)
        named[[group for document in scope.documents for group in self._of_document.get(document, ())]] = True
        return readable & named


def _half(vector: Vectors) -> NDArray[np.float16]:
    """Half precision halves memory and scan time, and moves a cosine by about 0.0001."""
    return vector.astype(np.float16)


def _cosines(vector: Vectors, unit_rows: NDArray[np.float16]) -> Vectors:
    return np.asarray(simsimd.cdist(_half(vector)[np.newaxis], unit_rows, "dot", out_dtype="float32")).ravel()
