"""A whole PDF, one page at a time."""

from typing import TYPE_CHECKING

from pypdfium2 import PdfDocument, PdfiumError

from kbbench.model.document import Block, Document, Page
from kbbench.model.formats import File
from kbbench.model.hyphens import BREAK, Spelling
from kbbench.page_images import open_pdf
from kbbench.parsers.declared import declared
from kbbench.parsers.layout.composition import compose
from kbbench.parsers.layout.sheets import read_sheet
from kbbench.progress import progress

if TYPE_CHECKING:
    from kbbench.parsers.layout.parser import LayoutParser


def read_pdf(file: File, options: "LayoutParser") -> Document:
    blocks: list[Block] = []
    pages = []
    with open_pdf(file.data, file.password) as pdf, progress(f"Pages of {file.name}", len(pdf)) as advance:
        pdf.init_forms()
        for number in range(1, len(pdf) + 1):
            page, found = _read_page(pdf, number, options)
            pages.append(page)
            blocks += found
            advance(1)
        return declared(pdf).model_copy(update={"blocks": _rejoined(blocks), "pages": tuple(pages)})


def _read_page(pdf, number, options):
    sheet = read_sheet(pdf, number)
    blocks, _ = compose(sheet, options.tables)
    w, h = pdf.get_page_size(number - 1)
    return Page(
        number=number,
        label=pdf.get_page_label(number - 1) or None,
        width=w,
        height=h,
        status="text" if sheet.runs else "unread",
    ), blocks


def _rejoined(blocks: list[Block]) -> tuple[Block, ...]:
    """The blocks with words made whole that a line break had cut."""
    broken = [i for i, block in enumerate(blocks) if BREAK in block.text]
    spelling = Spelling(block.text for block in blocks if broken)
    for i in broken:
        text, style = blocks[i].text, blocks[i].style
        if style and BREAK in text[: style.lead]:
            style = style.model_copy(update={"lead": len(spelling.mend(text[: style.lead]))})
        blocks[i] = blocks[i].model_copy(update={"text": spelling.mend(text), "style": style})
    return tuple(blocks)
