"""Which document, then which passage."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from kbbench.model.corpus import Corpus, Match
from kbbench.retrievers.base import Retriever
from kbbench.retrievers.routed.routing import Routing
from kbbench.retrievers.routed.signals import Signals, table_of

LIKELY_WITHIN = 1.0
"""Documents whose evidence is this close to the best one's are searched by themselves, as well as with the rest."""
NAMED_WITHIN = 0.3
"""The names of those that are this close are taken out of the topic."""
MOST_LIKELY = 5
SURE_AT = 2.5
"""Less evidence than this may be one word met by chance, and the prior is weakened in proportion."""
TOPIC_SHARE = 0.7
"""Of the keyword signal. The rest is the whole question's, in case a word was wrongly taken for a name."""
Scopes = Sequence[list[str] | None]


class RoutedRetriever(Retriever):
    """Weighs which documents the question names, and searches them for the rest of it, by vector and by keyword.

    A chunk's score is a weighted sum of signals that each run from 0 to 1. A weight of 0 switches its signal off.
    """

    name = "routed"

    dense: float = Field(13, ge=0)
    """Similarity of vectors, from that of unrelated texts to that of equal ones."""
    keyword: float = Field(3.5, ge=0)
    """BM25 as a share of the best chunk's, with each word's rarity counted inside the likely documents."""
    document: float = Field(5, ge=0)
    """Lost for each name by which its document trails the likeliest. No document is ruled out."""
    topic: bool = True
    """Search for the question without the words that name the document."""
    heading: float = Field(1.5, ge=0)
    """The share of the chunk's heading that the question says."""
    table_size: float = Field(3, ge=0)
    """Belonging to a long table that the question's words match."""
    row_labels: float = Field(2, ge=0)
    """Belonging to a table whose rows the question names."""
    reference: float = Field(3, ge=0)
    """Being named by number, as in `Table 2` or `Appendix C`."""

    def rank(self, query: str, corpus: Corpus, depth: int) -> list[Match]:
        routing = Routing(query, corpus)
        best = max(routing.evidence.values(), default=0.0)
        behind = {document: best - evidence for document, evidence in routing.evidence.items()}
        likely = [document for document in behind if behind[document] <= LIKELY_WITHIN][:MOST_LIKELY]
        topic = routing.topic(name for name in likely if behind[name] <= NAMED_WITHIN) if self.topic else query
        scopes = [None, likely] if likely and self.document else [None]

        found: dict[str, Match] = {}
        near = _similarities([query, topic], corpus, scopes, depth, found) if self.dense else defaultdict(float)
        wordings = {topic: TOPIC_SHARE, query: 1 - TOPIC_SHARE} if topic != query else {query: 1.0}
        worded = [
            (share, _shares(text, corpus, scopes, depth, found)) for text, share in wordings.items() if self.keyword
        ]
        keyword = {row: sum(share * shares[row] for share, shares in worded) for row in found}
        of_table: dict[tuple[str, int], float] = defaultdict(float)
        for match in found.values():
            of_table[table_of(match)] = max(of_table[table_of(match)], keyword[match.id])
        signals = Signals(query, topic, found.values(), corpus)

        def score(match: Match) -> float:
            return (
                self.dense * near[match.id]
                + self.keyword * keyword[match.id]
                - self.document * min(1, best / SURE_AT) * behind.get(match.document, best)
                + self.heading * signals.heading(match)
                + self.table_size * signals.table_size(match) * of_table[table_of(match)]
                + self.row_labels * signals.row_labels(match)
                + self.reference * signals.reference(match)
            )

        scored = (replace(match, score=round(score(match), 4)) for match in found.values())
        return sorted(scored, key=lambda match: (-match.score, match.id))


def _similarities(
    texts: list[str], corpus: Corpus, scopes: Scopes, depth: int, found: dict[str, Match]
) -> dict[str, float]:
    """By chunk, whose match is added to `found`. One that no search reached has the least that any did."""
    chance = corpus.chance_cosine()
    matches = {match.id: match for documents in scopes for match in corpus.dense(texts, depth, documents)}
    found |= matches
    similarities = {row: (match.score - chance) / (1 - chance) for row, match in matches.items()}
    least = min(similarities.values(), default=0.0)
    return defaultdict(lambda: least, similarities)


def _shares(text: str, corpus: Corpus, scopes: Scopes, depth: int, found: dict[str, Match]) -> dict[str, float]:
    """BM25 is not comparable between scopes, so each is a share of its own best, and the narrower scope's stands."""
    shares: dict[str, float] = {}
    least = 0.0
    for documents in scopes:
        matches = corpus.keyword(text, depth, documents)
        found |= {match.id: match for match in matches}
        shares |= {match.id: match.score / (matches[0].score or 1) for match in matches}
        least = shares[matches[-1].id] / 2 if len(matches) == depth else 0.0
    return defaultdict(lambda: least, shares)
