"""What the words of a line say about its role."""

import re
import unicodedata

_LETTERS = re.compile(r"[^\W\d_][^\W\d_'’]*(?:['’]\w+)?")
_SENTENCE_END = re.compile(r"[.!?:;。！？：؟][\"'”’)\]»」]*\d{0,2}$")
_RULE = re.compile(r"[-=]{3,}")
_MINOR_WORDS = frozenset(
    "a an and as at by for from in into of on or per than that the to under upon via vs with without etc".split()  # noqa: SIM905
)
_VERBS = frozenset({"is", "are", "has", "have", "shall", "will", "must", "may", "means", "denotes"})
"""They show a sentence, however many of its words are defined terms."""
LONGEST_SHOUTED = 10
"""Words. Past it, capitals with a verb among them are a legal notice."""


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text.rstrip()[-8:]) is not None


def is_title_case(text: str) -> bool:
    """Whether every word that a title would capitalise is capitalised, allowing for one slip in four."""
    words = [word for word in _LETTERS.findall(text) if word not in _MINOR_WORDS]
    if not _VERBS.isdisjoint(words) or (len(words) > LONGEST_SHOUTED and not _VERBS.isdisjoint(map(str.lower, words))):
        return False
    return bool(words) and words[0][0].isupper() and 4 * sum(word.islower() for word in words) <= len(words)


def is_dangling(text: str) -> bool:
    """Whether the text stops where no title would: at a comma, a hyphen or a linking word."""
    return (text.endswith((",", ";", "-")) and not text.endswith("--")) or text.rpartition(" ")[2] in _MINOR_WORDS


def is_wordy(text: str) -> bool:
    """Whether it is mostly letters, as a title is and a formula or a row of figures is not."""
    letters = sum(map(str.isalpha, text))
    return letters >= 2 and 2 * letters >= len(without_rules(text)) - text.count(" ")


def without_rules(text: str) -> str:
    """On one line, and without the rows of dashes that underline a typewritten title."""
    return " ".join(_RULE.sub(" ", text).split()) or text


def is_unspaced(character: str) -> bool:
    """Whether it belongs to a script that puts no spaces between words."""
    return unicodedata.east_asian_width(character) in "WF" and not "\uac00" <= character <= "\ud7af"
