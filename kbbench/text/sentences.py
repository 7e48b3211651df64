"""Where sentences end."""

import re
from itertools import pairwise

_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*\s+(?=[^a-z\s])|[。！？]+[”」』）]*\s*|\n\s*\n\s*""")
_NOT_AN_END = re.compile(
    r"(?:^|[\s(.])(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Nos?|Fig|Eq|Sec|Art|Inc|Co|Corp|Ltd|approx|vs|al|pp)$|(?:^|\n)\W*[\d.]+$"
)
"""An initial, a common abbreviation, or the number that opens a clause."""


def sentences(text: str) -> list[tuple[int, int]]:
    """Ranges that cover the text, each with its trailing space."""
    ends = [
        match.end()
        for match in _SENTENCE_END.finditer(text)
        if match.end() < len(text)
        and not (text[match.start()] == "." and _NOT_AN_END.search(text, max(0, match.start() - 12), match.start()))
    ]
    return list(pairwise([0, *ends, len(text)]))
