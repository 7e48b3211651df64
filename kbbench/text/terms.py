"""Text as the terms that keyword search matches, the same for every index."""

import re
import unicodedata
from functools import cache
from typing import Literal

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

Language = Literal[
    "danish",
    "dutch",
    "english",
    "finnish",
    "french",
    "german",
    "hungarian",
    "italian",
    "norwegian",
    "portuguese",
    "russian",
    "spanish",
    "swedish",
]

_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
"""Thai, Lao, kana, Han and Hangul, in which spaces do not mark the units that people search for."""
_SHORT_YEAR = re.compile(r"(?<![a-z])([fc]y) ?['’]?(\d\d)(?!\d)", re.IGNORECASE)
_POSSESSIVE = re.compile(r"['’]s\b")
_WORD = r"[\p{L}\p{M}]+|\p{N}+(?:[.,]\p{N}+)*"
"""Letters and digits part, so that `FY2022` matches `2022`; a number keeps its separators."""
LONGEST_TERM = 64


def terms(text: str, language: Language = "english") -> list[str]:
    """Stemmed words in order, without stop words."""
    if not text.isascii():
        text = _UNSPACED.sub(_pairs, unicodedata.normalize("NFKC", text))
    return _analyzer(language).analyze(_SHORT_YEAR.sub(r"\1 20\2", _POSSESSIVE.sub("", text)))


def _pairs(run: re.Match[str]) -> str:
    letters = run.group()
    return f" {' '.join([*letters, *(letters[i : i + 2] for i in range(len(letters) - 1))])} "


@cache
def _analyzer(language: Language) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.regex(_WORD))
    for step in (
        Filter.remove_long(LONGEST_TERM),
        Filter.lowercase(),
        Filter.stopword(language),
        Filter.stemmer(language),
        Filter.ascii_fold(),
    ):
        builder = builder.filter(step)
    return builder.build()
