"""Whether a hyphen at the end of a line belongs to the word."""

import re
from collections.abc import Iterable
from itertools import chain

BREAK = "\u00ad"
"""Stands for a hyphen and the line break after it, until the whole document is there to decide by."""

_BROKEN = re.compile(rf"([^\W\d_]{{1,40}}){BREAK}(?=([^\W\d_]+))")
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_HEADS = """
    all cross first full half high large long low non one open real second self short small third three two well
    world year
"""
_TAILS = "based driven free known level like oriented owned party related specific term wide"
_COMPOUND_HEADS, _COMPOUND_TAILS = frozenset(_HEADS.split()), frozenset(_TAILS.split())
_SUSPENDED = frozenset({"and", "or", "und", "oder"})
"""As in "pre- and post-war"."""
SHORTEST_WORD = 4
"""Shorter halves, such as "in" and "for", are syllables as often as they are words."""


class Spelling:
    """The words of one document, which show how it spells those that a line break has cut."""

    def __init__(self, texts: Iterable[str]) -> None:
        tokens = set(map(str.lower, set(chain.from_iterable(map(str.split, texts)))))
        self._words = {token.strip(_PUNCTUATION) for token in tokens}
        broken = [match.groups() for token in tokens if BREAK in token for match in _BROKEN.finditer(token)]
        whole = sum(stem + rest in self._words for stem, rest in broken)
        hyphenated = sum(f"{stem}-{rest}" in self._words for stem, rest in broken)
        # A word processor with hyphenation off breaks lines only at real hyphens.
        self._hyphenates = 2 * whole >= hyphenated

    def joint(self, stem: str, rest: str) -> str:
        """What stands between the letters before the hyphen and those on the next line: nothing, or the hyphen."""
        first, second = stem.lower(), rest.lower()
        if f"{first}-{second}" in self._words:
            return "-"
        if first + second in self._words:
            return ""
        if second in _SUSPENDED:
            return "- "
        if not self._hyphenates or min(len(stem), len(rest)) < 2 or not (rest.islower() or (stem + rest).isupper()):
            return "-"
        if stem.isupper() and rest.islower():
            return "-"
        words = min(len(first), len(second)) >= SHORTEST_WORD and first in self._words and second in self._words
        compound = second in _COMPOUND_TAILS or (first in _COMPOUND_HEADS and len(second) > SHORTEST_WORD)
        return "-" if words or compound else ""

    def mend(self, text: str) -> str:
        """The text with each `BREAK` resolved."""
        return _BROKEN.sub(lambda match: match[1] + self.joint(match[1], match[2]), text).replace(BREAK, "-")
