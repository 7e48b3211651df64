"""A page's glyphs, gathered into runs.

Glyphs are first cut into pieces, at spaces and wherever their boxes jump. Only a piece's first glyph is asked for its
type, since some producers make every glyph an object of its own. Pieces that continue one another form a run.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from kbbench.parsers.layout.characters import clean, is_garbled
from kbbench.parsers.layout.codes import read_codes
from kbbench.parsers.layout.fonts import font_face
from kbbench.parsers.layout.geometry import Face, Run, Word
from kbbench.parsers.layout.pdfium import Floats, colors, column, each, gather, transform

JUMP = 0.13
"""A step between two glyphs' boxes, as a share of their height, that may be a change of type or place."""
WIDE_GAP = 0.65
"""In ems: wider than a space, even a typewriter's, and narrower than most gaps between cells."""
BACKWARDS = 1.0
"""In ems: a longer step back than kerning, an accent or the letters of one ligature make."""
BASELINE_SHIFT = 0.15
SLANTED_DEGREES = 10
"""Further off a right angle than a skewed scan is."""
TRANSLUCENT = 160
"""An opacity, out of 255, below which text lets the page show through."""


@dataclass
class Glyphs:
    runs: list[Run] = field(default_factory=list)
    """In the order in which they are drawn. The sets below are of these."""
    invisible: set[Run] = field(default_factory=set)
    diagonal: set[Run] = field(default_factory=set)
    translucent: set[Run] = field(default_factory=set)
    garbled: set[Run] = field(default_factory=set)
    rotation: int = 0
    """How far the page must be turned clockwise, from how it is stored, for most of its text to be upright."""


class _Type(NamedTuple):
    """How each piece is set."""

    objects: NDArray[np.int64]
    font: NDArray[np.int64]
    size: Floats
    color: NDArray[np.int64]
    mode: NDArray[np.int64]
    angle: Floats
    follows: NDArray[np.bool_]
    """Its first glyph has the font, top and bottom of that of the piece before, and so its size and slope."""


def upright(crop: tuple[float, float, float, float], rotation: int) -> Floats:
    """The matrix from PDF's coordinates to those of the page turned clockwise by `rotation`."""
    left, bottom, right, top = crop
    a, b, c, d, e, f = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }[rotation]
    return np.array([[a, b, 0], [c, d, 0], [e, f, 1]], float)


def read_glyphs(page: int, objects: list[int], crop: tuple[float, float, float, float], tagged: bool) -> Glyphs:
    """The text of an open PDFium text page, whose page holds `objects`."""
    codes, index, boxes, inner = read_codes(page, objects)
    if not len(index):
        return Glyphs()
    alone = _right_to_left(codes[index])
    starts = _piece_starts(index, boxes, alone, inner[index[:-1] + 1])
    firsts, ends = index[starts], np.concatenate((starts[1:], [len(index)]))
    pieces = _outlines(boxes, starts)
    kind = _types(page, firsts, pieces, boxes[starts])

    quarters = np.rint(kind.angle / 90).astype(int) % 4
    found = Glyphs(rotation=90 * int(np.bincount(quarters, ends - starts).argmax()))
    matrix = upright(crop, found.rotation)
    # Of level text on an upright page only the baseline is wanted, which is that of the piece that it follows.
    placed = ~(kind.follows & (kind.angle == 0) & (found.rotation == 0))
    origins = gather("FPDFText_GetCharOrigin", np.float64, 2, page, firsts[placed].tolist())[placed.cumsum() - 1]
    slanted = np.abs((kind.angle + 45) % 90 - 45) > SLANTED_DEGREES
    heads = _run_starts(kind, pieces, origins, np.where(slanted, kind.angle, quarters * 90), alone[starts])

    outlines = transform(_outlines(pieces, heads), matrix)
    baselines = origins[heads] @ matrix[:2, 1] + matrix[2, 1]
    begins, stops = firsts[heads].tolist(), (index[np.append(starts[heads[1:]], len(index)) - 1] + 1).tolist()
    text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    tags = each("FPDFPageObj_GetMarkedContentID", kind.objects[heads].tolist()) if tagged else [-1] * len(heads)
    unmapped = each("FPDFText_HasUnicodeMapError", page, begins)
    rotations = ((quarters[heads] * 90 - found.rotation) % 360).tolist()
    words = partial(_words, text, index, boxes, matrix)

    by_font: dict[int, list[tuple[Run, str, int]]] = {}
    faces, fonts = _faces(kind, heads), kind.font[heads].tolist()
    for order, (begin, stop, box, face, font, baseline) in enumerate(
        zip(begins, stops, outlines.tolist(), faces, fonts, baselines.tolist(), strict=True)
    ):
        source, tag = text[begin:stop], tags[order]
        run = Run(
            clean(source, face.font),
            box[0],
            box[1],
            box[2],
            box[3],
            face,
            rotations[order],
            text[stop : stop + 1] == " ",
            None if tag < 0 else tag,
            partial(words, begin, stop, face.font),
            baseline,
            order,
        )
        found.runs.append(run)
        by_font.setdefault(font, []).append((run, source, unmapped[order]))

    opacity, mode = kind.color[heads] & 255, kind.mode[heads]
    unpainted = (mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE) | (mode == raw.FPDF_TEXTRENDERMODE_CLIP) | (opacity == 0)
    found.invisible = set(compress(found.runs, unpainted.tolist()))
    found.diagonal = set(compress(found.runs, slanted[heads].tolist()))
    found.translucent = set(compress(found.runs, (opacity < TRANSLUCENT).tolist()))
    for entries in by_font.values():
        runs, sources, errors = zip(*entries, strict=True)
        if is_garbled(" ".join(sources), runs[0].face, unmapped=2 * sum(errors) > len(errors)):
            found.garbled.update(runs)
    return found


