"""Whether passages hold a piece of evidence."""

from collections.abc import Iterable, Sequence

from kbbench.bench.quotes import FOUND, RUN, share_found
from kbbench.model.passage import Passage
from kbbench.model.question import Evidence
from kbbench.text.squashing import squash


def spanned(passage: Passage) -> tuple[int, ...]:
    return passage.pages or ((passage.page,) if passage.page else ())


def share(evidence: Evidence, passages: Iterable[Passage]) -> float:
    """The share of a quote in passages from its document and page; for a page alone, 1 if a passage spans it."""
    own = [passage for passage in passages if passage.document == evidence.document]
    if not evidence.quote:
        return float(any(evidence.page in spanned(passage) for passage in own))
    texts = [passage.text for passage in own if in_place(evidence, spanned(passage), passage.text)]
    return share_found(evidence.quote, texts) if texts else 0.0


def in_place(evidence: Evidence, pages: Sequence[int], text: str) -> bool:
    """Whether text on these pages of the evidence's document can be that evidence.

    A quote may run over a page break, so the next page counts too, unless the quote begins again there: that is a
    repeat and not its continuation. The page before counts in the same way.
    """
    if not evidence.page or not pages or evidence.page in pages:
        return True
    quote = squash(evidence.quote or "")
    if evidence.page + 1 in pages:
        return quote[:RUN] not in squash(text)
    return evidence.page - 1 in pages and quote[-RUN:] not in squash(text)


def found_at(evidence: Evidence, ranking: Sequence[Passage]) -> int | None:
    """The rank, from 1, by which the passages so far hold the evidence."""
    for rank, passage in enumerate(ranking, 1):
        if passage.document == evidence.document and share(evidence, ranking[:rank]) >= FOUND:
            return rank
    return None
