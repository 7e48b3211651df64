"""Asking a retriever every question of a data set. A failed query scores zero and stays in every mean."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import tee
from statistics import fmean, median
from typing import TYPE_CHECKING, Any

from pydantic import Field

from kbbench.bench.dataset import Dataset
from kbbench.bench.external import ExternalRetriever
from kbbench.bench.scoring.causes import Cause, diagnose, survey
from kbbench.bench.scoring.metrics import QUALITY, TOP, enough_to_score, score, token_count
from kbbench.display.table import Table
from kbbench.errors import KbbenchError
from kbbench.kb.filters import UnknownFieldError
from kbbench.model.passage import Passage
from kbbench.model.question import Question
from kbbench.model.value import Value, digest
from kbbench.progress import progress

if TYPE_CHECKING:
    from kbbench.kb.knowledge_base import KnowledgeBase


class Outcome(Value):
    """What came of one question."""

    id: str
    scores: dict[str, float] = Field(default_factory=dict)
    cause: Cause | None = None
    """Why it missed; None if it did not, or has no evidence."""
    leaked: tuple[str, ...] = ()
    """The retrieved documents that its roles may not read."""
    error: str | None = None
    passages_delivered: int = 0
    tokens_delivered: int = 0
    tokens_in_top: int = 0
    seconds: float = 0


class Evaluation(Value):
    outcomes: tuple[Outcome, ...]

    @cached_property
    def by_id(self) -> dict[str, Outcome]:
        return {outcome.id: outcome for outcome in self.outcomes}

    @cached_property
    def metrics(self) -> dict[str, float]:
        """Each score's mean over the questions whose labels define it, then costs and counts."""
        scored = {name: [each.scores[name] for each in self.outcomes if name in each.scores] for name in QUALITY}
        metrics = {name: fmean(values) for name, values in scored.items() if values}
        # A query that fails at once must not make a variant look cheap or fast.
        if served := [each for each in self.outcomes if not each.error]:
            seconds = sorted(each.seconds for each in served)
            metrics |= {
                "tokens_delivered": fmean(each.tokens_delivered for each in served),
                f"tokens@{TOP}": fmean(each.tokens_in_top for each in served),
                "latency_ms": 1000 * median(seconds),
                "latency_p95_ms": 1000 * seconds[int(0.95 * len(seconds))],
            }
        return metrics | {
            "questions": len(self.outcomes),
            "questions_scored": sum(bool(each.scores) for each in self.outcomes),
            "failed_queries": len(self.outcomes) - len(served),
            "leaks": sum(bool(each.leaked) for each in self.outcomes),
        }

    @property
    def causes(self) -> Counter[Cause]:
        return Counter(each.cause for each in self.outcomes if each.cause)

    def _repr_html_(self) -> str:
        return Table(["metric", "value"], [[name, value] for name, value in self.metrics.items()])._repr_html_()

    def __repr__(self) -> str:
        return f"Evaluation({self.metrics})"


def evaluate(
    retriever: "KnowledgeBase | ExternalRetriever | Callable[..., Iterable[Any]]",
    dataset: Dataset,
    *,
    keep: Callable[[Question, list[Passage]], None] | None = None,
    content_key: str | None = None,
) -> Evaluation:
    """Score a synced knowledge base, or a function from a query to passages with `text` and `source`.

    `keep` is given each ranking. `content_key` names what a base holds, so that its evidence is traced only once.
    """
    searched = ExternalRetriever(retriever, dataset) if callable(retriever) else retriever
    base = None if isinstance(searched, ExternalRetriever) else searched
    survivals = survey(dataset, base, content_key)
    if base is not None:
        _warm_up(base, dataset)
    searchable: dict[str, set[str]] = {}
    metadata_keys = {key for document in dataset.documents for key in document.metadata}
    outcomes = []
    with progress("Searching", len(dataset.questions)) as advance:
        for question in dataset.questions:
            scope, error = digest(question.roles, question.filters), None
            try:
                if scope not in searchable:
                    searchable[scope] = _searchable(question, dataset, base)
                ranking, delivered, seconds = _search(searched, question)
            except Exception as failure:  # A user's retriever or stage may raise anything.
                ranking, delivered, seconds, error = [], [], 0, describe(failure)
                # Only documents that are forbidden or unread have the key, so to find nothing is right.
                if isinstance(failure, UnknownFieldError) and failure.key in metadata_keys:
                    searchable[scope], error = set(), None
            admitted = searchable[scope] if scope in searchable else set(dataset.by_id)
            returned = dict.fromkeys(passage.document for passage in (*ranking, *delivered))
            outcomes.append(
                Outcome(
                    id=question.id,
                    scores=score(question.evidence, ranking, delivered),
                    cause=diagnose(question, ranking, delivered, survivals, admitted, failed=bool(error)),
                    leaked=tuple(id for id in returned if _forbidden(id, question, dataset)),
                    error=error,
                    passages_delivered=len(delivered),
                    tokens_delivered=sum(token_count(passage.text) for passage in delivered),
                    tokens_in_top=sum(token_count(passage.text) for passage in ranking[:TOP]),
                    seconds=seconds,
                )
            )
            if keep:
                keep(question, ranking)
            advance(1)
    return Evaluation(outcomes=tuple(outcomes))


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, KbbenchError) else f"{type(error).__name__}: {error}"


def _search(
    retriever: "KnowledgeBase | ExternalRetriever", question: Question
) -> tuple[list[Passage], list[Passage], float]:
    """The ranking, what a search delivers of it, and how long that search took."""
    started = time.perf_counter()
    rankings: tuple[Iterator[Passage], ...] = tee(
        retriever.ranking(question.question, question.roles, question.filters)
    )
    delivered = retriever.fit(rankings[0])
    seconds = retriever.seconds if isinstance(retriever, ExternalRetriever) else time.perf_counter() - started
    return enough_to_score(rankings[1], at_least=len(delivered)), delivered, seconds


def _warm_up(base: "KnowledgeBase", dataset: Dataset) -> None:
    """Variants share the questions' vectors, so the first would otherwise pay for them alone in its latency."""
    with suppress(KbbenchError):  # Each query then fails by itself, and is counted.
        base.pipeline.embedder.embed([question.question for question in dataset.questions], "query")


def _searchable(question: Question, dataset: Dataset, base: "KnowledgeBase | None") -> set[str]:
    if base is None:
        return {id for id in dataset.by_id if not _forbidden(id, question, dataset)}
    return {record.id for record in base.records(question.roles, question.filters)}


def _forbidden(id: str, question: Question, dataset: Dataset) -> bool:
    """Judged from the data set's own access lists, so that a fault in the retriever's cannot hide itself."""
    access = dataset.by_id[id].access if id in dataset.by_id else ()
    return bool(access) and set(access).isdisjoint(question.roles)
