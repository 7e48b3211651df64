"""Every page of a PDF, for libraries that report only those where they found text."""

from collections.abc import Iterable

from kbbench.model.document import Block, Page, PageStatus
from kbbench.model.formats import File
from kbbench.pdf_file import open_pdf, page_label

THUMBNAIL_PIXELS = 400
PAPER_WHITE = 240
"""A page with nothing darker is blank."""


def page_sizes(file: File) -> list[tuple[float, float]]:
    """Raises `ParseError` with the cause if the file is locked or damaged, which these libraries do not tell."""
    with open_pdf(file.data, file.password) as pdf:
        return [pdf.get_page_size(position) for position in range(len(pdf))]


def account_for_pages(file: File, blocks: Iterable[Block], lane: str, read: PageStatus = "text") -> tuple[Page, ...]:
    """A page that gave no text is `unread` if anything is drawn on it."""
    with_text = {page for block in blocks if block.text for page in block.pages}
    pages = []
    with open_pdf(file.data, file.password) as pdf:
        for number in range(1, len(pdf) + 1):
            width, height = pdf.get_page_size(number - 1)
            status = read
            if number not in with_text:
                picture = pdf[number - 1].render(scale=THUMBNAIL_PIXELS / max(width, height), grayscale=True)
                status = "blank" if picture.to_numpy().min() >= PAPER_WHITE else "unread"
            label = page_label(pdf, number)
            pages.append(Page(number=number, label=label, status=status, width=width, height=height, lane=lane))
    return tuple(pages)
