"""The stretches of lines that stand in columns, and so may be tables without a grid."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbbench.parsers.layout.tables.header import is_data
from kbbench.parsers.layout.tables.lines import Line, gaps_of, is_amount, is_number
from kbbench.parsers.layout.tables.ruling import Ruling
from kbbench.parsers.layout.tables.zones import PROSE_CHARACTERS

GUTTER = 1.0
"""Ems: most stretched spaces in justified prose are narrower."""
TABLE_GAP = 3.0
"""Line heights of white space that end a table."""
HEADER_GAP = 1.3
"""Line heights of white space above which a line is no part of the header below it."""
PARAGRAPH_GAP = 0.5
MOST_LABEL_LINES = 5
"""Lines of labels alone that may stand between two rows of values."""

CAPTION = re.compile(
    r"(?:table|tab\.|figure|fig\.|chart|exhibit)\s*[A-Z]?[-.]?[\dIVX]+\b|(?:sources?|notes?)\s*:", re.IGNORECASE
)
MARKER = re.compile(
    r"\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)]|\[\w{1,6}\]|\d{1,2}(?:\.\d{1,2})+\.?|[^\w\s]{1,3}|\d{1,2}|[a-z]"
)
_LEAD_IN = re.compile(r"\b(?:follow(?:s|ing)|below|table)\b")


def regions(lines: Sequence[Line], ruling: Ruling) -> Iterator[Sequence[Line]]:
    lines = [line for line in lines if line.phrases]
    start = floor = 0
    while start < len(lines):
        if not _is_split(lines[start]):
            start += 1
            continue
        end = _last_row(lines, start) + 1
        if end - start > 1 or is_data(lines[start]):
            top = _top(lines, range(start, end), floor, ruling)
            floor = end = _bottom(lines, end, ruling)
            yield lines[top:end]
        start = end


def _is_split(line: Line) -> bool:
    """Whether a line has cells side by side, rather than a list's marker and its text, or stretched spaces."""
    phrases = line.phrases
    if len(phrases) < 2 or CAPTION.match(phrases[0].text):
        return False
    if is_number(phrases[-1].text):
        return True
    gaps = [(b.x0 - a.x1) / max(b.size, 1) for a, b in pairwise(phrases)]
    if len(phrases) == 2 and gaps[0] < 5 and MARKER.fullmatch(phrases[0].text):
        return False
    is_justified = len(gaps) > 1 and max(gaps) < min(min(gaps) + 0.05, 3) and any(p.text[0].islower() for p in phrases)
    return max(gaps) > GUTTER and not is_justified


def _last_row(lines: Sequence[Line], start: int) -> int:
    last, fullest = start, lines[start]
    rows, data, labels = 1, int(is_data(fullest)), 0
    for i in range(start + 1, len(lines)):
        line = lines[i]
        gap = (line.y0 - lines[i - 1].y1) / max(line.height, fullest.height, 1)
        if gap > TABLE_GAP or CAPTION.match(line.phrases[0].text):
            break
        if not _is_split(line):
            labels += line.phrases[0].x0 < fullest.phrases[0].x1
            if labels > MOST_LABEL_LINES or _is_prose(line, fullest, gap, bool(data)):
                break
            continue
        has_values = is_data(line)
        if (data or i > last + 1 or gap > 1) and _clashes(line, fullest):
            break
        if 3 * data >= rows and not has_values and _is_new_header(lines[last : i + 1], fullest):
            break
        if len(line.phrases) >= len(fullest.phrases) or (has_values and not data):
            fullest = line
        last, labels, rows, data = i, 0, rows + 1, data + has_values
    return last


def _clashes(line: Line, fullest: Line) -> bool:
    """Whether most gutters of the line with fewer are closed by the other's text."""
    fewer, more = sorted((line, fullest), key=lambda each: len(each.phrases))
    gaps, cells = gaps_of(fewer), more.phrases
    others = [(-1e9, cells[0].x0), *gaps_of(more), (cells[-1].x1, 1e9)]
    shared = sum(any(min(b, d) > max(a, c) for c, d in others) for a, b in gaps)
    first = fewer.phrases[0]
    reach = cells[1].x1 if len(first.text) > 2 * PROSE_CHARACTERS else cells[-1].x0
    return 2 * shared <= len(gaps) or (first.x0 < cells[0].x1 and first.x1 > reach)


