"""Runs gathered into lines, and each line into phrases: stretches of text that no column can begin inside."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Self

from kbbench.parsers.layout.geometry import Run, bounds
from kbbench.parsers.layout.lines import is_right_to_left
from kbbench.parsers.layout.tables.cells import unwrap
from kbbench.parsers.layout.tables.ruling import Segments

WORD_GAP = 0.75
"""Ems: a wider gap may be a gutter between columns."""
WIDE_SPACE = 0.42
"""Ems: more than a space between words."""
LETTER_GAP = 0.12
"""Ems: a narrower gap lies inside a word."""
WIDEST_PITCH = 0.72
"""Ems a character: a run that is wider has been stretched over a gutter."""
MARKER_REACH = 6
"""Ems from a bullet to its text."""

_SIGNS = frozenset("$€£¥₹")
_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹])"
_NUMBER = re.compile(
    rf"(?!\[\d+[\],])[-–−+±<>≤≥~#*(\[ ]*{_SIGN}?[-–−+( ]*[.,]?\d[-–−\d.,/:±%()\[\] ]*"
    r"(?:[a-zKMB€]|pts?|bps?)?[*†‡§¶¹²³⁰-⁹⁽⁾ ]*"
    rf"|{_SIGN}? ?(?:[-–—−]{{1,3}}|[*†‡#]+|n\.?/?[am]\.?|N/?[AM]) ?%?(?: ?\(\w\))?"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?(?: ?\(\w\)|[*†¹²³⁰-⁹⁽⁾ ]*)")
_OPENS = re.compile(rf"\(?{_SIGN}\(?|\(")
_CLOSES = re.compile(r"\)?%\)?|\)|\) %|[*†‡¹²³⁰-⁹⁽⁾]+")
_NOTE = re.compile(r"(?:\([a-z1-9]\),? ?)+")
_BULLET = re.compile(r"[•·▪■□●○◦‣►▶➢✓❖♦◆§o\ue000-\uf8ff]")
_LEADER = re.compile(r"(?: ?[.…·_]){4,}|…{2,}|[-=]{4,}")
_TWO_AMOUNTS = re.compile(r"[\d)%—] +[-–−($€£]*[\d.—]|\S +[$€£]$|  ")
_GROUPED_BY_SPACES = re.compile(r"[-–−(]?\d{1,3}(?: \d{3})+(?:[.,]\d+)?\)?")


@dataclass(slots=True, eq=False)
class Phrase:
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    parts: list[Run]
    first: int = 0
    last: int = 0
    """The columns that it lies in, once they are known."""

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.text, run.x0, run.y0, run.x1, run.y1, [run])

    @classmethod
    def joining(cls, runs: Sequence[Run]) -> Self:
        phrase = cls.of(runs[0])
        for run in runs[1:]:
            phrase.add(run)
        return phrase

    def add(self, run: Run) -> None:
        last = self.parts[-1]
        is_apart = last.spaced or run.x0 - self.x1 > LETTER_GAP * last.face.size
        is_spaced = is_apart and run.text[0] not in ")%" and self.text[-1] != "("
        if not (self.text + run.text).isascii() and is_right_to_left([*self.parts, run]):
            self.text = run.text + " " * is_spaced + self.text
        else:
            self.text += " " * is_spaced + run.text
        self.x1 = max(self.x1, run.x1)
        if len(run.text) > len(last.text):
            self.y0, self.y1 = run.y0, run.y1
        self.parts.append(run)

    def words(self) -> list[Run]:
        return [word for part in self.parts for word in words_of(part)]

    @property
    def size(self) -> float:
        return self.parts[0].face.size

    @property
    def bold(self) -> bool:
        return self.parts[0].face.bold

    @property
    def middle(self) -> float:
        return (self.x0 + self.x1) / 2


@dataclass(slots=True, eq=False)
class Line:
    runs: list[Run]
    y0: float
    y1: float
    phrases: list[Phrase]
    has_leader: bool = False

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def middle(self) -> float:
        return (self.y0 + self.y1) / 2


@lru_cache(4096)
def is_number(text: str) -> bool:
    """A number, or a dash or "n/a" that stands for one."""
    return len(text) < 32 and _NUMBER.fullmatch(text) is not None


@lru_cache(4096)
def is_amount(text: str) -> bool:
    """A number that would not head a column."""
    return is_number(text) and not _YEAR.fullmatch(text) and text not in ("#", "(%)")


def words_of(run: Run) -> list[Run]:
    words = run.words()
    if len(words) == 1:
        return [run]
    return [Run(w.text, w.x0, run.y0, w.x1, run.y1, run.face, spaced=w is not words[-1] or run.spaced) for w in words]


def lines_of(runs: Iterable[Run], down: Segments | None = None) -> list[Line]:
    """The lines from top to bottom. No phrase crosses one of the rules `down`."""
    lines: list[Line] = []
    longest = 0
    for run in sorted(runs, key=lambda run: run.y0 + run.y1):
        line = lines[-1] if lines else None
        if (
            line
            and run.y0 <= line.y1
            and min(line.y1, run.y1) - max(line.y0, run.y0) > 0.6 * min(line.y1 - line.y0, run.y1 - run.y0)
        ):
            line.runs.append(run)
            if len(run.text) > longest:
                line.y0, line.y1, longest = run.y0, run.y1, len(run.text)
        else:
            lines.append(Line([run], run.y0, run.y1, []))
            longest = len(run.text)
    for line in lines:
        if len(line.runs) > 1:
            line.runs.sort(key=lambda run: run.x0)
        _phrase(line, down if down and down.all else None)
    return lines


def cell_lines(runs: Sequence[Run]) -> list[Line]:
    if any(run.rotation for run in runs):
        phrase = upright_phrase(runs)
        return [Line(list(runs), phrase.y0, phrase.y1, [phrase])]
    return [line for line in lines_of(runs) if line.phrases]


def upright_phrase(runs: Sequence[Run]) -> Phrase:
    """Text that is set vertically, as one phrase in the order in which it is read."""
    reads_upwards = any(run.rotation == 90 for run in runs)
    ordered = sorted(runs, key=lambda run: (round(run.x0 / 3), -run.y0), reverse=not reads_upwards)
    return Phrase(unwrap(run.text for run in ordered), *bounds(runs), ordered)


def _phrase(line: Line, down: Segments | None) -> None:
    phrases = line.phrases
    for run in _pieces(line):
        if not phrases:
            phrases.append(Phrase.of(run))
        elif _belongs(phrases[-1], run, down):
            phrases[-1].add(run)
        elif len(parts := phrases[-1].parts) > 1 and parts[-1].text in _SIGNS and is_number(run.text):
            # A long label has run up to the currency sign of its first amount.
            phrases[-1:] = Phrase.joining(parts[:-1]), Phrase.joining([parts[-1], run])
        else:
            phrases.append(Phrase.of(run))


def _pieces(line: Line) -> Iterator[Run]:
    """A line's runs without dot leaders, and cut into words where one may hold several cells."""
    for run in line.runs:
        text = run.text
        # These are far cheaper to look for than the pattern.
        hinted = ".." in text or ". ." in text or "…" in text or "__" in text or "--" in text or "==" in text
        if hinted and _LEADER.search(text):
            line.has_leader = line.has_leader or "." in text or "…" in text
            yield from _without_leader(run)
        elif line.has_leader and not text.strip(". "):
            continue
        elif " " in text and _holds_cells(run):
            yield from words_of(run)
        else:
            yield run


