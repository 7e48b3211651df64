"""The header of a table without a grid: where it ends, and which columns each name stands over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kbbench.parsers.layout.tables.cells import Cell, unwrap
from kbbench.parsers.layout.tables.columns import Columns
from kbbench.parsers.layout.tables.lines import Line, Phrase, is_amount, is_number
from kbbench.parsers.layout.tables.ruling import Ruling

MOST_HEADER_LINES = 10
_PERIOD = re.compile(r"\b(?:ended|ending|years?|months|weeks|quarters?|as of|fiscal)\b|[a-z]{3} \d\d?,$", re.IGNORECASE)


def is_data(line: Line) -> bool:
    """Amounts beside a label, or mostly amounts."""
    values = line.phrases[1:]
    amounts = sum(
        is_amount(phrase.text) and phrase.text[-1] not in "–," or len(phrase.text) == 1 and is_amount(phrase.text)
        for phrase in values
    )
    return amounts > 0 and 3 * amounts >= len(values)


def header_length(lines: Sequence[Line], columns: Columns, ruling: Ruling) -> int:
    """How many of the opening lines are the header."""
    data = next((i for i, line in enumerate(lines) if is_data(line)), len(lines))
    limit = min(data + 1, MOST_HEADER_LINES, len(lines) - 1)
    ruled = [i for i in range(1, limit + 1) if _is_ruled_off(lines[i - 1], lines[i], columns, ruling)]
    for end in ruled:
        named = {phrase.first for line in lines[:end] for phrase in line.phrases if phrase.first == phrase.last}
        is_named = len(named - {0}) >= 0.7 * (len(columns) - 1)
        has_more = end < data < len(lines) and _is_names(lines[end], lines[end - 1])
        if (
            is_named
            and not has_more
            and (end <= data or lines[data].phrases[0].first > 0 or (end == 1 and _stands_out(lines)))
        ):
            return end
    if data < min(len(lines), MOST_HEADER_LINES):
        end = data
        while end and lines[end - 1].phrases[-1].first == 0 and not lines[end - 1].phrases[0].text.startswith("("):
            end -= 1
        labelled = [i for i in range(end) if lines[i].phrases[0].first == 0 and len(lines[i].phrases) > 1]
        body = [i for i in labelled[1:] if lines[labelled[0]].phrases[-1].bold and not lines[i].phrases[-1].bold]
        return body[0] if body else end
    bold = next((i for i, line in enumerate(lines) if not all(phrase.bold for phrase in line.phrases)), 0)
    return bold if bold <= MOST_HEADER_LINES else 0


def _stands_out(lines: Sequence[Line]) -> bool:
    return lines[0].phrases[-1].bold and not lines[1].phrases[-1].bold


def _is_names(line: Line, above: Line) -> bool:
    return len(line.phrases) > len(above.phrases) or line.phrases[0].first > 0


def _is_ruled_off(above: Line, below: Line, columns: Columns, ruling: Ruling) -> bool:
    middles = [columns.middle(i, i) for i in range(1, len(columns))]
    return any(
        edges.between(above.middle, below.middle)
        and sum(edges.cross(above.middle, below.middle, x) for x in middles) >= 0.8 * len(middles)
        for edges in (ruling.across, ruling.shading)
    )


@dataclass
class _Name:
    lines: list[str]
    columns: range
    bottom: float
    top_row: int
    end_row: int = 0


def header_cells(lines: Sequence[Line], below: float, columns: Columns, ruling: Ruling) -> tuple[list[Cell], int]:
    """The header's cells and its number of rows. `below` is the middle of the first line of the body."""
    names: list[_Name] = []
    lowest: dict[int, _Name] = {}
    for i, line in enumerate(lines):
        if i + 1 < len(lines):
            _spread(line, lines[i + 1 :], columns, ruling)
        for phrase in line.phrases:
            span = range(phrase.first, phrase.last + 1)
            over = [lowest[column] for column in span if column in lowest]
            if over and over[0].columns == span and not ruling.across.cross(over[0].bottom, line.middle, phrase.middle):
                over[0].lines.append(phrase.text)
                over[0].bottom = line.middle
                continue
            name = _Name([phrase.text], span, line.middle, max((each.top_row + 1 for each in over), default=0))
            for each in over:
                each.end_row = min(each.end_row or name.top_row, name.top_row)
            names.append(name)
            lowest.update(dict.fromkeys(span, name))
    height = max((name.top_row + 1 for name in names), default=0)
    return [
        Cell(unwrap(name.lines), range(name.top_row, name.end_row or height), name.columns) for name in names
    ], height


