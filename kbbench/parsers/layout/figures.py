"""Pictures and drawings, and the labels that belong to them."""

from collections.abc import Sequence

from kbbench.parsers.layout.drawings import Drawings
from kbbench.parsers.layout.geometry import Area, Face, Placed, Run, area, bounds, holds

SMALLEST_SIDE = 40
"""In points: larger than an icon."""
NEAR = 12
FEWEST_SHAPES = 8
"""A drawing has more curved or sloping shapes than a rounded frame or an ornament."""
BACKGROUND_INK = 0.12
"""A picture with more of it under text is a background."""
LONGEST_LABEL = 40
MAX_GROUPS = 100
"""With more separate marks than this, a page is taken as one drawing."""


def find_figures(
    drawings: Drawings, runs: list[Run], tables: Sequence[Placed], body: Face
) -> list[tuple[Area, list[Run]]]:
    """Each figure's box, and the runs that are its labels rather than the page's text."""
    boxes = [box for box, _ in _groups(drawings.images, 1)]
    if len(drawings.curves) >= FEWEST_SHAPES:
        boxes += [box for box, shapes in _groups(drawings.curves, NEAR) if shapes >= FEWEST_SHAPES]
    figures, free = [], runs
    for box, _ in _groups([box for box in boxes if min(box.x1 - box.x0, box.y1 - box.y0) >= SMALLEST_SIDE], 0):
        inside = [run for run in free if holds(box, run)]
        if any(holds(table, box) or holds(box, table) for table in tables):
            continue
        if sum(map(area, inside)) > BACKGROUND_INK * area(box):
            continue
        if any(len(run.text) > LONGEST_LABEL or run.face.size > 1.1 * body.size for run in inside) or 2 * len(
            inside
        ) > len(runs):
            inside = []
        figures.append((box, inside))
        free = [run for run in free if not holds(box, run)] if inside else free
    return figures


def _groups(shapes: Sequence[Area], reach: float) -> list[tuple[Area, int]]:
    """The box around each set of shapes that come within reach of one another, and how many it has."""
    groups: list[tuple[Area, int]] = []
    for shape in shapes:
        box, count = shape, 1
        while near := [group for group in groups if _touches(group[0], box, reach)]:
            groups = [group for group in groups if group not in near]
            box, count = Area(*bounds([box, *(other for other, _ in near)])), count + sum(n for _, n in near)
        groups.append((box, count))
        if len(groups) > MAX_GROUPS:
            return [(Area(*bounds(shapes)), len(shapes))]
    return groups


def _touches(a: Area, b: Area, reach: float) -> bool:
    return a.x0 - reach <= b.x1 and b.x0 - reach <= a.x1 and a.y0 - reach <= b.y1 and b.y0 - reach <= a.y1
