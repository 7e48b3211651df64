"""Searching one collection on a server."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Collection as Many
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from urllib.parse import unquote

from weaviate.classes.aggregate import GroupByAggregate
from weaviate.classes.query import MetadataQuery
from weaviate.collections.classes.filters import FilterReturn

from kbbench.embedders.base import Vectors
from kbbench.indexes.base import MOST_SPREAD, Hit, Row, Scope, best_first, rarity
from kbbench.indexes.weaviate import schema
from kbbench.indexes.weaviate.server import Server
from kbbench.indexes.weaviate.storage import Objects, Storage, count
from kbbench.text.terms import Language, terms

T = TypeVar("T")

MOST_RESULTS = 10_000
"""The server's default `QUERY_MAXIMUM_RESULTS`."""
WEIGHT_STEPS = 256
"""How many times the weightiest term is repeated. The server has no other way to weigh a term."""
MOST_WEIGHT = 32
"""A term that is in nearly every row would otherwise leave too few steps to tell the others apart."""
SATURATION = 2.2
"""BM25's k1 + 1, a factor that tantivy's scores have and the server's lack."""
COUNTS_AT_ONCE = 8


class WeaviateCollection:
    def __init__(self, server: Server, name: str, language: Language, quantize: bool) -> None:
        self._storage = Storage(server, name, quantize)
        self._language = language

    def add(self, rows: Sequence[Row]) -> None:
        self._storage.put([schema.as_object(row, self._language) for row in {row.id: row for row in rows}.values()])

    def delete(self, ids: Many[str]) -> None:
        self._storage.delete(list(ids))

    def ids(self) -> Iterator[str]:
        return (each.uuid.hex for page in self._storage.pages(with_content=False) for each in page)

    def dense(self, vector: Vectors, scope: Scope, limit: int) -> list[Hit]:
        def search(objects: Objects) -> list[Hit]:
            found = objects.query.near_vector(
                vector.tolist(),
                filters=schema.within(scope),
                limit=min(limit, MOST_RESULTS),
                return_properties=False,
                return_metadata=MetadataQuery(distance=True),
            )
            return [Hit(each.uuid.hex, 1 - (each.metadata.distance or 0)) for each in found.objects]

        return best_first(self._in(scope, search, list[Hit]()))

    def keyword(self, text: str, scope: Scope, limit: int) -> list[Hit]:
        weights = self._weights(Counter(terms(text, self._language)), scope)
        if not weights:
            return []
        step = max(weights.values()) / WEIGHT_STEPS
        query = "".join(f"{term} " * max(round(weight / step), 1) for term, weight in weights.items())

        def search(objects: Objects) -> list[Hit]:
            found = objects.query.bm25(
                query,
                query_properties=[scope.layer],
                filters=schema.within(scope),
                limit=min(limit, MOST_RESULTS),
                return_properties=False,
                return_metadata=MetadataQuery(score=True),
            )
            scale = step * SATURATION
            return [Hit(each.uuid.hex, round((each.metadata.score or 0) * scale, 4)) for each in found.objects]

        return best_first(self._in(scope, search, list[Hit]()))

    def count(self, scope: Scope, term: str | None = None) -> int:
        return self._in(scope, lambda objects: count(objects, schema.within(scope, term)), 0)

    def spread(self, scope: Scope, term: str) -> dict[str, int]:
        def by_document(objects: Objects) -> dict[str, int]:
            grouping = GroupByAggregate(prop="document", limit=MOST_SPREAD)
            found = objects.aggregate.over_all(filters=schema.within(scope, term), group_by=grouping)
            return {unquote(str(group.grouped_by.value)): group.total_count or 0 for group in found.groups}

        return self._in(scope, by_document, {})

    def erase(self) -> None:
        self._storage.erase()

    def drop(self) -> None:
        self._storage.drop()

    def _weights(self, repeats: Counter[str], scope: Scope) -> dict[str, float]:
        """What turns the server's rarity of each term, which is that among all rows, into its rarity in scope."""

        def among_all(where: FilterReturn | None) -> int:
            return self._storage.read(lambda objects: count(objects, where))

        def weight(term: str) -> float:
            if not (holders := self.count(scope, term)):
                return 0
            # Rows may be written between one count and the next.
            own = rarity(holders, max(rows, holders))
            all_holders = among_all(schema.holding(scope.layer, term))
            return min(repeats[term] * own / rarity(all_holders, max(total, all_holders)), MOST_WEIGHT)

        rows, total = self.count(scope), among_all(None)
        with ThreadPoolExecutor(COUNTS_AT_ONCE) as pool:
            return {term: each for term, each in zip(repeats, pool.map(weight, repeats), strict=True) if each}

    def _in(self, scope: Scope, request: Callable[[Objects], T], nothing: T) -> T:
        return nothing if scope.documents == frozenset() else self._storage.read(request)
