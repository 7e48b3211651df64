"""Reading order: a page is cut at the gutters between its columns, and each part is read from the top.

The order in which a file draws its text is good evidence but not to be trusted, so it only helps to tell two columns
from a list of terms beside their definitions.
"""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from kbbench.model.document import Block
from kbbench.parsers.layout.geometry import Run, rows

GUTTER = 0.7
"""In ems: the narrowest gap between columns."""
DRAWN_ACROSS_GUTTER = 1.2
"""The same, between runs drawn one after the other, where a justified line's wide space is the likelier cause."""
NARROWEST_COLUMN = 5
"""In ems. Anything narrower is a list's markers or a table's figures."""
LONGEST_TAB = 8
PROSE_WIDTH = 11
PROSE_LINES = 4
FILLED = 0.75
"""The share of its column's width that most lines of prose take up."""
GUTTERS_TRIED = 5
MARGIN = 0.11
"""The share of a page's height in which running headers and footers lie."""
MARGIN_LINES = 3
MAX_CUTS = 200
"""More regions than a designed page has; what is left is read line by line."""


@dataclass(slots=True, eq=False)
class Item:
    """Text on one line with no gutter in it, or a finished block such as a table."""

    x0: float
    y0: float
    x1: float
    y1: float
    order: int
    runs: list[Run]
    block: Block | None = None

    @property
    def middle(self) -> float:
        return (self.y0 + self.y1) / 2


def stretches(runs: list[Run]) -> list[Item]:
    items: list[Item] = []
    for row in rows(runs):
        last: Run | None = None
        for run in row:
            if last and _adjoins(items[-1], last, run):
                item = items[-1]
                item.runs.append(run)
                item.y0, item.x1, item.y1 = min(item.y0, run.y0), max(item.x1, run.x1), max(item.y1, run.y1)
            else:
                items.append(Item(run.x0, run.y0, run.x1, run.y1, run.order, [run]))
            last = run
    return items


def _adjoins(item: Item, last: Run, run: Run) -> bool:
    em = min(last.face.size, run.face.size)
    gap = (run.x0 - item.x1) / em
    if not 0 < run.order - last.order <= 2:
        return gap < GUTTER
    return gap < (LONGEST_TAB if item.x1 - item.x0 < NARROWEST_COLUMN * em else DRAWN_ACROSS_GUTTER)