def _spread(line: Line, lower: Sequence[Line], columns: Columns, ruling: Ruling) -> None:
    """Widen each name to the columns that its rule covers or that it is centred over."""
    names = [phrase for phrase in line.phrases if phrase.last > 0]
    for i, phrase in enumerate(names):
        low = names[i - 1].last + 1 if i else min(1, phrase.first)
        high = names[i + 1].first - 1 if i + 1 < len(names) else len(columns) - 1
        if low > phrase.first or high < phrase.last or low == high:
            continue
        span = _ruled_span(phrase, line, lower, columns, ruling)
        if span and len(names) == 1:
            span = range(max(span[0], low), span.stop)
        if not span or span[0] < low or span[-1] > high:
            span = _centred_span(phrase, names, range(low, high + 1), lower, columns)
        if span:
            phrase.first, phrase.last = span[0], span[-1]


def _ruled_span(phrase: Phrase, line: Line, lower: Sequence[Line], columns: Columns, ruling: Ruling) -> range | None:
    for rule in ruling.across.between(line.middle, lower[-1].middle):
        if rule.start <= phrase.middle <= rule.end:
            between = [
                p for each in lower if each.middle < rule.at for p in each.phrases if rule.start < p.middle < rule.end
            ]
            if len({p.first for p in between}) > 1 and len(between) > len([e for e in lower if e.middle < rule.at]):
                return None
            covered = [i for i in columns.under(rule.start, rule.end) if rule.start < columns.middle(i, i) < rule.end]
            if (
                covered
                and (len(covered) > 1 or phrase.first == phrase.last)
                and (between or rule.at < lower[0].middle or True)
            ):
                is_own = len(covered) > 1 or rule.at < lower[0].middle
                return range(covered[0], covered[-1] + 1) if is_own else None
            return None
    return None


def _centred_span(
    phrase: Phrase, names: Sequence[Phrase], free: range, lower: Sequence[Line], columns: Columns
) -> range | None:
    leaves = max(lower, key=lambda line: len(line.phrases)).phrases
    texts = [leaf.text for leaf in leaves if leaf.first > 0]
    share, remainder = divmod(len(texts), len(names))
    if len(names) > 1 and share > 1 and not remainder and texts == texts[:share] * len(names):
        group = leaves[len(leaves) - len(texts) :][names.index(phrase) * share :][:share]
        if group[0].first <= phrase.last and phrase.first <= group[-1].last and group[0].first in free:
            return range(group[0].first, min(group[-1].last, free[-1]) + 1)
    is_over_one = len(columns.under(phrase.x0, phrase.x1)) == 1
    is_period = _PERIOD.search(phrase.text) and all(is_number(text) for text in texts)
    if is_over_one and not is_period:
        return None
    if len(names) == 1 and is_period and len(set(texts)) == len(texts):
        return free
    position = names.index(phrase)
    if position + 1 < len(names):
        boundary = (phrase.middle + names[position + 1].middle) / 2
        if len(columns.under(names[position + 1].x0, names[position + 1].x1)) != 1:
            free = range(free[0], max([phrase.last, *(i for i in free if columns.middle(i, i) < boundary)]) + 1)
    spans = [range(a, b + 1) for a in free for b in free if a <= phrase.first and phrase.last <= b]
    slack = 1.5 * phrase.size
    centred = [span for span in spans if abs(columns.middle(span[0], span[-1]) - phrase.middle) <= slack]
    return max(centred, key=len, default=None)
