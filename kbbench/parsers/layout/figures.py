"""Pictures and drawings, and the labels that belong to them."""

from collections.abc import Sequence

from kbbench.parsers.layout.drawings import Drawings
from kbbench.parsers.layout.geometry import Area, Face, Placed, Run, area, bounds, holds

SMALLEST_SIDE = 40
"""In points: larger than an icon."""
NEAR = 12
FEWEST_SHAPES = 8
"""A drawing has more curved or sloping shapes than a rounded frame or an ornament."""
BACKGROUND_INK = 0.2
"""A picture with more of it under text is a background."""
LONGEST_LABEL = 45
TITLE_SIZE = 1.3
"""Against the body, type so large that it is a title set over a picture."""
MAX_GROUPS = 100
"""With more separate marks than this, a page is taken as one drawing."""


def find_figures(
    drawings: Drawings, runs: list[Run], tables: Sequence[Placed], body: Face
) -> list[tuple[Area, list[Run]]]:
    """Each figure's box, and the runs that are its labels rather than the page's text."""
    boxes = [box for box, _ in _groups(drawings.images, 1)]
    if len(drawings.curves) >= FEWEST_SHAPES:
        boxes += [box for box, count in _groups(drawings.curves, NEAR) if count >= FEWEST_SHAPES]
    shapes: list[Placed] = [*drawings.curves, *drawings.rules]
    # A whole page may be placed as one drawing too, and then has running text in it.
    for box in drawings.inserts:
        inside = [run for run in runs if holds(box, run)]
        if inside and _are_labels(inside, runs, body) and any(holds(box, shape) for shape in shapes):
            boxes.append(box)
    figures, free = [], runs
    for box, _ in _groups([box for box in boxes if min(box.x1 - box.x0, box.y1 - box.y0) >= SMALLEST_SIDE], 0):
        inside = [run for run in free if holds(box, run)]
        if any(holds(table, box) or holds(box, table) for table in tables):
            continue
        if sum(map(area, inside)) > BACKGROUND_INK * area(box):
            continue
        labels = inside if _are_labels(inside, runs, body) else []
        figures.append((box, labels))
        free = [run for run in free if not holds(box, run)] if labels else free
    return figures


def _are_labels(inside: list[Run], page: list[Run], body: Face) -> bool:
    if 2 * sum(len(run.text) for run in inside) > sum(len(run.text) for run in page):
        return False
    return not any(len(run.text) > LONGEST_LABEL or run.face.size > TITLE_SIZE * body.size for run in inside)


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