def _outlines(boxes: NDArray[Any], starts: NDArray[np.intp]) -> NDArray[Any]:
    """The box around each stretch of boxes."""
    return np.concatenate((np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)), 1)


def _right_to_left(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return (
        ((codes >= 0x590) & (codes < 0x900))
        | ((codes >= 0xFB1D) & (codes < 0xFE00))
        | ((codes >= 0xFE70) & (codes < 0xFEFF))
    )


def _piece_starts(
    index: NDArray[np.intp], boxes: NDArray[Any], alone: NDArray[np.bool_], bridged: NDArray[np.bool_]
) -> NDArray[np.intp]:
    x0, y0, x1, y1 = edges = np.ascontiguousarray(boxes.T)
    dx0, dy0, dx1, dy1 = np.abs(edges[:, 1:] - edges[:, :-1])
    across = (np.maximum(np.maximum(dy0, dy1), x0[1:] - x1[:-1]) < JUMP * (y1 - y0)[1:]) & (x0[1:] >= x0[:-1])
    drop = np.minimum(np.abs(y0[1:] - y1[:-1]), np.abs(y1[1:] - y0[:-1]))
    along = np.maximum(np.maximum(dx0, dx1), drop) < JUMP * (x1 - x0)[1:]
    apart = ~bridged & ((index[1:] - index[:-1] > 1) | ~(across | along) | alone[1:] | alone[:-1])
    return np.concatenate(([True], apart)).nonzero()[0]


def _changes(first: NDArray[Any], *others: NDArray[Any]) -> NDArray[np.bool_]:
    """Where any of the arrays has another value than just before, the start included."""
    changed = np.empty(len(first), bool)
    changed[0], changed[1:] = True, first[1:] != first[:-1]
    for values in others:
        changed[1:] |= values[1:] != values[:-1]
    return changed


def _sizes_and_angles(page: int, glyphs: list[int]) -> Floats:
    a, b, c, d = gather("FPDFText_GetMatrix", np.float32, 6, page, glyphs)[:, :4].astype(float).T
    nominal = column("FPDFText_GetFontSize", np.float64, page, glyphs)
    size = np.abs(nominal * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    both = np.array([size, np.degrees(np.arctan2(b, a)) + 180 * (nominal < 0)])
    both[~np.isfinite(both)] = 0
    return both


def _types(page: int, firsts: NDArray[np.intp], pieces: NDArray[Any], initials: NDArray[Any]) -> _Type:
    objects = column("FPDFText_GetTextObject", np.int64, page, firsts.tolist())
    new = _changes(objects)
    owner, distinct = new.cumsum() - 1, objects[new].tolist()
    font = column("FPDFTextObj_GetFont", np.int64, distinct)[owner]
    mode = column("FPDFTextObj_GetTextRenderMode", np.int64, distinct)[owner]
    follows = ~_changes(font, initials[:, 1], initials[:, 3])
    measured = new & ~follows
    size, angle = _sizes_and_angles(page, firsts[measured].tolist())[:, measured.cumsum() - 1]
    # A bitmap font draws at a scale of its own, so its size is taken from its glyphs.
    height = np.where(np.rint(angle / 90) % 2, pieces[:, 2] - pieces[:, 0], pieces[:, 3] - pieces[:, 1])
    for scaled in set(font[height > 3 * size].tolist()):
        own = font == scaled
        if (ratio := np.percentile(height[own] / np.maximum(size[own], 1e-9), 75)) > 3 and not font_face(scaled).font:
            size[own] *= ratio
    color = colors("FPDFText_GetFillColor", page, firsts[new].tolist())[owner]
    if (outlined := mode == raw.FPDF_TEXTRENDERMODE_STROKE).any():
        color[outlined] = colors("FPDFPageObj_GetStrokeColor", objects[outlined].tolist())
    return _Type(objects, font, np.maximum(size.round(1), 0.1), color, mode, angle, follows)


def _run_starts(
    kind: _Type, pieces: NDArray[Any], origins: Floats, angle: Floats, alone: NDArray[np.bool_]
) -> NDArray[np.intp]:
    radians = np.radians(angle)
    cos, sin = np.cos(radians), np.sin(radians)
    middle = ((pieces[:, 0] + pieces[:, 2]) * cos + (pieces[:, 1] + pieces[:, 3]) * sin) / 2
    half = ((pieces[:, 2] - pieces[:, 0]) * np.abs(cos) + (pieces[:, 3] - pieces[:, 1]) * np.abs(sin)) / 2
    em = kind.size[1:]
    gap = ((middle - half)[1:] - (middle + half)[:-1]) / em
    # The upright boxes of sloping glyphs overlap, and so say nothing about small gaps.
    if angle.any():
        gap[(angle[1:] % 90 != 0) & (gap > -3 * BACKWARDS) & (gap < 0)] = 0
    shift = np.abs(np.diff(origins[:, 1] * cos - origins[:, 0] * sin)) / em
    apart = _changes(kind.font, kind.size, kind.color, kind.mode, np.rint(angle))
    apart[1:] |= (gap > WIDE_GAP) | (gap < -BACKWARDS) | (shift > BASELINE_SHIFT) | alone[1:] | alone[:-1]
    return apart.nonzero()[0]


def _faces(kind: _Type, heads: NDArray[np.intp]) -> list[Face]:
    keys = list(zip(*(values[heads].tolist() for values in (kind.font, kind.size, kind.color, kind.mode)), strict=True))
    fonts = {font: font_face(font) for font in {key[0] for key in keys}}
    return [_face(fonts[font], size, color, mode) for font, size, color, mode in keys]


@lru_cache(1024)
def _face(font: Face, size: float, color: int, mode: int) -> Face:
    bold = font.bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    return font._replace(size=size, color=f"#{color >> 8:06x}", bold=bold)


def _words(
    text: str, index: NDArray[np.intp], boxes: NDArray[Any], matrix: Floats, begin: int, stop: int, font: str
) -> list[Word]:
    matches = list(re.finditer(r"[^ \xa0\r\n\t]+", text[begin:stop]))
    first, last, *starts = index.searchsorted([begin, stop, *(begin + match.start() for match in matches)]).tolist()
    outlines = _outlines(boxes[first:last], np.array([min(start, last - 1) - first for start in starts], np.intp))
    placed = zip(matches, transform(outlines, matrix).tolist(), strict=True)
    return [Word(word, *box) for match, box in placed if (word := clean(match[0], font))]
