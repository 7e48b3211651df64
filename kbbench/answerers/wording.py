"""The sentences, content words and figures of a text: what a citation or an answer is checked by."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from kbbench.model.numbers import read_number
from kbbench.text.number_words import NUMBER_WORDS, UNITS
from kbbench.text.sentences import sentences as sentence_ranges
from kbbench.text.terms import terms as search_terms

_FUNCTION_WORDS = """
    a about above after again all also am an and any are as at be because been before being below between both but
    by can could d did do does doing down during e each either etc for from further g had has have having he her
    here him his how i if in into is it its itself just ll m may me might more most much must my of off on once one
    only onto or other our out over own per re s same shall she should so some such t than that the their them
    themselves then there these they this those through to too under until up upon us ve very was we were what when
    where whether which while who whom whose why will with within would yes you your yourself
"""
_FRAMING_WORDS = """
    according additionally answer answers approximately based context contexts finally following follows furthermore
    given hence however include includes including mention mentioned mentions moreover overall passage passages
    provided question says summary sure therefore thus
"""
_NUMBER_WORDS = {word: value for word, value in NUMBER_WORDS.items() if value > 1}
"""A lone "one" is more often a pronoun than a figure."""
_SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "mn": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9}
_FIGURE = re.compile(
    r"(?:(?P<digits>\d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d{1,18})?|\d{1,18}(?:[.,]\d{1,18}(?!\d|,\d))?|(?<![\w.])\.\d{1,18})"
    rf"|\b(?P<word>{'|'.join(_NUMBER_WORDS)})(?:(?<=ty)[- ](?P<unit>{'|'.join(UNITS)}))?\b)"
    r"(?:(?: ?(?=\w\w)|(?=\w))(?P<scale>" + "|".join(_SCALES) + r")s?\b)?",
    re.IGNORECASE,
)
DECLARED_UNITS = {
    1e3: re.compile(r"\bthousands\b|[$£€(] ?['’]?(?:000s?|k)\b", re.IGNORECASE),
    1e6: re.compile(r"\bmillions\b|[$£€] ?(?:m|mn|million)\b", re.IGNORECASE),
}
MARKER = re.compile(r" ?\[((?:passage )?\d{1,3}(?: ?[,;–-] ?\d{1,3})*)\]", re.IGNORECASE)
"""A citation: `[2]`, `[1, 3]` or `[1-3]`."""
NEGATION = "never"
"""The one term that stands for every way of saying no."""
_NEGATION = re.compile(
    r"\b(?:no|not|cannot|(?:do|does|did|is|are|was|were|has|have|ca|wo|\w+ould)n['’]t)\b(?! \w+ than\b)", re.IGNORECASE
)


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
                _NUMBER_WORDS.get(match["word"].lower(), 0) + NUMBER_WORDS.get((match["unit"] or "").lower(), 0),
                0,
            )
        found.append(Figure(match[0], value, decimals, _SCALES.get((match["scale"] or "").lower())))
    return found


def source_figures(text: str) -> list[Figure]:
    """A passage's figures, and each again in any unit that it declares: under `£000`, `1,474` is also 1,474,000."""
    plain = figures(text)
    scales = [scale for scale, declaration in DECLARED_UNITS.items() if declaration.search(text)]
    return [*plain, *(figure._replace(scale=scale) for scale in scales for figure in plain if not figure.scale)]


def missing_figures(claimed: Iterable[Figure], known: Iterable[Figure]) -> list[Figure]:
    sources = set(known)
    return [figure for figure in claimed if not any(map(figure.agrees_with, sources))]


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order. Figures are not among them."""
    # Keyword search drops "not" and "no", on which a claim can turn.
    words = search_terms(_NEGATION.sub(f" {NEGATION} ", text))
    return [word for word in words if word[0].isalpha() and word not in _empty_terms()]


def sentences(text: str) -> list[str]:
    """A line ends a sentence, as in a list. A citation after the full stop stays with its sentence."""
    found = (
        line[start:end].strip()
        for line in text.splitlines()
        for start, end in sentence_ranges(MARKER.sub(lambda marker: " " * len(marker[0]), line))
    )
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]


@cache
def _empty_terms() -> frozenset[str]:
    return frozenset(search_terms(" ".join([_FUNCTION_WORDS, _FRAMING_WORDS, *_NUMBER_WORDS, *_SCALES])))
