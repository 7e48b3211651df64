"""One small document in every format, for tests that run over all parsers."""

import io
from functools import cache
from importlib.util import find_spec

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from kbbench.errors import MissingExtraError
from kbbench.model.formats import File

HEADING = "Travel policy"
FIRST = "Meals abroad are refunded up to 45 euros a day."
LAST = "Claims are due within thirty days of the trip."
SCANNED = "Signed by the finance office"


def installed(stage):
    """The stage, or a skip if what it needs is not here."""
    try:
        stage.versions()
    except MissingExtraError as error:
        pytest.skip(str(error))
    if stage.name == "unstructured" and not find_spec("en_core_web_sm"):
        pytest.skip("Unstructured needs spaCy's en_core_web_sm")
    return stage


def sample(file_type):
    """HEADING, FIRST and LAST, in that order. The PDF has a blank page between FIRST and LAST."""
    texts = {
        "html": f"<html><body><h1>{HEADING}</h1><p>{FIRST}</p><p>{LAST}</p></body></html>",
        "markdown": f"# {HEADING}\n\n{FIRST}\n\n{LAST}\n",
        "text": f"{HEADING}\n\n{FIRST}\n\n{LAST}\n",
    }
    data = texts[file_type].encode() if file_type in texts else pdf() if file_type == "pdf" else _docx()
    return File(f"policy.{file_type}", file_type, data)


@cache
def pdf(pages=("first", "blank", "last"), password=None):
    """A PDF with any of the pages `first`, `blank`, `last` and `scan`."""
    canvas = Canvas(buffer := io.BytesIO(), pagesize=(400, 300), encrypt=password, invariant=True)
    for page in pages:
        if page == "first":
            canvas.setFont("Helvetica-Bold", 18)
            canvas.drawString(40, 230, HEADING)
        if page in ("first", "last"):
            canvas.setFont("Helvetica", 11)
            canvas.drawString(40, 180, FIRST if page == "first" else LAST)
        if page == "scan":
            picture = Image.new("L", (1200, 900), "white")
            ImageDraw.Draw(picture).text((120, 400), SCANNED, font=ImageFont.load_default(48))
            canvas.drawImage(ImageReader(picture), 0, 0, 400, 300)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def _docx():
    document = pytest.importorskip("docx").Document()
    document.add_heading(HEADING)
    document.add_paragraph(FIRST)
    document.add_paragraph(LAST)
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()
