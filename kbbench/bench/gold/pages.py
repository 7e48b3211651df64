"""A document's text as the file holds it, so that a label is judged apart from any variant's parser."""

import io
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kbbench.bench.gold.unpaged import unpaged_text
from kbbench.bench.gold.wording import MARGIN, splits_between
from kbbench.bench.quotes import FOUND, RUN, share_found
from kbbench.errors import KbbenchError, ParseError
from kbbench.model.document import Box
from kbbench.model.formats import MAX_FILE_BYTES, File, format_of
from kbbench.model.question import Evidence
from kbbench.model.value import digest
from kbbench.pdf_file import open_pdf, page_label
from kbbench.store import default_store, derived_from
from kbbench.text.squashing import squash

if TYPE_CHECKING:
    from pypdfium2 import PdfPage

    from kbbench.bench.dataset import Dataset

FEW_CHARACTERS = 80
"""A page with less text than this, and something drawn on it, may be a scan with a stamp or text drawn as outlines."""
PICTURE_SHARE = 0.1
"""The share of a page that separates a picture, which may hold words, from a logo."""
LEGIBLE_SHARE = 0.5
"""The share of letters and digits that separates text from what a font with a wrong map gives."""
PROBES, CANDIDATES = 12, 4
"""How many of a quote's runs are looked up to find where it may be, and how many pages are then compared in full."""


class RawPage(NamedTuple):
    text: str
    opaque: bool = False
    """It shows something that its text does not hold, so a quote's absence from the text proves nothing."""
    declared_label: str = ""


