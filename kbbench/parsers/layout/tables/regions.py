"""Where on a page lines stand in columns: the stretches that may be tables without a grid."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.header import is_data
from kbbench.parsers.layout.tables.lines import Line, gaps_of, is_amount, is_number
from kbbench.parsers.layout.tables.ruling import Ruling

GUTTER = 1.0
"""Ems: stretched spaces in justified prose are narrower."""
TABLE_GAP = 3.0
"""Line heights of white space that end a table."""
MOST_LABEL_LINES = 5
"""Lines of labels alone that may stand between two rows of values."""
PROSE_CHARACTERS = 30
PROSE_LINES = 3

CAPTION = re.compile(
    r"(?:table|tab\.|figure|fig\.|chart|exhibit)\s*[A-Z]?[-.]?[\dIVX]+|(?:sources?|notes?)\s*:", re.IGNORECASE
)
MARKER = re.compile(
    r"\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)]|\[\w{1,6}\]|\d{1,2}(?:\.\d{1,2})+\.?|[^\w\s]{1,3}|\d{1,2}|[a-z]"
)
_LEAD_IN = re.compile(r"\b(?:follow(?:s|ing)|below|table)\b")


def zones(runs: Sequence[Run], ruling: Ruling) -> Iterator[list[Run]]:
    """The runs in groups, so that the columns of a page set in columns are never read across."""
    prose = [run for run in runs if len(run.text) >= PROSE_CHARACTERS and run.text[0].islower()]
    gutter = _page_gutter(runs, prose)
    if gutter is None:
        yield list(runs)
        return
    crossings = [(run.y0 + run.y1) / 2 for run in runs if run.x0 < gutter < run.x1]
    crossings += [rule.at for rule in ruling.across.all if rule.start < gutter - 10 and gutter + 10 < rule.end]
    whole, rest = [], list(runs)
    for top, bottom in pairwise([-1e9, *sorted(crossings), 1e9]):
        if bottom - top > 20 and sum(top < run.y0 and run.y1 < bottom for run in prose) >= PROSE_LINES:
            inside = [run for run in rest if top < run.y0 and run.y1 < bottom]
            rest = [run for run in rest if not (top < run.y0 and run.y1 < bottom)]
            for side in ([run for run in inside if run.x0 < gutter], [run for run in inside if run.x0 >= gutter]):
                if side:
                    yield from zones(side, ruling) if len(side) < len(runs) else [side]
    whole += rest
    yield whole


def _page_gutter(runs: Sequence[Run], prose: Sequence[Run]) -> float | None:
    if len(prose) < 2 * PROSE_LINES:
        return None
    left, right = min(run.x0 for run in runs), max(run.x1 for run in runs)
    width = right - left
    starts = sorted(run.x0 - 3 for run in prose if left + 0.28 * width < run.x0 < left + 0.72 * width)
    ends = sorted(run.x1 + 3 for run in prose if left + 0.28 * width < run.x1 < left + 0.72 * width)
    if len(starts) >= PROSE_LINES:
        # The edge of a column is where most of its lines start; others start after a change of face.
        edge = max(starts, key=lambda x: sum(abs(x - other) < 1 for other in starts))
        flush = sum(abs(edge - other) < 1 for other in starts)
        beside = sum(run.x1 < edge for run in prose)
        if flush >= PROSE_LINES and (
            beside >= PROSE_LINES or (flush >= 3 * PROSE_LINES and edge > left + 0.45 * width)
        ):
            return edge
    if len(ends) >= 3 * PROSE_LINES:
        edge = max(ends, key=lambda x: sum(abs(x - other) < 1 for other in ends))
        if sum(abs(edge - other) < 1 for other in ends) >= 2 * PROSE_LINES:
            return edge
    return None


def regions(lines: Sequence[Line], ruling: Ruling) -> Iterator[list[Line]]:
    start = floor = 0
    while start < len(lines):
        if not _is_split(lines[start]):
            start += 1
            continue
        end = _last_row(lines, start, ruling) + 1
        if end - start > 1 or is_data(lines[start]):
            top = _top(lines, start, end, floor, ruling)
            end = _bottom(lines, start, end, ruling)
            yield list(lines[top:end])
            floor = end
        start = end


def _is_split(line: Line) -> bool:
    """Whether a line has cells side by side, rather than a list's marker and its text."""
    phrases = line.phrases
    if len(phrases) < 2 or CAPTION.match(phrases[0].text):
        return False
    if is_number(phrases[-1].text):
        return True
    if len(phrases) == 2 and MARKER.fullmatch(phrases[0].text) and phrases[1].x0 - phrases[0].x1 < 5 * phrases[1].size:
        return False
    return any(b.x0 - a.x1 > GUTTER * b.size for a, b in pairwise(phrases))


def _last_row(lines: Sequence[Line], start: int, ruling: Ruling) -> int:
    last, fullest, data = start, lines[start], int(is_data(lines[start]))
    labels = 0
    for i in range(start + 1, len(lines)):
        line = lines[i]
        if not line.phrases:
            continue
        gap = (line.y0 - lines[i - 1].y1) / max(line.height, fullest.height)
        if gap > TABLE_GAP or CAPTION.match(line.phrases[0].text):
            break
        if _is_split(line):
            has_values = is_data(line)
            if _clashes(line, fullest) and (data or i > last + 1 or gap > 1):
                break
            if data and not has_values and _is_new_header(lines, last, i, fullest):
                break
            if len(line.phrases) >= len(fullest.phrases) or (has_values and not data):
                fullest = line
            last, labels, data = i, 0, data + has_values
        else:
            labels += line.phrases[0].x0 < fullest.phrases[0].x1
            if labels > MOST_LABEL_LINES or _is_prose(line, fullest, gap, bool(data)):
                break
    return last


