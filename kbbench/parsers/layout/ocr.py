"""Reading a page from its picture, with rapidocr."""

import re
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from kbbench.parsers.layout.characters import UNSPACED, clean
from kbbench.parsers.layout.geometry import Face, Run, Word
from kbbench.parsers.layout.mending import level_sizes

DPI = 200
DETECTION_PIXELS = 1280
"""Finding lines needs far less detail than reading them, and its cost grows with the area."""
LEGIBLE = 0.5
"""The confidence below which a line is noise."""
SURE = 0.9
"""Lines read this well are the right way up."""
ORIENTATION_LINES = 3
TYPE_HEIGHT = 0.85
"""The size of type against the height of the box that the detector draws around it."""
LETTER_WIDTH = 0.46
"""In ems. With enough letters, their width tells the size better than a box that ascenders stretch."""
PADDING = 0.15
"""How far that box overshoots the text at each end, in ems."""

Quads = NDArray[np.float32]
"""Each line's corners in pixels, clockwise from the top left."""


class Recognition(NamedTuple):
    runs: list[Run]
    confidence: float | None
    """The mean over all the lines found, by length, those too doubtful to keep included."""
    rotation: int
    """How far the picture was turned clockwise for its text to be upright. The runs lie in the turned picture."""


def recognise(image: Image, scale: float) -> Recognition:
    """The text of a page's picture, which has `scale` pixels to the point."""
    quads, rotation = _detect(image), 0
    if not len(quads):
        return Recognition([], None, 0)
    widths, heights = _sides(quads)
    if heights[heights > 3 * widths].sum() > widths[widths > 3 * heights].sum():
        image, rotation = image.rotate(-90, expand=True), 90
        quads = _detect(image)
    pixels = _pixels(image)
    if _is_upside_down(pixels, quads):
        pixels, rotation = np.ascontiguousarray(pixels[::-1, ::-1]), rotation + 180
        quads = np.roll(np.array(image.size, np.float32) - quads, 2, axis=1)[::-1]
    readings = [_read(_crop(pixels, quad)) for quad in quads]
    if not readings:
        return Recognition([], None, 0)
    confidence = float(np.average([score for _, score in readings], weights=_sides(quads)[0]))
    return Recognition(level_sizes(_runs(quads / scale, readings)), round(confidence, 3), rotation)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "error",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )


def _pixels(image: Image) -> NDArray[np.uint8]:
    """rapidocr takes an array to be in OpenCV's order of colours."""
    return np.ascontiguousarray(np.asarray(image)[:, :, ::-1])


def _detect(image: Image) -> Quads:
    small = image.copy()
    small.thumbnail((DETECTION_PIXELS, DETECTION_PIXELS))
    boxes = getattr(_engine()(_pixels(small), use_det=True, use_cls=False, use_rec=False), "boxes", None)
    quads: Quads = np.array([] if boxes is None else boxes, np.float32).reshape(-1, 4, 2)
    return quads * np.float32(image.width / small.width)


def _sides(quads: Quads) -> tuple[Quads, Quads]:
    return np.linalg.norm(quads[:, 1] - quads[:, 0], axis=1), np.linalg.norm(quads[:, 3] - quads[:, 0], axis=1)


def _crop(pixels: NDArray[np.uint8], quad: Quads) -> Any:
    from rapidocr.utils.process_img import get_rotate_crop_image

    return get_rotate_crop_image(pixels, np.ascontiguousarray(quad))


def _read(crop: NDArray[np.uint8]) -> tuple[str, float]:
    """One line at a time, since a batch is padded to its longest."""
    result = _engine()(np.ascontiguousarray(crop), use_det=False, use_cls=False, use_rec=True)
    return (clean(result.txts[0], ""), float(result.scores[0])) if result.txts else ("", 0.0)


def _is_upside_down(pixels: NDArray[np.uint8], quads: Quads) -> bool:
    crops = [_crop(pixels, quads[i]) for i in np.argsort(_sides(quads)[0])[-ORIENTATION_LINES:]]
    readings = [_read(crop) for crop in crops]
    if all(score >= SURE for _, score in readings):
        return False
    turned = [_read(crop[::-1, ::-1]) for crop in crops]
    return sum(len(text) * score**4 for text, score in turned) > 1.2 * sum(len(t) * score**4 for t, score in readings)


def _runs(quads: Quads, readings: list[tuple[str, float]]) -> list[Run]:
    """Lines are levelled about the page's middle, so that those of a skewed scan still share baselines."""
    widths, heights = _sides(quads)
    long = widths > 8 * heights
    tops = (quads[:, 1] - quads[:, 0])[long]
    slope = float(np.median(tops[:, 1] / tops[:, 0])) if long.any() else 0.0
    centres = quads.mean(axis=1)
    centres += (centres - centres.mean(axis=0))[:, ::-1] * (slope, -slope)
    runs: list[Run] = []
    for (text, score), (x, y), width, height in zip(
        readings, centres.tolist(), widths.tolist(), heights.tolist(), strict=True
    ):
        if not text or score < LEGIBLE:
            continue
        sideways = len(text) > 2 and height > 2 * width
        size = TYPE_HEIGHT * (width if sideways else height)
        if len(text) >= 10 and not (sideways or text.isupper() or UNSPACED.search(text)):
            size = (size * width / len(text) / LETTER_WIDTH) ** 0.5
        across, down = max(width / 2 - PADDING * size, 1), height / 2 if sideways else size / 2
        run = Run(text, x - across, y - down, x + across, y + down, Face(round(size, 1)), 270 * sideways)
        run.baseline, run.order, run.spaced, run.split = y + 0.3 * size, len(runs), True, partial(_words, run)
        runs.append(run)
    return runs


def _words(run: Run) -> list[Word]:
    advance = (run.x1 - run.x0) / len(run.text)
    spans = re.finditer(r"\S+", run.text)
    return [Word(m[0], run.x0 + m.start() * advance, run.y0, run.x0 + m.end() * advance, run.y1) for m in spans]
