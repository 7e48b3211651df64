"""Which lines of a table's body begin a row, and which carry on a wrapped cell."""

import re
from collections.abc import Sequence
from itertools import pairwise

from kbbench.parsers.layout.tables.lines import Line, Phrase, is_number
from kbbench.parsers.layout.tables.ruling import SNAP, Ruling, Segment

WRAP_GAP = 0.55
"""Line heights: the lines of one cell are closer than this."""
ROW_PADDING = 0.15
"""Line heights by which a gap must differ from another to mean something."""
CROWDED_SHARE = 0.1
"""Where no more of the bands between rules hold several rows, each band is taken for a row."""

_UNFINISHED = re.compile(r"(?:[,&/(]|\w[-–]|\b(?:and|or|of|to|for|in|on|by|from|with|the|at|per|before|under|than))$")
_ITEM = re.compile(r"\(?\w[.)] ")


def rows_of(lines: Sequence[Line], ruling: Ruling) -> list[list[Line]]:
    """The lines, whose phrases know their columns, grouped into rows."""
    lines = [line for line in lines if line.phrases]
    if not lines:
        return []
    parted = [_is_parted(above, below, ruling) for above, below in pairwise(lines)]
    bands = [[lines[0]]]
    for line, is_parted in zip(lines[1:], parted, strict=True):
        if is_parted:
            bands.append([])
        bands[-1].append(line)
    edges: dict[int, float] = {}
    for line in lines:
        for phrase in line.phrases:
            if phrase.first == phrase.last:
                edges[phrase.first] = max(edges.get(phrase.first, 0), phrase.x1)
    is_banded = len(bands) >= 3 and sum(map(_holds_rows, bands)) <= CROWDED_SHARE * len(bands)
    rows = []
    for band in bands:
        rows += [band] if is_banded and _is_one_row(band) else split_band(band, edges)
    return rows


def _holds_rows(band: Sequence[Line]) -> bool:
    """Whether numbers stand under numbers, as they never do inside a cell."""
    seen: set[int] = set()
    for line in band if len(band) > 1 else ():
        numbers = {phrase.first for phrase in line.phrases if is_number(phrase.text) and phrase.text[-1] not in "-–,"}
        if numbers & seen:
            return True
        seen |= numbers
    return False


def _is_one_row(band: Sequence[Line]) -> bool:
    labels = [line.phrases[0] for line in band if line.phrases[0].first == 0]
    opening = [line for line in band if len(line.phrases) > 1 and not any(p.text[0].islower() for p in line.phrases)]
    if _holds_rows(band) or len(opening) >= max(3, len(band) / 2):
        return False
    if len(labels) < 2:
        return True
    has_section = any(
        a.text.endswith(":") or a.bold != b.bold or (a.text.isupper() and not b.text.isupper())
        for a, b in pairwise(labels)
    )
    is_spaced = any(b.y0 - a.y1 > a.height for a, b in pairwise(band))
    return not (has_section or is_spaced)


