"""Text less its case, spacing and punctuation, so that two printings of it compare equal."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")


def squash(text: str) -> str:
    """A text's letters and digits alone, in lower case."""
    return spaced(text).replace(" ", "")


@lru_cache(maxsize=1024)
def spaced(text: str) -> str:
    """The same, with one space between words."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
