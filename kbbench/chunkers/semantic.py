"""Chunks that end where the subject changes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from pydantic import Field

from kbbench.chunkers.base import ChunkContext
from kbbench.chunkers.body import RunningText, runs
from kbbench.chunkers.breaks import divide
from kbbench.chunkers.header import HEADER_SHARE, HeadedChunker
from kbbench.chunkers.packing import Item, pack
from kbbench.model.chunk import Chunking, Span
from kbbench.model.document import Document
from kbbench.text.sentences import sentences


class SemanticChunker(HeadedChunker):
    """Cuts between the neighbouring sentences that are least alike, and wherever the embedder's limit demands."""

    name = "semantic"

    percentile: float = Field(90, gt=0, lt=100)
    """A cut falls where the distance between sentences is above this percentile of the document's distances."""

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        (run,) = runs(document, per_page=False)
        return self.plain(document, context, self._pieces(run, context) if run.text.strip() else [])

    def _pieces(self, run: RunningText, context: ChunkContext) -> Iterator[tuple[Span, ...]]:
        limit = int(context.limit * (1 - HEADER_SHARE)) if self.header else context.limit
        ranges = sentences(run.text)
        sizes = context.tokens.counts([run.text[start:end] for start, end in ranges])
        parts = [
            part
            for (start, end), size in zip(ranges, sizes, strict=True)
            for part in ([(start, end, size)] if size <= limit else divide(run.text, start, end, limit, context.tokens))
        ]
        texts = [run.text[start:end].strip() for start, end, _ in parts]
        vectors = context.embed(texts)
        distances = np.append(0, 1 - np.sum(vectors[:-1] * vectors[1:], axis=1))
        items = [
            Item(size, min(1, distance), text)
            for (_, _, size), distance, text in zip(parts, distances.tolist(), texts, strict=True)
        ]
        changes = np.flatnonzero(distances > np.percentile(distances, self.percentile)).tolist()
        for first, after in pairwise([0, *changes, len(parts)]):
            for group in pack(items[first:after], limit):
                yield run.spans(parts[first + group[0]][0], parts[first + group[-1]][1])