def _is_new_header(lines: Sequence[Line], fullest: Line) -> bool:
    """Whether the last of some lines has names over the columns of amounts, after white space."""
    space = max(below.y0 - above.y1 for above, below in pairwise(lines))
    amounts = [phrase for phrase in fullest.phrases[1:] if is_amount(phrase.text)]
    over = [p for p in lines[-1].phrases if any(p.x0 < amount.x1 and amount.x0 < p.x1 for amount in amounts)]
    return space > 0.8 * lines[-1].height and len(over) >= min(2, len(amounts)) > 0 and is_data(lines[0])


def _is_prose(line: Line, fullest: Line, gap: float, has_data: bool) -> bool:
    """Whether a line with no cells ends the table, rather than naming a section of it or carrying on a cell."""
    x0, x1, text = line.phrases[0].x0, line.phrases[-1].x1, line.phrases[-1].text
    label, *values = fullest.phrases
    crosses = any(x0 < cell.x1 and cell.x0 < x1 for cell in values)
    at_labels = x0 < max(label.x1, values[0].x0 - 4 * values[0].size)
    if not has_data:
        has_no_labels = label.x0 > x0 + 4 * label.size
        return crosses and (len(text) > 2 * PROSE_CHARACTERS if has_no_labels else x0 < label.x1)
    if not at_labels or len(text) <= PROSE_CHARACTERS:
        return False
    is_apart = gap > PARAGRAPH_GAP
    if text.endswith(":"):
        return bool(_LEAD_IN.search(text)) or (crosses and x1 > values[-1].x0)
    if text.endswith("."):
        return is_apart or crosses
    return crosses and (is_apart or x1 > values[-1].x0)


def _top(lines: Sequence[Line], rows: range, floor: int, ruling: Ruling) -> int:
    """Take in the names and labels that stand alone on the lines above."""
    split = [lines[i] for i in rows if len(lines[i].phrases) > 1]
    left, right = min(line.phrases[0].x0 for line in split), max(line.phrases[-1].x1 for line in split)
    labelled = [line for line in split if line.phrases[0].x0 <= left + 3 * line.height]
    labels_end = max(line.phrases[0].x1 for line in labelled)
    values_start = min(line.phrases[1].x0 for line in labelled)
    top, headless = rows.start, is_data(lines[rows.start])
    for i in reversed(range(floor, rows.start)):
        line, below, phrase = lines[i], lines[i + 1], lines[i].phrases[0]
        gap = (below.y0 - line.y1) / max(line.height, 1)
        if gap > HEADER_GAP or CAPTION.match(phrase.text) or line.height > 1.4 * split[0].height:
            break
        wide = [r for r in ruling.across.between(line.y0 - 2 * line.height, below.middle) if r.start < left + 5]
        is_under_rule = any(rule.at < line.middle and rule.end > values_start for rule in wide)
        is_over_rule = any(rule.at > line.middle and rule.end > right - 5 for rule in wide)
        if is_over_rule and not headless and not (is_under_rule and phrase.x0 > labels_end):
            break
        in_values = phrase.x0 >= values_start - line.height
        is_title = (not in_values or gap > PARAGRAPH_GAP) and abs(phrase.middle - (left + right) / 2) < line.height
        end = line.phrases[-1].x1
        if (in_values or phrase.x0 > labels_end) and end < right + 3 * line.height and not is_title:
            top, headless = i, False
        elif end >= values_start or gap > PARAGRAPH_GAP or not (headless or is_under_rule):
            break
        elif is_under_rule or _opens_label(phrase.text, below.phrases[0].text):
            top = i
    return top


def _opens_label(text: str, below: str) -> bool:
    return below[0].islower() or (text.endswith(":") and not _LEAD_IN.search(text))


def _bottom(lines: Sequence[Line], end: int, ruling: Ruling) -> int:
    """Take in the ends of the last row's wrapped cells."""
    cells = lines[end - 1].phrases
    while end < len(lines) and len(lines[end].phrases) == 1:
        line, above, phrase = lines[end], lines[end - 1], lines[end].phrases[0]
        under = [i for i, cell in enumerate(cells) if cell.x0 < phrase.x1 and phrase.x0 < cell.x1]
        if not under and line.y0 < above.middle + 0.1 * line.height and phrase.x1 < cells[-1].x1:
            end += 1  # The values are centred beside this line and the one above them.
            continue
        if len(under) != 1 or line.y0 - above.y1 > 0.4 * line.height or CAPTION.match(phrase.text):
            break
        if is_number(cells[under[0]].text) or ruling.across.cross(above.middle, line.middle, phrase.middle):
            break
        is_closed = ruling.across.cross(line.middle, line.y1 + line.height, phrase.middle)
        if not (under[0] or phrase.text[0].islower() or is_closed):
            break
        end += 1
    return end
