"""What a page draws besides text: rules, fills, curves and pictures."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from pypdfium2 import raw

from kbbench.parsers.layout.geometry import Area, Fill, Rule
from kbbench.parsers.layout.pdfium import Floats, colors, column, each, function, gather, transform

RULE_WIDTH = 3.0
"""A bar this thin, in points, is a line."""
STRAIGHT = 0.5
"""How far apart, in points, the ends of a level line may be."""
RECTANGLE_POINTS = 5
MAX_TRACED_POINTS = 20_000
"""Past this many points on a page, paths are artwork, and only their bounds are taken."""
INSERT_OBJECTS = 8
"""Fewer objects placed together are a stamp or a piece of a letterhead."""
WHITE = "#ffffff"


@dataclass
class Drawings:
    rules: list[Rule] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    curves: list[Area] = field(default_factory=list)
    """The bounds of shapes with curved or sloping sides."""
    images: list[Area] = field(default_factory=list)
    shadings: list[Area] = field(default_factory=list)
    inserts: list[Area] = field(default_factory=list)
    """The bounds of drawings placed as a whole, as a chart from another program is."""


def page_objects(page: int) -> list[int]:
    return each("FPDFPage_GetObject", page, range(function("FPDFPage_CountObjects")(page)))


def read_drawings(top: list[int], matrix: Floats) -> Drawings:
    """Everything among the objects of an open PDFium page, moved by `matrix`."""
    found, points_left = Drawings(), MAX_TRACED_POINTS
    areas = {
        raw.FPDF_PAGEOBJ_IMAGE: found.images,
        raw.FPDF_PAGEOBJ_SHADING: found.shadings,
        raw.FPDF_PAGEOBJ_FORM: found.inserts,
    }
    for kind, objects, placement in _by_kind(top, matrix):
        boxes = transform(gather("FPDFPageObj_GetBounds", np.float32, 4, objects), placement)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            points_left = _add_paths(found, objects, boxes, placement, points_left)
        else:
            areas[kind] += map(Area._make, boxes.tolist())
    return found


def _by_kind(objects: list[int], matrix: Floats) -> Iterator[tuple[int, list[int], Floats]]:
    kinds = column("FPDFPageObj_GetType", np.int8, objects)
    for kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING):
        if chosen := [objects[i] for i in np.flatnonzero(kinds == kind).tolist()]:
            yield kind, chosen, matrix
    for i in np.flatnonzero(kinds == raw.FPDF_PAGEOBJ_FORM).tolist():
        inner = each("FPDFFormObj_GetObject", objects[i], range(function("FPDFFormObj_CountObjects")(objects[i])))
        if len(inner) >= INSERT_OBJECTS:
            yield raw.FPDF_PAGEOBJ_FORM, [objects[i]], matrix
        yield from _by_kind(inner, _matrix(objects[i]) @ matrix)


def _matrix(item: int) -> Floats:
    a, b, c, d, e, f = gather("FPDFPageObj_GetMatrix", np.float32, 6, [item])[0].tolist()
    return np.array([[a, b, 0], [c, d, 0], [e, f, 1]])


def _add_paths(found: Drawings, paths: list[int], boxes: Floats, matrix: Floats, points_left: int) -> int:
    modes = gather("FPDFPath_GetDrawMode", np.int32, 2, paths).tolist()
    paints = colors("FPDFPageObj_GetFillColor", paths).tolist()
    names = {paint: f"#{paint >> 8:06x}" if paint & 255 else WHITE for paint in set(paints)}
    sizes = each("FPDFPath_CountSegments", paths)
    for path, box, (filled, stroked), paint, points in zip(paths, boxes.tolist(), modes, paints, sizes, strict=True):
        x0, y0, x1, y1 = box
        color = names[paint] if filled else ""
        if (points == RECTANGLE_POINTS and not stroked) or (stroked and min(x1 - x0, y1 - y0) <= RULE_WIDTH):
            _add_bar(found, x0, y0, x1, y1, "#000000" if stroked else color)
        elif points > points_left:
            found.curves.append(Area(x0, y0, x1, y1))
        elif filled or stroked:
            points_left -= points
            if not _trace(found, path, points, matrix, color, stroked):
                found.curves.append(Area(x0, y0, x1, y1))
    return points_left


def _add_bar(found: Drawings, x0: float, y0: float, x1: float, y1: float, color: str) -> None:
    width, height = x1 - x0, y1 - y0
    if not color:
        return
    if width > RULE_WIDTH and height > RULE_WIDTH:
        found.fills.append(Fill(x0, y0, x1, y1, color))
    elif color == WHITE:
        return
    elif width > RULE_WIDTH:
        found.rules.append(Rule(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2))
    elif height > RULE_WIDTH:
        found.rules.append(Rule((x0 + x1) / 2, y0, (x0 + x1) / 2, y1))


def _trace(found: Drawings, path: int, count: int, matrix: Floats, color: str, stroked: bool) -> bool:
    """Adds a path's straight sides and rectangles, and says whether that is all of it."""
    segments = each("FPDFPath_GetPathSegment", path, range(count))
    kinds = each("FPDFPathSegment_GetType", segments)
    curved = kinds.count(raw.FPDF_SEGMENT_BEZIERTO)
    # A rounded box has four curves of three points each.
    if curved and (not stroked or curved > 12):
        return False
    placement = _matrix(path) @ matrix
    points = (
        gather("FPDFPathSegment_GetPoint", np.float32, 2, segments) @ placement[:2, :2] + placement[2, :2]
    ).tolist()
    moves = [i for i, kind in enumerate(kinds) if kind == raw.FPDF_SEGMENT_MOVETO]
    square = not curved
    for start, stop in pairwise([*moves, count]):
        boxy = True
        for i in range(start + 1, stop):
            (x0, y0), (x1, y1) = points[i - 1], points[i]
            if kinds[i] != raw.FPDF_SEGMENT_LINETO or (abs(x1 - x0) > STRAIGHT and abs(y1 - y0) > STRAIGHT):
                boxy = False
            elif stroked:
                _add_bar(found, min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), "#000000")
        if color and stop - start > 2:
            xs, ys = zip(*points[start:stop], strict=True)
            # Browsers draw a cell's borders as thin mitred bars.
            thin = min(max(xs) - min(xs), max(ys) - min(ys)) <= RULE_WIDTH
            boxy = (boxy or thin) and stop - start <= RECTANGLE_POINTS + 1
            if boxy:
                _add_bar(found, min(xs), min(ys), max(xs), max(ys), color)
        square &= boxy
    return square