def _holds_cells(run: Run) -> bool:
    text = run.text
    if run.x1 - run.x0 > WIDEST_PITCH * run.face.size * len(text) and text.isascii():
        return True
    ends_in_amounts = text[-1] in "0123456789)%—$€£" and _TWO_AMOUNTS.search(text[-24:])
    return bool(ends_in_amounts) and not _GROUPED_BY_SPACES.fullmatch(text)


def _without_leader(run: Run) -> Iterator[Run]:
    letter = run.face.size / 2
    for word in words_of(run):
        head, *rest = _LEADER.split(word.text)
        if head.strip(".…"):
            yield replace(word, text=head, x1=min(word.x1, word.x0 + len(head) * letter), split=None) if rest else word
        if rest and rest[-1]:
            yield replace(word, text=rest[-1], x0=word.x1 - len(rest[-1]) * letter, split=None)


def _belongs(phrase: Phrase, run: Run, down: Segments | None) -> bool:
    gap = (run.x0 - phrase.x1) / max(phrase.parts[-1].face.size, run.face.size, 1)
    if gap < LETTER_GAP and run.text != "$":
        return True
    if down and down.cross(phrase.x1 - 1, run.x0 + 1, (run.y0 + run.y1) / 2):
        return False
    text = phrase.text
    if len(text) <= 4:
        if _OPENS.fullmatch(text):
            return is_number(run.text) or gap < WORD_GAP
        if _BULLET.fullmatch(text) and gap < MARKER_REACH and len(run.text) > 1:
            return True
    if gap > 2 * WORD_GAP:
        return False
    if _CLOSES.fullmatch(run.text) and is_number(text):
        return True
    if run.face.size < 0.85 * phrase.size and _NOTE.fullmatch(run.text):
        return True
    if gap > WORD_GAP:
        return False
    if not is_number(text):
        return True
    if run.text[0] in _SIGNS:
        return text[-1] in "-–"
    if not is_number(run.text):
        return True
    is_one = run.text[0] in "(-–±" or text[-1] in "-–±," or _GROUPED_BY_SPACES.fullmatch(f"{text} {run.text}")
    return gap < WIDE_SPACE and bool(is_one)


def gaps_of(line: Line) -> list[tuple[float, float]]:
    return [(left.x1, right.x0) for left, right in pairwise(line.phrases)]
