"""A page's glyphs, gathered into runs.

Glyphs are first cut into pieces, at spaces and wherever their boxes jump. Only a piece's first glyph is asked for its
type, since some producers make every glyph an object of its own. Pieces that continue one another form a run.
"""

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from kbbench.parsers.layout.characters import clean, is_garbled
from kbbench.parsers.layout.codes import read_codes
from kbbench.parsers.layout.fonts import font_face
from kbbench.parsers.layout.geometry import Face, Run, Word
from kbbench.parsers.layout.pdfium import Floats, colors, each, gather, transform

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
    firsts, ends = index[starts].tolist(), np.append(starts[1:], len(index))
    pieces = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)])
    kind = _types(page, firsts, pieces)

    quarters = np.rint(kind.angle / 90).astype(int) % 4
    found = Glyphs(rotation=90 * int(np.bincount(quarters, ends - starts).argmax()))
    matrix = upright(crop, found.rotation)
    origins = gather("FPDFText_GetCharOrigin", np.float64, 2, page, firsts)
    slanted = np.abs((kind.angle + 45) % 90 - 45) > SLANTED_DEGREES
    heads = _run_starts(kind, pieces, origins, np.where(slanted, kind.angle, quarters * 90), alone[starts])

    pieces = transform(pieces, matrix)
    outlines = np.hstack([np.minimum.reduceat(pieces[:, :2], heads), np.maximum.reduceat(pieces[:, 2:], heads)])
    baselines = origins[heads] @ matrix[:2, 1] + matrix[2, 1]
    begins, stops = index[starts[heads]].tolist(), (index[np.append(starts[heads[1:]], len(index)) - 1] + 1).tolist()
    text = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    tags = each("FPDFPageObj_GetMarkedContentID", kind.objects[heads].tolist()) if tagged else [-1] * len(heads)
    unmapped = each("FPDFText_HasUnicodeMapError", page, begins)
    rotations = ((quarters[heads] * 90 - found.rotation) % 360).tolist()
    words = partial(_words, text, index, boxes, matrix)

    by_font: dict[int, list[tuple[Run, str, int]]] = {}
    for order, (begin, stop, box, face, font, baseline) in enumerate(
        zip(
            begins,
            stops,
            outlines.tolist(),
            _faces(kind, heads),
            kind.font[heads].tolist(),
            baselines.tolist(),
            strict=True,
        )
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


def _right_to_left(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    return (
        ((codes >= 0x590) & (codes < 0x900))
        | ((codes >= 0xFB1D) & (codes < 0xFE00))
        | ((codes >= 0xFE70) & (codes < 0xFEFF))
    )


def _piece_starts(
    index: NDArray[np.intp], boxes: NDArray[Any], alone: NDArray[np.bool_], bridged: NDArray[np.bool_]
) -> NDArray[np.intp]:
    x0, y0, x1, y1 = np.ascontiguousarray(boxes.T)
    height, width = (y1 - y0)[1:], (x1 - x0)[1:]
    gap = x0[1:] - x1[:-1]
    level = (np.abs(np.diff(y0)) < JUMP * height) & (np.abs(np.diff(y1)) < JUMP * height)
    across = level & (gap < JUMP * height) & (x0[1:] >= x0[:-1])
    plumb = (np.abs(np.diff(x0)) < JUMP * width) & (np.abs(np.diff(x1)) < JUMP * width)
    along = plumb & (np.minimum(np.abs(y0[1:] - y1[:-1]), np.abs(y1[1:] - y0[:-1])) < JUMP * width)
    return np.flatnonzero(
        np.append(True, ~bridged & ((np.diff(index) > 1) | ~(across | along) | alone[1:] | alone[:-1]))
    )


def _types(page: int, firsts: list[int], pieces: NDArray[Any]) -> _Type:
    objects = np.array([found or 0 for found in each("FPDFText_GetTextObject", page, firsts)])
    new = np.append(True, objects[1:] != objects[:-1])
    owner, distinct = np.cumsum(new) - 1, objects[new].tolist()
    glyphs = list(compress(firsts, new.tolist()))
    a, b, c, d = gather("FPDFText_GetMatrix", np.float32, 6, page, glyphs)[:, :4].astype(float).T
    nominal = np.array(each("FPDFText_GetFontSize", page, glyphs))
    size = np.nan_to_num(np.abs(nominal * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9))[owner]
    angle = np.nan_to_num(np.degrees(np.arctan2(b, a)) + np.where(nominal < 0, 180, 0))[owner]
    font = np.array([found or 0 for found in each("FPDFTextObj_GetFont", distinct)])[owner]
    mode = np.array(each("FPDFTextObj_GetTextRenderMode", distinct))[owner]
    # A bitmap font draws at a scale of its own, so its size is taken from its glyphs.
    height = np.where(np.rint(angle / 90) % 2, pieces[:, 2] - pieces[:, 0], pieces[:, 3] - pieces[:, 1])
    for scaled in set(font[height > 3 * size].tolist()):
        own = font == scaled
        if (ratio := np.percentile(height[own] / np.maximum(size[own], 1e-9), 75)) > 3 and not font_face(scaled).font:
            size[own] *= ratio
    color = colors("FPDFText_GetFillColor", page, glyphs)[owner]
    if (outlined := mode == raw.FPDF_TEXTRENDERMODE_STROKE).any():
        color[outlined] = colors("FPDFPageObj_GetStrokeColor", objects[outlined].tolist())
    return _Type(objects, font, np.maximum(size.round(1), 0.1), color, mode, angle)


def _run_starts(
    kind: _Type, pieces: NDArray[Any], origins: Floats, angle: Floats, alone: NDArray[np.bool_]
) -> NDArray[np.intp]:
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    middle = ((pieces[:, 0] + pieces[:, 2]) * cos + (pieces[:, 1] + pieces[:, 3]) * sin) / 2
    half = ((pieces[:, 2] - pieces[:, 0]) * np.abs(cos) + (pieces[:, 3] - pieces[:, 1]) * np.abs(sin)) / 2
    em = kind.size[1:]
    gap = ((middle - half)[1:] - (middle + half)[:-1]) / em
    # The upright boxes of sloping glyphs overlap, and so say nothing about small gaps.
    gap[(angle[1:] % 90 != 0) & (gap > -3 * BACKWARDS) & (gap < 0)] = 0
    shift = np.abs(np.diff(origins[:, 1] * cos - origins[:, 0] * sin)) / em
    apart = (gap > WIDE_GAP) | (gap < -BACKWARDS) | (shift > BASELINE_SHIFT) | alone[1:] | alone[:-1]
    for values in (kind.font, kind.size, kind.color, kind.mode, np.rint(angle)):
        apart |= values[1:] != values[:-1]
    return np.flatnonzero(np.append(True, apart))


def _faces(kind: _Type, heads: NDArray[np.intp]) -> list[Face]:
    keys = list(zip(*(values[heads].tolist() for values in (kind.font, kind.size, kind.color, kind.mode)), strict=True))
    fonts = {font: font_face(font) for font in {key[0] for key in keys}}
    faces = {
        (font, size, color, mode): fonts[font]._replace(
            size=size, color=f"#{color >> 8:06x}", bold=fonts[font].bold or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        )
        for font, size, color, mode in set(keys)
    }
    return [faces[key] for key in keys]


def _words(
    text: str, index: NDArray[np.intp], boxes: NDArray[Any], matrix: Floats, begin: int, stop: int, font: str
) -> list[Word]:
    matches = list(re.finditer(r"[^ \xa0\r\n\t]+", text[begin:stop]))
    first, last = np.searchsorted(index, (begin, stop))
    starts = np.minimum(np.searchsorted(index, [begin + match.start() for match in matches]), last - 1) - first
    own = boxes[first:last]
    outlines = np.hstack([np.minimum.reduceat(own[:, :2], starts), np.maximum.reduceat(own[:, 2:], starts)])
    placed = zip(matches, transform(outlines, matrix).tolist(), strict=True)
    return [Word(word, *box) for match, box in placed if (word := clean(match[0], font))]