def _clashes(line: Line, fullest: Line) -> bool:
    """Whether most gutters of the line with fewer are closed by the other's text."""
    fewer, more = sorted((line, fullest), key=lambda each: len(each.phrases))
    gaps, others = gaps_of(fewer), [(-1e9, more.phrases[0].x0), *gaps_of(more), (more.phrases[-1].x1, 1e9)]
    shared = sum(any(min(b, d) > max(a, c) for c, d in others) for a, b in gaps)
    covers_most = any(p.x0 < more.phrases[0].x1 and p.x1 > more.phrases[-1].x0 for p in fewer.phrases)
    return 2 * shared <= len(gaps) or covers_most


def _is_new_header(lines: Sequence[Line], last: int, i: int, fullest: Line) -> bool:
    """Names over the columns of amounts, after white space."""
    space = max(b.y0 - a.y1 for a, b in pairwise(lines[last : i + 1]))
    amounts = [phrase for phrase in fullest.phrases[1:] if is_amount(phrase.text)]
    over = [p for p in lines[i].phrases if any(p.x0 < amount.x1 and amount.x0 < p.x1 for amount in amounts)]
    return space > 0.8 * lines[i].height and len(over) >= min(2, len(amounts)) > 0 and is_data(lines[last])


def _is_prose(line: Line, fullest: Line, gap: float, has_data: bool) -> bool:
    x0, x1, text = line.phrases[0].x0, line.phrases[-1].x1, line.phrases[-1].text
    cells = fullest.phrases
    if len(text) > PROSE_CHARACTERS and x0 < cells[0].x1 and has_data:
        if text.endswith(":") and _LEAD_IN.search(text) or (text.endswith(".") and gap > 0.5):
            return True
    crossed = sum(x0 < cell.x1 and cell.x0 < x1 for cell in cells[1:])
    from_labels = x0 < max(cells[0].x1, cells[1].x0 - 4 * cells[1].size)
    if not has_data and cells[0].x0 > x0 + 4 * cells[0].size:
        return crossed > 0 and len(text) > 2 * PROSE_CHARACTERS
    if not from_labels or not crossed:
        return False
    return not has_data or (
        len(text) > PROSE_CHARACTERS
        and (gap > 0.5 and not text.endswith(":") or x1 > cells[-1].x0 or text.endswith("."))
    )


def _top(lines: Sequence[Line], start: int, end: int, floor: int, ruling: Ruling) -> int:
    """Take in the names that stand alone on the lines above."""
    split = [line for line in lines[start:end] if len(line.phrases) > 1]
    left = min(line.phrases[0].x0 for line in split)
    right = max(line.phrases[-1].x1 for line in split)
    labelled = [line for line in split if line.phrases[0].x0 < left + 3 * line.height]
    values = min(line.phrases[1].x0 for line in labelled)
    labels = max(line.phrases[0].x1 for line in labelled)
    top = start
    headless = is_data(lines[start])
    for i in range(start - 1, floor - 1, -1):
        line, below = lines[i], lines[i + 1]
        if not line.phrases:
            continue
        phrase = line.phrases[0]
        if (
            below.y0 - line.y1 > 1.3 * line.height
            or CAPTION.match(phrase.text)
            or line.height > 1.4 * lines[start].height
        ):
            break
        rules = [
            r for r in ruling.across.between(line.middle, below.middle) if r.start < left + 5 and r.end > right - 5
        ]
        is_capped = any(
            r.start < left + 5 and r.end > values for r in ruling.across.between(line.y0 - 2 * line.height, line.middle)
        )
        if rules and not headless and not (is_capped and phrase.x0 > labels):
            break
        is_centred = abs(phrase.middle - (left + right) / 2) < line.height and phrase.x0 < values - line.height
        if (
            phrase.x0 > min(labels, values - line.height)
            and line.phrases[-1].x1 < right + 3 * line.height
            and not is_centred
        ):
            top, headless = i, False
        elif line.phrases[-1].x1 < values and below.y0 - line.y1 < 0.6 * line.height and (headless or is_capped):
            top = (
                i
                if is_capped
                or phrase.text.endswith(":")
                and not _LEAD_IN.search(phrase.text)
                or below.phrases
                and below.phrases[0].text[0].islower()
                else top
            )
        else:
            break
    return top


def _bottom(lines: Sequence[Line], start: int, end: int, ruling: Ruling) -> int:
    """Take in the ends of the last row's wrapped cells."""
    cells = lines[end - 1].phrases
    while end < len(lines) and len(lines[end].phrases) == 1:
        line, above = lines[end], lines[end - 1]
        phrase = line.phrases[0]
        under = [i for i, cell in enumerate(cells) if cell.x0 < phrase.x1 and phrase.x0 < cell.x1]
        is_ruled_off = ruling.across.cross(above.middle, line.middle, phrase.middle)
        if len(under) != 1 or is_ruled_off or line.y0 - above.y1 > 0.4 * line.height or CAPTION.match(phrase.text):
            break
        is_closed = ruling.across.cross(line.middle, line.y1 + line.height, phrase.middle)
        if is_number(cells[under[0]].text) or not (under[0] or phrase.text[0].islower() or is_closed):
            break
        end += 1
    return end