def split_margins(items: list[Item], height: float, em: float) -> tuple[list[Item], list[Item], list[Item]]:
    """What stands clear of the body at the top of the page, the body, and what stands clear of it at the foot."""
    bands = _bands(items)
    tops, bottoms = [min(i.y0 for i in band) for band in bands], [max(i.y1 for i in band) for band in bands]
    first, last = 0, len(bands)
    gaps = sorted(top - bottom for top, bottom in zip(tops[1:], bottoms, strict=False))
    clear = max(0.6 * em, min(1.3 * gaps[len(gaps) // 2], 2 * em)) if gaps else 0
    for i in range(min(MARGIN_LINES, len(bands) - 1)):
        if bottoms[i] < MARGIN * height and tops[i + 1] - bottoms[i] > clear:
            first = i + 1
    for i in range(len(bands) - 1, max(first, len(bands) - 1 - MARGIN_LINES), -1):
        if tops[i] > (1 - MARGIN) * height and tops[i] - bottoms[i - 1] > clear:
            last = i
    head, body, foot = (
        [item for band in part for item in band] for part in (bands[:first], bands[first:last], bands[last:])
    )
    return head, body, foot


def _bands(items: list[Item], overlap: float = 0.5) -> list[list[Item]]:
    """Groups, from the top, that a level line could part while cutting off less than `overlap` of any item."""
    bands: list[list[Item]] = []
    bottom = 0.0
    for item in sorted(items, key=lambda item: item.y0):
        if bands and item.y0 + overlap * (item.y1 - item.y0) < bottom:
            bands[-1].append(item)
            bottom = max(bottom, item.y1)
        else:
            bands.append([item])
            bottom = item.y1
    return bands


def regions(items: list[Item], em: float, right_to_left: bool) -> list[list[Item]]:
    """The parts of a page that are each one column, in reading order."""
    done: list[list[Item]] = []
    waiting = [items]
    for _ in range(MAX_CUTS):
        if not waiting:
            break
        region = waiting.pop()
        if parts := _cut(region, em, right_to_left):
            waiting += [part for part in reversed(parts) if part]
        elif region:
            done.append(region)
    return done + waiting[::-1]


def _cut(items: list[Item], em: float, right_to_left: bool) -> list[list[Item]]:
    best: list[list[Item]] = []
    most = 0
    for x in _gutters(items, em):
        crossings = sorted(item.middle for item in items if item.x0 < x < item.x1)
        between: dict[int, list[Item]] = {}
        for item in items:
            if not item.x0 < x < item.x1:
                between.setdefault(bisect_left(crossings, item.middle), []).append(item)
        for part in between.values():
            if len(part) > most and (columns := _columns(part, x, em, right_to_left)):
                inside, top = set(part), min(item.middle for item in part)
                rest = [item for item in items if item not in inside]
                best = [[i for i in rest if i.middle < top], *columns, [i for i in rest if i.middle >= top]]
                most = len(part)
    return best


def _gutters(items: list[Item], em: float) -> list[float]:
    """Where a gutter might be: just before an edge at which much text starts, or after one at which it ends."""
    if len(items) < 3:
        return []
    first_end, last_start = min(item.x1 for item in items), max(item.x0 for item in items)
    edges: Counter[int] = Counter()
    for item in items:
        if item.x1 - item.x0 >= NARROWEST_COLUMN * em:
            if item.x0 > first_end:
                edges[round(item.x0 - GUTTER * em / 2)] += 2
            if item.x1 < last_start:
                edges[round(item.x1 + GUTTER * em / 2)] += 1
    return sorted(x for x, _ in edges.most_common(GUTTERS_TRIED))


def _columns(items: list[Item], x: float, em: float, right_to_left: bool) -> list[list[Item]]:
    """The items in the order of the columns either side of `x`, or nothing if they are better read across."""
    left, right = [item for item in items if item.x0 < x], [item for item in items if item.x0 >= x]
    if not left or not right or min(_width(left), _width(right)) < NARROWEST_COLUMN * em:
        return []
    if not any(min(i.x0 for i in band) < x <= max(i.x0 for i in band) for band in _bands(items, overlap=0)):
        return []
    first, second = (right, left) if right_to_left else (left, right)
    drawn = sorted((item for item in items if item.runs), key=lambda item: item.order)
    switches = [(a, b) for a, b in pairwise(drawn) if (a.x0 < x) != (b.x0 < x)]
    across = sum(abs(a.y0 - b.y0) < em / 2 for a, b in switches)
    if across <= len(switches) / 4 and len(switches) <= max(4, len(drawn) / 5):
        return _storeys(items, set(second), em) or [first, second]
    return [first, second] if _is_prose(left, em) and _is_prose(right, em) else []


def _storeys(items: list[Item], second: set[Item], em: float) -> list[list[Item]]:
    """Parts one set of columns from another below it, where the file finishes the first before it starts the next."""
    bands = _bands(items)
    earliest = list(accumulate((min(item.order for item in band) for band in reversed(bands)), min))[::-1]
    latest, bottom, begun = -1, 0.0, False
    for i, band in enumerate(bands):
        if begun and latest < earliest[i] and band[0].y0 - bottom > em / 2:
            above, below = [item for b in bands[:i] for item in b], [item for b in bands[i:] for item in b]
            if min(below, key=lambda item: item.order) not in second:
                return [above, below]
        latest, bottom = max(latest, *(item.order for item in band)), max(item.y1 for item in band)
        begun = begun or any(item in second for item in band)
    return []


def _width(items: list[Item]) -> float:
    return max(item.x1 for item in items) - min(item.x0 for item in items)


def _is_prose(items: list[Item], em: float) -> bool:
    """Whether one side of a gutter holds running text, in one column or more."""
    widths = sorted(item.x1 - item.x0 for item in items if item.runs)
    if len(widths) < PROSE_LINES:
        return False
    return median(widths) >= max(PROSE_WIDTH * em, FILLED * widths[len(widths) * 9 // 10])