class RawDocument:
    """Pages are read as they are asked for. A format without pages has one. Raises `ParseError` if it is unreadable."""

    def __init__(self, path: Path) -> None:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ParseError(f"it is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        self.data = path.read_bytes()
        self.paged = format_of(path.name) == "pdf"
        self._pages: dict[int, RawPage] = {}
        if self.paged:
            with open_pdf(self.data) as pdf:
                self.numbers = range(1, len(pdf) + 1)
        else:
            self.numbers = range(1, 2)
            self._pages[1] = RawPage(unpaged_text(self.data, format_of(path.name)))

    def pages(self, numbers: Iterable[int] | None = None) -> dict[int, RawPage]:
        wanted = [number for number in (self.numbers if numbers is None else numbers) if number in self.numbers]
        if unread := [number for number in wanted if number not in self._pages]:
            from pypdfium2 import PdfiumError

            with open_pdf(self.data) as pdf:
                for number in unread:
                    try:
                        self._pages[number] = _read_page(pdf[number - 1], page_label(pdf, number) or "")
                    except PdfiumError:
                        self._pages[number] = RawPage("", opaque=True)
        return {number: self._pages[number] for number in wanted}

    def page(self, number: int) -> RawPage:
        return self.pages([number]).get(number, RawPage(""))

    @cached_property
    def hash(self) -> str:
        return sha256(self.data).hexdigest()

    @cached_property
    def opaque_pages(self) -> list[int]:
        return [number for number, page in self.pages().items() if page.opaque]

    @cached_property
    def _squashed(self) -> tuple[str, list[int]]:
        texts = [squash(page.text) for page in self.pages().values()]
        return "".join(texts), list(accumulate(map(len, texts)))

    def likely_pages(self, quote: str, near: int = 1) -> list[int]:
        """The few pages that hold the most of a quote, best first, and then nearest first."""
        (whole, ends), wanted = self._squashed, squash(quote)
        last = max(len(wanted) - RUN, 0)
        votes: Counter[int] = Counter()
        parts = {wanted[last * i // PROBES :][:RUN] for i in range(PROBES + 1)}
        for probe in ({wanted} if wanted in whole else parts) - {""}:
            start = whole.find(probe)
            while start >= 0:
                position = bisect_right(ends, start)
                votes[position + 1] += 1
                start = whole.find(probe, ends[position])
        return sorted(votes, key=lambda number: (-votes[number], abs(number - near), number))[:CANDIDATES]

    def recognised(self, number: int) -> str:
        """One page as the default parser reads it, which is by OCR where it must. Slow, and so cached."""
        from pypdfium2 import PdfDocument

        from kbbench.parsers.base import Parser

        parser = Parser.build("layout")

        def read() -> bytes:
            alone = io.BytesIO()
            with open_pdf(self.data) as pdf:
                copy = PdfDocument.new()
                copy.import_pages(pdf, [number - 1])
                copy.save(alone)
                copy.close()
            blocks = parser.read(File(f"page {number}", "pdf", alone.getvalue())).blocks
            return "\n".join(block.text for block in blocks).encode()

        key = digest("page text", parser.fingerprint(), self.hash, number)
        try:
            with derived_from(self.hash):
                return default_store().cached(key, read).decode()
        except ParseError:
            return ""

    def boxes(self, number: int, quote: str) -> list[Box]:
        """Where the lines of a quote lie on a page as it is displayed; none on a scan."""
        if not self.paged or number not in self.numbers:
            return []
        with open_pdf(self.data) as pdf:
            return _boxes(pdf[number - 1], squash(quote))


def raw_document(dataset: "Dataset", document_id: str) -> RawDocument:
    path = dataset.path(document_id)
    facts = path.stat()
    return _recent(path, (facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size))


@lru_cache(maxsize=8)
def _recent(path: Path, _stamp: object) -> RawDocument:
    return RawDocument(path)


def page_texts(dataset: "Dataset", document_id: str) -> list[str]:
    """The text layer of each page, with no OCR. A format without pages gives one text, and an unreadable file none."""
    try:
        return [page.text for page in raw_document(dataset, document_id).pages().values()]
    except ParseError:
        return []


def is_there(dataset: "Dataset", evidence: Evidence) -> bool | None:
    """Whether a perfect parser could deliver this evidence. None where only OCR or a person could tell."""
    if evidence.document not in dataset.by_id:
        return False
    try:
        document = raw_document(dataset, evidence.document)
    except (KbbenchError, OSError):
        return None
    if not evidence.quote:
        return document.paged and evidence.page in document.numbers
    page = evidence.page if document.paged else 1
    if page and page not in document.numbers:
        return False
    for number in [page] if page else document.likely_pages(evidence.quote):
        if share_found(evidence.quote, surroundings(document, number, evidence.quote)) >= FOUND:
            return True
    return None if (document.page(page).opaque if page else document.opaque_pages) else False


def surroundings(document: RawDocument, number: int, quote: str) -> list[str]:
    """A page's text, and that of a neighbour onto which the quote runs. One that holds all of it is another place."""
    own, wanted = document.page(number).text, squash(quote)
    if wanted in squash(own):
        return [own]
    before, after = (document.page(number + step).text for step in (-1, 1))
    runs_from = _breaks_between(wanted, squash(before), squash(own))
    runs_onto = _breaks_between(wanted, squash(own), squash(after))
    return [text for text, taken in ((before, runs_from), (own, True), (after, runs_onto)) if taken]


def _breaks_between(wanted: str, first: str, second: str) -> bool:
    if wanted in first or wanted in second:
        return False
    # The second test allows for a quote that copied the footer and header too, in another order.
    begins, ends = wanted[:RUN], wanted[-RUN:]
    foot, head = first[-len(wanted) - MARGIN :], second[: len(wanted) + MARGIN]
    return splits_between(wanted, first, second) or (begins in foot and ends in head and ends not in foot)


def _read_page(page: "PdfPage", label: str) -> RawPage:
    from pypdfium2 import raw

    # PDFium marks a hyphen that ends a line with one of these.
    text = re.sub("[\ufffe\x02]", "", page.get_textpage().get_text_range()).replace("\r\n", "\n")
    visible = "".join(text.split())
    if len(visible) < FEW_CHARACTERS:
        opaque = any(each.type != raw.FPDF_PAGEOBJ_TEXT for each in page.get_objects())
    else:
        bounds = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
        pictured = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
        opaque = pictured > PICTURE_SHARE * page.get_width() * page.get_height()
        letters = re.sub(r"[._\-]", "", visible)  # Less the leaders of contents pages and forms.
        opaque |= len(squash(letters)) < LEGIBLE_SHARE * len(letters)
    page.close()
    return RawPage(text, opaque, label)


def _boxes(page: "PdfPage", wanted: str) -> list[Box]:
    from pypdfium2 import PdfPosConv, raw
    from rapidfuzz.fuzz import partial_ratio_alignment

    layer = page.get_textpage()
    letters = [
        (letter, index)
        for index in range(layer.count_chars())
        for letter in squash(chr(raw.FPDFText_GetUnicode(layer, index)))
    ]
    found = partial_ratio_alignment(wanted, "".join(letter for letter, _ in letters), score_cutoff=100 * FOUND)
    if not wanted or not found or found.dest_end <= found.dest_start:
        return []
    first, last = letters[found.dest_start][1], letters[found.dest_end - 1][1]
    displayed = PdfPosConv(page, (0, 0, round(page.get_width()), round(page.get_height()), 0))
    boxes = []
    for index in range(layer.count_rects(first, last - first + 1)):
        left, bottom, right, top = layer.get_rect(index)
        (x0, y0), (x1, y1) = displayed.to_bitmap(left, top), displayed.to_bitmap(right, bottom)
        boxes.append((min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
    return boxes
