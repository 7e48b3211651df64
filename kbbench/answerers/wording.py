"""The sentences, content words and figures of a text: what a citation or an answer is checked by."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from kbbench.model.numbers import read_number

_FUNCTION_WORDS = """a about above after again all also am an and any are as at be because been before being below between
both but by can could d did do does doing down during e each either etc for from further g had has have having he her
here him his how i if in into is it its itself just ll m may me might more most much must my of off on once one only onto
or other our out over own per re s same shall she should so some such t than that the their them themselves then there
these they this those through to too under until up upon us ve very was we were what when where whether which while who
whom whose why will with within would yes you your yourself"""
_FRAMING_WORDS = """according additionally answer answers approximately based context contexts finally following follows
furthermore given hence however include includes including information mention mentioned mentions moreover overall passage passages provided
question says stated states summary sure therefore thus"""
_NUMBER_WORDS = {
    word: value
    for words, first, step in (
        ("two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen", 2, 1),
        ("sixteen seventeen eighteen nineteen", 16, 1),
        ("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    )
    for value, word in zip(range(first, 100, step), words.split(), strict=False)
}
_UNITS = {"one": 1} | {word: value for word, value in _NUMBER_WORDS.items() if value < 10}
_SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9}
_FIGURE = re.compile(
    r"(?:(?P<digits>\d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d{1,18})?|\d{1,18}(?:[.,]\d{1,18}(?!\d|,\d))?|(?<![\w.])\.\d{1,18})"
    rf"|\b(?P<word>{'|'.join(_NUMBER_WORDS)})(?:(?<=ty)[- ](?P<unit>{'|'.join(_UNITS)}))?\b)"
    r"(?:(?: ?(?=\w\w)|(?=\w))(?P<scale>" + "|".join(_SCALES) + r")s?\b)?",
    re.IGNORECASE,
)
MARKER = re.compile(r" ?\[((?:passage )?\d{1,3}(?: ?[,;–-] ?\d{1,3})*)\]", re.IGNORECASE)
"""A citation: `[2]`, `[1, 3]` or `[1-3]`."""
_ABBREVIATION = re.compile(
    r"(?:^\W*\w{1,2}|\b(?:[A-Z]|\w\.\w|Mrs?|Ms|Dr|St|Nos?|Inc|Ltd|Co|Corp|Fig|Sec|Art|vs|approx|al))\.$"
)
_SENTENCE_END = re.compile(rf"(?:[.!?][\"”')]?(?:{MARKER.pattern})*(?=\s+[^\sa-z])|[。！？])")


class Figure(NamedTuple):
    """A number as written, without its sign: statements print an outflow in brackets and answers leave them out."""

    text: str
    value: float
    decimals: int
    scale: float | None

    def agrees_with(self, source: "Figure") -> bool:
        """Whether this is `source`, perhaps rounded, or restated from the units of its table as in `$1.6 billion`."""
        if self.scale and source.scale:
            factors: Iterable[float] = [source.scale / self.scale]
        elif self.scale:
            factors = {scale / self.scale for scale in (1, *_SCALES.values())}
        else:
            factors = (1, source.scale or 1)
        # One digit says too little for a rounded match: most numbers would agree with something.
        slack = 0.5 * 10**-self.decimals if self.value * 10**self.decimals >= 10 else 0
        return any(abs(source.value * factor - self.value) <= slack + 1e-9 for factor in factors)


def figures(text: str) -> list[Figure]:
    found = []
    for match in _FIGURE.finditer(text):
        if digits := match["digits"]:
            number = read_number(re.sub(r"^0+(?=\d)", "", digits))
            readings = number.readings if number else {}
            value = float(readings.get(".", readings.get(",", 0)))
            decimals = len(digits.partition("." if "." in readings else ",")[2])
        else:
            value, decimals = (
                _NUMBER_WORDS.get(match["word"].lower(), 0) + _UNITS.get((match["unit"] or "").lower(), 0),
                0,
            )
        found.append(Figure(match[0], value, decimals, _SCALES.get((match["scale"] or "").lower())))
    return found


def missing_figures(claimed: Iterable[Figure], known: Iterable[Figure]) -> list[Figure]:
    sources = set(known)
    return [figure for figure in claimed if not any(map(figure.agrees_with, sources))]


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order. Chinese and Japanese count by the character."""
    return list(_analyzer().analyze(text))


def sentences(text: str) -> list[str]:
    """A line ends a sentence, as in a list. A citation after the full stop stays with its sentence."""
    found = []
    for line in text.splitlines():
        start = 0
        for end in _SENTENCE_END.finditer(line):
            if not _ABBREVIATION.search(line[max(start, end.end() - 12) : end.end()].strip()):
                found.append(line[start : end.end()])
                start = end.end()
        found.append(line[start:])
    return [sentence.strip() for sentence in found if any(map(str.isalnum, sentence))]


@cache
def _analyzer() -> Any:
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}"
    skipped = [*_FUNCTION_WORDS.split(), *_FRAMING_WORDS.split(), *_NUMBER_WORDS, *_SCALES]
    builder = TextAnalyzerBuilder(Tokenizer.regex(rf"[{unspaced}]|[\p{{L}}\p{{M}}--[{unspaced}]]+"))
    for step in (Filter.lowercase(), Filter.ascii_fold(), Filter.custom_stopword(skipped), Filter.stemmer("english")):
        builder = builder.filter(step)
    return builder.build()
