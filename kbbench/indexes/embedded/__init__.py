"""The default index, which needs no server."""

import shutil
from collections.abc import Collection as Many
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from kbbench.embedders.base import Vectors
from kbbench.indexes.base import Collection, Hit, Index, Layer, Row, Scope
from kbbench.indexes.embedded.keywords import KeywordIndex
from kbbench.indexes.embedded.vectors import VectorTable
from kbbench.text.terms import Language


class EmbeddedIndex(Index):
    """Files in the base's folder: BM25 by tantivy, and exact vector search by SimSIMD."""

    name = "embedded"

    def open(self, name: str, folder: Path) -> Collection:
        return _EmbeddedCollection(folder / name, self.language)


class _EmbeddedCollection:
    def __init__(self, folder: Path, language: Language) -> None:
        self._folder = folder
        self._keywords = {layer: KeywordIndex(folder / f"{layer}s", language) for layer in get_args(Layer)}
        self._vectors = VectorTable(folder)

    def add(self, rows: Sequence[Row]) -> None:
        self._vectors.add(rows)
        for layer in {row.layer for row in rows}:
            self._keywords[layer].add([row for row in rows if row.layer == layer])

    def delete(self, ids: Many[str]) -> None:
        for keywords in self._keywords.values():
            keywords.delete(ids)
        self._vectors.delete(ids)

    def ids(self) -> Iterator[str]:
        return self._vectors.ids()

    def dense(self, vector: Vectors, scope: Scope, limit: int) -> list[Hit]:
        return self._vectors.nearest(vector, scope, limit)

    def keyword(self, text: str, scope: Scope, limit: int) -> list[Hit]:
        return self._keywords[scope.layer].search(text, scope, limit)

    def count(self, scope: Scope, term: str | None = None) -> int:
        return self._keywords[scope.layer].count(scope, term)

    def spread(self, scope: Scope, term: str) -> dict[str, int]:
        return self._keywords[scope.layer].spread(scope, term)

    def erase(self) -> None:
        for keywords in self._keywords.values():
            keywords.erase()
        self._vectors.erase()

    def drop(self) -> None:
        self._vectors.close()
        shutil.rmtree(self._folder)
