"""Where the header of a table without a grid ends."""

import re
from collections.abc import Sequence

from kbbench.parsers.layout.tables.columns import Columns
from kbbench.parsers.layout.tables.lines import Line, is_amount, is_number
from kbbench.parsers.layout.tables.ruling import Ruling

MOST_HEADER_LINES = 10
NAMED_SHARE = 0.7
"""The share of columns that have a name once the header is over."""
RULED_SHARE = 0.8
_MEASURED = re.compile(r"\d[.,]\d|[$€£%]")


def is_data(line: Line) -> bool:
    """Whether at least a third of the cells after the first are amounts."""
    values = [phrase.text for phrase in line.phrases[1:]]
    amounts = sum(is_amount(text) and (len(text) == 1 or text[-1] not in "–,") for text in values)
    return amounts > 0 and 3 * amounts >= len(values)


def header_length(lines: Sequence[Line], columns: Columns, ruling: Ruling) -> int:
    """How many of the opening lines are the header: by a rule, else by the first amounts, else by bold type."""
    data = next((i for i, line in enumerate(lines) if is_data(line)), len(lines))
    if end := _ruled_length(lines, data, columns, ruling):
        return end
    if data < min(len(lines), MOST_HEADER_LINES):
        end = data
        while end and _is_section(lines[end - 1]):
            end -= 1
        labelled = [i for i in range(end) if lines[i].phrases[0].first == 0 and len(lines[i].phrases) > 1]
        return next((i for i in labelled[1:] if _stands_out(lines[labelled[0]], lines[i])), end)
    bold = next((i for i, line in enumerate(lines) if not all(phrase.bold for phrase in line.phrases)), 0)
    return bold if bold <= MOST_HEADER_LINES else 0


def _ruled_length(lines: Sequence[Line], data: int, columns: Columns, ruling: Ruling) -> int:
    """The first rule with names over most columns and no more names below it. `data` is the first line of amounts."""
    values = [columns.middle(i, i) for i in range(1, len(columns))]
    named: set[int] = set()
    found = 0
    for end in range(1, min(data + 1, MOST_HEADER_LINES, len(lines) - 1) + 1):
        above, below = lines[end - 1], lines[end]
        named.update(phrase.first for phrase in above.phrases if phrase.first == phrase.last > 0)
        if len(named) < NAMED_SHARE * len(values) or not _is_ruled_off(above, below, values, ruling):
            continue
        is_whole = _is_ruled_off(above, below, [columns.middle(0, 0)], ruling)
        if end > data:
            return end if _names_by_numbers(lines, end, is_whole and not found, ruling) else found
        is_last = end == data or data == len(lines)
        if (is_whole and is_last) or not _has_more_names(above, below):
            return end
        found = end if is_last else 0
    return found


def _is_ruled_off(above: Line, below: Line, points: Sequence[float], ruling: Ruling) -> bool:
    return any(
        sum(edges.cross(above.middle, below.middle, x) for x in points) >= RULED_SHARE * len(points)
        for edges in (ruling.across, ruling.shading)
    )


def _has_more_names(above: Line, below: Line) -> bool:
    values = below.phrases[1:]
    is_years = len(values) > 1 and all(is_number(phrase.text) for phrase in values) and not is_data(below)
    is_divided = len(below.phrases) > len(above.phrases) or below.phrases[0].first > 0
    return is_years or (is_divided and (len(values) > 0 or not _stands_out(above, below)))


def _names_by_numbers(lines: Sequence[Line], end: int, under_first_rule: bool, ruling: Ruling) -> bool:
    """Whether the line before `end` is a header although it has amounts: columns may be ages, grades or sizes."""
    names, below, later = lines[end - 1], lines[end], lines[min(end + 1, len(lines) - 1)]
    if names.phrases[0].first > 0 or _stands_out(names, below):
        return True
    if not under_first_rule or later is below:
        return False
    words, later_words = (sum(phrase.text[0].isalpha() for phrase in line.phrases[1:]) for line in (names, later))
    is_only_rule = not any(edges.between(below.middle, later.middle) for edges in (ruling.across, ruling.shading))
    is_bare = not any(_MEASURED.search(phrase.text) for phrase in names.phrases)
    return words >= later_words + 2 or (is_bare and (end > 1 or is_only_rule))


def _is_section(line: Line) -> bool:
    """A label with no values, other than a unit such as "(in millions)"."""
    return line.phrases[-1].first == 0 and not line.phrases[0].text.startswith("(")


def _stands_out(line: Line, other: Line) -> bool:
    return (
        line.phrases[-1].bold
        and not other.phrases[-1].bold
        and not any(_MEASURED.search(p.text) for p in line.phrases[1:] if is_amount(p.text))
    )
