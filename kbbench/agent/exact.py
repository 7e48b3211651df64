"""Finding a string in a document's blocks."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from kbbench.errors import KbbenchError
from kbbench.model.chunk import Span

_ALIKE = {mark: f"[{re.escape(marks)}]" for marks in ("'‘’", '"“”', "-‐‑–—−") for mark in marks}
"""What is typed, and what a typesetter makes of it."""


def pattern(text: str, match_case: bool) -> re.Pattern[str]:
    """It matches the text literally, but for spacing and the style of quotation marks and dashes."""
    if not (words := unicodedata.normalize("NFC", text).split()):
        raise KbbenchError("The text to find is empty.")
    literal = ("".join(_ALIKE.get(letter) or re.escape(letter) for letter in word) for word in words)
    return re.compile(r"\s+".join(literal), 0 if match_case else re.IGNORECASE)


def occurrences(wanted: re.Pattern[str], texts: Sequence[str]) -> Iterator[list[Span]]:
    """Each match as spans, since it may run from one block into the next."""
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    for match in wanted.finditer("\n".join(texts)):
        first, last = (bisect_right(starts, offset) - 1 for offset in (match.start(), match.end() - 1))
        yield [
            Span(i, max(match.start() - starts[i], 0), min(match.end() - starts[i], len(texts[i])))
            for i in range(first, last + 1)
        ]
