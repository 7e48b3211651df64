"""The claims that an answer makes, and the part of its context that bears on each."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbbench.answerers.citations import assertion, without_numbering
from kbbench.answerers.reading import parts, statements
from kbbench.answerers.wording import figures, sentences, source_figures, terms

PREMISE_CHARACTERS = 600
"""About 130 tokens. Entailment is learnt on short premises, and a long context then costs no more than a short one."""
PIECE_CHARACTERS = 300
"""A premise has room for two pieces at least."""
CLAIM_CHARACTERS = 900
"""A longer sentence is judged in parts, so that it fits the model beside its premise."""
ALREADY_COVERED = 0.2
"""What a word is still worth once the premise has it, so that the next piece brings the claim's other words."""
BESIDE_A_CHOSEN_PIECE = 0.1

_ATTRIBUTION = re.compile(
    r"^(?:based on|according to) [^,]{0,40}\b(?:passages?|contexts?|information|texts?|article)\b[^,]{0,20}, |\(\W*\)",
    re.IGNORECASE,
)
_COURTESY = re.compile(r"^(?:sure|certainly|of course)\W*$|^I hope |\b(?:let me know|I can help)\b", re.IGNORECASE)


class Claim(NamedTuple):
    sentence: str
    """As the answer has it."""
    text: str
    """What it asserts, less numbering, citations and words about the passages."""


def claims(answer: str) -> list[Claim]:
    found = []
    for sentence in _sentences(answer):
        text = without_numbering(assertion(sentence)).replace("**", "").lstrip("*#•- ")
        text = _ATTRIBUTION.sub("", text).strip()
        if any(map(str.isalnum, text)) and (figures(text) or not _COURTESY.search(text)):
            found.append(Claim(sentence, text))
    # A line that introduces a list claims nothing by itself.
    return [claim for claim in found if not claim.text.endswith(":") or figures(claim.text) or claim is found[-1]]


def _sentences(answer: str) -> Iterator[str]:
    for position, block in enumerate(re.split(r"((?:^[ \t]*\|.*\n?)+)", answer, flags=re.MULTILINE)):
        for sentence in statements(block) if position % 2 else sentences(block):
            yield from textwrap.wrap(sentence, CLAIM_CHARACTERS)


class Context:
    """What an answer was written from."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.parts = [part for text in texts for part in parts(text)]
        said = [part if isinstance(part, str) else part.sentence() for part in self.parts]
        self.terms = {term for text in said for term in terms(text)}
        self.figures = {figure for text in texts for figure in source_figures(text)}
        self._pieces = list(dict.fromkeys(piece for text in said for piece in textwrap.wrap(text, PIECE_CHARACTERS)))
        self._keys = [_keys(piece) for piece in self._pieces]
        self._counts = Counter(key for keys in self._keys for key in keys)

    def premise(self, claim: str) -> str:
        """The sentences and table rows that between them hold most of the claim's rarer words, in reading order."""
        pieces, keys = self._pieces, self._keys
        worth = {key: math.log(1 + len(pieces) / self._counts[key]) for key in _keys(claim) & self._counts.keys()}
        chosen: set[int] = set()
        room = PREMISE_CHARACTERS

        def gain(at: int) -> float:
            beside = BESIDE_A_CHOSEN_PIECE if {at - 1, at + 1} & chosen else 0
            return math.fsum(worth[key] for key in keys[at] & worth.keys()) + beside

        while rest := [at for at, piece in enumerate(pieces) if at not in chosen and len(piece) <= room]:
            best = max(rest, key=gain)
            if chosen and gain(best) < 2 * BESIDE_A_CHOSEN_PIECE:
                break
            chosen.add(best)
            room -= len(pieces[best])
            worth |= {key: worth[key] * ALREADY_COVERED for key in keys[best] & worth.keys()}
        return " ".join(pieces[at] for at in sorted(chosen))


def _keys(text: str) -> set[str]:
    return {*terms(text), *(str(figure.value) for figure in figures(text))}
