"""Retrieve, rerank, hydrate, and fit to the budget."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from kbbench.errors import KbbenchError
from kbbench.hydrators.base import Hydrator
from kbbench.model.corpus import Corpus, Match
from kbbench.model.passage import Passage
from kbbench.pipeline import Pipeline
from kbbench.tokens import tokens

FIRST_DEPTH = 100
DEEPER = 4
MOST_DEPTH = 6400
MAX_QUERY_CHARACTERS = 10_000


def ranking(query: str, corpus: Corpus, pipeline: Pipeline) -> Iterator[Passage]:
    if not query.strip():
        raise KbbenchError("The query is empty.")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise KbbenchError(f"The query is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters.")
    matches = _matches(query, corpus, pipeline)
    if reranker := pipeline.reranker:
        best = list(islice(matches, reranker.depth))
        scores = reranker.score(query, [match.chunk.indexed for match in best]) if best else []
        matches = _reranked(best, scores, matches)
    return (passage for passage in pipeline.hydrator.hydrate(query, matches, corpus) if passage.text)


def fit(passages: Iterable[Passage], hydrator: Hydrator) -> list[Passage]:
    """The first passages, whole, for as long as they fit. Only a first one that is over the budget by itself is cut."""
    kept: list[Passage] = []
    left = hydrator.budget
    for passage in islice(passages, hydrator.k):
        left -= tokens().count(passage.text)
        if left < 0:
            return kept or [
                passage.model_copy(update={"text": tokens().cut(passage.text, hydrator.budget), "tables": ()})
            ]
        kept.append(passage)
    return kept


def _matches(query: str, corpus: Corpus, pipeline: Pipeline) -> Iterator[Match]:
    """Deeper searches only add to the end, so the top of a ranking does not depend on how much of it is read."""
    seen: set[str] = set()
    depth = FIRST_DEPTH
    while depth <= MOST_DEPTH:
        fresh = [match for match in pipeline.retriever.rank(query, corpus, depth) if match.id not in seen]
        if not fresh:
            return
        seen.update(match.id for match in fresh)
        yield from fresh
        depth *= DEEPER


def _reranked(best: list[Match], scores: list[float], rest: Iterator[Match]) -> Iterator[Match]:
    """The rest keep their order, below all that were reranked."""
    rescored = (replace(match, score=score) for match, score in zip(best, scores, strict=True))
    yield from sorted(rescored, key=lambda match: -match.score)
    for place, match in enumerate(rest, 1):
        yield replace(match, score=min(scores) - place)
