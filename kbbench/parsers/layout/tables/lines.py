"""Runs gathered into lines, and each line into phrases: stretches of text that no column can begin inside."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.ruling import Segments

WORD_GAP = 0.75
"""Ems: a wider gap may be a gutter between columns."""
LETTER_GAP = 0.12
"""Ems: a narrower gap lies inside a word."""
MARKER_REACH = 6
"""Ems from a bullet to its text."""

_SIGN = r"(?:[A-Z]{0,2}\$|[€£¥₹])"
_NUMBER = re.compile(
    rf"[-–−+±<>≤≥~#*(\[ ]*{_SIGN}?[-–−+( ]*[.,]?\d[-–−\d.,/:±%()\[\] ]*(?:[a-zKMB€]|pts?|bps?)?[*†‡§¶¹²³⁰-⁹⁽⁾ ]*"
    rf"|{_SIGN}? ?(?:[-–—−]{{1,3}}|[*†‡#]+|n\.?/?[am]\.?|N/?[AM]) ?%?"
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
        self.text += " " + run.text if is_spaced else run.text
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


def is_number(text: str) -> bool:
    """A number, or a dash or "n/a" that stands for one."""
    return len(text) < 32 and _NUMBER.fullmatch(text) is not None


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
        if line and min(line.y1, run.y1) - max(line.y0, run.y0) > 0.6 * min(line.y1 - line.y0, run.y1 - run.y0):
            line.runs.append(run)
            if len(run.text) > longest:
                line.y0, line.y1, longest = run.y0, run.y1, len(run.text)
        else:
            lines.append(Line([run], run.y0, run.y1, []))
            longest = len(run.text)
    for line in lines:
        line.runs.sort(key=lambda run: run.x0)
        _phrase(line, down if down and down.all else None)
    return lines


def _phrase(line: Line, down: Segments | None) -> None:
    phrases = line.phrases
    for run in _pieces(line):
        if phrases and _belongs(phrases[-1], run, down):
            phrases[-1].add(run)
        else:
            phrases.append(Phrase.of(run))


def _pieces(line: Line) -> Iterator[Run]:
    """A line's runs without dot leaders, and cut into words where one may hold several cells."""
    for run in line.runs:
        text = run.text
        if (".." in text or ". ." in text or "…" in text or "__" in text or "--" in text or "==" in text) and (
            _LEADER.search(text)
        ):
            line.has_leader = line.has_leader or "." in text or "…" in text
            yield from _without_leader(run)
        elif text == "." and line.has_leader:
            continue
        elif " " in text and _holds_cells(run):
            yield from words_of(run)
        else:
            yield run


def _holds_cells(run: Run) -> bool:
    text = run.text
    is_stretched = run.x1 - run.x0 > 0.72 * run.face.size * len(text) and text.isascii()
    return is_stretched or (
        text[-1] in "0123456789)%—$€£"
        and bool(_TWO_AMOUNTS.search(text[-24:]))
        and not _GROUPED_BY_SPACES.fullmatch(text)
    )


def _without_leader(run: Run) -> Iterator[Run]:
    for word in words_of(run):
        pitch = (word.x1 - word.x0) / len(word.text)
        head, *tail = _LEADER.split(word.text)
        if head.strip(".…"):
            yield (
                Run(
                    head,
                    word.x0,
                    word.y0,
                    min(word.x1, word.x0 + len(head) * max(pitch, run.face.size / 2)),
                    word.y1,
                    run.face,
                    spaced=True,
                )
                if tail
                else word
            )
        if tail and tail[-1]:
            yield Run(tail[-1], word.x1 - len(tail[-1]) * run.face.size / 2, word.y0, word.x1, word.y1, run.face)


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
    if is_number(text) and _OPENS.match(run.text) and run.text[0] != "(":
        return False
    if is_number(text) and is_number(run.text):
        return gap < 0.4 and (
            run.text[0] in "(-–±" or text[-1] in "-–±," or bool(_GROUPED_BY_SPACES.fullmatch(f"{text} {run.text}"))
        )
    return True


def gaps_of(line: Line) -> list[tuple[float, float]]:
    return [(left.x1, right.x0) for left, right in pairwise(line.phrases)]
