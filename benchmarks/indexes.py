"""LanceDB against the embedded index (tantivy and SimSIMD), on the same rows: python benchmarks/indexes.py [CHUNKS]

Both get the batches that a sync writes, each searchable on return, and both filter by role and document before they
rank. LanceDB uses its own analyser and hybrid query, and is measured with exact vector search and with its HNSW index.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import synthetic
from measuring import MEGABYTE, disk_bytes, in_fresh_process, print_table

from kbbench.embedders.base import Vectors
from kbbench.indexes.base import Index, Row, Scope

BATCH_DOCUMENTS = 20
DELETIONS = 5
QUESTIONS = 40
DEPTH = 100
ROLE = synthetic.ROLES[0]


class Embedded:
    def __init__(self, folder: Path) -> None:
        self._collection = Index.build("embedded").open("rows", folder)
        self.add, self.delete = self._collection.add, self._collection.delete

    def finish(self) -> None:
        """It has nothing to build afterwards."""

    def hybrid(self, text: str, vector: Vectors, scope: Scope) -> int:
        found = self._collection.dense(vector, scope, DEPTH) + self._collection.keyword(text, scope, DEPTH)
        return len({hit.id for hit in found})


class Lance:
    def __init__(self, folder: Path, approximate: bool) -> None:
        import lancedb
        import pyarrow as pa

        fields = {"id": pa.string(), "document": pa.string(), "readers": pa.list_(pa.string()), "text": pa.string()}
        schema = pa.schema({**fields, "vector": pa.list_(pa.float32(), synthetic.DIMENSIONS)})
        self._table: Any = lancedb.connect(folder).create_table("rows", schema=schema, exist_ok=True)
        self._approximate = approximate

    def add(self, rows: Sequence[Row]) -> None:
        import pyarrow as pa

        columns: dict[str, Any] = {name: [getattr(row, name) for row in rows] for name in ("id", "document", "text")}
        columns["readers"] = [row.access or ("public",) for row in rows]
        flat = np.array([row.vector for row in rows]).ravel()
        columns["vector"] = pa.FixedSizeListArray.from_arrays(flat, synthetic.DIMENSIONS)
        self._table.add(pa.table(columns, self._table.schema))

    def finish(self) -> None:
        """Indexing once at the end is its cheapest way."""
        from datetime import timedelta

        from lancedb.index import FTS, BTree, HnswSq, LabelList

        self._table.optimize(cleanup_older_than=timedelta(0))
        for column, config in {"text": FTS(), "id": BTree(), "document": BTree(), "readers": LabelList()}.items():
            self._table.create_index(column, config=config)
        if self._approximate:
            self._table.create_index("vector", config=HnswSq(distance_type="dot"))

    def delete(self, ids: Sequence[str]) -> None:
        self._table.delete(f"id IN ({', '.join(map(repr, ids))})")

    def hybrid(self, text: str, vector: Vectors, scope: Scope) -> int:
        where = f"array_has_any(readers, {['public', *scope.roles]})"
        if scope.documents is not None:
            where += f" AND document IN ({', '.join(map(repr, scope.documents))})"
        query = self._table.search(query_type="hybrid").vector(vector).text(text).distance_type("dot")
        return len(query.where(where, prefilter=True).select(["id"]).limit(DEPTH).to_arrow())


Opener = Callable[[Path], Embedded | Lance]
CONTENDERS: dict[str, Opener] = {
    "Embedded": Embedded,
    "LanceDB, exact": partial(Lance, approximate=False),
    "LanceDB, HNSW": partial(Lance, approximate=True),
}


def _rows(document: int) -> Iterator[Row]:
    name, access = synthetic.name(document), synthetic.access(document)
    for text, vector in zip(synthetic.texts(document), synthetic.vectors(document), strict=True):
        yield Row(sha256(text.encode()).hexdigest()[:32], name, "chunk", access, text, vector)


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def write(opener: Opener, folder: Path, documents: int) -> dict[str, float]:
    index, spent = opener(folder), 0.0
    for first in range(0, documents, BATCH_DOCUMENTS):
        batch = range(first, min(first + BATCH_DOCUMENTS, documents))
        spent += _milliseconds(index.add, [row for document in batch for row in _rows(document)])
    spent += _milliseconds(index.finish)
    deletions = [_milliseconds(index.delete, [row.id for row in _rows(document)]) for document in range(DELETIONS)]
    return {
        "Add and index, µs a chunk": spent * 1000 / (documents * synthetic.CHUNKS),
        "Delete one document, ms": float(np.median(deletions)),
    }


def read(opener: Opener, folder: Path, documents: int) -> dict[str, float]:
    questions = [synthetic.question(number, documents) for number in range(2 * QUESTIONS + 2)]
    started = time.perf_counter()
    index = opener(folder)

    def search(scope: Scope) -> None:
        if index.hybrid(*questions.pop(), scope) < DEPTH:
            raise SystemExit("A search came back short. Use more chunks.")

    def a_tenth(number: int) -> frozenset[str]:
        chosen = np.random.default_rng(number).choice(documents, documents // 10, replace=False)
        return frozenset(map(synthetic.name, chosen.tolist()))

    search(Scope((ROLE,)))
    figures = {"Import, open and search once, ms": (time.perf_counter() - started) * 1000}
    for label, chosen in {"a role": lambda number: None, "a role and a tenth of the documents": a_tenth}.items():
        times = [_milliseconds(search, Scope((ROLE,), chosen(number))) for number in range(QUESTIONS)]
        figures[f"Hybrid search, {label}, p95 ms"] = float(np.percentile(times, 95))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chunks", nargs="?", type=int, default=50_000)
    documents, columns = parser.parse_args().chunks // synthetic.CHUNKS, {}
    os.environ.setdefault("LANCEDB_LOG", "error")
    for name, opener in CONTENDERS.items():
        with TemporaryDirectory() as scratch:
            written, write_memory = in_fresh_process(write, opener, Path(scratch), documents)
            searched, read_memory = in_fresh_process(read, opener, Path(scratch), documents)
            columns[name] = {
                **written,
                **searched,
                "Peak memory writing, MB": write_memory.resident / MEGABYTE,
                "Peak memory searching, MB": read_memory.resident / MEGABYTE,
                "On disk, MB": disk_bytes(Path(scratch)) / MEGABYTE,
            }
    print_table(columns)


if __name__ == "__main__":
    main()
