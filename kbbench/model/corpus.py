"""What retrievers and hydrators are given: the part of a knowledge base that one search may see."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from kbbench.model.chunk import Chunk
from kbbench.model.document import Block
from kbbench.model.record import Record


@dataclass(frozen=True)
class Match:
    id: str
    document: str
    position: int
    """Among its document's chunks."""
    chunk: Chunk
    score: float = 0.0


@dataclass(frozen=True)
class Card:
    """What a document is called and how it opens."""

    document: str
    names: str
    """Its id, title and metadata."""
    opening: str


class Corpus(Protocol):
    """One moment of a knowledge base, under one caller's roles and filters. Nothing outside them can be reached."""

    def dense(self, text: str | Sequence[str], limit: int, documents: Collection[str] | None = None) -> list[Match]:
        """Chunks by cosine, best first. Several wordings are searched as their mean vector."""

    def chance_cosine(self) -> float:
        """The cosine of unrelated texts, which is near 0 for some embedders and above 0.7 for others."""

    def keyword(self, text: str, limit: int, documents: Collection[str] | None = None) -> list[Match]:
        """Chunks by BM25, best first."""

    def cards(self, text: str, limit: int) -> list[Card]:
        """The documents whose cards best match the text."""

    def terms(self, text: str) -> list[str]:
        """The text as keyword search reads it."""

    def count_cards(self) -> int:
        """How many documents there are."""

    def spread(self, term: str) -> dict[str, int] | None:
        """How many chunks of each document hold a term, or None if it is too common to tell documents apart."""

    def card(self, document: str) -> Card | None: ...

    def family(self, match: Match) -> list[Match]:
        """The children of a match's parent in reading order, or the match alone if it has none."""

    def blocks(self, document: str, positions: Iterable[int]) -> Mapping[int, Block]: ...

    def record(self, document: str) -> Record: ...
