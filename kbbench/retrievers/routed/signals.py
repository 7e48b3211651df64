"""What a chunk's place in its document says of it, given a question. Each signal runs from 0 to 1."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from kbbench.model.corpus import Corpus, Match
from kbbench.model.document import Block

FULL_TABLE_ROWS = 30
"""A table this long is one of its document's main ones, where a short one usually repeats a part of it."""
FULL_LABEL_TERMS = 5
LABEL_CHARACTERS = 80
"""Separates a row's label from a cell of prose."""
_OPENING_CHARACTERS = 40
_COUNTER = re.compile(r"[\d.]+|[a-z]|[ivx]+")


def table_of(match: Match) -> tuple[str, int]:
    """Equal for the chunks of one table."""
    return match.document, match.chunk.spans[-1].block


class Signals:
    def __init__(self, query: str, topic: str, matches: Iterable[Match], corpus: Corpus) -> None:
        self._terms = cache(corpus.terms)
        asked = self._terms(topic)
        self._asked = set(asked)
        self._running = f" {' '.join(asked)} "
        self._references = {pair for pair in pairwise(self._terms(query)) if _COUNTER.fullmatch(pair[1])}
        wanted: dict[str, set[int]] = defaultdict(set)
        for match in matches:
            wanted[match.document].update(span.block for span in match.chunk.spans)
        self._blocks = {document: corpus.blocks(document, positions) for document, positions in wanted.items()}
        self._labels: dict[tuple[str, int], float] = {}

    def _block(self, match: Match) -> Block:
        return self._blocks[match.document][match.chunk.spans[-1].block]

    def heading(self, match: Match) -> float:
        """The share of its innermost heading that the question says."""
        path = self._block(match).path_with_heading
        terms = {term for term in self._terms(path[-1]) if term.isalpha()} if path else set()
        return len(terms & self._asked) / len(terms) if terms else 0.0

    def table_size(self, match: Match) -> float:
        return min(1.0, len(self._block(match).rows or ()) / FULL_TABLE_ROWS)

    def row_labels(self, match: Match) -> float:
        """How much of the question is, word for word, the labels of its table's rows."""
        key = table_of(match)
        if key not in self._labels:
            cells = (row[0] for row in self._block(match).rows or () if len(row[0]) <= LABEL_CHARACTERS)
            labels = {" ".join(self._terms(cell)) for cell in cells}
            said = sum(len(label.split()) for label in labels if f" {label} " in self._running)
            self._labels[key] = min(1.0, said / FULL_LABEL_TERMS)
        return self._labels[key]

    def reference(self, match: Match) -> float:
        """Whether the question names it by number, as in `Table 2`, `Note 12` or `Appendix C`."""
        if not self._references:
            return 0.0
        block, blocks = self._block(match), self._blocks[match.document]
        titles = [*block.path_with_heading, block.caption]
        titles += [blocks[span.block].text for span in match.chunk.spans if span.start == 0]
        return float(any(tuple(self._terms(title[:_OPENING_CHARACTERS])[:2]) in self._references for title in titles))
