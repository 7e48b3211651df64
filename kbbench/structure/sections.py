"""The default structure recovery: each step is in a module of its own, and can be switched off."""

from collections.abc import Sequence

from kbbench.model.document import Block, Document
from kbbench.structure.base import Structure
from kbbench.structure.captions import label_captions
from kbbench.structure.furniture import find_furniture
from kbbench.structure.headings import Evidence, Heading, without_front_matter
from kbbench.structure.joins import join_text, join_titles
from kbbench.structure.levels import nest
from kbbench.structure.metadata import find_title, read_metadata
from kbbench.structure.outline import find_contents, match_bookmarks, match_contents
from kbbench.structure.page_labels import label_pages
from kbbench.structure.pieces import cut
from kbbench.structure.plain_pages import split_plain_pages
from kbbench.structure.tables import join_tables
from kbbench.structure.typography import Typography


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

    def recover(self, document: Document) -> Document:
        blocks = split_plain_pages(document.blocks)
        typography = Typography(blocks)
        if self.furniture:
            for position in find_furniture(blocks, document.pages, typography.body.size):
                blocks[position] = blocks[position].model_copy(update={"kind": "furniture", "level": None})
        pages = label_pages(blocks, document.pages) if self.page_labels else document.pages
        if self.captions:
            blocks = label_captions(blocks)
        blocks = join_titles(blocks)
        title = find_title(blocks, typography, document.title)
        fields = read_metadata(document, "" if title is None else blocks[title].text) if self.metadata else {}
        headings = self._headings(document, blocks, typography, title)
        blocks = _with_headings(blocks, headings, nest(headings, title))
        if self.join_text:
            blocks = join_text(blocks)
        document = document.model_copy(update={"blocks": tuple(blocks), "pages": pages, **fields})
        if self.join_tables:
            document = join_tables(document)
        return document.model_copy(update={"blocks": _with_paths(document.blocks)})

    def _headings(
        self, document: Document, blocks: Sequence[Block], typography: Typography, title: int | None
    ) -> list[Heading]:
        contents = find_contents(blocks)
        evidence = Evidence(blocks, typography, excluded=contents.positions)
        tagged = {position: block.level or 0 for position, block in enumerate(blocks) if block.kind == "heading"}
        found: list[Heading] = []
        # Markup states its headings outright, so a bold or numbered line there is only that.
        if document.pages or not tagged or not self.tags:
            found += evidence.run_in() if self.run_in and document.pages else []
            found += evidence.by_numbering() if self.numbering else []
            found += evidence.by_typography() if self.typography else []
            found += [evidence.heading(title)] if self.typography and title is not None else []
        headings = {heading.position: heading for heading in found}
        if self.tags:
            # A parser that puts every heading at one level does not know their levels.
            flat = bool(document.pages) and len(set(tagged.values())) == 1
            for position, level in tagged.items():
                headings[position] = evidence.heading(position)
                headings[position].declared["tags"] = 0 if flat else level
        outlines = {
            "bookmarks": match_bookmarks(blocks, document.bookmarks) if self.bookmarks else {},
            "contents": match_contents(blocks, contents) if self.contents and document.pages else {},
        }
        for outline, matches in outlines.items():
            for position, match in matches.items():
                headings.setdefault(position, evidence.heading(position, match.end)).declared[outline] = match.level
        if not self.numbering or (tagged and not document.pages):
            for heading in headings.values():
                heading.number = None
        return without_front_matter([headings[position] for position in sorted(headings)], blocks, title)


def _with_headings(blocks: Sequence[Block], headings: Sequence[Heading], levels: Sequence[int]) -> list[Block]:
    found = {heading.position: (len(heading.text), level) for heading, level in zip(headings, levels, strict=True)}
    marked = []
    for position, block in enumerate(blocks):
        if position in found:
            end, level = found[position]
            rest = block.text[end:].strip()
            marked.append(
                (cut(block, 0, end) if rest else block).model_copy(update={"kind": "heading", "level": level})
            )
            if rest:
                marked.append(cut(block, end, len(block.text)).model_copy(update={"kind": "paragraph"}))
        elif block.kind == "heading":
            marked.append(block.model_copy(update={"kind": "paragraph", "level": None}))
        else:
            marked.append(block)
    return marked


def _with_paths(blocks: Sequence[Block]) -> tuple[Block, ...]:
    path: tuple[str, ...] = ()
    placed = []
    for block in blocks:
        if block.kind == "heading" and block.level:
            path = path[: block.level - 1]
        placed.append(block.model_copy(update={"section_path": path}))
        if block.kind == "heading":
            path = (*path, " ".join(block.text.split()))
    return tuple(placed)
