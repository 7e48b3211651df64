"""Small real PDFs with text placed exactly, for the faults of PDF itself."""

import io
import textwrap
from functools import cache
from pathlib import Path

import matplotlib
from pypdf import PdfWriter
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from kbbench.model.formats import File
from kbbench.page_images import page_image
from kbbench.parsers.base import Parser

WIDTH, HEIGHT = 612, 792
HARBOUR = (
    "The harbour office opens at dawn and records every vessel that passes the outer buoy before it assigns a berth "
    "and sends a pilot to bring the larger ships through the narrow channel between the sandbanks and the old pier."
)
ORCHARD = (
    "Apples from the northern orchard are picked in late September and kept in a cool store until the winter market "
    "when growers from the whole valley meet to agree their prices and plan the planting for the following spring."
)


@cache
def unicode_font():
    """It has ligatures, Hebrew and Arabic, and comes with a dependency."""
    pdfmetrics.registerFont(TTFont("DejaVu", Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")))
    return "DejaVu"


@cache
def chinese_font():
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    return "STSong-Light"


class Pdf:
    """Positions are points from the top left. Methods chain."""

    def __init__(self, **options):
        self._buffer = io.BytesIO()
        self.canvas = Canvas(self._buffer, (WIDTH, HEIGHT), invariant=True, **options)

    def text(self, x, y, text, font="Helvetica", size=10, color="black", angle=0, mode=0, alpha=1):
        self.canvas.saveState()
        self.canvas.translate(x, HEIGHT - y)
        self.canvas.rotate(angle)
        self.canvas.setFont(font, size)
        self.canvas.setFillColor(color, alpha)
        self.canvas.drawString(0, 0, text, mode=mode)
        self.canvas.restoreState()
        return self

    def spans(self, x, y, *spans):
        """One line of (text, font, size, rise) pieces, each starting where the last ends."""
        for text, font, size, rise in spans:
            self.text(x, y - rise, text, font, size)
            x += pdfmetrics.stringWidth(text, font, size)
        return self

    def lines(self, x, y, lines, pitch=12, **style):
        for i, line in enumerate(lines):
            self.text(x, y + i * pitch, line, **style)
        return self

    def prose(self, x, y, text, columns=90, **style):
        return self.lines(x, y, textwrap.wrap(text, columns), **style)

    def picture(self, image, x=0, y=0, width=WIDTH, height=HEIGHT):
        self.canvas.drawImage(ImageReader(image), x, HEIGHT - y - height, width, height)
        return self

    def page(self):
        self.canvas.showPage()
        return self

    def data(self):
        self.canvas.save()
        return self._buffer.getvalue()


def edited(data, edit):
    """The PDF after a function has changed it through pypdf's writer."""
    writer, buffer = PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    edit(writer)
    writer.write(buffer)
    return buffer.getvalue()


def scan(data, angle=0):
    """A page that holds only a picture of a PDF's first page, turned anticlockwise."""
    image = page_image(data, 1, dpi=130).rotate(angle, expand=angle % 90 == 0, fillcolor="white")
    width, height = (HEIGHT, WIDTH) if angle % 180 == 90 else (WIDTH, HEIGHT)
    pdf = Pdf()
    pdf.canvas.setPageSize((width, height))
    pdf.canvas.drawImage(ImageReader(image), 0, 0, width, height)
    return pdf


def read(pdf, parser="layout", password=None, **options):
    data = pdf if isinstance(pdf, bytes) else pdf.data()
    return Parser.build({"use": parser, **options}).read(File("sample.pdf", "pdf", data, password))


def body(document):
    return [block.text for block in document.blocks if block.kind != "furniture"]
