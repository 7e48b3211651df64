"""BM25 over a collection's rows, by tantivy."""

import math
from collections import Counter
from collections.abc import Collection as Many
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import tantivy
from tantivy import Occur, Query

from kbbench.indexes.base import MOST_SPREAD, Hit, Layer, Row, Scope, best_first
from kbbench.indexes.terms import Language, terms

_PUBLIC = "public"
_ROLE = "role:"


class KeywordIndex:
    def __init__(self, folder: Path, language: Language) -> None:
        builder = tantivy.SchemaBuilder()
        for field in ("id", "document", "layer", "readers"):
            builder.add_text_field(
                field, stored=True, fast=field == "document", tokenizer_name="raw", index_option="basic"
            )
        builder.add_text_field("terms", stored=True, tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()
        self._language = language
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self._index = tantivy.Index(self._schema, str(folder))
        self._index.config_reader(reload_policy="manual")
        self._loaded = b""

    def add(self, rows: Sequence[Row]) -> None:
        with self._writer() as writer:
            for row in rows:
                writer.delete_documents_by_term("id", row.id)
                writer.add_document(
                    tantivy.Document(
                        id=row.id,
                        document=row.document,
                        layer=row.layer,
                        readers=[_ROLE + role for role in row.access] or _PUBLIC,
                        terms=" ".join(terms(row.text, self._language)),
                    )
                )

    def delete(self, ids: Many[str]) -> None:
        with self._writer() as writer:
            for row_id in ids:
                writer.delete_documents_by_term("id", row_id)

    def erase(self) -> None:
        """A deleted row's terms stay in its segment until that is merged, so the living rows are written anew."""
        searcher = self._searcher()
        if self._rows_ever(searcher) > searcher.num_docs:
            with self._writer() as writer:
                writer.delete_all_documents()
                for _, address in searcher.search(Query.all_query(), max(searcher.num_docs, 1)).hits:
                    writer.add_document(searcher.doc(address))
        del searcher
        self._searcher()
        with self._writer() as writer:
            writer.garbage_collect_files()

    def search(self, text: str, scope: Scope, limit: int) -> list[Hit]:
        """A term's rarity is that among the rows in scope.

        So a name that runs through one document counts for nothing inside it, and rows that are deleted or that the
        caller may not see do not weigh the terms.
        """
        searcher, within = self._searcher(), self._within(scope)
        rows_in_scope, rows_ever = _count(searcher, within), self._rows_ever(searcher)
        clauses = []
        for term, repeats in Counter(terms(text, self._language)).items():
            query = Query.term_query(self._schema, "terms", term, "freq")
            if holders := _count(searcher, _both(within, query)):
                weight = _rarity(holders, rows_in_scope) / _rarity(searcher.doc_freq("terms", term), rows_ever)
                clauses.append((Occur.Should, Query.boost_query(query, repeats * weight)))
        if not clauses:
            return []
        query = _both(within, Query.boolean_query(clauses))
        hits = searcher.search(query, min(limit, rows_in_scope), count=False).hits
        return best_first([Hit(searcher.doc(address)["id"][0], round(score, 4)) for score, address in hits])

    def count(self, scope: Scope, term: str | None) -> int:
        return _count(self._searcher(), self._within(scope) if term is None else self._holding(scope, term))

    def spread(self, scope: Scope, term: str) -> dict[str, int]:
        request = {"spread": {"terms": {"field": "document", "size": MOST_SPREAD}}}
        buckets = self._searcher().aggregate(self._holding(scope, term), request)["spread"]["buckets"]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def _holding(self, scope: Scope, term: str) -> Query:
        return _both(self._within(scope), self._any_of("terms", [term]))

    def _within(self, scope: Scope) -> Query:
        query = _both(
            self._any_of("layer", [scope.layer]),
            self._any_of("readers", [_PUBLIC, *(_ROLE + role for role in scope.roles)]),
        )
        if scope.documents is not None:
            query = _both(query, self._any_of("document", list(scope.documents)))
        return Query.const_score_query(query, 0.0)

    def _any_of(self, field: str, values: list[str]) -> Query:
        if len(values) == 1:
            return Query.term_query(self._schema, field, values[0], "basic")
        return Query.term_set_query(self._schema, field, values)

    def _rows_ever(self, searcher: tantivy.Searcher) -> int:
        """The count that tantivy's own statistics use, which takes in deleted rows until their segment is merged."""
        return sum(searcher.doc_freq("layer", layer) for layer in get_args(Layer))

    def _searcher(self) -> tantivy.Searcher:
        committed = (self._folder / "meta.json").read_bytes()
        if committed != self._loaded:
            self._index.reload()
            self._loaded = committed
        return self._index.searcher()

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


def _both(first: Query, second: Query) -> Query:
    return Query.boolean_query([(Occur.Must, first), (Occur.Must, second)])


def _count(searcher: tantivy.Searcher, query: Query) -> int:
    return int(searcher.search(query, 1).count)  # type: ignore[attr-defined]


def _rarity(holders: int, rows: int) -> float:
    """BM25's inverse document frequency, as tantivy computes it."""
    return math.log(1 + (rows - holders + 0.5) / (holders + 0.5))
