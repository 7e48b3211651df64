"""A whole section or a whole page as one chunk. An embedder reads only the start of a long one, and a run says so."""

from kbbench.chunkers.base import ChunkContext
from kbbench.chunkers.body import pages, sections, whole
from kbbench.chunkers.header import HeadedChunker
from kbbench.model.chunk import Chunking
from kbbench.model.document import Document


class SectionChunker(HeadedChunker):
    """One chunk for each heading and the text directly under it."""

    name = "section"

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        pieces = (tuple(whole(document, position) for position in section.blocks) for section in sections(document))
        return self.plain(document, context, pieces)


class PageChunker(HeadedChunker):
    """One chunk for each page."""

    name = "page"

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        return self.plain(document, context, pages(document))
