"""What the documents say of a question's words: how rare each is, and whether it is a name."""

import math
import re
from functools import cached_property

from kbbench.model.corpus import Corpus

HALF_AT_CHUNKS = 3
"""A word in this many of a document's chunks is worth half of one on its card."""
NAME_RARITY = 0.33
"""Separates a name, which few documents use, from a word that many do."""
SAMPLE_CHUNKS = 8
LOWER_CASE_SHARE = 0.25
"""Separates a name, which may be in lower case in an address, from a word that only opens sentences and headings."""
_LETTERS = r"[^\W\d_]"


class Vocabulary:
    def __init__(self, query: str, corpus: Corpus) -> None:
        self._corpus = corpus
        self._words = {term: word for word in re.findall(_LETTERS + "+", query) for term in corpus.terms(word)}
        self.documents = corpus.count_cards()
        self.spread = {term: corpus.spread(term) or {} for term in corpus.terms(query)} if self.documents > 1 else {}

    def rarity(self, holders: int) -> float:
        """1 for what one document has and nearly 0 for what all have, in a store of any size."""
        return math.log((self.documents + 1) / (holders + 0.5)) / math.log((self.documents + 1) / 1.5) if holders else 0

    def presence(self, term: str, document: str) -> float:
        chunks = self.spread[term].get(document, 0)
        return chunks / (chunks + HALF_AT_CHUNKS)

    def distinction(self, term: str) -> float:
        """How well a word in a document's text tells it from the others."""
        return self.rarity(len(self.spread[term]))

    @cached_property
    def names(self) -> set[str]:
        """Rare, and written with a capital by the documents. The question's own capitals are not relied on."""
        return {term for term in self.spread if self.distinction(term) > NAME_RARITY and self._is_capitalised(term)}

    def _is_capitalised(self, term: str) -> bool:
        if term not in self._words:
            return True  # A number has no case.
        # A stem's last letter may not be the word's: `compani`.
        stem = re.compile(f"(?<!{_LETTERS}){re.escape(term[: max(4, len(term) - 1)])}", re.IGNORECASE)
        sample = self._corpus.keyword(self._words[term], SAMPLE_CHUNKS)
        uses = [use for match in sample for use in stem.findall(match.chunk.indexed)]
        return sum(map(str.islower, uses)) <= LOWER_CASE_SHARE * len(uses)
