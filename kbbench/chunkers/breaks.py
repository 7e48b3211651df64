"""Where a sentence that is too long may be cut: between clauses, lines, words or tokens."""

import re
from collections.abc import Iterator
from itertools import pairwise

from kbbench.tokens import Tokens

_LESSER_BREAKS = [re.compile(pattern) for pattern in (r"[;:]\s+", r"\n+", r",\s+|[，、；]", r"\s+")]
MID_WORD_SLACK = 2
"""The tokens by which two parts of a word may count for less than they do when joined again."""
LINE_BREAKS = _LESSER_BREAKS[1:]


def divide(
    text: str, start: int, end: int, limit: int, tokens: Tokens, breaks: list[re.Pattern[str]] = _LESSER_BREAKS
) -> Iterator[tuple[int, int, int]]:
    """One range that is too long as several within the limit, each with its size, cut at the best breaks it has."""
    if breaks:
        cuts = [match.end() for match in breaks[0].finditer(text, start, end) if match.end() < end]
    else:
        # Half the limit, since a word that is cut may take more tokens than it did whole.
        step = max(1, limit // 2)
        cuts = sorted({start + offset for offset, _ in tokens.offsets(text[start:end])[step::step] if offset})
    ranges = list(pairwise([start, *cuts, end]))
    for (left, right), size in zip(ranges, tokens.counts([text[a:b] for a, b in ranges]), strict=True):
        if size > limit and (breaks or cuts):
            yield from divide(text, left, right, limit, tokens, breaks[1:])
        else:
            yield left, right, size if breaks else size + MID_WORD_SLACK
