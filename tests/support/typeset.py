"""Small PDFs set line by line, for tests of structure recovery."""

import io

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import BaseDocTemplate, Frame, PageBreak, PageTemplate, Paragraph

from kbbench.structure.sections import Sections
from tests.support.pdfs import read

WIDTH, HEIGHT, MARGIN = 612, 792, 90
NEW_PAGE = PageBreak()
SUBJECTS = ["harbour", "ferry", "lighthouse", "dredger", "pilot boat", "customs shed", "slipway", "breakwater"]


def text(markup, size=10, centred=False, indent=0, bookmark=None):
    """A paragraph in reportlab's markup. `bookmark` is (title, level from 0)."""
    style = ParagraphStyle(
        "", fontSize=size, leading=1.2 * size, spaceAfter=12, alignment=int(centred), leftIndent=indent
    )
    paragraph = Paragraph(markup, style)
    paragraph.bookmark = bookmark
    return paragraph


def bold(words, size=10, **options):
    return text(f"<b>{words}</b>", size, **options)


def sentences(seed=0):
    subject = SUBJECTS[seed % len(SUBJECTS)]
    return (
        f"The {subject} is inspected every spring, and the findings are entered in the register before the season "
        f"opens. Repairs to the {subject} that cost more than the yearly allowance need the approval of the board."
    )


def prose(seed=0):
    return text(sentences(seed))


def typeset(story, header=None, footer=None, columns=1, title="", author=""):
    """`header` and `footer` give a page's line from its number."""

    def decorate(canvas, document):
        canvas.setFont("Helvetica", 8)
        for line, y in ((header, HEIGHT - 45), (footer, 40)):
            if line:
                canvas.drawString(MARGIN, y, line(document.page))

    def mark(flowable):
        if bookmark := getattr(flowable, "bookmark", None):
            document.canv.bookmarkPage(str(id(flowable)))
            document.canv.addOutlineEntry(bookmark[0], str(id(flowable)), bookmark[1])

    width = (WIDTH - 2 * MARGIN) / columns
    frames = [Frame(MARGIN + n * width, MARGIN, width - 12, HEIGHT - 2 * MARGIN) for n in range(columns)]
    output = io.BytesIO()
    template = PageTemplate(frames=frames, onPage=decorate, pagesize=(WIDTH, HEIGHT))
    document = BaseDocTemplate(output, pagesize=(WIDTH, HEIGHT), pageTemplates=[template], title=title, author=author)
    document.afterFlowable = mark
    document.build(list(story))
    return output.getvalue()


def recover(pdf, parser="layout", **options):
    return Sections(**options).recover(read(pdf, parser))


def tree(document):
    """The headings, each indented by two spaces a level."""
    return ["  " * len(block.section_path) + block.text for block in document.blocks if block.kind == "heading"]


def texts(document, kind):
    return [block.text for block in document.blocks if block.kind == kind]
