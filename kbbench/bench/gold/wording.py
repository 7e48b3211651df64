"""Whether a page says what a quote says. Scoring forgives half of a quote; a label must be right in every word."""

import re
import string
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from kbbench.text.printing import printable, shorten
from kbbench.text.squashing import squash

SHOWN_CHARACTERS = 120
EXTRACT_WORDS = 100
"""Separates a quote that was chosen from an extract that was dragged over, and may be cut anywhere."""
CONTEXT = 14
"""The letters on each side of a word that fix its place in a page."""
MARGIN = 400
"""How many letters of footers, footnotes and headers may lie between two parts of a quote that crosses a page."""
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_GAP = re.compile(r"\.\s?\.\s?\.")


def differing_words(quote: str, texts: Sequence[str]) -> list[str]:
    """The quote's words in whose place the texts have something else, or that they have beside neither neighbour.

    So text in another order, as from a table or across a running header, passes, and an amended term does not.
    """
    letters, figures = "\n".join(map(squash, texts)), frozenset().union(*map(figures_in, texts))
    differing = []
    for part in _GAP.split(unicodedata.normalize("NFKC", quote)):
        words = _WORD.findall(part)
        plain = [squash(word) for word in words]
        wanted = "".join(plain)
        verbatim = wanted in letters or any(splits_between(wanted, *pages) for pages in pairwise(letters.split("\n")))
        for i, word in enumerate(words):
            # Copying from a PDF adds and drops spaces, also inside figures, but a short quote does not end inside one.
            respaced = verbatim and (0 < i < len(words) - 1 or len(words) > EXTRACT_WORDS)
            absent = word[0].isdigit() and word not in figures and not (respaced and word in _unspaced(texts))
            if absent or not (verbatim or _in_context(plain, i, letters)):
                differing.append(word)
    return list(dict.fromkeys(differing))


def splits_between(wanted: str, first: str, second: str) -> bool:
    """Whether squashed text begins at the foot of one squashed page, and the rest is at the head of the next."""
    foot, head = first[-len(wanted) - MARGIN :], second[: len(wanted) + MARGIN]
    held = bisect_left(range(len(wanted)), True, key=lambda end: wanted[: end + 1] not in foot)
    return wanted[held:] in head


def _in_context(words: list[str], i: int, letters: str) -> bool:
    before, after = (
        "".join(words[max(i - CONTEXT, 0) : i])[-CONTEXT:],
        "".join(words[i + 1 : i + 1 + CONTEXT])[:CONTEXT],
    )
    if before + words[i] + after in letters:
        return True
    if len(before + after) >= CONTEXT + CONTEXT // 2:
        between = re.search(f"{before}(.{{0,{2 * CONTEXT}}}?){after}", letters)
        if between and before and after:
            # Footnote marks and line numbers come between words, and people leave them out.
            return not words[i].isdigit() and between[1].strip(string.digits) == words[i]
    return any("".join(words[j : j + 2]) in letters for j in (i - 1, i) if 0 <= j < max(len(words) - 1, 1))


def _unspaced(texts: Sequence[str]) -> str:
    return "".join("".join(texts).split())


@lru_cache(maxsize=64)
def figures_in(text: str) -> frozenset[str]:
    return frozenset(_FIGURE.findall(unicodedata.normalize("NFKC", text)))


def nearest_wording(quote: str, text: str) -> str:
    """The stretch of a text that is most like a quote, in whole words."""
    from rapidfuzz.fuzz import partial_ratio_alignment

    text = " ".join(text.split())
    found = partial_ratio_alignment(" ".join(quote.split()), text)
    if not found:
        return ""
    end = text.find(" ", max(found.dest_end - 1, 0))
    return text[text.rfind(" ", 0, found.dest_start + 1) + 1 : end if end >= 0 else None]


def excerpt(text: str, length: int = SHOWN_CHARACTERS) -> str:
    """One short line that is safe to print."""
    return printable(shorten(text, length))
