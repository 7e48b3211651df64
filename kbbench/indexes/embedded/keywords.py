"""BM25 over one layer of a collection's rows, by tantivy."""

from collections import Counter
from collections.abc import Collection as Many
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from kbbench.indexes.base import MOST_SPREAD, Hit, Row, Scope, best_first, rarity
from kbbench.indexes.terms import Language, terms

SCOPES_KEPT = 32
COUNTS_KEPT = 2048
"""For each scope. The commonest terms take longest to count, and are also those that come up again."""
_PUBLIC = "public"
_ROLE = "role:"


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for field in ("id", "document", "readers", "every"):
        builder.add_text_field(field, stored=True, fast=field == "document", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("terms", stored=True, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


_SCHEMA = _schema()


class KeywordIndex:
    def __init__(self, folder: Path, language: Language) -> None:
        self._language = language
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._index = tantivy.Index(_SCHEMA, str(folder))
        self._index.config_reader(reload_policy="manual")
        self._loaded: _Commit | None = None

    def add(self, rows: Sequence[Row]) -> None:
        with self._writer() as writer:
            for row in rows:
                writer.delete_documents_by_term("id", row.id)
                writer.add_document(
                    tantivy.Document(
                        id=row.id,
                        document=row.document,
                        readers=[_ROLE + role for role in row.access] or _PUBLIC,
                        every="row",
                        terms=" ".join(terms(row.text, self._language)),
                    )
                )

    def delete(self, ids: Many[str]) -> None:
        with self._writer() as writer:
            for row_id in ids:
                writer.delete_documents_by_term("id", row_id)

    def erase(self) -> None:
        """A deleted row's terms stay in its segment until that is merged, so the living rows are written anew."""
        searcher = self._commit().searcher
        if _rows_ever(searcher) > searcher.num_docs:
            with self._writer() as writer:
                writer.delete_all_documents()
                for _, address in searcher.search(Query.all_query(), max(searcher.num_docs, 1)).hits:
                    writer.add_document(searcher.doc(address))
        del searcher
        self._commit()
        with self._writer() as writer:
            writer.garbage_collect_files()

    def search(self, text: str, scope: Scope, limit: int) -> list[Hit]:
        return self._commit().within(scope).search(terms(text, self._language), limit)

    def count(self, scope: Scope, term: str | None) -> int:
        within = self._commit().within(scope)
        return within.rows if term is None else within.holders(term)

    def spread(self, scope: Scope, term: str) -> dict[str, int]:
        return self._commit().within(scope).spread(term)

    def _commit(self) -> "_Commit":
        meta, loaded = (self._folder / "meta.json").read_bytes(), self._loaded
        if loaded is None or loaded.meta != meta:
            self._index.reload()
            loaded = self._loaded = _Commit(meta, self._index.searcher())
        return loaded

    @contextmanager
    def _writer(self) -> Iterator[tantivy.IndexWriter]:
        try:
            writer = self._index.writer(num_threads=1)
            try:
                yield writer
                writer.commit()
            finally:
                writer.wait_merging_threads()
        except ValueError as error:
            # tantivy reports a full disk, like every other fault, as a ValueError.
            raise OSError(f"{self._folder} could not be written: {error}") from error


class _Commit:
    """The index as one commit left it. Nothing in it changes, so what has been counted is kept."""

    def __init__(self, meta: bytes, searcher: tantivy.Searcher) -> None:
        self.meta = meta
        self.searcher = searcher
        self.within = lru_cache(SCOPES_KEPT)(partial(_Within, searcher))


class _Within:
    """The rows of one scope."""

    def __init__(self, searcher: tantivy.Searcher, scope: Scope) -> None:
        self._searcher = searcher
        limits = [_any_of("readers", [_PUBLIC, *(_ROLE + role for role in scope.roles)])]
        if scope.documents is not None:
            limits.append(_any_of("document", list(scope.documents)))
        # Without a filter tantivy skips the blocks that cannot rank, so one that admits every row is left out.
        self._limits = [
            Query.const_score_query(each, 0) for each in limits if _count(searcher, each) < searcher.num_docs
        ]
        self.rows = _count(searcher, _all_of(self._limits)) if self._limits else searcher.num_docs
        self.holders = lru_cache(COUNTS_KEPT)(partial(_holders, searcher, self._limits))

    def search(self, words: list[str], limit: int) -> list[Hit]:
        searcher, clauses = self._searcher, []
        rows_ever = _rows_ever(searcher)
        for term, repeats in Counter(words).items():
            if holders := self.holders(term):
                weight = rarity(holders, self.rows) / rarity(searcher.doc_freq("terms", term), rows_ever)
                query = Query.term_query(_SCHEMA, "terms", term, "freq")
                clauses.append((Occur.Should, Query.boost_query(query, repeats * weight)))
        if not clauses:
            return []
        query = _all_of([*self._limits, Query.boolean_query(clauses)])
        hits = searcher.search(query, min(limit, self.rows), count=False).hits
        return best_first([Hit(searcher.doc(address)["id"][0], round(score, 4)) for score, address in hits])

    def spread(self, term: str) -> dict[str, int]:
        request = {"spread": {"terms": {"field": "document", "size": MOST_SPREAD}}}
        found = self._searcher.aggregate(_all_of([*self._limits, _any_of("terms", [term])]), request)
        return {bucket["key"]: bucket["doc_count"] for bucket in found["spread"]["buckets"]}


def _holders(searcher: tantivy.Searcher, limits: list[Query], term: str) -> int:
    return _count(searcher, _all_of([*limits, _any_of("terms", [term])]))


def _any_of(field: str, values: list[str]) -> Query:
    if len(values) == 1:
        return Query.term_query(_SCHEMA, field, values[0], "basic")
    return Query.term_set_query(_SCHEMA, field, values)


def _all_of(queries: list[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Must, query) for query in queries])


def _count(searcher: tantivy.Searcher, query: Query) -> int:
    return int(searcher.search(query, 1).count)  # type: ignore[attr-defined]


def _rows_ever(searcher: tantivy.Searcher) -> int:
    """The count that tantivy's own statistics use, which takes in deleted rows until their segment is merged."""
    return searcher.doc_freq("every", "row")
