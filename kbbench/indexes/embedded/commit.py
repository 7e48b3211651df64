"""Searching and counting in a tantivy index as one commit left it. Nothing there changes, so counts are kept."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial

import tantivy
from tantivy import Occur, Query, Searcher

from kbbench.indexes.base import MOST_SPREAD, PUBLIC, Hit, Scope, best_first, rarity, readers
from kbbench.machine import cores

SCOPES_KEPT = 32
COUNTS_KEPT = 10_000
"""For each scope. The commonest terms take longest to count, and are also those that come up again."""
THREADS_ABOVE = 100_000
"""The rows in scope from which counting a query's terms takes longer than starting threads for it."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in ("id", "document", "readers", "every"):
        builder.add_text_field(field, stored=True, fast=field == "document", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("terms", stored=True, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


SCHEMA = _schema()


class Commit:
    def __init__(self, meta: bytes, searcher: Searcher) -> None:
        self.meta = meta
        self.searcher = searcher
        readable = lru_cache(SCOPES_KEPT)(partial(_readable, searcher))
        self.within = lru_cache(SCOPES_KEPT)(partial(Within, searcher, readable))


class Within:
    """The rows of one scope."""

    def __init__(self, searcher: Searcher, readable: Callable[[tuple[str, ...]], list[Query]], scope: Scope) -> None:
        self._searcher = searcher
        self._documents = scope.documents
        self._readable = self._limits = readable(scope.roles)
        if scope.documents is not None:
            named = Query.term_set_query(SCHEMA, "document", list(scope.documents))
            self._limits = [*self._readable, Query.const_score_query(named, 0)]
        self.rows = _count(searcher, _all_of(self._limits)) if self._limits else searcher.num_docs
        self._holders: dict[str, int] = {}

    def search(self, terms: list[str], limit: int) -> list[Hit]:
        searcher, repeats, clauses = self._searcher, Counter(terms), []
        with ThreadPoolExecutor(cores()) as pool:
            counts = list((pool.map if self.rows > THREADS_ABOVE else map)(self.holders, repeats))
        total = rows_ever(searcher)
        for term, holders in zip(repeats, counts, strict=True):
            if holders:
                weight = rarity(holders, self.rows) / rarity(searcher.doc_freq("terms", term), total)
                query = Query.term_query(SCHEMA, "terms", term, "freq")
                clauses.append((Occur.Should, Query.boost_query(query, repeats[term] * weight)))
        if not clauses:
            return []
        query = _all_of([*self._limits, Query.boolean_query(clauses)])
        hits = searcher.search(query, min(limit, self.rows), count=False).hits
        return best_first([Hit(searcher.doc(address)["id"][0], round(score, 4)) for score, address in hits])

    def holders(self, term: str) -> int:
        if (known := self._holders.get(term)) is not None:
            return known
        if self._is_rarer_than_documents(term):
            counted = sum(self.spread(term).values())
        else:
            counted = _count(self._searcher, _all_of([*self._limits, _having("terms", term)]))
        if len(self._holders) < COUNTS_KEPT:
            self._holders[term] = counted
        return counted

    def spread(self, term: str) -> dict[str, int]:
        limits = self._readable if self._is_rarer_than_documents(term) else self._limits
        request = {"spread": {"terms": {"field": "document", "size": MOST_SPREAD}}}
        found = self._searcher.aggregate(_all_of([*limits, _having("terms", term)]), request)["spread"]["buckets"]
        return {
            each["key"]: each["doc_count"] for each in found if not self._documents or each["key"] in self._documents
        }

    def _is_rarer_than_documents(self, term: str) -> bool:
        """tantivy looks each of a filter's documents up for every query, so a rarer term's are better filtered here."""
        return self._searcher.doc_freq("terms", term) < min(len(self._documents or ()), MOST_SPREAD)


def rows_ever(searcher: Searcher) -> int:
    """The count that tantivy's own statistics use, which takes in deleted rows until their segment is merged."""
    return searcher.doc_freq("every", "row")


def _readable(searcher: Searcher, roles: tuple[str, ...]) -> list[Query]:
    """Without a filter tantivy skips the blocks that cannot rank, so one that admits every row is left out."""
    # A union skips ahead, where a set of terms reads all their rows for every query.
    query = Query.boolean_query([(Occur.Should, _having("readers", each)) for each in (PUBLIC, *readers(roles))])
    return [Query.const_score_query(query, 0)] if _count(searcher, query) < searcher.num_docs else []


def _having(field: str, value: str) -> Query:
    return Query.term_query(SCHEMA, field, value, "basic")


def _all_of(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Must, query) for query in queries])


def _count(searcher: Searcher, query: Query) -> int:
    return int(searcher.search(query, 1).count)  # type: ignore[attr-defined]
