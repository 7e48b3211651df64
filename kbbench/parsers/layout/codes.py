"""The characters of a PDFium text page and their boxes, with the faults of producers and of PDFium put right."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbbench.parsers.layout.pdfium import column, each, function, gather

LINE_END_HYPHENS = (0x2, 0xFFFE)
"""What PDFium puts for a hyphen at the end of a line."""
DOUBLE_F = 0.45
"""Against its height, more than one f advances and less than two do."""
SAME_SIZE = 0.01
"""In points, how far rounding may part the sizes of one glyph drawn twice."""


class Codes(NamedTuple):
    codes: NDArray[np.uint32]
    """Every character; zero where one was taken out."""
    positions: NDArray[np.intp]
    """Which of them have a box."""
    boxes: NDArray[Any]
    """Left, bottom, right and top, in PDF's coordinates."""
    inner: NDArray[np.bool_]
    """The letters that have no box because they lie well inside a word."""


def read_codes(page: int, objects: list[int]) -> Codes:
    codes = _codes(page)
    inner = _inside_words(codes)
    index = (~inner & (codes != 32) & (codes != 160) & (codes != 13) & (codes != 10) & (codes != 9)).nonzero()[0]
    boxes = gather("FPDFText_GetLooseCharBox", np.float32, 4, page, index.tolist())
    boxes[~np.isfinite(boxes)] = 0
    index, boxes = _without_artefacts(codes, index, boxes[:, [0, 3, 2, 1]])
    _restore_double_f(page, objects, codes, index, boxes)
    return Codes(codes, index, boxes, inner)


def _codes(page: int) -> NDArray[np.uint32]:
    count = max(function("FPDFText_CountChars")(page), 0)
    buffer = np.zeros(2 * count + 2, np.uint16)
    # The text leaves out glyphs that have no character, and then no longer lines up with the boxes.
    if count and function("FPDFText_GetText")(page, 0, count, buffer.ctypes.data) == count + 1:
        codes = buffer[:count].astype(np.uint32)
    else:
        codes = column("FPDFText_GetUnicode", np.uint32, page, range(count))
    for i in np.flatnonzero((codes == LINE_END_HYPHENS[0]) | (codes == LINE_END_HYPHENS[1])).tolist():
        if function("FPDFText_IsHyphen")(page, i) == 1:
            codes[i] = ord("-")
    codes[codes > 0x10FFFF] = 0xFFFD
    return codes


def _inside_words(codes: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Small letters between two others, whose boxes tell nothing new, unless they may be a ligature or struck twice."""
    small = (codes >= ord("a")) & (codes <= ord("z"))
    plain = small[:-1] & small[1:] & (codes[:-1] != codes[1:]) & (codes[:-1] != ord("f"))
    return np.concatenate([[False], plain[:-1] & plain[1:], [False]])[: len(codes)]


def _without_artefacts(
    codes: NDArray[np.uint32], index: NDArray[np.intp], boxes: NDArray[Any]
) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Blanks, in `codes`, a glyph struck twice to look bold and the false space that some producers put in "fi rst"."""
    step = np.abs(boxes[1:, 0] - boxes[:-1, 0]) + np.abs(boxes[1:, 1] - boxes[:-1, 1])
    width = np.minimum(boxes[1:, 2] - boxes[1:, 0], boxes[1:, 3] - boxes[1:, 1])
    # The letters of one ligature share a box exactly.
    for i in (np.flatnonzero(step[:-1] == 0) + 1).tolist():
        ligature = codes[index[i - 1]] == ord("f") and codes[index[i]] != ord("f")
        if ligature and index[i + 1] == index[i] + 2 and abs(boxes[i + 1, 0] - boxes[i, 2]) < 0.1 * width[i]:
            codes[index[i] + 1] = 0
    twice = np.flatnonzero((step > 0) & (step < 0.2 * width) & (codes[index[1:]] == codes[index[:-1]])) + 1
    if not len(twice):
        return index, boxes
    codes[index[twice]] = 0
    return np.delete(index, twice), np.delete(boxes, twice, axis=0)


def _restore_double_f(
    page: int, objects: list[int], codes: NDArray[np.uint32], index: NDArray[np.intp], boxes: NDArray[Any]
) -> None:
    """Where each glyph is an object, PDFium takes the second of two overlapping fs for overprint: "ef ect"."""
    found = np.flatnonzero(codes[index[:-1]] == ord("f"))
    found = found[codes[index[found] + 1] == ord(" ")]
    if not len(found):
        return
    at = index[found]
    generated = column("FPDFText_IsGenerated", np.int8, page, (at + 1).tolist()) == 1
    following = at + 1 + generated
    own, after = (gather("FPDFText_GetCharOrigin", np.float64, 2, page, i.tolist())[:, 0] for i in (at, following))
    wide = np.flatnonzero(after - own > DOUBLE_F * (boxes[found, 3] - boxes[found, 1]))
    around = (each("FPDFText_GetTextObject", page, i[wide].tolist()) for i in (at - 1, at, following))
    position = 0
    for i, before, glyph, later in zip(wide.tolist(), *around, strict=True):
        if glyph in (before, later):
            continue
        try:
            position = objects.index(glyph, position)
        except ValueError:  # It lies in a nested drawing, or the file draws its lines out of order.
            continue
        skipped = objects[min(position + 1, len(objects) - 1)]
        if skipped == later:
            continue
        first, second = gather("FPDFPageObj_GetBounds", np.float32, 4, [glyph, skipped]).tolist()
        same_shape = all(abs(first[k + 2] - first[k] - second[k + 2] + second[k]) <= SAME_SIZE for k in (0, 1))
        advance = second[0] - first[0]
        if same_shape and advance > (first[2] - first[0]) / 4:
            codes[at[i]], boxes[found[i], 2] = ord("ﬀ"), second[2]
            if generated[i] and after[i] - own[i] < 2.4 * advance:
                codes[at[i] + 1] = 0  # The gap held the lost letter and no space.
