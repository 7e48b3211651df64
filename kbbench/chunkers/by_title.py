"""Unstructured's `chunk_by_title`, as a chunker."""

from html import escape
from typing import Any, Self

from pydantic import Field, model_validator

from kbbench.chunkers.base import ChunkContext, Chunker
from kbbench.chunkers.tracing import Trace
from kbbench.model.chunk import Chunk, Chunking
from kbbench.model.document import Block, Document


class ByTitle(Chunker):
    """Unstructured's `chunk_by_title` after any parser: a heading starts a chunk, and a table stands alone."""

    name = "by_title"
    libraries = ("unstructured",)
    extra = "unstructured"

    size: int = Field(500, ge=50)
    """The most characters in a chunk (`max_characters`)."""
    combine_under: int | None = Field(None, ge=0)
    """A section with fewer characters is joined to the next if both fit. Left out, it is `size`."""
    across_pages: bool = True
    """Let a chunk run over the end of a page."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (self.combine_under or 0) > self.size:
            raise ValueError("combine_under may not be more than size")
        return self

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        from unstructured.chunking.title import chunk_by_title

        elements, trace = [], Trace(document.blocks)
        for position, block in enumerate(document.blocks):
            if block.kind != "furniture" and block.text.strip():
                elements.append(element := _element(block))
                trace.add(position, element.text, ["".join(row) for row in (block.rows or ())[block.header_rows :]])
        pieces = chunk_by_title(
            elements,
            max_characters=self.size,
            combine_text_under_n_chars=self.combine_under,
            multipage_sections=self.across_pages,
            include_orig_elements=False,
            # Repeated text cannot be traced, so the header is put back below.
            repeat_table_headers=False,
        )
        chunks = []
        for piece in pieces:
            if spans := trace.follow(piece.text):
                names = document.blocks[spans[-1].block].column_names if piece.metadata.is_continuation else []
                chunks.append(Chunk(spans=spans, indexed=" ".join(filter(None, [*names, piece.text]))))
        return Chunking(chunks=tuple(chunks))


def _element(block: Block) -> Any:
    from unstructured.documents.elements import ElementMetadata, NarrativeText, Table, Title

    metadata = ElementMetadata(page_number=next(iter(block.pages), None))
    if not block.rows:
        return (Title if block.kind == "heading" else NarrativeText)(block.text, metadata=metadata)
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in block.rows)
    metadata.text_as_html = "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
    return Table(" ".join(cell for row in block.rows for cell in row if cell), metadata=metadata)
