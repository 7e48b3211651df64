"""One search over all chunks."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from kbbench.model.corpus import Corpus, Match
from kbbench.retrievers.base import Retriever

Mode = Literal["dense", "keyword", "hybrid"]


class FlatRetriever(Retriever):
    """By vector, by keyword, or by both with reciprocal rank fusion."""

    name = "flat"

    mode: Mode = "hybrid"
    """Which searches run."""
    dense_weight: float = Field(0.5, ge=0, le=1)
    """The vectors' share of the fused score."""
    rank_constant: int = Field(60, ge=0)
    """The smaller it is, the more a first place in either list counts."""

    def rank(self, query: str, corpus: Corpus, depth: int) -> list[Match]:
        if self.mode != "hybrid":
            return corpus.dense(query, depth) if self.mode == "dense" else corpus.keyword(query, depth)
        fused: dict[str, Match] = {}
        for weight, search in ((self.dense_weight, corpus.dense), (1 - self.dense_weight, corpus.keyword)):
            for rank, match in enumerate(search(query, depth), 1):
                earlier = fused[match.id].score if match.id in fused else 0
                fused[match.id] = replace(match, score=earlier + weight / (self.rank_constant + rank))
        return sorted(fused.values(), key=lambda match: -match.score)
