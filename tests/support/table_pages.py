"""Small PDFs with tables, drawn the ways that real producers draw them."""

import io

from reportlab.lib.pagesizes import letter
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from tests.support.pdfs import read

GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
BOLD_HEADER = ("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")
THREE_RULES = [
    ("LINEABOVE", (0, 0), (-1, 1), 0.5, "black"),
    ("LINEBELOW", (0, -1), (-1, -1), 0.5, "black"),
]
PROSE = (
    "The operator inspects every pump at the start of each quarter and records what was found in the site log, "
    "which the supplier may ask to see before any claim under the warranty is accepted for review. "
)


def paragraph(text, **style):
    return Paragraph(text, ParagraphStyle("text", **{"fontName": "Helvetica", "fontSize": 10, "leading": 12, **style}))


def table(rows, *style, **options):
    return Table(rows, style=list(style), **options)


def flowed(*flowables):
    output = io.BytesIO()
    SimpleDocTemplate(output, pagesize=letter).build(list(flowables))
    return output.getvalue()


class Drawing:
    """One page, with `y` measured from the top."""

    def __init__(self):
        self.output = io.BytesIO()
        self.canvas = Canvas(self.output, pagesize=letter)

    def text(self, x, y, text, align="left", font="Helvetica", size=9):
        self.canvas.setFont(font, size)
        draw = {"left": "drawString", "right": "drawRightString", "centre": "drawCentredString"}[align]
        getattr(self.canvas, draw)(x, letter[1] - y, text)

    def row(self, y, label, values, rights, x=60, **style):
        self.text(x, y, label, **style)
        for right, value in zip(rights, values, strict=False):
            self.text(right, y, value, "right", **style)

    def upwards(self, x, y, text):
        self.canvas.saveState()
        self.canvas.translate(x, letter[1] - y)
        self.canvas.rotate(90)
        self.text(0, letter[1], text)
        self.canvas.restoreState()

    def rule(self, x0, y0, x1, y1):
        self.canvas.line(x0, letter[1] - y0, x1, letter[1] - y1)

    def flow(self, x, y, width, flowable):
        _, height = flowable.wrapOn(self.canvas, width, letter[1])
        flowable.drawOn(self.canvas, x, letter[1] - y - height)

    def pdf(self):
        self.canvas.save()
        return self.output.getvalue()


def parsed(data, **options):
    return read(data, **{"ocr": False, **options})


def tables_of(data, **options):
    return [block for block in parsed(data, **options).blocks if block.kind == "table"]


def grid_of(data, **options):
    (only,) = tables_of(data, **options)
    return [list(row) for row in only.rows]
