"""Where the header of a table without a grid ends."""

import re
from collections.abc import Sequence

from kbbench.parsers.layout.tables.columns import Columns
from kbbench.parsers.layout.tables.lines import Line, is_amount
from kbbench.parsers.layout.tables.ruling import Ruling

MOST_HEADER_LINES = 10
NAMED_SHARE = 0.7
"""The share of columns that have a name once the header is over."""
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
    values = [columns.middle(i, i) for i in range(1, len(columns))]
    named: set[int] = set()
    found = 0
    for end in range(1, min(data + 1, MOST_HEADER_LINES, len(lines) - 1) + 1):
        above, below = lines[end - 1], lines[end]
        named.update(phrase.first for phrase in above.phrases if phrase.first == phrase.last > 0)
        parting = [edges for edges in (ruling.across, ruling.shading) if edges.between(above.middle, below.middle)]
        ruled = [
            edges
            for edges in parting
            if sum(edges.cross(above.middle, below.middle, x) for x in values) >= 0.8 * len(values)
        ]
        if not ruled or len(named) < NAMED_SHARE * len(values):
            continue
        is_whole = any(edges.cross(above.middle, below.middle, columns.middle(0, 0)) for edges in ruled)
        if end > data:
            # Columns may be named by numbers: ages, grades, sizes.
            is_bare = not any(_MEASURED.search(phrase.text) for phrase in above.phrases)
            worded = [
                sum(p.text[0].isalpha() for p in line.phrases[1:])
                for line in (above, lines[min(end + 1, len(lines) - 1)])
            ]
            has_more_words = is_whole and not found and worded[0] >= worded[1] + 2 and len(lines) > end + 1
            is_names = above.phrases[0].first > 0 or _stands_out(above, below) or has_more_words
            return end if is_names or (is_bare and is_whole and (end > 1 or _is_only_rule(lines, ruling))) else found
        has_more = len(below.phrases) > len(above.phrases) or below.phrases[0].first > 0
        if not has_more or (is_whole and (end == data or data == len(lines))):
            return end
        found = end if end == data or data == len(lines) else 0
    return found


def _is_only_rule(lines: Sequence[Line], ruling: Ruling) -> bool:
    """Whether the first line is ruled off and the second is not, so that the rule marks a header."""
    return len(lines) > 3 and not any(
        e.between(lines[1].middle, lines[2].middle) for e in (ruling.across, ruling.shading)
    )


def _is_section(line: Line) -> bool:
    """A label with no values, other than a unit such as "(in millions)"."""
    return line.phrases[-1].first == 0 and not line.phrases[0].text.startswith("(")


def _stands_out(line: Line, other: Line) -> bool:
    return (
        line.phrases[-1].bold
        and not other.phrases[-1].bold
        and not any(_MEASURED.search(p.text) for p in line.phrases[1:] if is_amount(p.text))
    )
