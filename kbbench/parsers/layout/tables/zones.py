"""A page set in columns of prose, cut so that no table is read across them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kbbench.parsers.layout.geometry import Run
from kbbench.parsers.layout.tables.ruling import Ruling

PROSE_CHARACTERS = 30
PROSE_LINES = 3
"""Lines that begin in the middle of a sentence: so many show a column of prose."""
MIDDLE = (0.28, 0.72)
"""The part of a page's width in which the gutters of two or three columns lie."""


def zones(runs: Sequence[Run], ruling: Ruling) -> Iterator[Sequence[Run]]:
    prose = [run for run in runs if len(run.text) >= PROSE_CHARACTERS and run.text[0].islower()]
    gutter = _gutter(runs, prose) if len(prose) >= 2 * PROSE_LINES else None
    if gutter is None:
        yield runs
        return
    # Text or a rule that crosses the gutter ends a stretch of columns.
    crossing = {run for run in runs if run.x0 < gutter < run.x1}
    cuts = [(run.y0 + run.y1) / 2 for run in crossing]
    cuts += [rule.at for rule in ruling.across.all if rule.start < gutter - 10 and gutter + 10 < rule.end]
    cuts.sort()
    lines_of_prose: dict[int, int] = defaultdict(int)
    for run in prose:
        lines_of_prose[bisect_left(cuts, run.y0)] += run not in crossing
    whole = []
    sides: dict[tuple[int, bool], list[Run]] = defaultdict(list)
    for run in runs:
        stretch = bisect_left(cuts, run.y0)
        if lines_of_prose[stretch] >= PROSE_LINES and stretch == bisect_left(cuts, run.y1):
            sides[stretch, run.x0 < gutter].append(run)
        else:
            whole.append(run)
    yield whole
    for side in sides.values():
        yield from zones(side, ruling) if len(side) < len(runs) else [side]


def _gutter(runs: Sequence[Run], prose: Sequence[Run]) -> float | None:
    """A table's column of descriptions is prose too, but it is not half the page with prose beside it."""
    left, right = min(run.x0 for run in runs), max(run.x1 for run in runs)
    low, high = (left + share * (right - left) for share in MIDDLE)
    edge, flush = _commonest([run.x0 - 3 for run in prose if low < run.x0 < high])
    is_half = flush >= 3 * PROSE_LINES and edge > left + 0.45 * (right - left)
    if flush >= PROSE_LINES and (is_half or sum(run.x1 < edge for run in prose) >= PROSE_LINES):
        return edge
    edge, flush = _commonest([run.x1 + 3 for run in prose if low < run.x1 < high])
    return edge if flush >= 2 * PROSE_LINES else None


def _commonest(positions: list[float]) -> tuple[float, int]:
    positions.sort()
    counts = ((x, bisect_right(positions, x + 1) - bisect_left(positions, x - 1)) for x in positions)
    return max(counts, key=lambda each: each[1], default=(0, 0))
