"""What one search may rank and deliver."""

from collections.abc import Collection as Many
from collections.abc import Iterable, Mapping
from dataclasses import replace

from kbbench.indexes.base import Collection, Hit, Layer, Scope
from kbbench.indexes.terms import terms
from kbbench.kb.filters import Filters
from kbbench.kb.visible import Visible
from kbbench.model.corpus import Card, Match
from kbbench.model.document import Block
from kbbench.model.record import Record
from kbbench.pipeline import Pipeline


class View:
    """The `Corpus` of one search. The index filters before it ranks, and each hit is checked against the catalog."""

    def __init__(self, visible: Visible, collection: Collection, pipeline: Pipeline, filters: Filters | None) -> None:
        self._visible = visible
        self._catalog = visible.catalog
        self._collection = collection
        self._pipeline = pipeline
        self._documents = frozenset(record.id for record in visible.records(filters)) if filters else None
        self._chunks: dict[str, Match] = {}

    def dense(self, text: str, limit: int, documents: Many[str] | None = None) -> list[Match]:
        (vector,) = self._pipeline.embedder.embed([text], "query")
        return self._checked(self._collection.dense(vector, self._scope(documents), limit))

    def keyword(self, text: str, limit: int, documents: Many[str] | None = None) -> list[Match]:
        return self._checked(self._collection.keyword(text, self._scope(documents), limit))

    def cards(self, text: str, limit: int) -> list[Card]:
        hits = self._collection.keyword(text, self._scope(None, "card"), limit)
        cards = self._catalog.cards([hit.id for hit in hits])
        return [card for hit in hits if (card := cards.get(hit.id)) and self._visible.find(card.document)]

    def terms(self, text: str) -> list[str]:
        return terms(text, self._pipeline.index.language)

    def count_cards(self, term: str | None = None) -> int:
        return self._collection.count(self._scope(None, "card"), term)

    def count_chunks(self, term: str | None = None, documents: Many[str] | None = None) -> int:
        return self._collection.count(self._scope(documents), term)

    def family(self, match: Match) -> list[Match]:
        parent = match.chunk.parent
        return [match] if parent is None else self._catalog.family(self.record(match.document).id, parent)

    def blocks(self, document: str, positions: Iterable[int]) -> Mapping[int, Block]:
        return self._catalog.blocks(self.record(document).id, positions)

    def record(self, document: str) -> Record:
        return self._visible.record(document)

    def _scope(self, documents: Many[str] | None, layer: Layer = "chunk") -> Scope:
        if documents is None:
            return Scope(self._visible.roles, self._documents, layer)
        named = frozenset(documents)
        return Scope(self._visible.roles, named if self._documents is None else named & self._documents, layer)

    def _checked(self, hits: list[Hit]) -> list[Match]:
        unseen = [hit.id for hit in hits if hit.id not in self._chunks]
        self._chunks.update((match.id, match) for match in self._catalog.chunks(unseen))
        return [
            replace(match, score=hit.score)
            for hit in hits
            if (match := self._chunks.get(hit.id)) and self._visible.find(match.document)
        ]