def split_band(band: Sequence[Line], edges: dict[int, float]) -> list[list[Line]]:
    """Rows of lines that no rule parts. `edges` has the right edge of each column."""
    if spaced := _spaced_rows(band):
        return spaced
    if _is_bottom_aligned(band):
        ends = [i for i, line in enumerate(band, 1) if line.phrases[0].first == 0]
        return [list(band[start:end]) for start, end in pairwise([0, *ends])]
    gaps = [below.y0 - above.y1 for above, below in pairwise(band)]
    full = [
        gap for gap, line in zip(gaps, band[1:], strict=True) if len(line.phrases) > 1 and line.phrases[0].first == 0
    ]
    row_gap = sorted(full)[len(full) // 2] if full else 0
    labels = [line.phrases[0].text for line in band if len(line.phrases) > 1 and line.phrases[0].first == 0]
    is_capitalised = 2 * sum(text[0].isupper() for text in labels) > len(labels)
    rows = [[band[0]]]
    above = {phrase.first: phrase for phrase in band[0].phrases}
    for i, (gap, line) in enumerate(zip(gaps, band[1:], strict=True), 1):
        is_tight = len(full) > 1 and gap < row_gap - ROW_PADDING * line.height
        is_tight = is_tight or (is_capitalised and len(line.phrases) == 1 and line.phrases[0].text[0].islower())
        is_far = gap > (2 if is_tight else 1) * WRAP_GAP * line.height
        if is_far or _opens_section(band[i - 1 : i + 2]) or not _carries_on(above, line, gap, is_tight, edges):
            rows.append([])
            above = {}
        rows[-1].append(line)
        above.update({phrase.first: phrase for phrase in line.phrases})
    return rows


def _spaced_rows(band: Sequence[Line]) -> list[list[Line]]:
    """The groups between the wider gaps, if each has just one line with a label: then spacing alone tells the rows."""
    gaps = [below.y0 - above.y1 for above, below in pairwise(band)]
    wide = max(min(gaps, default=0), -0.2 * band[0].height) + 2 * ROW_PADDING * band[0].height
    starts = [0, *(i for i, gap in enumerate(gaps, 1) if gap > wide), len(band)]
    groups = [list(band[start:end]) for start, end in pairwise(starts)]
    is_row = (sum(line.phrases[0].first == 0 for line in group) == 1 and not _holds_rows(group) for group in groups)
    return groups if len(groups) > 1 and all(is_row) else []


def _is_bottom_aligned(band: Sequence[Line]) -> bool:
    """Whether labels stand beside the last line of wrapped cells: text runs on into their lines, not out of them."""
    into = out_of = 0
    for above, below in pairwise(band):
        had_label, has_label = above.phrases[0].first == 0, below.phrases[0].first == 0
        if had_label != has_label and any(p.text[0].islower() for p in below.phrases if p.first > 0):
            into, out_of = into + has_label, out_of + had_label
    return into >= 2 and into > 3 * out_of and band[-1].phrases[0].first == 0


def _opens_section(lines: Sequence[Line]) -> bool:
    """Whether the first of three lines is a label alone, and the others are rows indented alike beneath it."""
    if len(lines) < 3 or len(lines[0].phrases) > 1 or min(len(line.phrases) for line in lines[1:]) < 2:
        return False
    label, first, second = (line.phrases[0] for line in lines)
    return label.x0 + 1 < first.x0 and abs(first.x0 - second.x0) < 1 and not _reads_on(label, first)


def _is_parted(above: Line, below: Line, ruling: Ruling) -> bool:
    """Neither an underline nor the bar over a sum, which stops short of the lower line's first cell, parts rows."""
    point = below.phrases[0].middle
    return ruling.shading.cross(above.middle, below.middle, point) or any(
        rule.start <= point <= rule.end and not any(_underlines(rule, phrase) for phrase in above.phrases)
        for rule in ruling.across.between(above.middle, below.middle)
    )


def _underlines(rule: Segment, phrase: Phrase) -> bool:
    return abs(rule.start - phrase.x0) < SNAP and abs(rule.end - phrase.x1) < 2 * SNAP


def _carries_on(above: dict[int, Phrase], line: Line, gap: float, is_tight: bool, edges: dict[int, float]) -> bool:
    """`above` has the last phrase of each cell of the row so far.

    A tight line is closer than rows are, or begins in lower case where rows begin with capitals.
    """
    stacked = [(above[phrase.first], phrase) for phrase in line.phrases if phrase.first in above]
    if any(is_number(a.text) and is_number(b.text) and not _UNFINISHED.search(a.text) for a, b in stacked):
        return False
    if gap < -0.3 * line.height:
        return True  # Values that are centred beside a wrapped label.
    if not stacked:
        return is_tight or (list(above) == [0] and not above[0].text.endswith(":") and not above[0].bold)
    upper, lower = stacked[0]
    adds_values = any(phrase.first not in above and is_number(phrase.text) for phrase in line.phrases)
    if lower.first > 0:
        is_text = not (adds_values or is_number(lower.text) or is_number(upper.text))
        wraps = [_reads_on(a, b) or _is_full(a, b, edges) for a, b in stacked]
        is_partial = len(line.phrases) < len(above) and (len(stacked) == 1 or all(wraps))
        return is_text and (is_tight or is_partial or _reads_on(upper, lower))
    is_outdented = lower.x0 < upper.x0 - upper.size and not _reads_on(upper, lower)
    if upper.text.endswith(":") or upper.bold != lower.bold or is_outdented:
        return False
    if len(stacked) > 1:
        is_tight = is_tight and (" " in upper.text or len(stacked) == 2 or _reads_on(upper, lower))
        return not adds_values and (is_tight or all(_reads_on(a, b) and _is_full(a, b, edges) for a, b in stacked))
    return _label_wraps(upper, lower, len(above) > 1, len(line.phrases) > 1, is_tight, _is_full(upper, lower, edges))


def _label_wraps(
    upper: Phrase, lower: Phrase, had_values: bool, has_values: bool, is_tight: bool, is_full: bool
) -> bool:
    """Whether two lines of the first column are one label, rather than a section's name and a row."""
    if is_number(upper.text):
        return False
    if _UNFINISHED.search(upper.text) or (_reads_on(upper, lower) and not upper.text[0].islower()):
        return True
    if had_values:
        is_hanging = lower.x0 > upper.x0 + 1 and is_full
        return not has_values and not lower.text.endswith(":") and (is_tight or is_hanging)
    return is_full and (is_tight or upper.text.count(" ") >= 4 or _reads_on(upper, lower))


def _reads_on(upper: Phrase, lower: Phrase) -> bool:
    is_lower_case = lower.text.lstrip("(")[:1].islower() and not _ITEM.match(lower.text)
    return is_lower_case or bool(_UNFINISHED.search(upper.text))


def _is_full(upper: Phrase, lower: Phrase, edges: dict[int, float]) -> bool:
    """Whether the lower line's first word would not have fitted on the upper."""
    word = (lower.x1 - lower.x0) * (len(lower.text.split()[0]) + 1) / len(lower.text)
    return " " in upper.text and upper.x1 + word > edges.get(upper.first, 0)
