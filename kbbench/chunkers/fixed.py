"""Chunks of a fixed number of tokens."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from kbbench.chunkers.base import ChunkContext
from kbbench.chunkers.body import runs
from kbbench.chunkers.header import HeadedChunker
from kbbench.model.chunk import Chunking, Span
from kbbench.model.document import Document


class WindowChunker(HeadedChunker):
    size: int
    overlap: int
    per_page: bool = True
    """Each page is cut by itself, as the usual PDF loaders have it."""

    @model_validator(mode="after")
    def _advances(self) -> Self:
        if self.overlap >= self.size:
            raise ValueError(f"overlap ({self.overlap}) must be less than size ({self.size}).")
        return self


class FixedChunker(WindowChunker):
    """Windows of the embedder's tokens, wherever they fall."""

    name = "fixed"

    size: int = Field(200, ge=1)
    """Tokens in a chunk."""
    overlap: int = Field(20, ge=0)
    """Tokens shared with the chunk before."""

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        return self.plain(document, context, self._windows(document, context))

    def _windows(self, document: Document, context: ChunkContext) -> Iterator[tuple[Span, ...]]:
        for run in runs(document, self.per_page):
            starts = [0, *(start for start, _ in context.tokens.offsets(run.text)[1:])]
            for first in range(0, max(1, len(starts) - self.overlap), self.size - self.overlap):
                after = first + self.size
                yield run.spans(starts[first], starts[after] if after < len(starts) else len(run.text))
