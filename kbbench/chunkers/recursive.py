"""LangChain's recursive character splitter."""

from collections.abc import Iterator

from pydantic import Field

from kbbench.chunkers.base import ChunkContext
from kbbench.chunkers.body import runs
from kbbench.chunkers.fixed import WindowChunker
from kbbench.model.chunk import Chunking, Span
from kbbench.model.document import Document


class RecursiveChunker(WindowChunker):
    """LangChain's `RecursiveCharacterTextSplitter`: cuts at paragraphs, then lines, then words."""

    name = "recursive"
    libraries = ("langchain-text-splitters",)

    size: int = Field(500, ge=1)
    """The most characters in a chunk."""
    overlap: int = Field(50, ge=0)
    """The most characters shared with the chunk before."""

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        return self.plain(document, context, self._pieces(document))

    def _pieces(self, document: Document) -> Iterator[tuple[Span, ...]]:
        from langchain_text_splitters import RecursiveCharacterTextSplitter

        splitter = RecursiveCharacterTextSplitter(chunk_size=self.size, chunk_overlap=self.overlap)
        for run in runs(document, self.per_page):
            pieces = splitter.split_text(run.text)
            for piece, start in zip(pieces, _starts(run.text, pieces), strict=True):
                yield run.spans(start, start + len(piece))


def _starts(text: str, pieces: list[str]) -> list[int]:
    """Where each piece lies. The splitter's own `add_start_index` goes astray in text that repeats itself.

    Each is taken as late as it can lie with no text skipped before it, so the pieces always cover the text.
    """
    starts, covered = [], 0
    for piece in pieces:
        while covered < len(text) and text[covered].isspace():
            covered += 1
        starts.append(text.rindex(piece, 0, covered + len(piece)))
        covered = max(covered, starts[-1] + len(piece))
    return starts
