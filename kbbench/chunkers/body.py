"""A document's body, grouped by section or by page, and read as running text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from kbbench.model.chunk import Span, merge
from kbbench.model.document import Block, Document

BLOCK_BREAK = "\n\n"


@dataclass
class Section:
    """Headings, then the blocks that stand directly under the last of them."""

    path: tuple[str, ...]
    depth: int
    """Of its first heading, from 0."""
    blocks: list[int] = field(default_factory=list)


def is_body(block: Block) -> bool:
    return block.kind != "furniture" and bool(block.text.strip() or block.description)


def whole(document: Document, position: int) -> Span:
    return Span(position, 0, len(document.blocks[position].text))


def sections(document: Document) -> list[Section]:
    found: list[Section] = []
    has_content = True
    for position, block in enumerate(document.blocks):
        if not is_body(block):
            continue
        path = block.path_with_heading
        if not has_content and path[: len(found[-1].path)] == found[-1].path:
            found[-1].path = path
        elif not found or block.kind == "heading" or path != found[-1].path:
            found.append(Section(path, len(block.section_path)))
        found[-1].blocks.append(position)
        has_content = block.kind != "heading"
    return found


def pages(document: Document) -> list[tuple[Span, ...]]:
    """The body of each page; a document that has no pages is one."""
    by_page: dict[int | None, list[Span]] = {}
    for position, block in enumerate(document.blocks):
        if is_body(block):
            starts = {0: block.pages[0] if block.pages else None} | {at.offset: at.page for at in block.locators}
            for start, end in pairwise([*sorted(starts), len(block.text)]):
                by_page.setdefault(starts[start], []).append(Span(position, start, end))
    return [merge(spans) for spans in by_page.values()]


def runs(document: Document, per_page: bool) -> list["RunningText"]:
    """The body as one text, or as one for each page."""
    body = [whole(document, position) for position, block in enumerate(document.blocks) if is_body(block)]
    return [RunningText(document, spans) for spans in (pages(document) if per_page else [body])]


class RunningText:
    """Spans as one string, for a splitter that knows nothing of blocks."""

    def __init__(self, document: Document, spans: Sequence[Span]) -> None:
        self._spans = spans
        parts = [document.blocks[span.block].text[span.start : span.end] for span in spans]
        self._starts = list(accumulate((len(part) + len(BLOCK_BREAK) for part in parts[:-1]), initial=0))
        self.text = BLOCK_BREAK.join(parts)

    def spans(self, start: int, end: int) -> tuple[Span, ...]:
        """Where `text[start:end]` lies in the document."""
        found = []
        for i in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)):
            span = self._spans[i]
            shift = span.start - self._starts[i]
            found.append(Span(span.block, max(span.start, start + shift), min(span.end, end + shift)))
        return tuple(span for span in found if span.start < span.end)
