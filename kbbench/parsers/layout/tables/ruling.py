"""A page's rules, with the dashes and cell edges that draw one line merged into it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple, Self

from kbbench.parsers.layout.drawings import WHITE
from kbbench.parsers.layout.geometry import Fill, Rule

SNAP = 2.0
"""Points within which parallel rules are one rule, and crossing rules touch."""
SHORTEST_RULE = 5.0


class Segment(NamedTuple):
    at: float
    start: float
    end: float


class Segments:
    """Parallel segments, in order of position."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        self.all = sorted(segments)
        self._positions = [segment.at for segment in self.all]

    @classmethod
    def merging(cls, pieces: Iterable[tuple[float, float, float]]) -> Self:
        tracks: list[tuple[float, list[tuple[float, float]]]] = []
        for at, start, end in sorted(pieces):
            if not tracks or at - tracks[-1][0] > SNAP:
                tracks.append((at, []))
            tracks[-1][1].append((start, end))
        merged = (Segment(at, start, end) for at, extents in tracks for start, end in _unite(extents))
        return cls(segment for segment in merged if segment.end - segment.start >= SHORTEST_RULE)

    def between(self, low: float, high: float) -> list[Segment]:
        return self.all[bisect_left(self._positions, low) : bisect_right(self._positions, high)]

    def cross(self, low: float, high: float, point: float) -> bool:
        """Whether one of those that lie from `low` to `high` passes `point`."""
        return any(segment.start <= point <= segment.end for segment in self.between(low, high))


class Ruling(NamedTuple):
    across: Segments
    down: Segments
    shading: Segments
    """The top and bottom edges of shaded bands."""

    @classmethod
    def of(cls, rules: Sequence[Rule], fills: Sequence[Fill]) -> Self:
        across = Segments.merging(((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in rules if x1 - x0 >= y1 - y0)
        down = Segments.merging(((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in rules if x1 - x0 < y1 - y0)
        return cls(across, down, Segments(_shading_edges(fills)))


def _shading_edges(fills: Sequence[Fill]) -> Iterator[Segment]:
    strips: dict[str, dict[tuple[float, float], tuple[float, float]]] = defaultdict(dict)
    for x0, y0, x1, y1, color in fills:
        if color != WHITE:
            left, right = strips[color].get((y0, y1), (x0, x1))
            strips[color][y0, y1] = min(left, x0), max(right, x1)
    for extents in strips.values():
        # Word processors shade each line of a cell by itself, so strips of one colour that touch are one band.
        bands = _unite(extents, slack=0.2)
        sides: list[list[float]] = [[] for _ in bands]
        for (top, _), extent in extents.items():
            sides[bisect_right(bands, (top, inf)) - 1] += extent
        yield from (Segment(edge, min(xs), max(xs)) for band, xs in zip(bands, sides, strict=True) for edge in band)


def _unite(extents: Iterable[tuple[float, float]], slack: float = SNAP) -> list[tuple[float, float]]:
    united: list[tuple[float, float]] = []
    for start, end in sorted(extents):
        if not united or start > united[-1][1] + slack:
            united.append((start, end))
        elif end > united[-1][1]:
            united[-1] = united[-1][0], end
    return united
