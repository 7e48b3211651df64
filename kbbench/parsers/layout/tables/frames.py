"""Rules that touch, and the areas that they enclose."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.ruling import SNAP, Ruling, Segment, Segments

NARROWEST_CELL = 4.5
"""Points: rules that are closer are one double rule."""
TOUCH = 1.5 * SNAP
MOST_PLACES = 40_000
"""A finer grid on one page is a drawing."""


class Area(NamedTuple):
    rows: range
    columns: range


class Frame:
    def __init__(self, across: Sequence[Segment], down: Sequence[Segment]) -> None:
        self.across, self.down = Segments(across), Segments(down)
        # A grid may be open at its sides, top or bottom.
        self.xs = _edges([*(rule.at for rule in down), min(r.start for r in across), max(r.end for r in across)])
        self.ys = _edges([*(rule.at for rule in across), min(r.start for r in down), max(r.end for r in down)])
        # Where several rules down begin together, a row of names has been divided, with or without a rule across.
        starts = [y for y, count in Counter(round(rule.start) for rule in down).items() if count > 1]
        self.ys = sorted([*self.ys, *_edges(y for y in starts if min(abs(y - at) for at in self.ys) > NARROWEST_CELL)])

    def holds(self, run: Run) -> bool:
        return self.ys[0] < (run.y0 + run.y1) / 2 < self.ys[-1] and self.xs[0] < (run.x0 + run.x1) / 2 < self.xs[-1]

    def strikes(self, run: Run) -> bool:
        x, y = (run.x0 + run.x1) / 2, (run.y0 + run.y1) / 2
        margin = (run.y1 - run.y0) / 8
        return self.down.cross(run.x0 + 3, run.x1 - 3, y) or self.across.cross(y - margin, y + margin, x)

    def encloses(self, area: Area) -> bool:
        """Whether rules bound an area above and below, as they bound a cell and not the space between shapes."""
        edges = [self.ys[row] for row in (area.rows.start, area.rows.stop) if 0 < row < len(self.ys) - 1]
        middles = [(self.xs[i] + self.xs[i + 1]) / 2 for i in area.columns]
        return all(self.across.cross(y, y + NARROWEST_CELL, x) for y in edges for x in middles)

    def row(self, y: float) -> int:
        return bisect_right(self.ys, y, 1, len(self.ys) - 1) - 1

    def column(self, x: float) -> int:
        return bisect_right(self.xs, x, 1, len(self.xs) - 1) - 1

    def is_tall(self, row: int) -> bool:
        return self.ys[row + 1] - self.ys[row] > 2 * NARROWEST_CELL

    def areas(self) -> list[list[Area]]:
        """For each place in the grid, the rectangle around it that no rule divides."""
        xs = [(left + right) / 2 for left, right in pairwise(self.xs)]
        ys = [(top + bottom) / 2 for top, bottom in pairwise(self.ys)]
        walls = [self.down.between(x, x + NARROWEST_CELL) for x in self.xs]
        floors = [self.across.between(y, y + NARROWEST_CELL) for y in self.ys]
        spans = []
        for y in ys:
            cuts = [0, *(i for i in range(1, len(xs)) if _passes(walls[i], y)), len(xs)]
            spans.append([range(start, end) for start, end in pairwise(cuts)])
        grid: list[list[Area]] = []
        for row, row_spans in enumerate(spans):
            grid.append([])
            for span in row_spans:
                if row and row in grid[row - 1][span[0]].rows:
                    area = grid[row - 1][span[0]]
                else:
                    end = row + 1
                    while end < len(ys) and span in spans[end] and not any(_passes(floors[end], xs[i]) for i in span):
                        end += 1
                    area = Area(range(row, end), span)
                grid[row] += [area] * len(span)
        return grid


def frames(ruling: Ruling) -> Iterator[Frame]:
    """Each group of touching rules with several columns, smallest first so that it wins over a page's border."""
    groups: dict[Segment, list[Segment]] = {}
    walls = set(ruling.down.all)
    for wall in ruling.down.all:
        group = [wall]
        groups[wall] = group
        for rule in ruling.across.between(wall.start - TOUCH, wall.end + TOUCH):
            if rule.start - TOUCH <= wall.at <= rule.end + TOUCH:
                other = groups.setdefault(rule, [rule])
                if other is not group:
                    small, group = sorted((group, other), key=len)
                    group += small
                    groups.update(dict.fromkeys(small, group))
    found = []
    for group in {id(group): group for group in groups.values()}.values():
        across = [rule for rule in group if rule not in walls]
        if across:
            found.append(Frame(across, [rule for rule in group if rule in walls]))
    found.sort(key=lambda frame: (frame.xs[-1] - frame.xs[0]) * (frame.ys[-1] - frame.ys[0]))
    return (f for f in found if len(f.xs) > 2 and len(f.ys) > 1 and len(f.xs) * len(f.ys) <= MOST_PLACES)


def _passes(rules: Sequence[Segment], point: float) -> bool:
    return any(rule.start <= point <= rule.end for rule in rules)


def _edges(positions: Iterable[float]) -> list[float]:
    edges: list[float] = []
    for position in sorted(positions):
        if not edges or position - edges[-1] > NARROWEST_CELL:
            edges.append(position)
    return edges
