"""Lines of text, and the type that they are set in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from kbbench.parsers.layout.characters import separator
from kbbench.parsers.layout.geometry import Face, Run, bounds, rows
from kbbench.parsers.layout.mending import RAISED, RIGHT_TO_LEFT, SCRIPT_SIZE, WORD_GAP

BULLET = re.compile(r"[•◦▪▫■□●○◆◇♦❖➢➤►▶▸‣⁃∙✓✔✗]|[-–—*·o] (?=\S)|\[[ x]\] ")
ENUMERATOR = re.compile(
    r"(?:\(?(?:\d{1,3}|[A-Za-z]|([a-z])\1|[ivx]{2,5}|[IVX]{2,5})(?:\)|\.(?!\d))|\[\d{1,3}\])(?: |$)"
)
CLAUSE_NUMBER = re.compile(r"(?:(?i:section|article|item|part) )?[A-Z]?\d{1,3}(?:\.\d{1,3})*[A-Z]?\.?(?: |$)")
STRAY_WIDTH = 0.25
"""Against its neighbour, the width below which an overlapping line is only part of a formula in it."""


@dataclass(slots=True, eq=False)
class Line:
    runs: list[Run]
    """In reading order."""
    text: str
    ends: list[int]
    """Where in the text each run ends."""
    x0: float
    y0: float
    x1: float
    y1: float
    baseline: float
    face: Face
    marked: bool
    """It opens with a raised mark, as a footnote does."""
    right_to_left: bool


def main_face(runs: Iterable[Run]) -> Face:
    """The face of most of the text."""
    shares: dict[Face, int] = {}
    for run in runs:
        shares[run.face] = shares.get(run.face, 0) + len(run.text)
    return max(shares, key=shares.__getitem__)


def is_right_to_left(runs: list[Run]) -> bool:
    own = 0
    for run in runs:
        if not run.text.isascii() and RIGHT_TO_LEFT.search(run.text):
            own += len(run.text)
    return bool(own) and 2 * own > sum(len(run.text) for run in runs)


def line_of(runs: list[Run]) -> Line:
    """From the runs of one row, left to right."""
    leftwards, first = is_right_to_left(runs), runs[0]
    if len(runs) == 1:
        x0, y0, x1, y1 = first.x0, first.y0, first.x1, first.y1
        return Line(runs, first.text, [len(first.text)], x0, y0, x1, y1, first.baseline, first.face, False, leftwards)
    face = main_face(runs)
    baseline = next(run.baseline for run in runs if run.face == face)
    marked = first.face.size < SCRIPT_SIZE * face.size and baseline - first.baseline > RAISED * face.size
    ordered = runs[::-1] if leftwards else runs
    text, ends = ordered[0].text, [len(ordered[0].text)]
    for before, run in pairwise(ordered):
        gap = max(run.x0 - before.x1, before.x0 - run.x1) / face.size
        if (before.spaced and gap > -WORD_GAP) or (marked and before is first) or gap > 1:
            text += " "
        elif gap > WORD_GAP:
            text += separator(text, run.text)
        text += run.text
        ends.append(len(text))
    return Line(ordered, text, ends, *bounds(runs), baseline, face, marked, leftwards)


def lines_of(runs: list[Run]) -> list[Line]:
    """The lines of one column, from the top."""
    lines: list[Line] = []
    for row in rows(runs):
        line = line_of(row)
        if lines and _is_one_line(lines[-1], line):
            line = line_of(sorted(lines.pop().runs + row, key=lambda run: run.x0))
        lines.append(line)
    return lines


def _is_one_line(upper: Line, lower: Line) -> bool:
    if lower.baseline - upper.baseline > 0.75 * max(upper.face.size, lower.face.size):
        return False
    narrow, wide = sorted((sum(run.x1 - run.x0 for run in line.runs), line.face.size) for line in (upper, lower))
    return narrow[0] < STRAY_WIDTH * wide[0] and narrow[1] < 1.5 * wide[1]


def marker_length(text: str) -> int:
    """How much of a line is its bullet or number."""
    match = BULLET.match(text) or ENUMERATOR.match(text) or CLAUSE_NUMBER.match(text)
    return match.end() if match else 0
