"""The retrieval metrics of one question. Each piece of evidence is credited once, however often it is delivered."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean

from kbbench.bench.quotes import FOUND
from kbbench.bench.scoring.matching import found_at, share, spanned
from kbbench.model.passage import Passage
from kbbench.model.question import Evidence
from kbbench.tokens import tokens

TOP = 5
DEPTH = 10
BUDGET = 2000
BUDGETS = (250, 500, 1000, 1500, BUDGET)
BUDGET_CHARACTERS = 8000
"""What scorers without a tokenizer take for the budget."""

RECALL = f"recall@{TOP}"
PAGE_RECALL = f"page_recall@{TOP}"
COVERAGE = f"coverage@{BUDGET}t"
DELIVERED = "recall@delivered"
QUALITY = (
    *(f"recall@{k}" for k in range(1, DEPTH + 1)),
    f"hit@{TOP}",
    f"mrr@{DEPTH}",
    f"ndcg@{DEPTH}",
    PAGE_RECALL,
    *(f"{name}@{budget}t" for name in ("recall", "coverage") for budget in BUDGETS),
    DELIVERED,
)
"""Every metric that is scored for each question, from 0 to 1, where more is better."""

Ranks = Sequence[int | None]
"""For each piece of evidence, the rank by which it was found."""


def recall(ranks: Ranks, k: int) -> float:
    return len(_within(ranks, k)) / len(ranks)


def reciprocal_rank(ranks: Ranks, k: int) -> float:
    return 1 / min(_within(ranks, k), default=math.inf)


def ndcg(ranks: Ranks, k: int) -> float:
    """Pieces found in one passage take successive ranks, and the ideal holds every piece, so it never exceeds 1."""
    gain, place = 0.0, 0
    for rank in _within(ranks, k):
        place = max(rank, place + 1)
        gain += (place <= k) / math.log2(place + 1)
    return gain / sum(1 / math.log2(place + 1) for place in range(1, min(len(ranks), k) + 1))


def score(evidence: Sequence[Evidence], ranking: Sequence[Passage], delivered: Sequence[Passage]) -> dict[str, float]:
    """The metrics that this evidence defines: none without any, no coverage without a quote, no page recall without
    a page. Which metrics a question has never depends on what was retrieved."""
    if not evidence:
        return {}
    ranks = [found_at(piece, ranking[:DEPTH]) for piece in evidence]
    scores = {f"recall@{k}": recall(ranks, k) for k in range(1, DEPTH + 1)}
    scores[f"hit@{TOP}"] = float(scores[RECALL] > 0)
    scores[f"mrr@{DEPTH}"] = reciprocal_rank(ranks, DEPTH)
    scores[f"ndcg@{DEPTH}"] = ndcg(ranks, DEPTH)
    if gold := {(piece.document, piece.page) for piece in evidence if piece.page}:
        top = {(passage.document, passage.page) for passage in ranking[:TOP] if passage.page in spanned(passage)}
        scores[PAGE_RECALL] = len(gold & top) / len(gold)
    for budget in BUDGETS:
        kept = first_tokens(ranking, budget)
        shares = {piece: share(piece, kept) for piece in evidence}
        scores[f"recall@{budget}t"] = fmean(value >= FOUND for value in shares.values())
        if quoted := [value for piece, value in shares.items() if piece.quote]:
            scores[f"coverage@{budget}t"] = fmean(quoted)
    scores[DELIVERED] = fmean(share(piece, delivered) >= FOUND for piece in evidence)
    return scores


def first_tokens(ranking: Iterable[Passage], budget: int) -> list[Passage]:
    """The ranking up to a number of tokens, its last passage cut short if need be."""
    kept = []
    for passage in ranking:
        if budget <= 0:
            break
        size = token_count(passage.text)
        kept.append(passage if size <= budget else _cut(passage, _token_starts(passage.text)[budget]))
        budget -= size
    return kept


def enough_to_score(ranking: Iterable[Passage], at_least: int = 0) -> list[Passage]:
    """As much of a ranking as every metric needs."""
    kept, size, characters = [], 0, 0
    for passage in ranking:
        kept.append(passage)
        characters += len(passage.text)
        size += token_count(passage.text) if size < BUDGET else 0
        if len(kept) >= max(DEPTH, at_least) and size >= BUDGET and characters >= BUDGET_CHARACTERS:
            break
    return kept


def token_count(text: str) -> int:
    return len(_token_starts(text))


@lru_cache(maxsize=2048)
def _token_starts(text: str) -> tuple[int, ...]:
    return tuple(start for start, _ in tokens().offsets(text))


def _cut(passage: Passage, end: int) -> Passage:
    """The pages that the cut removes are not delivered. They are estimated from the share of the text that stays."""
    pages = passage.pages[: math.ceil(len(passage.pages) * end / len(passage.text))]
    return passage.model_copy(update={"text": passage.text[:end], "pages": pages})


def _within(ranks: Ranks, k: int) -> list[int]:
    return sorted(rank for rank in ranks if rank is not None and rank <= k)
