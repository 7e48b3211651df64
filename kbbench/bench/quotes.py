"""How much of a quote some texts hold, whatever a parser did to its spacing, case and punctuation."""

import re
from collections.abc import Iterable
from functools import lru_cache

from kbbench.text.squashing import spaced, squash

RUN = 16
"""Letters and digits in a row that separate the quote's own wording from a chance match."""
FOUND = 0.5
"""The share of a quote that separates evidence that was found from evidence that was missed."""
FEW_RUNS = 200
"""With fewer, searching a text for each run is quicker than listing the text's own."""


def share_found(quote: str, texts: Iterable[str]) -> float:
    """The share of the quote's runs of letters and digits that lie in any of the texts, from 0 to 1.

    A run counts once however many texts hold it. A quote shorter than one run is found whole or not at all.
    """
    wanted = squash(quote)
    if not wanted:
        return 0.0
    if len(wanted) < RUN:
        # "15" is not evidence found in "2015".
        pattern = r"(?<!\d)" * wanted[0].isdigit() + " ?".join(wanted) + r"(?!\d)" * wanted[-1].isdigit()
        return float(any(re.search(pattern, spaced(text)) for text in texts))
    runs = _runs(wanted)
    missing = set(runs)
    for letters in map(squash, texts):
        if wanted in letters:
            return 1.0
        missing -= {run for run in missing if run in letters} if len(missing) < FEW_RUNS else _runs(letters)
    return 1 - len(missing) / len(runs)


@lru_cache(maxsize=128)
def _runs(squashed: str) -> frozenset[str]:
    return frozenset(squashed[start : start + RUN] for start in range(len(squashed) - RUN + 1))
