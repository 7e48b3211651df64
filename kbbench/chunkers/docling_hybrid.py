"""Docling's HybridChunker, as a chunker."""

import warnings
from typing import Any

from pydantic import Field

from kbbench.chunkers.base import ChunkContext, Chunker
from kbbench.chunkers.tracing import Trace
from kbbench.model.chunk import Chunk, Chunking, render
from kbbench.model.document import Block, Document
from kbbench.tokens import Tokens

MAX_HEADING_LEVEL = 100


class DoclingHybrid(Chunker):
    """Docling's HybridChunker after any parser: items merged up to a size, and indexed under their headings."""

    name = "docling_hybrid"
    libraries = ("docling-core", "semchunk")
    extra = "docling"

    size: int | None = Field(None, ge=16)
    """The most tokens in a chunk, headings included. Left out, it is all that the embedder reads."""
    merge_peers: bool = True
    """Join neighbouring small chunks that have the same headings."""

    def chunk(self, document: Document, context: ChunkContext) -> Chunking:
        from docling_core.transforms.chunker.hybrid_chunker import HybridChunker

        chunker = HybridChunker(
            tokenizer=_tokenizer(context.tokens, self.size or context.limit),
            merge_peers=self.merge_peers,
            # Each cell is written with its column's name already, and this would add Markdown rules around that.
            repeat_table_header=False,
        )
        converted, trace = _as_docling(document, chunker.serializer_provider)
        with warnings.catch_warnings():
            # It prints a document's text when it leaves out headings that would fill a chunk.
            warnings.filterwarnings("ignore", "Headers and captions for this chunk")
            pieces = [piece for piece in chunker.chunk(converted) if piece.text.strip()]
        chunks = [Chunk(spans=trace.follow(piece.text), indexed=chunker.contextualize(piece)) for piece in pieces]
        chunks += (Chunk(spans=(span,), indexed=render(document.blocks, [span])) for span in trace.rest())
        return Chunking(chunks=tuple(chunks))


def _as_docling(document: Document, serializers: Any) -> tuple[Any, Trace]:
    from docling_core.types.doc.document import DoclingDocument
    from docling_core.types.doc.labels import DocItemLabel

    converted, trace = DoclingDocument(name="document"), Trace(document.blocks)
    serializer = serializers.get_serializer(converted)
    for position, block in enumerate(document.blocks):
        if block.kind == "furniture" or not block.text.strip():
            continue
        if block.kind == "heading":
            converted.add_heading(block.text, level=min(block.level or 1, MAX_HEADING_LEVEL))
            trace.add(position, "")
        elif block.rows and len(block.rows[0]) > 1 and block.rows[block.header_rows :]:
            table = converted.add_table(_table_data(block))
            # Docling writes each cell as "row name, column name = value."
            names = block.column_names
            rows = [
                "".join(f"{row[0]},{name}={cell}." for name, cell in zip(names[1:], row[1:], strict=True))
                for row in block.rows[block.header_rows :]
            ]
            rows[-1] = rows[-1][:-1]
            trace.add(position, serializer.serialize(item=table).text, rows)
        else:
            converted.add_text(DocItemLabel.TEXT, block.text)
            trace.add(position, block.text)
    return converted, trace


def _table_data(table: Block) -> Any:
    from docling_core.types.doc.items.table.table_data import TableCell, TableData

    rows = [table.column_names, *(table.rows or ())[table.header_rows :]]
    cells = [
        TableCell(
            text=text,
            start_row_offset_idx=down,
            end_row_offset_idx=down + 1,
            start_col_offset_idx=across,
            end_col_offset_idx=across + 1,
            column_header=down == 0,
        )
        for down, row in enumerate(rows)
        for across, text in enumerate(row)
    ]
    return TableData(num_rows=len(rows), num_cols=len(rows[0]), table_cells=cells)


def _tokenizer(tokens: Tokens, limit: int) -> Any:
    from docling_core.transforms.chunker.tokenizer.base import BaseTokenizer

    class EmbedderTokenizer(BaseTokenizer):
        def count_tokens(self, text: str) -> int:
            return tokens.count(text)

        def get_max_tokens(self) -> int:
            return limit

        def get_tokenizer(self) -> Any:
            return tokens.count

    return EmbedderTokenizer()
