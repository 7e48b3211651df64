"""How well one document was read, judged from the result alone, and what a person should look at."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from statistics import mean

from kbbench.display.markup import BLUE, GREEN, ORANGE, RED, html, join
from kbbench.display.table import Styled, Table
from kbbench.model.document import Block, Document, PageStatus
from kbbench.model.value import Value

POOR_OCR = 0.85
"""Below this mean confidence, a page has wrong words in most lines."""
GARBLED_SHARE = 0.02
"""The share of a page's characters that must be unmapped glyphs; a few bullets from a symbol font are fewer."""
SPARSEST_TABLE = 0.3
"""A grid with a smaller share of its cells filled has probably been cut into too many columns."""
LONGEST_UNSECTIONED = 15_000
"""Characters, or some five pages, that are more than a reader would expect to go without a heading."""

_UNMAPPED = re.compile(r"[\ufffd\ue000-\uf8ff\x00-\x08\x0e-\x1f]|\(cid:\d+\)")
_RUN_TOGETHER = re.compile(r"(?:[$(]?\d{1,3}[,.][\d,.]+[)%]? +){2}[$(]?\d")
_STATUS_COLORS = {"text": GREEN, "ocr": BLUE, "blank": "#cbd5e0", "unread": RED}


class Concern(Value):
    """Something to check against the original."""

    problem: str
    pages: tuple[int, ...] = ()

    def __str__(self) -> str:
        return (
            f"{self.problem} (page{'s' * (len(self.pages) > 1)} {_ranges(self.pages)})" if self.pages else self.problem
        )


class ExtractionReport(Value):
    parser: str
    statuses: tuple[PageStatus, ...]
    """Of each page, in order; none for a web page."""
    page_coverage: float | None
    """Of the pages that are not blank, the share that were read and gave the body something."""
    characters: int
    """In the body, which is everything but furniture."""
    blocks: dict[str, int]
    """How many there are of each kind."""
    heading_depth: int
    table_integrity: float | None
    """The share of tables that show no sign of damage."""
    ocr_confidence: float | None
    """The mean over the pages that OCR read."""
    review: tuple[Concern, ...]

    def facts(self) -> dict[str, str]:
        """Each figure in words, leaving out those that do not apply."""
        facts = {"Parser": self.parser}
        if self.statuses:
            counts = ", ".join(f"{count:,} {status}" for status, count in Counter(self.statuses).most_common())
            facts["Pages"] = counts if self.page_coverage is None else f"{_percent(self.page_coverage)} read: {counts}"
        facts["Characters"] = f"{self.characters:,}"
        facts["Headings"] = (
            f"{self.blocks['heading']:,}, to depth {self.heading_depth}" if self.heading_depth else "none"
        )
        if self.table_integrity is not None:
            facts["Tables"] = f"{self.blocks['table']:,}, {_percent(self.table_integrity)} with no sign of damage"
        if self.ocr_confidence is not None:
            facts["OCR confidence"] = f"{self.ocr_confidence:.2f}"
        facts["To review"] = "\n".join(map(str, self.review)) or "nothing found"
        return {name: fact for name, fact in facts.items() if fact}

    def __str__(self) -> str:
        return "\n".join(f"{name:16}" + fact.replace("\n", "\n" + " " * 16) for name, fact in self.facts().items())

    def _repr_html_(self) -> str:
        flagged = {page for concern in self.review for page in concern.pages}
        square = (
            '<span title="page {}: {}" style="width:9px;height:12px;background:{};border-bottom:3px solid {}"></span>'
        )
        strip = join(
            html(square, number, status, _STATUS_COLORS[status], ORANGE if number in flagged else "transparent")
            for number, status in enumerate(self.statuses, 1)
        )
        facts = [(name, Styled(fact, "white-space:pre-line")) for name, fact in self.facts().items()]
        pages = html('<div style="display:flex;flex-wrap:wrap;gap:2px;margin:4px 0">{}</div>', strip)
        return str(pages) + Table(["Extraction report", ""], facts)._repr_html_()


def extraction_report(document: Document) -> ExtractionReport:
    body = [block for block in document.blocks if block.kind != "furniture"]
    filled = {page for block in body if block.text.strip() or block.kind == "figure" for page in block.pages}
    bare = {page for block in document.blocks if block.text.strip() for page in block.pages} - filled
    # A page with nothing but its running header is as good as blank.
    inked = [
        page
        for page in document.pages
        if page.status == "unread" or (page.status != "blank" and page.number not in bare)
    ]
    missed = [page.number for page in inked if page.status == "unread" or page.number not in filled]
    confidences = {page.number: page.confidence for page in document.pages if page.confidence is not None}
    damage = [(block, _damage(block)) for block in body if block.rows]
    review = [
        *_concern("Something visible could not be read", missed),
        *_concern("OCR was unsure of the words", (page for page, value in confidences.items() if value < POOR_OCR)),
        *_concern("Characters have no known letter, as with a broken font", _garbled_pages(body)),
        *(
            Concern(problem=problem, pages=_pages(block for block, fault in damage if fault == problem))
            for problem in dict.fromkeys(fault for _, fault in damage if fault)
        ),
        *_unsectioned(body),
    ]
    return ExtractionReport(
        parser=document.parser,
        statuses=tuple(page.status for page in document.pages),
        page_coverage=1 - len(missed) / len(inked) if inked else None,
        characters=sum(len(block.text) for block in body),
        blocks=dict(Counter(block.kind for block in document.blocks)),
        heading_depth=max((len(block.section_path) + 1 for block in body if block.kind == "heading"), default=0),
        table_integrity=mean(not fault for _, fault in damage) if damage else None,
        ocr_confidence=mean(confidences.values()) if confidences else None,
        review=tuple(review),
    )


def _concern(problem: str, pages: Iterable[int]) -> Iterator[Concern]:
    if found := tuple(pages):
        yield Concern(problem=problem, pages=found)


def _damage(table: Block) -> str:
    cells = [cell for row in (table.rows or ())[table.header_rows :] for cell in row]
    if not cells:
        return "A table has a header and no rows"
    if any(_RUN_TOGETHER.match(cell) for cell in cells):
        return "A table has several amounts in one cell"
    if sum(map(bool, cells)) < SPARSEST_TABLE * len(cells):
        return "A table is mostly empty cells"
    if len(table.column_names) > 2 and not any(table.column_names):
        return "A table has no column names"
    return ""


def _garbled_pages(body: Sequence[Block]) -> list[int]:
    unmapped: Counter[int] = Counter()
    characters: Counter[int] = Counter()
    for block in body:
        for page in block.pages[:1]:
            unmapped[page] += sum(map(len, _UNMAPPED.findall(block.text)))
            characters[page] += len(block.text)
    return [page for page, count in unmapped.items() if count > GARBLED_SHARE * characters[page]]


def _unsectioned(body: Sequence[Block]) -> Iterator[Concern]:
    prose = [block for block in body if block.kind != "table"]
    if sum(len(block.text) for block in prose) > LONGEST_UNSECTIONED and all(b.kind != "heading" for b in prose):
        yield Concern(problem="No headings were found, so chunks have no section path")


def _pages(blocks: Iterable[Block]) -> tuple[int, ...]:
    return tuple(sorted({page for block in blocks for page in block.pages[:1]}))


def _ranges(pages: Sequence[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda entry: entry[1] - entry[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _percent(share: float) -> str:
    """Rounded down, so that one lost page in a thousand does not read as 100%."""
    return f"{int(share * 100 + 1e-9)}%"
