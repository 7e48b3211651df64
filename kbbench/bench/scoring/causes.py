"""Why did it miss? Each miss gets one cause: the first stage that let its evidence go."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from pydantic import TypeAdapter

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.pages import is_there
from kbbench.bench.quotes import FOUND
from kbbench.bench.scoring.matching import share
from kbbench.bench.scoring.metrics import TOP
from kbbench.errors import NotFoundError
from kbbench.model.chunk import Span, locate, render
from kbbench.model.document import Document
from kbbench.model.passage import Passage
from kbbench.model.question import Evidence, Question
from kbbench.model.value import digest
from kbbench.progress import progress
from kbbench.store import default_store

if TYPE_CHECKING:
    from kbbench.kb.knowledge_base import KnowledgeBase


class Cause(StrEnum):
    BAD_LABEL = "bad label"
    PARSING = "lost in parsing"
    CHUNKING = "cut by chunking"
    FILTERED = "filtered"
    FAILED = "query failed"
    WRONG_DOCUMENT = "wrong document"
    RANKED_LOW = "ranked low"
    BUDGET = "cut by the budget"


MEANINGS = {
    Cause.BAD_LABEL: ("The document does not have the quote or the page.", "Run kbbench gold check."),
    Cause.PARSING: ("The parser's output lacks the evidence.", "Try another parser, or OCR."),
    Cause.CHUNKING: ("It is in no chunk, or only a fragment came back.", "Try larger chunks, or parents."),
    Cause.FILTERED: ("The question's roles or filters exclude its document.", "Check access lists and metadata."),
    Cause.FAILED: ("The search raised an error.", "Read the error with kbbench explain."),
    Cause.WRONG_DOCUMENT: ("None of the top five is from its document.", "Try headers, keyword search or routing."),
    Cause.RANKED_LOW: ("The top five reach its document, but not it.", "Try hybrid search, or a reranker."),
    Cause.BUDGET: ("It is in the top five, but is not delivered.", "Raise the budget, or use smaller parents."),
}
"""What each cause means, and what to try."""


class Survival(NamedTuple):
    """How far a piece of evidence gets in an ingest."""

    labelled: bool = True
    parsed: bool = True
    chunked: bool = True
    whole: bool = True
    """One passage can hold enough of it to count."""


def diagnose(
    question: Question,
    ranking: Sequence[Passage],
    delivered: Sequence[Passage],
    survivals: dict[Evidence, Survival],
    searchable: set[str],
    failed: bool,
) -> Cause | None:
    """None if all the evidence is in the top five and is delivered. `searchable` is what roles and filters admit."""
    top = ranking[:TOP]

    def cause(evidence: Evidence) -> Cause | None:
        survival, in_top = survivals[evidence], share(evidence, top)
        if in_top >= FOUND:
            return None if share(evidence, delivered) >= FOUND else Cause.BUDGET
        tests = {
            Cause.BAD_LABEL: not survival.labelled,
            Cause.PARSING: not survival.parsed,
            Cause.CHUNKING: not survival.chunked or (in_top > 0 and not survival.whole),
            Cause.FILTERED: evidence.document not in searchable,
            Cause.FAILED: failed,
            Cause.WRONG_DOCUMENT: all(passage.document != evidence.document for passage in top),
        }
        return next((cause for cause, applies in tests.items() if applies), Cause.RANKED_LOW)

    return min(filter(None, map(cause, question.evidence)), key=list(Cause).index, default=None)


def survey(dataset: Dataset, base: "KnowledgeBase | None", key: str | None = None) -> dict[Evidence, Survival]:
    """How far all the evidence got in a base. `key` names the base's content, so that variants share the answer."""
    by_document: dict[str, dict[Evidence, None]] = {}
    for evidence in (piece for question in dataset.questions for piece in question.evidence):
        by_document.setdefault(evidence.document, {})[evidence] = None
    pieces = [piece for group in by_document.values() for piece in group]
    adapter = TypeAdapter(list[Survival])

    def compute() -> bytes:
        found: list[Survival] = []
        with progress("Tracing the evidence", len(by_document)) as advance:
            for document, group in by_document.items():
                found += _survey_document(dataset, base, document, list(group))
                advance(1)
        return adapter.dump_json(found)

    data = default_store().cached(digest("survey", key, pieces), compute) if key else compute()
    return dict(zip(pieces, adapter.validate_json(data), strict=True))


def _survey_document(dataset: Dataset, base: "KnowledgeBase | None", id: str, pieces: list[Evidence]) -> list[Survival]:
    if id not in dataset.by_id:
        return [Survival(labelled=False)] * len(pieces)
    if base is None:
        return [Survival(labelled=is_there(dataset, piece) is not False) for piece in pieces]
    try:
        document, chunking = base.document(id, dataset.by_id[id].access), base.chunking(id, dataset.by_id[id].access)
    except NotFoundError:
        return [Survival(parsed=False)] * len(pieces)
    pages: dict[int, list[Span]] = {}
    for position, block in enumerate(document.blocks):
        for page in block.pages or [0]:
            pages.setdefault(page, []).append(Span(position, 0, len(block.text)))
    parsed = [_passage(id, document, spans) for spans in pages.values()]
    units = dict.fromkeys(c.spans if c.parent is None else chunking.parents[c.parent] for c in chunking.chunks)
    deliverable = [_passage(id, document, spans) for spans in units]

    def survival(piece: Evidence) -> Survival:
        if share(piece, deliverable) >= FOUND:
            return Survival(whole=any(share(piece, [unit]) >= FOUND for unit in deliverable))
        if share(piece, parsed) >= FOUND:
            return Survival(chunked=False)
        return Survival(labelled=is_there(dataset, piece) is not False, parsed=False)

    return [survival(piece) for piece in pieces]


def _passage(id: str, document: Document, spans: Sequence[Span]) -> Passage:
    pages = dict.fromkeys(place.page for place in locate(document.blocks, spans) if place.page)
    return Passage(document=id, text=render(document.blocks, spans), pages=tuple(pages))
