"""The header's lines as cells: which columns each name stands over, and which lines are one wrapped name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kbbench.parsers.layout.tables.cells import Cell, unwrap
from kbbench.parsers.layout.tables.columns import FLUSH, Columns
from kbbench.parsers.layout.tables.lines import Line, Phrase, is_amount, is_number
from kbbench.parsers.layout.tables.ruling import Ruling

OFF_CENTRE = 1.5
"""Ems by which a name may miss the middle of its columns."""
_PERIOD = re.compile(r"\b(?:ended|ending|years?|months|weeks|quarters?|as of|fiscal)\b|[a-z]{3} \d\d?,$", re.IGNORECASE)
_UNIT = re.compile(r"\(.*\b(?:thousands|millions|billions)\b.*\)", re.IGNORECASE)


@dataclass
class _Name:
    lines: list[str]
    columns: range
    bottom: float
    top_row: int
    end_row: int = 0


def header_cells(lines: Sequence[Line], columns: Columns, ruling: Ruling) -> tuple[list[Cell], int]:
    """The header's cells, and its number of rows."""
    for i in reversed(range(len(lines))):
        _spread(lines[i], lines[i + 1 :], columns, ruling)
    names: list[_Name] = []
    lowest: dict[int, _Name] = {}
    for line in lines:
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
    return [Cell(unwrap(n.lines), range(n.top_row, n.end_row or height), n.columns) for n in names], height


def _spread(line: Line, lower: Sequence[Line], columns: Columns, ruling: Ruling) -> None:
    """Widen each name to the columns that its rule covers or that it is centred over."""
    names = [phrase for phrase in line.phrases if phrase.last > 0]
    for i, phrase in enumerate(names):
        low = names[i - 1].last + 1 if i else min(1, phrase.first)
        high = names[i + 1].first - 1 if i + 1 < len(names) else len(columns) - 1
        if low > phrase.first or high < phrase.last or low == high:
            continue
        free = range(low, high + 1)
        if len(names) == 1 and _UNIT.fullmatch(phrase.text) and (lower or phrase.last > phrase.first):
            span = free
        elif not lower:
            continue
        else:
            span = (
                _ruled_span(phrase, names, free, lower, columns, ruling)
                or _walled_span(phrase, free, columns, ruling)
                or _repeated_span(phrase, names, free, lower, columns)
                or _centred_span(phrase, names, free, lower, columns)
            )
        if span:
            phrase.first, phrase.last = span[0], span[-1]


def _ruled_span(
    phrase: Phrase, names: Sequence[Phrase], free: range, lower: Sequence[Line], columns: Columns, ruling: Ruling
) -> range:
    """The columns over the rule that is drawn directly below a name."""
    below = (each for each in lower if any(p.first <= phrase.last and phrase.first <= p.last for p in each.phrases))
    for rule in ruling.across.between((phrase.y0 + phrase.y1) / 2, next(below, lower[-1]).middle):
        if [name for name in names if rule.start <= name.middle <= rule.end] == [phrase]:
            covered = [i for i in free if rule.start < columns.middle(i, i) < rule.end]
            if len(covered) > 1 or (
                covered and _is_stacked(phrase, lower, columns) and not _PERIOD.search(phrase.text)
            ):
                return range(covered[0], covered[-1] + 1)
    return range(0)


def _walled_span(phrase: Phrase, free: range, columns: Columns, ruling: Ruling) -> range:
    """The columns between the rules on either side of a name that is centred between them."""
    y = (phrase.y0 + phrase.y1) / 2
    walls = [rule.at for rule in ruling.down.between(columns.lefts[0], columns.rights[-1]) if rule.start < y < rule.end]
    if not walls:
        return range(0)
    left = max((x for x in walls if x < phrase.middle), default=columns.lefts[0])
    right = min((x for x in walls if x > phrase.middle), default=columns.rights[-1])
    span = columns.under(left, right)
    return span if span and span[0] in free and span[-1] in free and _is_centred(phrase, span, columns) else range(0)


def _repeated_span(
    phrase: Phrase, names: Sequence[Phrase], free: range, lower: Sequence[Line], columns: Columns
) -> range:
    """Where the names below repeat once for each name here, each of these has one repetition."""
    below = [
        (p, column) for line in lower for p in line.phrases if p.first > 0 for column in range(p.first, p.last + 1)
    ]
    named = sorted({column for _, column in below})
    share = len(named) // len(names)
    if len(names) < 2 or share < 2:
        return range(0)
    # Dates repeat in form rather than to the digit.
    leaves = [re.sub(r"\d", "", " ".join(p.text for p, at in below if at == column)) for column in named]
    if leaves != leaves[:share] * len(names):
        return range(0)
    group = named[names.index(phrase) * share :][:share]
    span = range(max(group[0], free[0]), min(group[-1], free[-1]) + 1)
    tells_apart = len({name.text for name in names}) > 1 or _PERIOD.search(phrase.text)
    return span if phrase.first in span and (tells_apart or not _is_stacked(phrase, lower, columns)) else range(0)


def _centred_span(
    phrase: Phrase, names: Sequence[Phrase], free: range, lower: Sequence[Line], columns: Columns
) -> range:
    leaves = [leaf.text for leaf in lower[-1].phrases if leaf.first > 0]
    over_years = bool(leaves) and all(is_number(text) and not is_amount(text) for text in leaves)
    is_period = over_years and _PERIOD.search(phrase.text)
    is_shared = is_period or (over_years and _is_centred(phrase, free, columns))
    if is_shared and len(names) == 1 and len(set(leaves)) == len(leaves):
        return free
    if len(columns.under(phrase.x0, phrase.x1)) == 1 and _is_stacked(phrase, lower, columns) and not is_period:
        return range(0)
    for after in names[names.index(phrase) + 1 :][:1]:
        if len(columns.under(after.x0, after.x1)) != 1:
            shared = [i for i in free if columns.middle(i, i) < (phrase.middle + after.middle) / 2]
            free = range(free[0], max([phrase.last, *shared]) + 1)
    spans = (range(a, b + 1) for a in range(free[0], phrase.first + 1) for b in range(phrase.last, free.stop))
    return max((span for span in spans if _is_centred(phrase, span, columns)), key=len, default=range(0))


def _is_centred(phrase: Phrase, span: range, columns: Columns) -> bool:
    """Right-aligned values leave the left of their columns empty, so a name may also be centred on the gutters."""
    left, right = columns.lefts[span[0]], columns.rights[span[-1]]
    widest = (columns.rights[span[0] - 1] + right) / 2 if span[0] > 1 else (left + right) / 2
    return widest - phrase.size <= phrase.middle <= (left + right) / 2 + phrase.size or (
        abs((left + right) / 2 - phrase.middle) <= OFF_CENTRE * phrase.size
    )


def _is_stacked(phrase: Phrase, lower: Sequence[Line], columns: Columns) -> bool:
    """Whether a name lines up with a name below it, as the lines of one wrapped name do."""
    under = [p for line in lower for p in line.phrases if p.first == p.last == phrase.first == phrase.last]
    slack = 2 * FLUSH
    lines_up = any(
        min(abs(p.x0 - phrase.x0), abs(p.x1 - phrase.x1), abs(p.middle - phrase.middle)) < slack for p in under
    )
    return lines_up or (not under and len(columns.under(phrase.x0, phrase.x1)) == 1)
