"""What one search may rank and deliver."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from collections.abc import Collection as Many
from dataclasses import replace

import numpy as np

from kbbench.indexes.base import MOST_SPREAD, Collection, Hit, Layer, Scope
from kbbench.kb.filters import Filters
from kbbench.kb.visible import Visible
from kbbench.model.corpus import Card, Match
from kbbench.model.document import Block
from kbbench.model.record import Record
from kbbench.pipeline import Pipeline
from kbbench.text.terms import terms


class SearchCorpus:
    """The `Corpus` of one search. The index filters before it ranks, and each hit is checked against the catalog."""

    def __init__(self, visible: Visible, collection: Collection, pipeline: Pipeline, filters: Filters | None) -> None:
        self._visible = visible
        self._catalog = visible.catalog
        self._collection = collection
        self._pipeline = pipeline
        self._documents = frozenset(record.id for record in visible.records(filters)) if filters else None
        self._chunks: dict[str, Match] = {}
        self._blocks: dict[str, dict[int, Block]] = {}

    def dense(self, text: str | Sequence[str], limit: int, documents: Many[str] | None = None) -> list[Match]:
        total = self._pipeline.embedder.embed([text] if isinstance(text, str) else text, "query").sum(axis=0)
        vector, scope = total / (np.linalg.norm(total) or 1), self._scope(documents)
        return self._checked(lambda most: self._collection.dense(vector, scope, most), limit)

    def chance_cosine(self) -> float:
        return self._pipeline.embedder.chance_cosine()

    def keyword(self, text: str, limit: int, documents: Many[str] | None = None) -> list[Match]:
        scope = self._scope(documents)
        return self._checked(lambda most: self._collection.keyword(text, scope, most), limit)

    def cards(self, text: str, limit: int) -> list[Card]:
        hits = self._collection.keyword(text, self._scope(None, "card"), limit)
        cards = self._catalog.cards([hit.id for hit in hits])
        return [card for hit in hits if (card := cards.get(hit.id)) and self._visible.find(card.document)]

    def terms(self, text: str) -> list[str]:
        return terms(text, self._pipeline.index.language)

    def count_cards(self) -> int:
        return self._collection.count(self._scope(None, "card"))

    def spread(self, term: str) -> dict[str, int] | None:
        scope = self._scope(None)
        return self._collection.spread(scope, term) if self._collection.count(scope, term) <= MOST_SPREAD else None

    def card(self, document: str) -> Card | None:
        return self._catalog.card(document) if self._visible.find(document) else None

    def family(self, match: Match) -> list[Match]:
        parent = match.chunk.parent
        return [match] if parent is None else self._catalog.family(self.record(match.document).id, parent)

    def blocks(self, document: str, positions: Iterable[int]) -> Mapping[int, Block]:
        loaded, wanted = self._blocks.setdefault(self.record(document).id, {}), set(positions)
        if missing := wanted - loaded.keys():
            loaded |= self._catalog.blocks(document, missing)
        return {position: loaded[position] for position in wanted}

    def record(self, document: str) -> Record:
        return self._visible.record(document)

    def _scope(self, documents: Many[str] | None, layer: Layer = "chunk") -> Scope:
        if documents is None:
            return Scope(self._visible.roles, self._documents, layer)
        named = frozenset(documents)
        return Scope(self._visible.roles, named if self._documents is None else named & self._documents, layer)

    def _checked(self, find: Callable[[int], list[Hit]], limit: int) -> list[Match]:
        """The rows of a sync under way, or of a document just restricted, are passed over and take no place."""
        most = limit
        while True:
            hits = find(most)
            unseen = [hit.id for hit in hits if hit.id not in self._chunks]
            self._chunks.update((match.id, match) for match in self._catalog.chunks(unseen))
            matches = [
                replace(match, score=hit.score)
                for hit in hits
                if (match := self._chunks.get(hit.id)) and self._visible.find(match.document)
            ]
            if len(matches) >= limit or len(hits) < most:
                return matches[:limit]
            most *= 2
