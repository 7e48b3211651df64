"""A whole PDF, one page at a time."""

import gc
from typing import TYPE_CHECKING

from pypdfium2 import PdfDocument, PdfiumError, raw

from kbbench.errors import ParseError
from kbbench.model.document import Block, Document, Page, PageStatus
from kbbench.model.formats import File
from kbbench.model.garbage import collection_paused
from kbbench.model.hyphens import BREAK, Spelling
from kbbench.parsers.declared import declared
from kbbench.parsers.layout.composition import compose
from kbbench.parsers.layout.damage import lost_pages
from kbbench.parsers.layout.routing import trouble, with_recognised_text
from kbbench.parsers.layout.sheets import Sheet, read_sheet
from kbbench.parsers.layout.tables.cells import mended
from kbbench.parsers.layout.tables.model import TableModel
from kbbench.parsers.layout.vision import described, transcribe
from kbbench.pdf_file import open_pdf, page_label
from kbbench.progress import progress

if TYPE_CHECKING:
    from kbbench.parsers.layout.parser import LayoutParser

PAGES_BETWEEN_COLLECTIONS = 20
FRONT_MATTER = 15
"""Tags are slow to read, and those that declare no heading in this many pages are not worth reading further."""


def read_pdf(file: File, options: "LayoutParser") -> Document:
    blocks: list[Block] = []
    pages, declares_headings = [], False
    with (
        open_pdf(file.data, file.password) as pdf,
        progress(f"Pages of {file.name}", len(pdf)) as advance,
        collection_paused(),
    ):
        if len(pdf) == 1 and pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            raise ParseError("it is an XFA form, whose one page is only a notice; print it to a PDF from Adobe Reader")
        pdf.init_forms()
        for number in range(1, len(pdf) + 1):
            tagged = declares_headings or number <= FRONT_MATTER
            page, found = _read_page(pdf, number, options, tagged, private=file.password is not None)
            pages.append(page)
            blocks += found
            declares_headings = declares_headings or any(block.level for block in found)
            advance(1)
            if number % PAGES_BETWEEN_COLLECTIONS == 0:
                gc.collect(0)
        for number in lost_pages(file, pdf, [page.number for page in pages if page.status == "blank"]):
            pages[number - 1] = pages[number - 1].model_copy(update={"status": "unread", "lane": "damaged"})
        return declared(pdf).model_copy(update={"blocks": _rejoined(blocks), "pages": tuple(pages)})


def _read_page(
    pdf: PdfDocument, number: int, options: "LayoutParser", tagged: bool, private: bool = False
) -> tuple[Page, list[Block]]:
    """`private`: a password protects the file, so a vision model's replies are not left readable in the cache."""
    page = Page(number=number, label=page_label(pdf, number), status="unread", lane="damaged")
    try:
        sheet = read_sheet(pdf, number, tagged)
    except PdfiumError:
        return page, []
    lane: str | None = trouble(pdf, sheet)
    confidence = None
    if lane and options.ocr:
        sheet, confidence = with_recognised_text(pdf, sheet)
    blocks, columns = compose(
        sheet, options.tables, TableModel(options.table_model, pdf, sheet) if options.table_model else None
    )

    status: PageStatus
    if not lane:
        status = "text" if sheet.runs or sheet.fields else "blank"
        lane = _digital_lane(sheet, blocks, columns)
    elif confidence is not None and confidence >= options.min_confidence:
        status = "ocr"
    elif options.ocr and confidence is None and lane == "scanned" and sheet.runs:
        status, lane = "text", "digital"  # Its picture holds no text.
    elif options.vision and (transcript := transcribe(options.vision, pdf, number, private)):
        status, lane, blocks = "ocr", "vision", transcript
    else:
        status = "unread"
    if endpoint := options.describe_figures:
        blocks = [
            described(endpoint, pdf, number, block, private) if block.kind == "figure" else block for block in blocks
        ]
    width, height = (sheet.height, sheet.width) if sheet.rotation % 180 else (sheet.width, sheet.height)
    facts = {"status": status, "lane": lane, "confidence": confidence, "width": width, "height": height}
    return page.model_copy(update=facts), blocks


def _digital_lane(sheet: Sheet, blocks: list[Block], columns: int) -> str:
    if sheet.recognised:
        return "text layer"
    if any(block.kind == "table" for block in blocks):
        return "tables"
    return "columns" if columns > 1 else "digital"


def _rejoined(blocks: list[Block]) -> tuple[Block, ...]:
    """The blocks with words made whole that a line break had cut."""
    broken = [i for i, block in enumerate(blocks) if BREAK in block.text]
    spelling = Spelling(block.text for block in blocks if broken)
    for i in broken:
        if blocks[i].rows:
            blocks[i] = mended(blocks[i], spelling)
            continue
        text, style = blocks[i].text, blocks[i].style
        if style and BREAK in text[: style.lead]:
            style = style.model_copy(update={"lead": len(spelling.mend(text[: style.lead]))})
        blocks[i] = blocks[i].model_copy(update={"text": spelling.mend(text), "style": style})
    return tuple(blocks)
