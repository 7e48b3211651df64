"""Opening a PDF with PDFium, and pictures of its pages."""

import io
import math
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from kbbench.errors import NotFoundError, ParseError
from kbbench.model.document import Box
from kbbench.model.formats import MAX_PAGES

if TYPE_CHECKING:
    from PIL.Image import Image
    from pypdfium2 import PdfDocument

POINTS_PER_INCH = 72
MAX_PIXELS = 25_000_000
"""A poster is drawn at a lower resolution rather than in gigabytes."""
HEADER_BYTES = 1024
"""How far into a file PDFium looks for the `%PDF` mark."""

_pdfium = threading.RLock()


class Mark(NamedTuple):
    """A box to draw on a page."""

    box: Box
    color: str = "#d62728"
    label: str = ""


@contextmanager
def open_pdf(data: bytes, password: str | None = None) -> Iterator["PdfDocument"]:
    """The open document, or a `ParseError` with the cause. PDFium is not thread-safe, so threads take turns."""
    import pypdfium2

    with _pdfium:
        try:
            pdf = pypdfium2.PdfDocument(data, password=password if password and is_locked(data) else None)
        except pypdfium2.PdfiumError as error:
            raise ParseError(_cause(error.err_code, data, password)) from None
        try:
            if len(pdf) > MAX_PAGES:
                raise ParseError(f"it has {len(pdf):,} pages, over the limit of {MAX_PAGES:,}; split it")
            yield pdf
        finally:
            pdf.close()


def is_locked(data: bytes) -> bool:
    """Whether a PDF needs a password. One with only an owner's password does not, and would refuse a wrong one."""
    import pypdfium2

    with _pdfium:
        try:
            pypdfium2.PdfDocument(data).close()
        except pypdfium2.PdfiumError as error:
            return bool(error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD)
    return False


def _cause(code: int | None, data: bytes, password: str | None) -> str:
    from pypdfium2 import raw

    if code == raw.FPDF_ERR_PASSWORD:
        return "the password is wrong" if password else "it is locked with a password; give one, or save a copy without"
    if code == raw.FPDF_ERR_SECURITY:
        return "it is locked by a certificate or rights management; save an unprotected copy"
    if b"%PDF" not in data[:HEADER_BYTES]:
        return f"it is not a PDF (it begins {data[:16]!r}); give it the extension of its real format"
    if b"%%EOF" not in data[-HEADER_BYTES:]:
        return "the PDF is truncated; copy or download it again"
    return "the PDF is corrupt or has no pages; export it again from its source"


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
