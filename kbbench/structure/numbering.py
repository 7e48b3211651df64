"""The numbers that headings carry: Part II, Item 7A, 4.3, A.1, (b)."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from kbbench.text.number_words import TEENS, TENS, UNITS

DIVISIONS = {
    word: rank
    for rank, words in enumerate(
        (
            "book volume",
            "part title teil partie parte titre título 编 部",
            "appendix annex exhibit schedule attachment addendum anhang anlage annexe anexo",
            "chapter unit module kapitel chapitre capítulo capitolo 章",
            "article item artikel artículo articolo 节",
            "section clause abschnitt sección § 条",
            "note step lesson rule",
        )
    )
    for word in words.split()
}
"""The words that name a division, ranked from the widest."""
ATTACHMENT_RANK = DIVISIONS["appendix"]
LARGEST_STEP = 2
"""Numbers this close are one series: a single heading may have been missed or left out."""

_ROMAN = r"(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_SPELLED = [*UNITS, *TEENS, *(ten + unit for ten in TENS[:4] for unit in ("", *UNITS))]
_HAN_DIGITS = "一二三四五六七八九"
_GAP = r"(?:\s*[.:)\-–—]+\s*|\s+|$)"
_NAMED = re.compile(
    rf"(?P<word>(?i:{'|'.join(DIVISIONS)}))\s*(?:(?i:no)\.\s*)?"
    rf"(?P<value>\d{{1,3}}(?:[.-]\d{{1,3}})*(?:[A-Z]|\([a-z]\))?"
    rf"|(?<=\s)(?:{_ROMAN}|[A-Z](?:[.-]\d+)?|(?i:{'|'.join(_SPELLED[::-1]).replace('ty', 'ty-?')})))(?!\w){_GAP}"
)
_HAN = re.compile(rf"第\s*(?P<value>[\d{_HAN_DIGITS}十]+)\s*(?P<word>[编部章节条])分?\s*")
_DECIMAL = re.compile(r"(?P<value>(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)(?:\.\s*(?=\D)|\s+|(?<=\.\d)(?=[A-Z][a-z]))")
_ENUMERATED = re.compile(
    rf"(?P<open>\()?(?P<value>{_ROMAN}|{_ROMAN.lower()}|[A-Za-z]|\d{{1,2}})(?P<close>(?(open)\)|[.)]))\s+"
)
_BARE = re.compile(rf"(?P<value>{_ROMAN}|[A-H])\s+(?=[A-Z])")


class Number(NamedTuple):
    scheme: str
    """Equal for the numbers of one series: `item`, `1`, `(a)`, `I.`."""
    parts: tuple[int, ...]
    title_at: int
    """Where the words after the number begin."""

    @property
    def rank(self) -> int | None:
        """A named division's place in `DIVISIONS`."""
        return DIVISIONS.get(self.scheme)

    def extends(self, other: "Number") -> bool:
        """As 4.3 extends 4 and Article IV, and as A.1 extends Appendix A."""
        return len(self.parts) > len(other.parts) and self.parts[: len(other.parts)] == other.parts

    def follows(self, other: "Number") -> bool:
        """Whether it can be the next of the same series. Item 7A follows Item 7, so a named one may repeat."""
        if self.scheme != other.scheme or self.parts[:-1] != other.parts[:-1]:
            return False
        return (self.rank is None) <= self.parts[-1] - other.parts[-1] <= LARGEST_STEP


def heading_number(text: str) -> Number | None:
    """The number that a text begins with. A lone `I.` or `(v)` is read as Roman until `settle` has seen its series."""
    if match := _NAMED.match(text) or _HAN.match(text):
        word = match["word"].lower()
        if word not in DIVISIONS or match["word"][0].islower():
            return None
        return Number(word, _parts(match["value"]), match.end())
    if match := _DECIMAL.match(text):
        value = match["value"].removesuffix(".0")
        scheme = "A.1" if value[0].isalpha() else "1"
        return Number(scheme, _parts(value, roman=False), match.end())
    if match := _ENUMERATED.match(text):
        value = match["value"]
        first = "1" if value.isdigit() else "I" if _is_roman(value) else "A"
        scheme = f"{match['open'] or ''}{first.lower() if value.islower() else first}{match['close']}"
        return Number(scheme, _parts(value), match.end())
    if match := _BARE.match(text):
        return Number("I" if _is_roman(match["value"]) else "A", _parts(match["value"]), match.end())
    return None


def series_of(number: Number | None) -> tuple[str, int]:
    """Equal for all numbers of one scheme and depth, such as 1.2 and 4.3."""
    return (number.scheme, len(number.parts)) if number else ("", 0)


def settle(numbers: Mapping[int, Number]) -> dict[int, Number]:
    """The same numbers, with `(i)` after `(h)` read as a letter."""
    settled: dict[int, Number] = {}
    latest: dict[str, int] = {}
    for place, number in numbers.items():
        lettered = number.scheme.replace("I", "A").replace("i", "a")
        letter = {1: 9, 5: 22, 10: 24}.get(number.parts[0], 0)
        if number.rank is None and lettered != number.scheme and latest.get(lettered) == letter - 1:
            number = number._replace(scheme=lettered, parts=(letter,))
        latest[number.scheme] = number.parts[0]
        settled[place] = number
    return settled


def successors(numbers: Mapping[int, Number]) -> dict[int, int]:
    """For each numbered place, the place of the next number of its series, where there is one."""
    following: dict[int, int] = {}
    # Stacks, so that a list inside section 1 leaves section 1 waiting for section 2.
    waiting: dict[tuple[str, tuple[int, ...]], list[int]] = defaultdict(list)
    for place, number in numbers.items():
        *outer, last = number.parts
        for step in range(number.rank is None, LARGEST_STEP + 1):
            if before := waiting.get((number.scheme, (*outer, last - step))):
                following[before.pop()] = place
                break
        waiting[number.scheme, number.parts].append(place)
    return following


def in_series(numbers: Mapping[int, Number], following: Mapping[int, int]) -> set[int]:
    """The places whose number is more than chance. Letters must count from the start, or they may be initials."""
    found = {place for place, number in numbers.items() if len(number.parts) > 1 and number.rank is None}
    for place in sorted(following):
        number = numbers[place]
        if place in found or number.scheme not in ("A", "A.", "I", "I.") or number.parts == (1,):
            found.update((place, following[place]))
    return found


def roman_value(text: str) -> int | None:
    if not re.fullmatch(_ROMAN, text.upper()):
        return None
    digits = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in text.upper()]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))


def _is_roman(value: str) -> bool:
    return value.upper() != "L" and roman_value(value) is not None


def _parts(value: str, roman: bool = True) -> tuple[int, ...]:
    return tuple(_value(part, roman) for part in re.split(r"[.-]", re.sub("(?i)(?<=ty)-", "", value)))


def _value(part: str, roman: bool) -> int:
    if digits := re.match(r"\d+", part):
        return int(digits[0])
    if part.lower() in _SPELLED:
        return _SPELLED.index(part.lower()) + 1
    if not part.isascii():
        tens, ten, units = part.rpartition("十")
        return 10 * (_HAN_DIGITS.find(tens) + 1 if ten else 0) + (_HAN_DIGITS.find(units) + 1 if units else 0)
    return (roman and _is_roman(part) and roman_value(part)) or ord(part[0].upper()) - ord("A") + 1
