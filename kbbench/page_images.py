"""Pictures of a PDF's pages."""

import io
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from kbbench.errors import NotFoundError
from kbbench.model.document import Box
from kbbench.pdf_file import open_pdf

if TYPE_CHECKING:
    from PIL.Image import Image
    from pypdfium2 import PdfDocument

POINTS_PER_INCH = 72
MAX_PIXELS = 25_000_000
"""A poster is drawn at a lower resolution rather than in gigabytes."""


class Mark(NamedTuple):
    """A box to draw on a page."""

    box: Box
    color: str = "#d62728"
    label: str = ""


def render(pdf: "PdfDocument", page: int, dpi: float = 100, box: Box | None = None) -> "Image":
    """One page (from 1) of an open document as it is displayed, or the part of it inside a box."""
    if not 1 <= page <= len(pdf):
        raise NotFoundError(f"There is no page {page}: the document has {len(pdf)}.")
    sheet = pdf[page - 1]
    try:
        width, height = sheet.get_size()
        left, top, right, bottom = box or (0, 0, width, height)
        # At least two points stay, so that a hairline or a box off the page still gives a picture.
        left, top = min(max(left, 0), width - 2), min(max(top, 0), height - 2)
        right, bottom = max(min(right, width), left + 2), max(min(bottom, height), top + 2)
        scale = min(dpi / POINTS_PER_INCH, math.sqrt(MAX_PIXELS / ((right - left) * (bottom - top))))
        image: Image = sheet.render(scale=scale, crop=(left, height - bottom, width - right, top)).to_pil()
        image = image.convert("RGB")
        image.info.update(scale=scale, origin=(left, top))
        return image
    finally:
        sheet.close()


def page_image(
    data: bytes,
    page: int,
    marks: Iterable[Mark] = (),
    *,
    box: Box | None = None,
    dpi: float = 100,
    password: str | None = None,
) -> "Image":
    """A page (from 1) of a PDF, or its crop to `box`, with tinted and labelled boxes drawn on it."""
    from PIL import ImageColor, ImageDraw, ImageFont

    with open_pdf(data, password) as pdf:
        pdf.init_forms()
        image = render(pdf, page, dpi, box)
    scale, origin = image.info["scale"], image.info["origin"]
    pen, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(max(9, 8 * scale))
    for mark in marks:
        left, top, right, bottom = ((edge - origin[i % 2]) * scale for i, edge in enumerate(mark.box))
        color = ImageColor.getrgb(mark.color)[:3]
        pen.rectangle((left - 1, top - 1, max(left, right) + 1, max(top, bottom) + 1), (*color, 36), color)
        if mark.label:
            corner = (max(left - 3, pen.textlength(mark.label, font)), top)
            pen.rectangle(pen.textbbox(corner, mark.label, font, "rt", stroke_width=1), color)
            pen.text(corner, mark.label, "white", font, "rt")
    return image


def png(image: "Image") -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
