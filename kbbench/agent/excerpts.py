"""Parts of one document that the caller may read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import quote

from kbbench.agent.results import Citation, Excerpt, Exhibit, Place
from kbbench.errors import NotFoundError, suggest
from kbbench.kb.visible import Visible
from kbbench.model.chunk import Span, locate, render
from kbbench.model.document import Block, BlockKind, Locator

MOST_SUGGESTED = 40


class OpenDocument:
    """It cannot be made of a document that is forbidden."""

    def __init__(self, visible: Visible, document: str) -> None:
        self.record = visible.record(document)
        self._catalog = visible.catalog

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        return self._catalog.document(self.record.id).blocks

    def excerpt(self, spans: Sequence[Span], chunk: str | None = None) -> Excerpt:
        blocks = self._catalog.blocks(self.record.id, {span.block for span in spans})
        tables, figures = (
            tuple(Exhibit(number=numbers[i], caption=blocks[i].caption) for i in sorted(blocks) if i in numbers)
            for numbers in self._numbers.values()
        )
        return Excerpt(
            text=render(blocks, spans).strip(),
            pages=tuple(sorted({place.page for place in locate(blocks, spans) if place.page})),
            section_path=blocks[spans[-1].block].section_path if spans else (),
            tables=tables,
            figures=figures,
            chunk=chunk,
        )

    def exhibit(self, kind: BlockKind, number: int, page: int | None) -> tuple[int, Block]:
        """A table or figure, and its number in the whole document."""
        numbers = self._numbers[kind]
        blocks = self._catalog.blocks(self.record.id, numbers)
        found = [i for i in numbers if page is None or page in blocks[i].pages]
        if number > len(found):
            where = self.record.id if page is None else f"Page {page} of {self.record.id}"
            raise NotFoundError(f"{where} has no {kind} {number}: it has {len(found)}.")
        return numbers[found[number - 1]], blocks[found[number - 1]]

    def section(self, wanted: Sequence[str]) -> tuple[tuple[str, ...], list[str], list[Span]]:
        """The full path, subsections and spans of the one section whose path ends like this."""
        paths = [block.path_with_heading for block in self.blocks]
        known = dict.fromkeys(path[:depth] for path in paths for depth in range(len(path) + 1))
        ending = _folded(wanted)
        found = [path for path in known if _folded(path) == ending] or [
            path for path in known if _folded(path[-len(ending) :]) == ending
        ]
        if not found:
            headings = [path[-1] for path in sorted(known, key=len)[1 : MOST_SUGGESTED + 1]]
            raise NotFoundError(f"{self.record.id} has no section {list(wanted)}. {suggest(wanted[-1], headings)}")
        if len(found) > 1 and tuple(wanted) not in found:
            choices = ", ".join(str(list(path)) for path in found[:MOST_SUGGESTED])
            raise NotFoundError(f"{self.record.id} has several such sections. Give one of {choices}.")
        path = found[0] if len(found) == 1 else tuple(wanted)
        spans = [
            Span(i, 0, len(block.text))
            for i, block in enumerate(self.blocks)
            if paths[i][: len(path)] == path and block.kind != "furniture"
        ]
        return path, [each[-1] for each in known if each and each[:-1] == path], spans

    def spans_by_page(self) -> dict[int | None, list[Span]]:
        """A block that crosses pages is divided where it does, and a table repeats its header."""
        by_page: dict[int | None, list[Span]] = defaultdict(list)
        for i, block in enumerate(self.blocks):
            if block.kind != "furniture":
                for page, start, end in _page_parts(block):
                    if block.rows and start and (body := block.row_offsets()) and start >= body[0]:
                        by_page[page].append(Span(i, 0, body[0] - 1))
                    by_page[page].append(Span(i, start, end))
        return by_page

    def citation(self, spans: Sequence[Span]) -> Citation:
        record, blocks = self.record, self._catalog.blocks(self.record.id, {span.block for span in spans})
        labels = {page.number: page.label for page in self._catalog.head(record.id).pages}
        places = (
            Place(url=self._url(at), page=at.page, label=labels.get(at.page or 0), box=at.box, anchor=at.anchor)
            for at in locate(blocks, spans) or [Locator()]
        )
        return Citation(
            document=record.id,
            title=record.title,
            version=record.version,
            content_hash=record.content_hash,
            section_path=blocks[spans[-1].block].section_path,
            quote=render(blocks, spans).strip(),
            places=tuple(dict.fromkeys(places)),
        )

    def _url(self, place: Locator) -> str:
        fragment = f"page={place.page}" if place.page else quote(place.anchor or "")
        return (self.record.canonical_url or self.record.uri) + (f"#{fragment}" if fragment else "")

    @cached_property
    def _numbers(self) -> dict[str, dict[int, int]]:
        return {
            kind: {position: n for n, position in enumerate(self._catalog.positions(self.record.id, kind), 1)}
            for kind in ("table", "figure")
        }


def window(spans: Sequence[Span], start: int, size: int) -> tuple[list[Span], int | None]:
    """`size` of the spans' characters from `start`, and where the next starts. It ends with a block if it can."""
    kept: list[Span] = []
    position = 0
    for span in spans:
        end = position + span.end - span.start
        if end > start + size:
            if position > start:
                return kept, position
            return [Span(span.block, span.start + start - position, span.start + start + size - position)], start + size
        if end > start or position >= start:
            kept.append(span._replace(start=span.start + max(start - position, 0)))
        position = end
    return kept, None


def _page_parts(block: Block) -> Iterator[tuple[int | None, int, int]]:
    turns = [at for i, at in enumerate(block.locators) if i == 0 or at.page != block.locators[i - 1].page]
    for at, following in zip(turns, [*turns[1:], None], strict=False):
        yield at.page, at.offset, following.offset if following else len(block.text)


def _folded(path: Sequence[str]) -> list[str]:
    return [" ".join(heading.casefold().split()) for heading in path]
