"""The default structure recovery: each step is in a module of its own, and can be switched off."""

from collections.abc import Mapping, Sequence

from kbbench.model.document import Block, Document
from kbbench.model.garbage import collection_paused
from kbbench.structure.base import Structure
from kbbench.structure.captions import label_captions
from kbbench.structure.clues import Clues
from kbbench.structure.furniture import find_furniture
from kbbench.structure.headings import Heading, with_labels, without_front_matter, without_lookalikes
from kbbench.structure.joins import join_text, join_titles
from kbbench.structure.levels import nest
from kbbench.structure.metadata import find_title, read_metadata
from kbbench.structure.outline import find_contents, match_bookmarks, match_contents
from kbbench.structure.page_labels import label_pages
from kbbench.structure.pieces import cut
from kbbench.structure.plain_pages import split_plain_pages
from kbbench.structure.run_in import find_run_in
from kbbench.structure.tables import join_tables
from kbbench.structure.typography import Typography
from kbbench.structure.wording import without_rules


class Sections(Structure):
    """Builds a section tree over any parser's flat blocks."""

    name = "sections"
    libraries = ("py3langid",)

    furniture: bool = True
    """Keep running headers, footers and page numbers out of the body."""
    page_labels: bool = True
    """Read each page's printed number from its furniture."""
    join_text: bool = True
    """Join paragraphs and list items across columns and pages."""
    join_tables: bool = True
    """Join a table's fragments, and attach its caption or lead-in sentence."""
    captions: bool = True
    """Recognise captions by their label, and attach them to figures."""
    tags: bool = True
    """Take headings and levels from the parser: a PDF's tags, or HTML's and Markdown's own."""
    bookmarks: bool = True
    """Take headings and levels from a PDF's bookmarks."""
    contents: bool = True
    """Take headings and levels from the table of contents."""
    numbering: bool = True
    """Find and nest headings by their numbers: Part II, Item 7, 4.3, (b)."""
    typography: bool = True
    """Find headings by their size, weight and capitals."""
    run_in: bool = True
    """Split a title from the paragraph that it opens, as in `4.2 Late fees. The customer ...`."""
    metadata: bool = True
    """Read the title, author, date and language from the text."""

    @collection_paused()
    def recover(self, document: Document) -> Document:
        blocks = split_plain_pages(document.blocks)
        typography = Typography(blocks)
        if self.furniture:
            for position in find_furniture(blocks, document.pages, typography.body.size):
                blocks[position] = blocks[position].model_copy(update={"kind": "furniture", "level": None})
        pages = label_pages(blocks, document.pages) if self.page_labels else document.pages
        if self.captions:
            blocks = label_captions(blocks)
        blocks = join_titles(blocks, typography.body.size) if self.typography else blocks
        title = find_title(blocks, typography, document.title)
        fields = read_metadata(document, "" if title is None else blocks[title].text) if self.metadata else {}
        blocks = _placed(blocks, self._tree(document, blocks, typography, title))
        if self.join_text:
            blocks = join_text(blocks)
        document = document.model_copy(update={"blocks": tuple(blocks), "pages": pages, **fields})
        return join_tables(document) if self.join_tables else document

    def _tree(
        self, document: Document, blocks: Sequence[Block], typography: Typography, title: int | None
    ) -> dict[int, tuple[Heading, ...]]:
        contents = find_contents(blocks)
        clues = Clues(blocks, typography, excluded=contents.positions)
        tagged = {
            position: block.level or 0
            for position, block in enumerate(blocks)
            if block.kind == "heading" and block.text.strip()
        }
        found: list[Heading] = []
        # Markup states its headings outright, so a bold or numbered line there is only that.
        if document.pages or not tagged or not self.tags:
            found += find_run_in(clues) if self.run_in and document.pages else []
            found += clues.by_numbering() if self.numbering else []
            scanned = {page.number for page in document.pages if page.status == "ocr"}
            found += clues.by_place(scanned) + clues.by_typography() if self.typography else []
            found += [clues.heading(title)] if self.typography and title is not None else []
        headings = {heading.position: heading for heading in found}
        if self.tags:
            # A parser that puts every heading at one level does not know their levels.
            flat = bool(document.pages) and len(set(tagged.values())) == 1
            for position, level in tagged.items():
                headings[position] = clues.heading(position)
                headings[position].declared["tags"] = 0 if flat else level
        outlines = {
            "bookmarks": match_bookmarks(blocks, document.bookmarks) if self.bookmarks else {},
            "contents": match_contents(blocks, contents) if self.contents and document.pages else {},
        }
        for outline, matches in outlines.items():
            for position in matches.keys() - contents.positions:
                level, end = matches[position]
                headings.setdefault(position, clues.heading(position, end)).declared[outline] = level
        if not self.numbering or (tagged and not document.pages):
            for heading in headings.values():
                heading.number = None
        kept = without_front_matter(with_labels(headings, blocks), blocks, title, min(contents.positions, default=None))
        kept = without_lookalikes(kept, blocks, typography.body, clues.listed())
        return nest(kept, clues.untitled(kept), title, typography.body.size)


def _placed(blocks: Sequence[Block], opened: Mapping[int, tuple[Heading, ...]]) -> list[Block]:
    """Each block with its section path, and each heading as a block of its own with its level."""
    path: tuple[str, ...] = ()
    placed: list[Block] = []
    for position, block in enumerate(blocks):
        if (above := opened.get(position)) is not None:
            path = tuple(without_rules(step) for heading in above for step in (heading.label, heading.text) if step)
        if above and (heading := above[-1]).position == position:
            if heading.label:
                placed[-1] = _as_heading(placed[-1], path[:-2])
            if not block.text[len(heading.text) :].strip():
                placed.append(_as_heading(block, path[:-1]))
                continue
            placed.append(_as_heading(cut(block, 0, len(heading.text)), path[:-1]))
            block = cut(block, len(heading.text), len(block.text)).model_copy(update={"kind": "paragraph"})
        kind = "paragraph" if block.kind == "heading" else block.kind
        placed.append(block.model_copy(update={"kind": kind, "level": None, "section_path": path}))
    return placed


def _as_heading(block: Block, path: tuple[str, ...]) -> Block:
    return block.model_copy(update={"kind": "heading", "level": len(path) + 1, "section_path": path})
